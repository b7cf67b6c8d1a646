package script

import (
	"cmp"
	"encoding/base64"
	"errors"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"

	"github.com/vigil/vigil/internal/confine/policy/internal/argv"
)

var powerShellAliases = func() map[string]string {
	aliases := map[string]string{}
	for cmdlet, names := range map[string]string{
		"remove-item": "rm ri del erase rd rmdir", "copy-item": "cp copy cpi", "move-item": "mv move mi", "rename-item": "ren rni",
		"new-item": "ni mkdir md", "set-content": "sc", "add-content": "ac", "clear-content": "clc", "tee-object": "tee",
		"get-childitem": "ls dir gci", "get-item": "gi", "set-location": "cd chdir sl", "push-location": "pushd", "pop-location": "popd",
		"write-output": "echo write", "invoke-expression": "iex", "start-process": "start saps", "set-alias": "sal nal",
		"where-object": "where ?", "select-object": "select", "sort-object": "sort", "invoke-webrequest": "iwr", "invoke-restmethod": "irm",
		"get-wmiobject": "gwmi", "get-ciminstance": "gcim", "remove-wmiobject": "rwmi", "remove-ciminstance": "rcim",
	} {
		for name := range strings.FieldsSeq(names) {
			aliases[name] = cmdlet
		}
	}
	return aliases
}()

// Named gives the value of a PowerShell parameter, and the arguments that belong to no parameter.
func (c Command) Named(names string) (values, positional []string) {
	const valued = "path literalpath filepath destination value inputobject encoding filter include exclude " +
		"itemtype name newname erroraction argumentlist verb workingdirectory windowstyle outfile"
	for i := 0; i < len(c.Args); i++ {
		arg := c.Args[i]
		abbreviates := func(name string) bool {
			return argv.Parameter(arg, name, 2) || (name == "literalpath" && strings.EqualFold(arg, "-lp"))
		}
		_, value, joined := strings.Cut(arg, ":")
		switch {
		case !strings.HasPrefix(arg, "-"):
			positional = append(positional, arg)
			continue
		case !slices.ContainsFunc(strings.Fields(valued), abbreviates):
			continue
		case !joined:
			i++
			value = argv.At(c.Args, i)
		}
		if slices.ContainsFunc(strings.Fields(names), abbreviates) {
			values = append(values, value)
		}
	}
	return values, positional
}

