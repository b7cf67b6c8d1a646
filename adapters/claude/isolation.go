package claude

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vigil/vigil/adapters"
	"github.com/vigil/vigil/adapters/internal/reach"
)

const (
	pluginsKey = "claude_allowed_plugins"
	skillsKey  = "claude_allowed_skills"
	// skillsPlugin is the prefix under which the model sees the allowed skills.
	skillsPlugin      = "vigil-skills"
	keyHelperVariable = "VIGIL_CLAUDE_KEY_HELPER"
)

func (p *plan) isolated() bool {
	isolation := p.req.Agent.Isolation
	return isolation.On || len(isolation.Plugins)+len(isolation.Skills) > 0
}

func (p *plan) isolate() error {
	isolation := p.req.Agent.Isolation
	if !p.isolated() {
		p.readable = p.account.skillDirs()
		if p.req.Sandboxed {
			p.readable = append(p.readable, filepath.Join(p.standIn(), "skills"), filepath.Join(p.standIn(), "plugins"))
		}
		if p.account.dir != "" {
			p.denied = denyRules(os.DirFS(p.account.dir), "settings.json") // or vigil's hook would answer its ask rules
		}
		return nil
	}
	plugins, err := checkNames(pluginsKey, isolation.Plugins)
	if err != nil {
		return err
	}
	skills, err := checkNames(skillsKey, isolation.Skills)
	if err != nil {
		return err
	}
	p.dropAccount()
	p.keepLogin()
	if err := p.allowPlugins(plugins); err != nil {
		return err
	}
	return p.allowSkills(skills)
}

// checkNames returns the names sorted, each once.
func checkNames(key string, names []string) ([]string, error) {
	for _, name := range names {
		if strings.TrimSpace(name) == "" {
			return nil, fmt.Errorf("%s holds an empty name; to allow none, omit the key or write []", key)
		}
		if strings.ContainsAny(name, `/\`) || name == "." || name == ".." {
			return nil, fmt.Errorf("%s: %q is a path; give only the name that it is installed under", key, name)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names))), nil
}

func (p *plan) dropAccount() {
	sources := "project"
	if p.account.dir != "" {
		dirs := reach.Spellings(p.account.dir)
		// Above a workspace under HOME, the user's CLAUDE.md is found as a parent project's.
		if home := reach.Home(p.req.Env); home != "" {
			dirs = append(dirs, reach.Spellings(filepath.Join(home, ".claude"))...)
		}
		for _, dir := range slices.Compact(dirs) {
			p.settings.ClaudeMdExcludes = append(p.settings.ClaudeMdExcludes, treeGlob(dir))
		}
		if slices.Contains(dirs, filepath.Join(p.req.Workspace, ".claude")) {
			sources = "" // the project's settings are the account's
		}
	}
	p.Args = append(p.Args, "--setting-sources", sources)
}

// keepLogin carries over what the user's settings say about reaching the
// provider. Any of it may be secret, so it travels in the environment.
func (p *plan) keepLogin() {
	needs := p.account.cloudNeeds()
	for _, pattern := range slices.Concat(keyVariables, otherVariables, networkVariables, needs.Variables, needs.Keys) {
		prefix, open := strings.CutSuffix(pattern, "*")
		for name, value := range p.account.env {
			if (name == pattern || (open && strings.HasPrefix(name, prefix))) && value != p.req.Env[name] {
				p.Env[name] = value
			}
		}
	}
	byReference := func(name, command string) string {
		if command == "" {
			return ""
		}
		p.Env[name] = command
		return `eval "$` + name + `"`
	}
	if helper := byReference(keyHelperVariable, p.account.keyHelper); helper != "" {
		p.settings.APIKeyHelper = &helper
	}
	kept := p.account.provider
	kept.AWSRefresh, kept.AWSExport = byReference("VIGIL_CLAUDE_AWS_REFRESH", kept.AWSRefresh), byReference("VIGIL_CLAUDE_AWS_EXPORT", kept.AWSExport)
	kept.GoogleRefresh = byReference("VIGIL_CLAUDE_GOOGLE_REFRESH", kept.GoogleRefresh)
	p.settings.providerSettings = kept
}

var networkVariables = strings.Fields(`HTTPS_PROXY HTTP_PROXY NO_PROXY https_proxy http_proxy no_proxy NODE_EXTRA_CA_CERTS SSL_CERT_FILE CLAUDE_CODE_CERT_STORE`)

// allowSkills copies the skills into Home, which freezes them for the run. An
// agent can write there, so the plugin that offers them is made afresh each time.
func (p *plan) allowSkills(names []string) error {
	if len(names) == 0 {
		return nil
	}
	var home fs.FS
	if root, err := os.OpenRoot(p.req.Home); err == nil {
		defer root.Close()
		home = root.FS()
	}
	plugin := filepath.Join(p.req.Temp, skillsPlugin)
	for _, name := range names {
		source, frozen, target := p.account.path("skills", name), filepath.Join(p.req.Home, "skills", name), filepath.Join(plugin, "skills", name)
		p.Files = append(p.Files, adapters.File{Path: frozen, CopyOf: source})
		if home != nil && p.offerSkill(home, "skills/"+name, frozen, target) {
			continue
		}
		if !isSkill(source) || !p.offerSkill(os.DirFS(source), ".", frozen, target) {
			return fmt.Errorf("%s: there is no skill %q in %s; install it, or choose from: %s",
				skillsKey, name, p.account.path("skills"), listed(p.account.skills()))
		}
	}
	p.Files = append(p.Files, adapters.File{
		Path:    filepath.Join(plugin, ".claude-plugin", "plugin.json"),
		Content: []byte(`{"name":"` + skillsPlugin + `"}`),
	})
	p.readable = append(p.readable, filepath.Join(p.req.Home, "skills"))
	p.loadPlugin(plugin)
	return nil
}

func (p *plan) loadPlugin(dir string) {
	p.Args = append(p.Args, "--plugin-dir", dir)
	p.readable, p.Readable = append(p.readable, reach.Spellings(dir)...), append(p.Readable, dir)
}

// skillDirs is where the files that the account's skills refer to may be.
func (a account) skillDirs() []string {
	if a.dir == "" {
		return nil
	}
	dirs := slices.Concat(reach.Spellings(a.path("skills")), reach.Spellings(a.path("plugins", "cache")), reach.Spellings(a.path("plugins", "marketplaces")))
	for _, name := range a.skills() {
		dirs = append(dirs, reach.Spellings(a.path("skills", name))[1:]...) // skills are often links into a checkout
	}
	return dirs
}

func (a account) skills() (names []string) {
	entries, _ := os.ReadDir(a.path("skills")) // no directory is no skills
	for _, entry := range entries {
		if isSkill(a.path("skills", entry.Name())) {
			names = append(names, entry.Name())
		}
	}
	return names
}

func isSkill(dir string) bool {
	info, err := os.Stat(filepath.Join(dir, "SKILL.md"))
	return dir != "" && err == nil && info.Mode().IsRegular()
}

func listed(names []string) string {
	if len(names) == 0 {
		return "(none installed)"
	}
	return strings.Join(names, ", ")
}
