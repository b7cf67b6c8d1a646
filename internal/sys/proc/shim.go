package proc

import (
	"strings"

	"github.com/vigil/vigil/internal/text/match"
)

// shimTarget is what a batch file made by npm, pnpm or Yarn starts. Starting that
// directly keeps cmd from changing the arguments.
type shimTarget struct {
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
	// boilerplate is the lines that make no difference to the target.
	boilerplate = match.Regexp(`(?i)^(?:|echo off|setlocal|endlocal|goto start|:start|:find_dp0|call :find_dp0|set dp0=%~dp0|exit /b(?: %errorlevel%)?|` +
		`if exist "[^"]*" \(|if not defined node_path \(|\)|\) else \(|set pathext=%pathext:;\.js;=;%|set "node_path=[^"]*%node_path%[^"]*")$`)
	setsInterpreter = match.Regexp(`(?i)^set "_prog=([^"]+)"$`)
	setsNodePath    = match.Regexp(`(?i)^set "node_path=([^"]+)"$`)
	startsTarget    = match.Regexp(`(?i)^(?:endlocal & goto #_undefined_# 2>nul \|\| title %comspec% & (?:set pathext=\S+ & )?)?` +
		`(?:("[^"]+"|\w+) +((?:-[\w=.-]+ +)*))?"((?:%~dp0|%dp0%|[a-z]:\\)[^"%]+)" +%\*$`)
	interpreterName = match.Regexp(`(?i)^(?:%(?:~dp0|dp0%)\\?)?(\w+)(?:\.exe)?$`)
)

// readShim parses a shim that lies in dir. A file that does anything more is not a shim.
func readShim(text, dir string) (shim shimTarget, ok bool) {
	inDir := func(path string) string {
		return ownDirectory().ReplaceAllLiteralString(path, strings.TrimSuffix(dir, `\`)+`\`)
	}
	var chosen string
	for line := range strings.Lines(text) {
		line = strings.TrimPrefix(strings.TrimSpace(line), "@")
		if boilerplate().MatchString(line) {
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
		m := startsTarget().FindStringSubmatch(line)
		if m == nil || (shim.Target != "" && shim.Target != inDir(m[3])) {
			return shimTarget{}, false
		}
		shim.Options, shim.Target = strings.Fields(m[2]), inDir(m[3])
		if m[1] != "" {
			name := interpreterName().FindStringSubmatch(strings.Replace(strings.Trim(m[1], `"`), "%_prog%", chosen, 1))
			if name == nil {
				return shimTarget{}, false
			}
			shim.Interpreter = name[1]
		}
	}
	return shim, shim.Target != ""
}
