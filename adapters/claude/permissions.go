package claude

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vigil/vigil/adapters"
	"github.com/vigil/vigil/adapters/internal/reach"
)

func (p *plan) grantTools() {
	tools := []string{"Read", "Glob", "Grep", "Skill"}
	allowed := []string{"Skill"}
	denied := p.denied
	if p.req.Access >= adapters.Shell {
		tools, allowed = append(tools, "Bash"), append(allowed, "Bash")
		p.Args = append(p.Args, "--add-dir", p.req.Temp)
	} else {
		denied = append(denied, "Bash") // a skill can hold commands of its own
	}
	if p.req.Access >= adapters.Edit {
		tools = append(tools, "Edit", "Write", "NotebookEdit")
	}
	if p.req.Web {
		tools, allowed = append(tools, "WebFetch", "WebSearch"), append(allowed, "WebFetch", "WebSearch")
	}
	if p.req.Unconfined {
		allowed = slices.Clone(tools)
	}
	for _, name := range slices.Sorted(maps.Keys(p.servers)) {
		allowed = append(allowed, "mcp__"+name)
	}
	if p.req.Hook != nil {
		allowed = []string{"Skill"} // the rest is granted call by call, by the hook's answer
	}
	for _, dir := range p.readable {
		allowed = append(allowed, pathRules("Read", dir)...)
	}
	for _, words := range reach.DeniedCommands(p.req) {
		denied = append(denied, "Bash("+words+":*)")
	}
	for _, dir := range reach.Spellings(p.req.Private...) {
		denied = slices.Concat(denied, pathRules("Read", dir), pathRules("Edit", dir))
	}
	// The kernel leaves this open for the CLI's own sake.
	for _, dir := range reach.Spellings(p.req.Home) {
		denied = append(denied, pathRules("Edit", dir)...)
	}
	// These flags take every word up to the next flag, so nothing positional may follow.
	p.Args = slices.Concat(p.Args,
		[]string{"--tools", strings.Join(tools, ",")},
		[]string{"--allowedTools"}, allowed,
		[]string{"--disallowedTools"}, denied)
}

// treeGlob writes each character that a glob or the CLI's rule splitter would
// interpret as "?". That matches the character itself whatever the layers of
// escaping, at the price of also matching a sibling that differs only there.
func treeGlob(path string) string {
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune(`*[]{}()\|`, r) || r < ' ' {
			return '?'
		}
		return r
	}, filepath.ToSlash(filepath.Clean(path))) + "/**"
}
