package opencode

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/vigil/vigil/internal/git/inspect"
	"github.com/vigil/vigil/internal/sys/paths"
)

// addInstructionsAndSkills names the instructions and skills that the CLI would have found
// along with the configuration: the project's and, unless isolated, the account's.
func (p *plan) addInstructionsAndSkills() error {
	isolation := p.req.Agent.Isolation
	if len(isolation.Plugins)+len(isolation.Skills) > 0 {
		return errors.New("opencode cannot allow plugins or skills by name; remove the list, or move the skills into the workspace's .agents/skills")
	}
	if !isolation.On {
		global := existing(paths.Below(p.account.config, "AGENTS.md"), paths.Below(p.account.home, ".claude", "CLAUDE.md"))
		p.config.Instructions = global[:min(len(global), 1)]
		p.addSkills(p.account.home)
		p.config.Skills.Paths = append(p.config.Skills.Paths, existing(paths.Below(p.account.config, "skill"), paths.Below(p.account.config, "skills"))...)
	}

	project := p.projectDirs()
	for _, dir := range project {
		p.addSkills(dir)
	}
	for _, name := range []string{"AGENTS.md", "CLAUDE.md", "CONTEXT.md"} {
		var found []string
		for _, dir := range project {
			found = append(found, existing(filepath.Join(dir, name))...)
		}
		p.config.Instructions = append(p.config.Instructions, found...)
		if len(found) > 0 {
			break
		}
	}
	return nil
}

// projectDirs goes from the workspace up to the top of its checkout. A home that is itself a checkout is still the account's.
func (p *plan) projectDirs() (dirs []string) {
	for dir, root := p.req.Workspace, inspect.Root(p.req.Workspace); dir != p.account.home || dir == p.req.Workspace; dir = filepath.Dir(dir) {
		if dirs = append(dirs, dir); dir == root {
			break
		}
	}
	return dirs
}

func (p *plan) addSkills(dir string) {
	p.config.Skills.Paths = append(p.config.Skills.Paths, existing(
		paths.Below(dir, ".claude", "skills"), paths.Below(dir, ".agents", "skills"), paths.Below(dir, ".opencode", "skill"), paths.Below(dir, ".opencode", "skills"),
	)...)
}

func existing(files ...string) []string {
	return slices.DeleteFunc(files, func(path string) bool {
		_, err := os.Stat(path)
		return errors.Is(err, fs.ErrNotExist)
	})
}
