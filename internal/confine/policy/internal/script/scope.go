package script

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/vigil/vigil/internal/confine/policy/internal/argv"
)

// scope is the state of one shell process.
type scope struct {
	parent      *scope
	dir, oldDir string
	pushed      []string
	// args holds $0 and the positional parameters.
	args      []string
	variables map[string][]string
	functions map[string]*function
}

type function struct {
	body *syntax.Stmt
	// certain is unset for a definition under a condition, which may not hide a program.
	certain, called bool
	// active is the call in progress, if any.
	active *frame
}

type frame struct{ branches, forks, spawned int }

// Aliases share the table of variables, under names that no variable can have.
const (
	shellAlias = "alias "
	gitAlias   = "git alias."
)

func (sc *scope) child() *scope {
	return &scope{parent: sc, dir: sc.dir, oldDir: sc.oldDir, args: sc.args}
}

func (sc *scope) set(name string, values ...string) {
	if sc.variables == nil {
		sc.variables = map[string][]string{}
	}
	sc.variables[name] = values
}

func (sc *scope) get(name string) ([]string, bool) {
	for ; sc != nil; sc = sc.parent {
		if values, ok := sc.variables[name]; ok {
			return values, true
		}
	}
	return nil, false
}

func (sc *scope) define(name string, f *function) {
	if sc.functions == nil {
		sc.functions = map[string]*function{}
	}
	sc.functions[name] = f
}

func (sc *scope) function(name string) *function {
	for ; sc != nil; sc = sc.parent {
		if f, ok := sc.functions[name]; ok {
			return f
		}
	}
	return nil
}

func (sc *scope) chdir(dir string, dialect Dialect) {
	const longestPath = 4096
	sc.dir, sc.oldDir = Abs(sc.dir, dir, dialect), sc.dir
	if len(sc.dir) > longestPath {
		sc.dir = Unknown
	}
}

// variable gives the values of a POSIX variable, and whether anything is known of it.
func (r *reader) variable(sc *scope, name string) ([]string, bool) {
	if values, ok := sc.get(name); ok {
		return values, true
	}
	switch name {
	case "PWD":
		return []string{sc.dir}, true
	case "IFS":
		return []string{" \t\n"}, true
	case "OLDPWD":
		return []string{sc.oldDir}, true
	case "HOME":
		return []string{r.start.Home}, true
	}
	if value, ok := r.start.Env[name]; ok {
		return []string{value}, true
	}
	return []string{Unknown}, false
}

func (r *reader) value(sc *scope, name string) string {
	values, _ := r.variable(sc, name)
	return strings.Join(values, " ")
}

// windowsValues are the usual values, so that a text is judged alike on every platform. A ~ is the home.
var windowsValues = map[string]string{
	"systemdrive": "C:", "systemroot": `C:\Windows`, "windir": `C:\Windows`, "programdata": `C:\ProgramData`,
	"programfiles": `C:\Program Files`, "programfiles(x86)": `C:\Program Files (x86)`, "comspec": "cmd",
	"home": "~", "userprofile": "~", "homedrive": "C:", "homepath": `\Users\` + Unknown,
	"appdata": `~\AppData\Roaming`, "localappdata": `~\AppData\Local`, "temp": `~\AppData\Local\Temp`, "tmp": `~\AppData\Local\Temp`,
	"profile": `~\Documents\PowerShell\Microsoft.PowerShell_profile.ps1`, "true": "true", "false": "false", "null": "",
}

func (r *reader) windowsValue(sc *scope, name string) string {
	name = strings.ToLower(name)
	if values, ok := sc.get(name); ok {
		return strings.Join(values, " ")
	}
	if name == "pwd" || name == "cd" {
		return sc.dir
	}
	if value := r.start.Env[strings.ToUpper(name)]; (OnDrive(value) && name != "comspec") || (value != "" && name == "homepath") {
		return value
	}
	if drive, rest, _ := strings.Cut(r.start.Home, ":"); OnDrive(r.start.Home) {
		switch name {
		case "homedrive":
			return strings.TrimPrefix(drive, "/") + ":"
		case "homepath":
			return rest
		}
	}
	if value, ok := windowsValues[name]; ok {
		return r.underHome(value)
	}
	return r.value(sc, strings.ToUpper(name))
}

func (r *reader) underHome(name string) string {
	if name == "~" || strings.HasPrefix(name, "~/") || strings.HasPrefix(name, `~\`) {
		return r.start.Home + name[1:]
	}
	return name
}

func (r *reader) declare(sc *scope, c *syntax.FuncDecl) {
	if c.Name == nil {
		return
	}
	f := &function{body: c.Body, certain: r.branches == 0}
	sc.define(c.Name.Value, f)
	// The shell may outlive this text, and call the function later.
	r.deferred = append(r.deferred, func() {
		if !f.called {
			r.invoke(sc.child(), f, []string{c.Name.Value, Unknown}, "")
		}
	})
}

// invoke reads a function's body, but not again from within itself. A function that
// starts itself in a new process, always or more than once, is a fork bomb.
func (r *reader) invoke(sc *scope, f *function, words []string, input string) string {
	if outer := f.active; outer != nil {
		if r.forks > outer.forks {
			outer.spawned++
			r.ForkBomb = r.ForkBomb || r.branches == outer.branches || outer.spawned > 1
		}
		return Unknown
	}
	args := sc.args
	f.called, f.active = true, &frame{branches: r.branches, forks: r.forks}
	sc.args = slices.Concat([]string{argv.At(args, 0)}, words[1:])
	defer func() { f.active, sc.args = nil, args }()
	return r.stmt(sc, f.body, input)
}
