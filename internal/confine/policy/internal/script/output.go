package script

import (
	"cmp"
	"encoding/base64"
	"path"
	"strings"

	"mvdan.cc/sh/v3/expand"

	"github.com/vigil/vigil/internal/confine/policy/internal/argv"
	"github.com/vigil/vigil/internal/text/match"
)

// Scratch stands for whatever mktemp makes.
const Scratch = "/tmp/tmp." + Unknown

// output is what a command would print, for the few whose output is plain from their arguments.
func (r *reader) output(sc *scope, c Command) string {
	operands := argv.Parse(c.Args, "").Operands
	first := argv.At(operands, 0)
	switch c.Name {
	case "echo":
		return echo(c.Args)
	case "printf":
		options := argv.Leading(c.Args, "-v")
		out := r.printf(argv.At(options.Operands, 0), argv.From(options.Operands, 1))
		if options.Has("-v") {
			sc.set(options.Value("-v"), out)
			return ""
		}
		return out
	case "cat", "sort", "uniq":
		return r.content(sc, first, c.Input)
	case "tee":
		for _, name := range operands {
			r.write(Abs(sc.dir, name, Posix), c.Input)
		}
		return c.Input
	case "base64":
		decoded, err := base64.StdEncoding.DecodeString(strings.TrimSpace(c.Input))
		if err == nil && argv.Parse(c.Args, "").Has("-d -D --decode") {
			return string(decoded)
		}
	case "pwd":
		return sc.dir + "\n"
	case "mktemp":
		return Scratch + "\n"
	case "which":
		return first + "\n"
	case "realpath", "readlink":
		return Abs(sc.dir, cmp.Or(first, Unknown), Posix) + "\n"
	case "dirname":
		if !strings.Contains(first, Unknown) {
			return path.Dir(path.Clean(first)) + "\n"
		}
	case "find":
		return r.find(sc, c)
	case "git":
		return r.git(sc, c)
	}
	return Unknown
}

func (r *reader) write(file, text string) {
	if file != "/dev/null" && r.spendWork(text) {
		r.files[file] = text
	}
}

// content is a file's text, as far as the script itself tells.
func (r *reader) content(sc *scope, name, input string) string {
	if name == "" || argv.In(name, "- /dev/stdin /dev/fd/0") {
		return input
	}
	return cmp.Or(r.files[Abs(sc.dir, name, Posix)], Unknown)
}

func echo(args []string) string {
	escapes := false
	for len(args) > 0 && len(args[0]) > 1 && args[0][0] == '-' && strings.Trim(args[0][1:], "neE") == "" {
		escapes, args = escapes || strings.Contains(args[0], "e"), args[1:]
	}
	if escapes {
		return unescapeC(strings.Join(args, " ")) + "\n"
	}
	return strings.Join(args, " ") + "\n"
}

var wideField = match.Regexp(`%[-+ #0.]*\d{3}`)

func (r *reader) printf(layout string, args []string) string {
	if wideField().MatchString(layout) {
		return Unknown
	}
	var out strings.Builder
	for args = append([]string{}, args...); r.spendWork(layout); {
		text, used, err := expand.Format(&expand.Config{}, layout, args)
		if err != nil {
			return Unknown
		}
		out.WriteString(text)
		args = argv.From(args, used)
		if used == 0 || len(args) == 0 {
			break
		}
	}
	return out.String()
}

// unescapeC replaces escapes such as \n and \x41.
func unescapeC(text string) string {
	plain, _, err := expand.Format(&expand.Config{}, text, nil)
	if err != nil {
		return Unknown
	}
	return plain
}
