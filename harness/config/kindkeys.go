package config

import "github.com/spf13/pflag"

// The keys and flags in this file are the only ones that name a backend.
const (
	allowListKind    = "claude"
	kindIsolationKey = "run.claude_isolation"
	pluginsKey       = "run.claude_allowed_plugins"
	skillsKey        = "run.claude_allowed_skills"
)

func withKindKeys(keys map[string]setter) map[string]setter {
	keys[kindIsolationKey] = field(isolated, onlyOn, func(d *draft, _ string) **bool { return &d.top().isolation.kind })
	// A project's lists are judged once the flags are in, by vetAllowLists.
	keys[pluginsKey] = field(listOf(allowedName), anyValue, func(d *draft, _ string) *[]string { return &d.top().isolation.plugins })
	keys[skillsKey] = field(listOf(allowedName), anyValue, func(d *draft, _ string) *[]string { return &d.top().isolation.skills })
	return keys
}

func (f *Flags) registerKindFlags(fs *pflag.FlagSet) {
	fs.BoolFunc("claude-isolation", "keep the account's plugins, skills, hooks and memory out of Claude Code", optional(&f.ClaudeIsolation, boolean))
	fs.StringArrayVar(&f.ClaudePlugins, "claude-allowed-plugin", nil, "load the plugin `NAME` into an isolated Claude Code (repeatable)")
	fs.StringArrayVar(&f.ClaudeSkills, "claude-allowed-skill", nil, "load the skill `NAME` into an isolated Claude Code (repeatable)")
}

func (f *Flags) kindEntries() []entry {
	return []entry{
		{key: kindIsolationKey, label: "--claude-isolation", value: pointee(f.ClaudeIsolation)},
		{key: pluginsKey, label: "--claude-allowed-plugin", value: items(f.ClaudePlugins)},
		{key: skillsKey, label: "--claude-allowed-skill", value: items(f.ClaudeSkills)},
	}
}
