package script

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/vigil/vigil/internal/confine/policy/internal/argv"
)

// wrapper describes a program that runs the command in its arguments. Options are listed as in "-u --user".
type wrapper struct {
	// valued are the options that take a value, and inert those with which nothing is run.
	valued, inert string
	// script is the option that holds a shell text, and chdir the one that names a directory.
	script, chdir string
	// verbs, if set, are the subcommands that run something.
	verbs string
	// skip counts the operands before the command.
	skip int
	// joins is set when the command's words are joined and given to a shell.
	joins bool
}

var wrappers = map[string]wrapper{
	"sudo": {
		valued: "-u --user -g --group -h --host -p --prompt -C --close-from -R --chroot -T --command-timeout -U --other-user -r --role -t --type",
		inert:  "-l --list -v --validate -e --edit", chdir: "-D --chdir",
	},
	"env":         {valued: "-u --unset -a --argv0 -P -S --split-string", chdir: "-C --chdir"},
	"doas":        {valued: "-u -C"},
	"pkexec":      {valued: "--user"},
	"run0":        {valued: "-u --user -g --group", chdir: "-D --chdir"},
	"su":          {valued: "-s --shell -g --group -G", script: "-c --command", skip: 1},
	"runuser":     {valued: "-u --user -g --group -s --shell", script: "-c --command"},
	"sg":          {script: "-c", skip: 1, joins: true},
	"gosu":        {skip: 1},
	"chroot":      {valued: "--userspec --groups", skip: 1},
	"command":     {inert: "-v -V"},
	"exec":        {valued: "-a"},
	"time":        {valued: "-f --format -o --output"},
	"timeout":     {valued: "-k --kill-after -s --signal", skip: 1},
	"nice":        {valued: "-n --adjustment"},
	"ionice":      {valued: "-c --class -n --classdata", inert: "-p --pid"},
	"chrt":        {inert: "-p --pid", skip: 1},
	"taskset":     {inert: "-p --pid", skip: 1},
	"stdbuf":      {valued: "-i -o -e --input --output --error"},
	"flock":       {valued: "-w --wait --timeout -E --conflict-exit-code", script: "-c --command", skip: 1},
	"watch":       {valued: "-n --interval -q --equexit", joins: true},
	"script":      {valued: "-T -I -O -B -E -m", script: "-c --command", skip: 1},
	"strace":      {valued: "-o -e -p -s -u -E -P -a -I"},
	"ltrace":      {valued: "-o -e -p -s -u"},
	"unshare":     {valued: "-S -G -R --root", chdir: "-w --wd"},
	"nsenter":     {valued: "-t --target -S -G"},
	"setpriv":     {valued: "--reuid --regid --groups"},
	"systemd-run": {valued: "-u --unit -p --property -E --setenv --on-active --on-calendar --uid --gid", chdir: "--working-directory"},
	"caffeinate":  {valued: "-t -w"},
	"xvfb-run":    {valued: "-s --server-args -n --server-num -f -e -w"},
	"wsl":         {valued: "-d --distribution -u --user", chdir: "--cd"},
	"npx":         {valued: "-p --package", script: "-c --call"},
	"uvx":         {valued: "--from --with -p --python"},
	"npm":         {verbs: "exec x", valued: "-p --package -w --workspace", script: "-c --call"},
	"pnpm":        {verbs: "exec dlx"},
	"yarn":        {verbs: "exec dlx"},
	"uv":          {verbs: "run", valued: "--with -p --python --extra --group --project", chdir: "--directory"},
	"conda":       {verbs: "run", valued: "-n --name -p --prefix"},
	"poetry":      {verbs: "run"}, "pipenv": {verbs: "run"}, "pdm": {verbs: "run"}, "pipx": {verbs: "run"}, "bundle": {verbs: "exec"},
	"builtin": {}, "nohup": {}, "setsid": {}, "busybox": {}, "toybox": {}, "fakeroot": {}, "unbuffer": {}, "chronic": {},
	"prlimit": {}, "eatmydata": {}, "corepack": {}, "bunx": {}, "systemd-inhibit": {}, "proxychains": {}, "torsocks": {},
}

const posixShells = "sh bash dash zsh ksh mksh ash rbash"