// windowsBuiltin follows the commands of PowerShell and cmd that keep state, print or run something.
func (r *reader) windowsBuiltin(sc *scope, c Command) string {
	if alias, _ := sc.get(shellAlias + c.Name); len(alias) > 0 {
		inner := sc.child()
		inner.set(shellAlias + c.Name)
		r.run(inner, slices.Concat(alias, c.Args), c.Dialect, c.Input)
	}
	named, positional := c.Named("path literalpath filepath name value argumentlist")
	operands := slices.Concat(named, positional)
	switch c.Name {
	case "cd", "chdir", "pushd", "set-location", "push-location":
		operands = slices.DeleteFunc(operands, func(s string) bool { return strings.EqualFold(s, "/d") })
		if len(operands) > 0 {
			sc.enter(c, strings.Join(operands, " "))
		}
	case "popd", "pop-location":
		sc.leave()
	case "set":
		name, value, _ := strings.Cut(strings.Join(c.Args, " "), "=")
		sc.set(strings.ToLower(name), value)
	case "set-alias", "new-alias":
		sc.set(shellAlias+strings.ToLower(argv.At(operands, 0)), argv.From(operands, 1)...)
	case "echo", "write-output":
		return strings.Join(c.Args, " ") + "\n"
	case "invoke-expression":
		return r.text(sc, cmp.Or(strings.Join(operands, " "), c.Input), PowerShell, "")
	case "call":
		return r.run(sc, splitSwitches(c.Args), Cmd, c.Input)
	case "start":
		r.startCommand(sc.child(), c.Args)
	case "start-process":
		r.startProcess(sc.child(), c)
	case "join-path":
		return strings.Join(operands, `\`)
	case "get-item", "resolve-path", "get-wmiobject", "get-ciminstance":
		return strings.Join(operands, "\n")
	case "get-childitem":
		return children(c)
	case "sort-object":
		return c.Input
	case "where-object", "select-object":
		return strings.ReplaceAll(c.Input, "*", Unknown)
	case "git":
		return r.git(sc, c)
	default:
		if len(c.Program) == 2 && c.Program[1] == ':' {
			sc.chdir(c.Program, c.Dialect)
		}
	}
	return Unknown
}

func children(c Command) string {
	roots, positional := c.Named("path literalpath")
	filters, _ := c.Named("filter include")
	if len(roots) == 0 {
		roots, positional = []string{cmp.Or(argv.At(positional, 0), ".")}, argv.From(positional, 1)
	}
	ending := "/*"
	if len(filters)+len(positional) > 0 {
		ending = "/" + slices.Concat(filters, positional)[0]
	} else if slices.ContainsFunc(c.Args, func(arg string) bool { return argv.Parameter(arg, "recurse", 1) }) {
		ending += Everything
	}
	return strings.Join(roots, ending+"\n") + ending
}

// startCommand reads cmd's start. Its first argument may be a title, so both readings count.
func (r *reader) startCommand(sc *scope, args []string) {
	for range 2 {
		for len(args) > 0 && strings.HasPrefix(args[0], "/") {
			args = args[1:]
		}
		r.run(sc, args, Cmd, "")
		if title := argv.At(args, 0); title != "" && !strings.Contains(title, " ") {
			return
		}
		args = argv.From(args, 1)
	}
}

func (r *reader) startProcess(sc *scope, c Command) {
	program, positional := c.Named("filepath")
	arguments, _ := c.Named("argumentlist")
	if len(program) == 0 {
		program, positional = []string{argv.At(positional, 0)}, argv.From(positional, 1)
	}
	r.text(sc, Quote(program, Cmd)+" "+strings.Join(slices.Concat(arguments, positional), " "), Cmd, "")
}

func (r *reader) nestedCmd(sc *scope, c Command) (out string, wraps bool) {
	for i, arg := range c.Args {
		switches := strings.ToLower(arg)
		at := max(strings.Index(switches, "/c"), strings.Index(switches, "/k"))
		if at < 0 || switches[0] != '/' || at+2 > len(arg) {
			continue
		}
		words := c.Args[i+1:]
		if joined := arg[at+2:]; joined != "" {
			words = slices.Concat([]string{joined}, words)
		}
		return r.text(sc, argv.At(words, 0)+" "+Quote(argv.From(words, 1), Cmd), Cmd, c.Input), true
	}
	return r.text(sc, c.Input, Cmd, ""), false
}

func (r *reader) nestedPowerShell(sc *scope, c Command) (out string, wraps bool) {
	for i := 0; i < len(c.Args); i++ {
		arg := "-" + strings.TrimLeft(c.Args[i], "-/")
		is := func(name string, least int) bool { return argv.Parameter(arg, name, least) }
		switch next := argv.At(c.Args, i+1); {
		case strings.IndexAny(c.Args[i], "-/") != 0:
			return r.text(sc, strings.Join(c.Args[i:], " "), PowerShell, ""), true
		case is("command", 1) && next != "-", is("commandwithargs", 8):
			return r.text(sc, strings.Join(c.Args[i+1:], " "), PowerShell, ""), true
		case is("encodedcommand", 1), is("ec", 2):
			return r.text(sc, r.decode(next), PowerShell, ""), true
		case is("file", 1) && next != "-":
			return Unknown, false
		case is("executionpolicy", 2), is("ep", 2), is("windowstyle", 1), is("workingdirectory", 2), is("wd", 2),
			is("outputformat", 1), is("inputformat", 3), is("version", 1), is("configurationname", 3), is("settingsfile", 2):
			i++
		}
	}
	return r.text(sc, c.Input, PowerShell, ""), false
}

func (r *reader) decode(encoded string) string {
	data, err := base64.StdEncoding.DecodeString(encoded)
	if err == nil {
		data, err = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewDecoder().Bytes(data)
	}
	if err != nil {
		r.fail(errors.New("its encoded command cannot be decoded"))
		return Unknown
	}
	return string(data)
}
