package config

// The keys in this file are the only ones that name a backend.
const (
	allowListKind = "claude"
	pluginsKey    = "run.claude_allowed_plugins"
	skillsKey     = "run.claude_allowed_skills"
)

var kindKeys = []key{
	{name: "run.claude_isolation", flag: "claude-isolation", initial: "false",
		about: "keep the account's plugins, skills, hooks and memory out of Claude Code",
		read:  tighten(isolated, onlyOn, func(d *draft, _ string) **bool { return &d.top().isolation.kind })},
	{name: pluginsKey, flag: "claude-allowed-plugin NAME",
		about: "a plugin to load into an isolated Claude Code; naming one turns isolation on",
		read:  allowList(func(d *draft, _ string) *[]string { return &d.top().isolation.plugins })},
	{name: skillsKey, flag: "claude-allowed-skill NAME",
		about: "a skill to load into an isolated Claude Code; naming one turns isolation on",
		read:  allowList(func(d *draft, _ string) *[]string { return &d.top().isolation.skills })},
}

// allowList takes a project's list as it is. checkAllowLists judges it once the flags are in.
func allowList(place func(*draft, string) *[]string) reader {
	return tighten(listOf(allowedName), anyValue, place)
}
