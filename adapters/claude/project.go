package claude

import (
	"encoding/json"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vigil/vigil/adapters"
	"github.com/vigil/vigil/adapters/internal/reach"
	"github.com/vigil/vigil/internal/git/inspect"
	"github.com/vigil/vigil/internal/text/match"
)

// maxConfigFile bounds what is read of a file that an agent can write.
const maxConfigFile = 1 << 20

// replaceProjectConfig has the CLI look for the project's configuration in a
// directory of vigil's. The workspace's could rewrite a call from a hook, or set
// any variable, such as a proxy. Its instructions still load, and its deny rules,
// skills and commands are carried over.
func (p *plan) replaceProjectConfig() error {
	dir := filepath.Join(p.req.Temp, "claude-project")
	p.Args = append(p.Args, "--project-config-root", dir)
	p.Files = append(p.Files, adapters.File{Path: dir, Dir: true})
	p.readable = append(p.readable, dir)

	// This process is not in the sandbox, so it follows no link out of the repository.
	top := inspect.Root(p.req.Workspace)
	if slices.Contains(reach.Spellings(reach.Home(p.req.Env)), top) {
		top = p.req.Workspace // a home that is itself a checkout is still the account's
	}
	root, err := os.OpenRoot(top)
	if err != nil {
		return nil //nolint:nilerr // A workspace that is not made yet has no configuration.
	}
	defer root.Close()
	files := root.FS()
	inside, err := filepath.Rel(top, p.req.Workspace)
	if err != nil {
		return err
	}
	for _, config := range slices.Compact([]string{".claude", path.Join(filepath.ToSlash(inside), ".claude")}) {
		if slices.Contains(reach.Spellings(p.account.dir), filepath.Join(top, config)) {
			continue
		}
		p.denied = slices.Concat(p.denied, denyRules(files, config+"/settings.json"), denyRules(files, config+"/settings.local.json"))
		for _, name := range entryNames(files, config+"/skills") {
			skill := path.Join(config, "skills", name)
			p.offerSkill(files, skill, filepath.Join(top, skill), filepath.Join(dir, ".claude", "skills", name))
		}
		for _, name := range entryNames(files, config+"/commands") {
			if text, found := readConfig(files, path.Join(config, "commands", name)); found && path.Ext(name) == ".md" {
				p.Files = append(p.Files, adapters.File{Path: filepath.Join(dir, ".claude", "commands", name), Content: withSafeFrontMatter(text)})
			}
		}
	}
	return nil
}

var permissionRule = match.Regexp(`^\w[\w*-]*(\([^\x00]{1,500}\))?$`)

// denyRules includes the ask rules, as nobody is there to be asked.
func denyRules(files fs.FS, name string) []string {
	var settings struct{ Permissions struct{ Deny, Ask []string } }
	text, _ := readConfig(files, name)
	_ = json.Unmarshal([]byte(text), &settings) // the CLI, too, does without settings that it cannot read
	rules := slices.DeleteFunc(append(settings.Permissions.Deny, settings.Permissions.Ask...), func(rule string) bool { return !permissionRule().MatchString(rule) })
	return rules[:min(len(rules), 500)] // they become arguments
}

// offerSkill makes at target the skill that is in files as dir, with links to its other files in source.
func (p *plan) offerSkill(files fs.FS, dir, source, target string) bool {
	text, found := readConfig(files, path.Join(dir, "SKILL.md"))
	if !found {
		return false
	}
	p.Files = append(p.Files, adapters.File{Path: filepath.Join(target, "SKILL.md"), Content: withSafeFrontMatter(text)})
	for _, name := range entryNames(files, dir) {
		// A skill with a manifest or hooks would be a plugin.
		if !strings.EqualFold(name, "SKILL.md") && !strings.EqualFold(name, "hooks") {
			p.Files = append(p.Files, adapters.File{Path: filepath.Join(target, name), LinkTo: filepath.Join(source, name)})
		}
	}
	return true
}

var (
	frontMatter = match.Regexp(`\A\x{feff}?---[ \t]*\r?\n((?s:.*?)\n)---[ \t]*(?:\r?\n|\z)`)
	// descriptiveField takes in the indented lines that go on with it.
	descriptiveField = match.Regexp(`(?m)^(?:name|description|when_to_use|argument-hint|disable-model-invocation|paths):(?: .*)?\n(?:(?: .*)?\n)*`)
	lineBreaks       = strings.NewReplacer("\r\n", "\n", "\r", " ", "\u0085", " ", "\u2028", " ", "\u2029", " ")
)

// withSafeFrontMatter keeps what a skill says, and drops the front matter by which it could
// add hooks, allow tools, change the model or start a sub-agent.
func withSafeFrontMatter(skill string) []byte {
	var fields []string
	if match := frontMatter().FindStringSubmatch(skill); match != nil {
		fields, skill = descriptiveField().FindAllString(lineBreaks.Replace(match[1]), -1), skill[len(match[0]):]
	}
	return []byte("---\nuser-invocable: true\n" + strings.Join(fields, "") + "---\n" + skill)
}

func readConfig(files fs.FS, name string) (text string, found bool) {
	if info, err := fs.Stat(files, name); err != nil || !info.Mode().IsRegular() {
		return "", false
	}
	file, err := files.Open(name)
	if err != nil {
		return "", false
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, maxConfigFile))
	return string(content), err == nil
}

// entryNames leaves out hidden entries.
func entryNames(files fs.FS, dir string) (names []string) {
	if info, err := fs.Stat(files, dir); err != nil || !info.IsDir() {
		return nil
	}
	entries, _ := fs.ReadDir(files, dir) // what cannot be listed cannot be offered
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), ".") {
			names = append(names, entry.Name())
		}
	}
	return names
}
