package policy

import (
	"strings"

	"github.com/vigil/vigil/internal/confine/policy/internal/argv"
	"github.com/vigil/vigil/internal/confine/policy/internal/script"
)

// gitCommand is a git command from its subcommand on. Its verb is empty for any other program.
type gitCommand struct {
	argv.Parsed
	verb, action, dir string
}

func gitOf(c script.Command) gitCommand {
	words, dir := c.Git()
	options := argv.Parse(argv.From(words, 1), "-e --exclude -m --message -P --prefix")
	return gitCommand{options, argv.At(words, 0), argv.At(options.Operands, 0), dir}
}

func (g gitCommand) dryRun() bool {
	return (g.Has("-n") || g.Abbreviates("--dry-run")) && !g.Has("--no-dry-run")
}

func (g gitCommand) pushes() bool {
	if len(g.Operands) == 0 && g.Has("--help -h") {
		return false
	}
	return argv.In(g.verb, "push send-pack http-push send-email imap-send") ||
		argv.In(g.verb+":"+g.action, "subtree:push lfs:push svn:dcommit svn:set-tree p4:submit")
}

// gitDestroys says what a git command destroys beyond the reach of checkpoints, if anything.
func gitDestroys(c script.Command) string {
	switch g := gitOf(c); {
	case strings.HasPrefix(g.dir, script.Scratch):
	case g.verb == "clean" && !g.dryRun() && g.Has("-x -X"):
		return "git clean -x deletes ignored files"
	case g.verb == "clean" && !g.dryRun() && len(g.Values("-f --force")) > 1:
		return "git clean -ff deletes nested repositories"
	case g.verb == "stash" && argv.In(g.action, "drop clear"), g.verb == "update-ref" && g.Has("-d") && g.action == "refs/stash":
		return "This drops a stash"
	case g.verb == "reflog" && argv.In(g.action, "expire delete drop") && !g.dryRun():
		return "This drops stashes or past commits"
	}
	return ""
}

func gitChanges(c script.Command) []effect {
	switch g := gitOf(c); {
	case argv.In(g.verb, "add commit checkout switch restore reset merge rebase cherry-pick revert am rm mv pull"),
		g.verb == "apply" && !g.Has("--check --stat --numstat"),
		g.verb == "clean" && !g.dryRun(),
		g.verb == "stash" && !argv.In(g.action, "list show"),
		gitDestroys(c) != "":
		return effectsOn(c, alters, g.dir)
	case g.verb == "config" && g.Has("--global --system") && g.setsProgramOrLogin():
		return effectsOn(c, writes, c.Home+"/.gitconfig")
	}
	return nil
}

func (g gitCommand) setsProgramOrLogin() bool {
	operands := g.Operands
	if g.action == "set" {
		operands = operands[1:]
	}
	section, _, _ := strings.Cut(strings.ToLower(argv.At(operands, 0)), ".")
	return len(operands) > 1 && (argv.In(section, "credential alias url http include includeif") ||
		argv.In(strings.ToLower(operands[0]), "core.hookspath core.sshcommand core.fsmonitor"))
}
