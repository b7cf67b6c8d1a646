// Package policy decides on an agent's tool calls: first the hardline rules, then the
// user's rules, then the mode's preset. Each simple command and each path is
// decided by itself, and the strictest decision stands. It runs nothing, and a
// text that it cannot read is never allowed.
package policy

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/vigil/vigil/internal/confine/policy/internal/script"
	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/settings"
)

// Dialect is a shell's language.
type Dialect = script.Dialect

// The dialects.
const (
	Posix      = script.Posix
	PowerShell = script.PowerShell
	Cmd        = script.Cmd
)

// Context is everything that a decision depends on, besides the call.
type Context struct {
	Mode   settings.Mode
	Policy settings.Policy
	// Workspace, Home and Env give meaning to relative paths, ~ and variables.
	Workspace, Home string
	Env             map[string]string
	// Private is vigil's state, which no mode and no rule opens.
	Private []string
	// Secluded is what would give a hidden check away, and a store of runs.
	Secluded []string
	// Unkept is the user's ignored files that vigil has no copy of, by their paths in the workspace.
	Unkept []string
	// Role, if set, has the tools beyond it denied.
	Role episode.Role
	// ShellReads gives a role without a shell a read-only one, for a CLI that has no other way to read.
	ShellReads bool
	// Servers lists the role's declared MCP servers. Nil means not known.
	Servers []string
	// Writable, if set, stands in for a sandbox: a file tool is asked about outside these and the workspace.
	Writable []string
	// Refuses, if set, tells what the kernel's sandbox would refuse, and the setting that would allow it.
	Refuses func(path string, write bool) (setting string, refused bool)
}

// Verdict is a decision with its grounds.
type Verdict struct {
	Decision settings.Decision `json:"decision"`
	// Reason is hardline:<what>, user-rule:<id> or mode-preset:<id>.
	Reason string `json:"reason"`
	// Detail is one sentence for the agent and the operator: what, and how to proceed.
	Detail string `json:"detail"`
}

// Command decides on a shell text that starts in the workspace.
func (c Context) Command(text string, dialect Dialect) Verdict {
	name := "Bash"
	if dialect == PowerShell {
		name = "PowerShell"
	}
	return c.decide(episode.ToolUse{Kind: episode.ShellTool, Name: name, Command: text}, dialect)
}

// Tool decides on a tool call.
func (c Context) Tool(use episode.ToolUse) Verdict {
	if use.Name == "PowerShell" {
		return c.decide(use, PowerShell)
	}
	return c.decide(use, Posix)
}

// Quote writes an argv as a text for Command that means the same.
func Quote(argv []string, dialect Dialect) string { return script.Quote(argv, dialect) }

// evaluator decides on one tool call.
type evaluator struct {
	Context
	use episode.ToolUse
	// links and listings remember what was read from the disk.
	links    map[string]string
	listings map[string][]string
}

// action is one simple command, one path of a file tool, or any other tool call.
type action struct {
	script.Command
	effects []effect
}

func (c Context) decide(use episode.ToolUse, dialect Dialect) Verdict {
	c.Home = toRooted(cmp.Or(c.Home, c.Env["HOME"], "/home/"+script.Unknown))
	c.Workspace = toRooted(cmp.Or(c.Workspace, use.Dir, script.Unknown))
	use.Dir = script.Abs(c.Workspace, use.Dir, Posix)
	ev := &evaluator{Context: c, use: use, links: map[string]string{}, listings: map[string][]string{}}
	if v := ev.checkRole(); v.decided() {
		return v
	}
	if use.Kind == episode.ShellTool {
		v := ev.shell(dialect)
		// A CLI may apply a patch that it is sent as a command.
		if len(use.Paths) > 0 {
			use.Kind, use.Name = episode.WriteTool, "Edit"
			v = stricter(v, c.decide(use, dialect))
		}
		return v
	}
	return ev.tool()
}

func (ev *evaluator) shell(dialect Dialect) (v Verdict) {
	if ev.onlyReads() {
		ev.Mode = settings.ReadOnly
	}
	s := script.Read(ev.use.Command, dialect, script.Start{Dir: ev.use.Dir, Workspace: ev.Workspace, Home: ev.Home, Env: ev.Env})
	if s.ForkBomb && !ev.Policy.NoHardline {
		return hardline("fork-bomb", "This function starts copies of itself without end")
	}
	if len(s.Commands) == 0 {
		s.Commands = []script.Command{{}}
	}
	for _, command := range s.Commands {
		v = stricter(v, ev.action(action{command, ev.throughLinks(effectsOf(command))}))
	}
	if s.Err == nil {
		return v
	}
	id, fix := "unparsable", "correct its syntax"
	if errors.Is(s.Err, script.ErrTooComplex) {
		id, fix = "too-complex", "split it into shorter commands"
	}
	return stricter(v, preset(settings.Ask, id, fmt.Sprintf("This command cannot be checked (%s); %s.", forMessage(s.Err.Error()), fix)))
}

func (ev *evaluator) action(a action) Verdict {
	v := ev.protectVigil(a)
	if !ev.Policy.NoHardline {
		v = cmp.Or(ev.checkHardline(a), v)
	}
	if v.decided() {
		return v
	}
	own, project := ev.rules(a)
	v = own
	if !v.decided() {
		v = ev.preset(a)
	}
	v = stricter(v, project)
	allowedTool := v.Decision == settings.Allow && ev.use.Kind != episode.ShellTool
	if v.Decision == settings.Ask || allowedTool {
		return cmp.Or(ev.sandbox(a), v)
	}
	return v
}

func (v Verdict) decided() bool { return v.Decision != "" }

// stricter picks the stricter verdict. Of equals it picks the one that tells more, and then the first.
func stricter(a, b Verdict) Verdict {
	rank := func(v Verdict) int {
		n := 2 * slices.Index([]settings.Decision{settings.Allow, settings.Ask, settings.Deny}, v.Decision)
		allowedByRule := v.Decision == settings.Allow && strings.HasPrefix(v.Reason, rulePrefix)
		if strings.HasPrefix(v.Reason, hardlinePrefix) || allowedByRule {
			n++
		}
		return n
	}
	if rank(b) > rank(a) {
		return b
	}
	return a
}

const (
	hardlinePrefix = "hardline:"
	rulePrefix     = "user-rule:"
	presetPrefix   = "mode-preset:"
)

func hardline(what, harm string) Verdict {
	return Verdict{settings.Deny, hardlinePrefix + what, harm + ", which no mode allows; go on without it."}
}

func preset(decision settings.Decision, id, detail string) Verdict {
	return Verdict{decision, presetPrefix + id, detail}
}

// forMessage makes a model's text fit into a sentence: short, on one line and inert.
func forMessage(text string) string {
	const most = 160
	if runes := []rune(text); len(runes) > most {
		text = string(runes[:most]) + "..."
	}
	quoted := strconv.Quote(strings.ReplaceAll(text, script.Unknown, "..."))
	return strings.NewReplacer(`\"`, `"`, `\\`, `\`).Replace(quoted[1 : len(quoted)-1])
}