// unwrap reads the command that another would run, if it runs one.
func (r *reader) unwrap(sc *scope, c Command) (out string, wraps bool) {
	switch {
	case argv.In(c.Name, posixShells):
		return r.shell(sc.child(), c)
	case c.Name == "pwsh", c.Name == "powershell":
		return r.nestedPowerShell(sc.child(), c)
	case c.Name == "cmd":
		return r.nestedCmd(sc.child(), c)
	case c.Name == "eval":
		return r.text(sc, strings.Join(argv.Leading(c.Args, "").Operands, " "), Posix, c.Input), true
	case c.Name == "trap" && c.Dialect == Posix:
		r.trap(sc, argv.At(argv.Leading(c.Args, "").Operands, 0))
		return "", true
	case c.Name == "source", c.Name == ".":
		return r.text(sc, r.content(sc, argv.At(c.Args, 0), c.Input), Posix, ""), false
	case c.Name == "at", c.Name == "batch":
		return r.text(sc.child(), c.Input, Posix, ""), false
	case c.Name == "xargs":
		return r.xargs(sc, c), true
	case c.Name == "parallel":
		return r.parallel(sc, c), true
	case strings.HasPrefix(c.Name, "python") && argv.At(c.Args, 0) == "-m" && argv.In(argv.At(c.Args, 1), "pip twine poetry flit hatch pdm uv"):
		return r.run(sc.child(), c.Args[1:], c.Dialect, c.Input), false
	case c.Program == Unknown && argv.In(programName(argv.At(c.Args, 0)), "sudo env rm git dd sh bash systemctl"):
		// As in $SUDO rm.
		return r.run(sc, c.Args, c.Dialect, c.Input), true
	}
	if w, ok := wrappers[c.Name]; ok {
		return r.wrapped(sc, c, w)
	}
	if text := r.files[Abs(sc.dir, c.Program, Posix)]; strings.Contains(c.Program, "/") && isShellScript(text) {
		sc = sc.child()
		sc.args = slices.Concat([]string{c.Program}, c.Args)
		r.text(sc, text, Posix, c.Input)
	}
	return "", false
}

func isShellScript(text string) bool {
	line, _, _ := strings.Cut(text, "\n")
	noShebang := text != "" && !strings.HasPrefix(line, "#!")
	return noShebang || slices.ContainsFunc(strings.Fields(line), func(word string) bool { return argv.In(path.Base(word), posixShells) })
}

// trap reads a handler at the end, when its variables and functions are set.
func (r *reader) trap(sc *scope, handler string) {
	r.deferred = append(r.deferred, func() { r.text(sc.child(), handler, Posix, "") })
}

func (r *reader) wrapped(sc *scope, c Command, w wrapper) (out string, wraps bool) {
	args, valued := c.Args, w.valued+" "+w.script+" "+w.chdir
	if w.verbs != "" {
		args = argv.Leading(args, valued).Operands
		if !argv.In(argv.At(args, 0), w.verbs) {
			return "", false
		}
		args = args[1:]
	}
	if argv.At(args, 0) == "-" {
		args = args[1:]
	}
	options := argv.Leading(args, valued)
	if options.Has(w.inert) {
		if c.Name == "command" {
			return argv.At(options.Operands, 0) + "\n", true
		}
		return "", false
	}
	if c.Name != "command" && c.Name != "builtin" {
		sc = sc.child()
	}
	if options.Has(w.chdir) {
		sc.chdir(options.Value(w.chdir), c.Dialect)
	}
	words := argv.From(options.Operands, w.skip)
	if c.Name == "runuser" && !options.Has("-u --user") {
		words = argv.From(words, 1)
	}
	if text := cmp.Or(options.Value(w.script), argv.Leading(words, valued).Value(w.script)); text != "" {
		return r.text(sc, text, Posix, c.Input), true
	}
	if c.Name == "env" && options.Has("-S --split-string") {
		return r.text(sc, "env "+options.Value("-S --split-string")+" "+Quote(words, Posix), Posix, c.Input), true
	}
	for ; len(words) > 0 && (words[0] == "--" || strings.Contains(words[0], "=")); words = words[1:] {
		name, value, _ := strings.Cut(words[0], "=")
		sc.set(name, value)
	}
	switch {
	case len(words) == 0 && argv.In(c.Name, "su sudo doas chroot"):
		return r.text(sc, c.Input, Posix, ""), true
	case w.joins && !options.Has("-x --exec"):
		return r.text(sc, strings.Join(words, " "), Posix, c.Input), true
	case c.Name == "wsl":
		return r.run(sc, words, Posix, c.Input), true
	}
	return r.run(sc, words, c.Dialect, c.Input), true
}

func (r *reader) shell(sc *scope, c Command) (out string, wraps bool) {
	args := slices.Clone(c.Args)
	for i := 0; i < len(args) && strings.IndexAny(args[i], "-+") == 0; i++ {
		if strings.HasPrefix(args[i], "--") {
			continue
		}
		// +e is an option too, and -o takes the next word wherever it stands in a cluster.
		letters := strings.NewReplacer("o", "", "O", "").Replace(args[i][1:])
		takesName := len(letters) < len(args[i])-1
		if args[i][0] == '+' {
			letters = strings.ReplaceAll(letters, "n", "")
		}
		args[i] = "-e" + letters
		if takesName && i+1 < len(args) {
			args[i+1] = "-e"
		}
	}
	options := argv.Leading(args, "--rcfile --init-file")
	first := argv.At(options.Operands, 0)
	switch {
	case options.Has("-n"):
		return "", false
	case options.Has("-c"):
		sc.args = argv.From(options.Operands, 1)
		return r.text(sc, first, Posix, c.Input), true
	case options.Has("-s"):
		sc.args = slices.Concat([]string{c.Program}, options.Operands)
		return r.text(sc, c.Input, Posix, ""), false
	}
	sc.args = options.Operands
	return r.text(sc, r.content(sc, first, c.Input), Posix, ""), false
}
