package script

import (
	"cmp"
	"slices"
	"strings"

	"github.com/vigil/vigil/internal/confine/policy/internal/argv"
)

func (r *reader) xargs(sc *scope, c Command) string {
	options := argv.Leading(c.Args, "-a --arg-file -d --delimiter -E -I -J -L -n --max-args -P --max-procs -s --max-chars")
	input := c.Input
	if options.Has("-a --arg-file") {
		input = r.content(sc, options.Value("-a --arg-file"), input)
	}
	mark := options.Value("-I -J --replace")
	if options.Has("-i --replace") {
		mark = cmp.Or(mark, "{}")
	}
	separators := "\n\x00" + unescapeC(options.Value("-d --delimiter"))
	if mark == "" && !options.Has("-0 --null -d --delimiter") {
		separators += " \t"
	}
	items := strings.FieldsFunc(input, func(c rune) bool { return strings.ContainsRune(separators, c) })
	for i, item := range items {
		items[i] = strings.Trim(item, `'"`)
	}
	if len(options.Operands) == 0 {
		return strings.Join(items, " ") + "\n"
	}
	if mark == "" && options.Value("-n --max-args") != "1" {
		return r.run(sc.child(), slices.Concat(options.Operands, items), Posix, "")
	}
	return r.each(items, options.Operands, mark, func(words []string) string { return r.run(sc.child(), words, Posix, "") })
}

func (r *reader) parallel(sc *scope, c Command) string {
	words := argv.Leading(c.Args, "-j --jobs -n -N -S --timeout --halt --joblog").Operands
	items := strings.Split(strings.TrimSpace(c.Input), "\n")
	if at := slices.Index(words, ":::"); at >= 0 {
		words, items = words[:at], words[at+1:]
	}
	mark := ""
	if strings.Contains(strings.Join(words, " "), "{}") {
		mark = "{}"
	}
	return r.each(items, words, mark, func(words []string) string { return r.text(sc.child(), strings.Join(words, " "), Posix, "") })
}

// each runs a command once per item, which replaces mark or else comes last.
func (r *reader) each(items, command []string, mark string, run func([]string) string) string {
	if len(items) == 0 {
		items = []string{Unknown}
	}
	var out strings.Builder
	for _, item := range items {
		var words []string
		for _, word := range command {
			if mark != "" {
				r.work += strings.Count(word, mark) * len(item) / bytesPerStep
			}
			if !r.spendWork(word) {
				return Unknown
			}
			if mark != "" {
				word = strings.ReplaceAll(word, mark, item)
			}
			words = append(words, word)
		}
		if mark == "" {
			words = append(words, item)
		}
		out.WriteString(run(words))
	}
	return out.String()
}

// find reads the commands that find would run, and prints patterns for what it would find.
func (r *reader) find(sc *scope, c Command) string {
	args := c.Args
	for len(args) > 0 && (argv.In(args[0], "-H -L -P -E -x --") || strings.HasPrefix(args[0], "-O")) {
		args = args[1:]
	}
	var roots, tests []string
	for ; len(args) > 0 && strings.IndexAny(args[0], "-(!") != 0; args = args[1:] {
		roots = append(roots, args[0])
	}
	if len(roots) == 0 {
		roots = []string{"."}
	}
	found := func() (items []string) {
		r.work += len(tests) / 2
		for _, ending := range findEndings(tests) {
			for i := 0; i < len(roots) && r.spendWork(roots[i]+ending); i++ {
				items = append(items, roots[i]+ending)
			}
		}
		return items
	}
	run := func(words []string) string { return r.run(sc.child(), words, Posix, "") }
	for ; len(args) > 0 && r.spendWork(""); args = argv.From(args, 1) {
		switch args[0] {
		case "-delete":
			run(slices.Concat([]string{"rm", "--"}, found()))
		case "-exec", "-execdir", "-ok", "-okdir":
			end := slices.IndexFunc(args, func(arg string) bool { return arg == ";" || arg == "+" })
			if end < 0 {
				end = len(args)
			}
			r.each(found(), args[1:end], "{}", run)
			// A command is a test too, as in -exec grep -q old {} ; -delete.
			args, tests = args[end:], append(tests, "-exec")
		default:
			tests = append(tests, args[0])
		}
	}
	return strings.Join(found(), "\n") + "\n"
}

// findEndings gives what follows a root in the paths that pass find's tests.
func findEndings(tests []string) (endings []string) {
	all := Everything
	for i, test := range tests {
		value := argv.At(tests, i+1)
		pruned := argv.At(tests, i+2) == "-prune" && argv.In(argv.At(tests, i+3), "-o -or")
		excludes := argv.In(argv.At(tests, i-1), "! -not") || pruned
		switch {
		case excludes:
			if strings.Contains(value, ".git") && all == Everything {
				all = "/*" + Everything
			}
		case argv.In(test, "-name -iname") && value != "*":
			endings = append(endings, "/"+value)
		case argv.In(test, "-path -ipath -wholename -regex -iregex -lname") && strings.Trim(value, "*./") != "",
			argv.In(test, "-empty -xtype -samefile -inum -exec"), test == "-type" && argv.In(value, "l s p"),
			test == "-size" && strings.HasPrefix(value, "0"),
			test == "-type" && value == "f" && argv.At(tests, slices.Index(tests, "-maxdepth")+1) == "1":
			all = "/" + Unknown
		}
	}
	if len(endings) == 0 {
		return []string{all}
	}
	return endings
}
