package codex

import (
	"path"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/vigil/vigil/adapters/internal/tooluse"
	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/text/match"
)

var patchProgram = match.Regexp(`\bapply_?patch\b`)

// shellCall adds the files of any patch in the command.
func shellCall(command string) episode.ToolUse {
	use := tooluse.Shell(command, "")
	if patchProgram().MatchString(command) {
		use.Paths = tooluse.Patch(command).Paths
	}
	return use
}

// hidesPatch reports a use of apply_patch that would never come to the hook as a
// patch. Codex asks a second time only about one that stands alone, or after a cd.
func hidesPatch(command string) (hidden bool) {
	if !patchProgram().MatchString(command) {
		return false
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(command), "")
	if err != nil {
		return false // the policy asks about what cannot be parsed
	}
	alone := standsAlone(file)
	syntax.Walk(file, func(node syntax.Node) bool {
		if call, ok := node.(*syntax.CallExpr); ok && call != alone {
			name := path.Base(program(call))
			hidden = hidden || name == "apply_patch" || name == "applypatch"
		}
		return true
	})
	return hidden
}

// standsAlone finds the call in "program <<EOF" or "cd dir && program <<EOF".
func standsAlone(file *syntax.File) *syntax.CallExpr {
	if len(file.Stmts) != 1 || file.Stmts[0].Background {
		return nil
	}
	last := file.Stmts[0]
	if pair, ok := last.Cmd.(*syntax.BinaryCmd); ok {
		if cd := simpleCommand(pair.X, 2); pair.Op != syntax.AndStmt || cd == nil || program(cd) != "cd" || len(pair.X.Redirs) > 0 {
			return nil
		}
		last = pair.Y
	}
	call := simpleCommand(last, 1)
	if call == nil || strings.Contains(program(call), "/") || len(last.Redirs) != 1 || last.Redirs[0].Op != syntax.Hdoc {
		return nil
	}
	return call
}

func simpleCommand(statement *syntax.Stmt, words int) *syntax.CallExpr {
	if call, ok := statement.Cmd.(*syntax.CallExpr); ok && len(call.Args) == words && len(call.Assigns) == 0 && !statement.Negated {
		return call
	}
	return nil
}

func program(call *syntax.CallExpr) string {
	if len(call.Args) == 0 {
		return ""
	}
	return call.Args[0].Lit()
}
