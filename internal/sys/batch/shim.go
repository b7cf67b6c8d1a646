// Package batch starts Windows batch files without letting cmd change their
// arguments. A package manager's shim is read, to run its target directly; any
// other file gets only the arguments that cmd is sure to leave alone.
package batch

import (
	"strings"

	"github.com/vigil/vigil/internal/text/match"
)

// Shim is what a file made by npm, pnpm or Yarn does.
type Shim struct {
	// Interpreter is a name such as node, or empty if Target is a program. One
	// that lies beside the shim is preferred to the one on PATH.
	Interpreter string
	Options     []string
	Target      string
	// NodePath goes before the caller's NODE_PATH.
	NodePath string
}

var (
	ownDirectory = match.Regexp(`(?i)%(?:~dp0|dp0%)\\?`)
	// scaffolding is the lines that make no difference to the target.
	scaffolding = match.Regexp(`(?i)^(?:|echo off|setlocal|endlocal|goto start|:start|:find_dp0|call :find_dp0|set dp0=%~dp0|exit /b(?: %errorlevel%)?|` +
		`if exist "[^"]*" \(|if not defined node_path \(|\)|\) else \(|set pathext=%pathext:;\.js;=;%|set "node_path=[^"]*%node_path%[^"]*")$`)
	setsInterpreter = match.Regexp(`(?i)^set "_prog=([^"]+)"$`)
	setsNodePath    = match.Regexp(`(?i)^set "node_path=([^"]+)"$`)
	launches        = match.Regexp(`(?i)^(?:endlocal & goto #_undefined_# 2>nul \|\| title %comspec% & (?:set pathext=\S+ & )?)?` +
		`(?:("[^"]+"|\w+) +((?:-[\w=.-]+ +)*))?"((?:%~dp0|%dp0%|[a-z]:\\)[^"%]+)" +%\*$`)
	interpreterName = match.Regexp(`(?i)^(?:%(?:~dp0|dp0%)\\?)?(\w+)(?:\.exe)?$`)
)

// ReadShim understands the text of a shim in dir. A file that does anything more is none.
func ReadShim(text, dir string) (shim Shim, ok bool) {
	inDir := func(path string) string {
		return ownDirectory().ReplaceAllLiteralString(path, strings.TrimSuffix(dir, `\`)+`\`)
	}
	var chosen string
	for line := range strings.Lines(text) {
		line = strings.TrimPrefix(strings.TrimSpace(line), "@")
		if scaffolding().MatchString(line) {
			continue
		}
		if m := setsInterpreter().FindStringSubmatch(line); m != nil {
			chosen = m[1]
			continue
		}
		if m := setsNodePath().FindStringSubmatch(line); m != nil {
			shim.NodePath = inDir(m[1])
			continue
		}
		m := launches().FindStringSubmatch(line)
		if m == nil || shim.Target != "" && shim.Target != inDir(m[3]) {
			return Shim{}, false
		}
		shim.Options, shim.Target = strings.Fields(m[2]), inDir(m[3])
		if m[1] != "" {
			name := interpreterName().FindStringSubmatch(strings.Replace(strings.Trim(m[1], `"`), "%_prog%", chosen, 1))
			if name == nil {
				return Shim{}, false
			}
			shim.Interpreter = name[1]
		}
	}
	return shim, shim.Target != ""
}
