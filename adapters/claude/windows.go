package claude

import (
	"cmp"
	"slices"
	"strings"

	"github.com/vigil/vigil/internal/sys/shell"
	"github.com/vigil/vigil/internal/text/match"
)

// fixedHook is the argv of a hook that runs one of these two scripts, whichever the system can.
func (p *plan) fixedHook(posix, powerShell string) []string {
	if p.req.OnWindows() {
		return shell.InSystemPowerShell(p.req.Env, powerShell)
	}
	return []string{"/bin/sh", "-c", posix}
}

var cmdSyntax = match.Regexp(`[&|<>()^]`)

// enterByCmd starts a server in the workspace. Only cmd can start one such as npx, which is a batch file.
func (p *plan) enterByCmd(server mcpServer) mcpServer {
	// The CLI quotes a word that has a space, and leaves any other to cmd.
	inert := func(words ...string) []string {
		for i, word := range words {
			if !strings.ContainsAny(word, " \t\"") {
				words[i] = cmdSyntax().ReplaceAllString(word, "^$0")
			}
		}
		return words
	}
	enter := func(dir string) []string { return slices.Concat([]string{"cd", "/d"}, inert(dir), []string{"&&"}) }
	server.Args = slices.Concat([]string{"/d", "/c"}, enter(p.req.Workspace), enter(cmp.Or(server.Cwd, ".")),
		inert(append([]string{strings.ReplaceAll(server.Command, "/", `\`)}, server.Args...)...))
	server.Command, server.Cwd, server.Env["CLAUDE_PROJECT_DIR"] = shell.SystemCmd(p.req.Env), "", p.req.Workspace
	return server
}

var driveLetter = match.Regexp(`^[A-Za-z]:[/\\]`)

// pathRules cover a path and all below it. With one leading slash, the CLI would take
// the path as relative and match nothing. On Windows it compares C:\x as /c/x or as C:/x.
func pathRules(tool, path string) []string {
	if !driveLetter().MatchString(path) {
		return []string{tool + "(/" + treeGlob(path) + ")"}
	}
	glob := treeGlob(strings.ReplaceAll(path, `\`, "/"))
	return []string{tool + "(//" + strings.ToLower(glob[:1]) + glob[2:] + ")", tool + "(" + glob + ")"}
}
