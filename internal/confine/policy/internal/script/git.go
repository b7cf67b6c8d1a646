package script

import (
	"slices"
	"strconv"
	"strings"

	"github.com/vigil/vigil/internal/confine/policy/internal/argv"
)

func gitOptions(c Command) argv.Parsed {
	return argv.Leading(c.Args, "-C -c --git-dir --work-tree --namespace --config-env --super-prefix --attr-source")
}

// Git gives a git command from its subcommand on, and the directory that it works in.
func (c Command) Git() (words []string, dir string) {
	if verb, ok := strings.CutPrefix(c.Name, "git-"); ok {
		return slices.Concat([]string{verb}, c.Args), c.Dir
	}
	if c.Name != "git" && c.Name != "hub" {
		return nil, c.Dir
	}
	options, sc := gitOptions(c), scope{dir: c.Dir}
	for _, next := range options.Values("-C --work-tree") {
		sc.chdir(next, c.Dialect)
	}
	return options.Operands, sc.dir
}

// git follows aliases, and the subcommands that run a command.
func (r *reader) git(outer *scope, c Command) string {
	words, dir := c.Git()
	sc := outer.child()
	sc.dir = dir
	r.gitAliases(sc, c)
	verb, args := argv.At(words, 0), argv.From(words, 1)
	if alias, _ := sc.get(gitAlias + strings.ToLower(verb)); len(alias) > 0 {
		sc.set(gitAlias + strings.ToLower(verb))
		text, isShell := strings.CutPrefix(alias[0], "!")
		if !isShell {
			text = "git " + text
		}
		r.text(sc, text+" "+Quote(args, Posix), Posix, c.Input)
	}
	switch operands := argv.Leading(args, "-f --file").Operands; verb {
	case "config":
		for i, key := range operands {
			if strings.HasPrefix(strings.ToLower(key), "alias.") && i+1 < len(operands) {
				setGitAlias(outer, key, operands[i+1])
			}
		}
	case "submodule":
		if argv.At(operands, 0) == "foreach" {
			sc.chdir("./"+Unknown, Posix)
			command := argv.Leading(operands[1:], "").Operands
			r.text(sc, argv.At(command, 0)+" "+Quote(argv.From(command, 1), Posix), Posix, "")
		}
	case "bisect":
		if argv.At(operands, 0) == "run" {
			r.run(sc, operands[1:], Posix, "")
		}
	case "rebase", "difftool", "filter-branch":
		const scripts = "-x --exec --extcmd --tree-filter --index-filter"
		for _, text := range argv.Parse(args, scripts).Values(scripts) {
			r.text(sc, text, Posix, "")
		}
	case "rev-parse":
		if slices.Contains(args, "--show-toplevel") && strings.HasPrefix(dir+"/", r.start.Workspace+"/") {
			return r.start.Workspace + "\n"
		}
		if argv.Any(args, "--git-dir --absolute-git-dir --git-common-dir") {
			return dir + "/.git\n"
		}
	}
	return Unknown
}

func (r *reader) gitAliases(sc *scope, c Command) {
	for i := 0; r.spendWork(""); i++ {
		if _, ok := sc.get("GIT_CONFIG_KEY_" + strconv.Itoa(i)); !ok {
			break
		}
		setGitAlias(sc, r.value(sc, "GIT_CONFIG_KEY_"+strconv.Itoa(i)), r.value(sc, "GIT_CONFIG_VALUE_"+strconv.Itoa(i)))
	}
	options := gitOptions(c)
	for _, setting := range options.Values("-c") {
		key, value, _ := strings.Cut(setting, "=")
		setGitAlias(sc, key, value)
	}
	for _, setting := range options.Values("--config-env") {
		key, variable, _ := strings.Cut(setting, "=")
		setGitAlias(sc, key, r.value(sc, variable))
	}
}

func setGitAlias(sc *scope, key, value string) {
	if name, ok := strings.CutPrefix(strings.ToLower(key), "alias."); ok {
		sc.set(gitAlias+name, value)
	}
}
