package script

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/vigil/vigil/internal/confine/policy/internal/argv"
)

// gnuNames are those that GNU's tools have on macOS.
const gnuNames = "gtimeout genv gnice gxargs gfind grm gsed gcp gmv gdd gtee gln ginstall"

func programName(program string) string {
	name := strings.ToLower(program[strings.LastIndexAny(program, `/\`)+1:])
	if extension := path.Ext(name); argv.In(extension, ".exe .com .cmd .bat") {
		return strings.TrimSuffix(name, extension)
	}
	if argv.In(name, gnuNames) {
		return name[1:]
	}
	return name
}

// run records a simple command and whatever it would run in turn, and returns what it would print.
func (r *reader) run(sc *scope, words []string, dialect Dialect, input string) string {
	if len(words) == 0 || !r.spendWork(sc.dir) || !r.spendWork(input) {
		return Unknown
	}
	r.work += len(words) / 2
	c := Command{Dialect: dialect, Name: programName(words[0]), Program: words[0], Args: words[1:], Dir: sc.dir, Home: r.value(sc, "HOME"), Input: input}
	if cmdlet, ok := powerShellAliases[c.Name]; ok && dialect == PowerShell && strings.EqualFold(c.Name, c.Program) {
		c.Name = cmdlet
	}
	at := len(r.Commands)
	r.Commands = append(r.Commands, c)
	return r.nested(func() string {
		if out, wraps := r.unwrap(sc, c); wraps {
			r.Commands[at].Wraps = true
			return out
		}
		if dialect != Posix {
			return r.windowsBuiltin(sc, c)
		}
		if r.builtin(sc, c) {
			return ""
		}
		return r.output(sc, c)
	})
}

// builtin follows the commands that change the shell's own state.
func (r *reader) builtin(sc *scope, c Command) bool {
	operands := argv.Leading(c.Args, "").Operands
	switch c.Name {
	case "cd", "pushd":
		dir := argv.At(operands, 0)
		if len(operands) == 0 {
			dir = r.value(sc, "HOME")
		} else if dir == "-" {
			dir = sc.oldDir
		}
		sc.enter(c, dir)
	case "popd":
		sc.leave()
	case "set":
		startsWithOperand := len(c.Args) > 0 && strings.IndexAny(c.Args[0], "-+") != 0
		if at := slices.Index(c.Args, "--"); at >= 0 || startsWithOperand {
			sc.args = slices.Concat([]string{argv.At(sc.args, 0)}, c.Args[at+1:])
		}
	case "shift":
		n, _ := strconv.Atoi(argv.At(c.Args, 0))
		if rest := argv.From(argv.From(sc.args, 1), max(n, 1)); len(rest) > 0 || argv.At(sc.args, len(sc.args)-1) != Unknown {
			r.work += len(rest) / bytesPerStep
			sc.args = slices.Concat([]string{argv.At(sc.args, 0)}, rest)
		}
	case "unset":
		for _, name := range operands {
			sc.set(name)
			sc.define(name, nil)
		}
	case "read", "mapfile", "readarray", "getopts":
		options := argv.Leading(c.Args, "-a -d -n -N -p -t -u")
		for _, name := range slices.Concat(options.Operands, options.Values("-a")) {
			sc.set(name, Unknown)
		}
		if line, _, _ := strings.Cut(c.Input, "\n"); c.Name == "read" && len(options.Operands) == 1 && line != "" {
			sc.set(options.Operands[0], line)
		}
	case "alias":
		for _, operand := range operands {
			name, text, _ := strings.Cut(operand, "=")
			sc.set(shellAlias+name, text)
		}
	case "true", "false", ":", "test", "[", "sleep", "exit", "return":
	default:
		return false
	}
	return true
}

func (sc *scope) enter(c Command, dir string) {
	if strings.HasPrefix(c.Name, "push") {
		sc.pushed = append(sc.pushed, sc.dir)
	}
	sc.chdir(dir, c.Dialect)
}

func (sc *scope) leave() {
	if last := len(sc.pushed) - 1; last >= 0 {
		sc.dir, sc.pushed = sc.pushed[last], sc.pushed[:last]
	}
}
