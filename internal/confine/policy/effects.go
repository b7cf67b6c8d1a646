package policy

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/vigil/vigil/internal/confine/policy/internal/argv"
	"github.com/vigil/vigil/internal/confine/policy/internal/script"
)

// access is what a command or a tool call does to a path, from the mildest on.
type access int

const (
	// reads also stands for an argument that may or may not be a path.
	reads access = iota
	searches
	// alters changes a file's times, or what a directory holds.
	alters
	// setsPermissions changes who may use a file.
	setsPermissions
	setsTreePermissions
	writes
	removes
	removesTree
)

type effect struct {
	how access
	// path may hold globs, and real is the same with links followed.
	path, real string
	// slash is set if the path was written with one at its end.
	slash bool
}

func (e effect) changes() bool { return e.how >= alters }

func (e effect) onTree() bool { return e.how == searches || e.changesTree() }

// changesTree reports a change to all that lies below the path.
func (e effect) changesTree() bool { return e.how == setsTreePermissions || e.how == removesTree }

func (e effect) spellings() []string {
	if e.real == e.path {
		return []string{e.path}
	}
	return []string{e.path, e.real}
}

func effectsOn(c script.Command, how access, names ...string) (effects []effect) {
	for _, name := range names {
		if name == "" {
			continue
		}
		e := effect{how: how, path: script.Abs(c.Dir, name, c.Dialect), slash: strings.HasSuffix(name, "/")}
		if how == removes && strings.HasSuffix(name, script.Everything) {
			e.how = removesTree
		} else if how == setsPermissions && strings.HasSuffix(name, script.Everything) {
			e.how = setsTreePermissions
		}
		effects = append(effects, e)
	}
	return effects
}

// printCommands take only text, never a path to open.
const printCommands = "echo printf write-host write-output write-error write-warning"

// effectsOf lists the paths that a command touches, as far as its arguments tell.
func effectsOf(c script.Command) []effect {
	effects := slices.Concat(effectsOn(c, reads, c.Source), effectsOn(c, writes, c.Target))
	if c.Wraps || argv.In(c.Name, printCommands) {
		return effects
	}
	if c.Dialect != Posix {
		effects = slices.Concat(effects, windowsChanges(c), windowsReads(c))
	}
	effects = slices.Concat(effects, changes(c), permissionChanges(c), gitChanges(c))
	how, named := reads, c.Args
	switch options := argv.Parse(c.Args, "-e --regexp -m -A -B -C -g --glob -t --type --include --exclude"); {
	case argv.In(c.Name, "grep egrep fgrep rg ag"):
		named = options.Operands
		if !options.Has("-e --regexp -f --file --files") {
			named = argv.From(named, 1)
		}
		if argv.In(c.Name, "rg ag") || options.Has("-r -R --recursive") {
			how = searches
		}
	case c.Name == "git" && slices.Contains(c.Args, "commit"):
		named = argv.Parse(c.Args, "-m --message").Operands
	}
	for _, arg := range named {
		effects = append(effects, effectsOn(c, how, pathsIn(arg, c.Dialect)...)...)
	}
	return effects
}

// outputOptions name the file or directory that a program writes.
var outputOptions = map[string]string{
	"curl": "-o --output", "wget": "-O --output-document -P --directory-prefix", "sort": "-o --output", "unzip": "-d",
	"gpg": "-o --output", "openssl": "-out -keyout", "patch": "-o --output", "iconv": "-o --output", "base64": "-o --output",
}

func changes(c script.Command) []effect {
	options := argv.Parse(c.Args, "")
	switch c.Name {
	case "rm":
		if options.Has("-r -R") || options.Abbreviates("--recursive") {
			return effectsOn(c, removesTree, options.Operands...)
		}
		return effectsOn(c, removes, options.Operands...)
	case "rimraf", "trash":
		return effectsOn(c, removesTree, options.Operands...)
	case "unlink", "rmdir":
		return effectsOn(c, removes, options.Operands...)
	case "tee", "sponge", "ed", "ex", "vi", "vim", "nvim", "nano", "sudoedit", "dos2unix", "blkdiscard", "mkswap", "pvcreate":
		return effectsOn(c, writes, options.Operands...)
	case "truncate", "shred", "fallocate":
		return effectsOn(c, writes, argv.Parse(c.Args, "-s --size -r --reference -n --iterations -l --length --random-source").Operands...)
	case "touch", "mkdir":
		return effectsOn(c, alters, argv.Parse(c.Args, "-r --reference -d --date -t -m --mode").Operands...)
	case "cp", "mv", "ln", "install", "rsync", "scp":
		return copies(c)
	case "sed", "perl", "ruby", "awk", "gawk", "yq":
		return editsInPlace(c)
	case "dd", "dcfldd", "dc3dd":
		var effects []effect
		for _, arg := range c.Args {
			if name, ok := strings.CutPrefix(arg, "of="); ok {
				effects = append(effects, effectsOn(c, writes, name)...)
			}
		}
		return effects
	case "ddrescue":
		return effectsOn(c, writes, argv.At(options.Operands, 1))
	case "ssh-keygen":
		options = argv.Parse(c.Args, "-f -t -b -C -N -P -E -F")
		if !options.Has("-l -y -F -e") {
			return effectsOn(c, writes, options.Value("-f"))
		}
	case "tar":
		return archives(c)
	}
	if names, ok := outputOptions[c.Name]; ok {
		return effectsOn(c, writes, slices.DeleteFunc(argv.Parse(c.Args, names).Values(names), func(name string) bool { return name == "-" })...)
	}
	return nil
}

func copies(c script.Command) []effect {
	valued := "-t --target-directory -S --suffix -m --mode -o --owner -g --group"
	if c.Name == "rsync" || c.Name == "scp" {
		valued = "-e --rsh --exclude --include --filter --exclude-from --chmod"
	}
	options := argv.Parse(c.Args, valued)
	sources, target := options.Operands, options.Value("-t --target-directory")
	if c.Name == "install" && options.Has("-d --directory") {
		return effectsOn(c, alters, sources...)
	}
	switch last := len(sources) - 1; {
	case target != "" && c.Name != "rsync":
		target += "/"
	case last > 0:
		sources, target = sources[:last], sources[last]
	case c.Name == "ln":
		target = "./"
	default:
		return nil
	}
	effects := copiedTo(c, sources, target)
	switch {
	case c.Name == "mv":
		return append(effects, effectsOn(c, removesTree, sources...)...)
	case c.Name == "rsync" && options.Has("--delete --delete-after --delete-before") && strings.HasSuffix(sources[0], "/"):
		return append(effects, effectsOn(c, removesTree, target+"/*")...)
	case c.Name == "rsync", c.Name == "cp" && options.Has("-r -R -a --recursive --archive"):
		return append(effects, effectsOn(c, searches, sources...)...)
	}
	return effects
}

// copiedTo takes the target both for a file and for a directory, unless its form tells.
func copiedTo(c script.Command, sources []string, target string) (effects []effect) {
	if len(sources) < 2 && !strings.HasSuffix(target, "/") && target != "." {
		effects = effectsOn(c, writes, target)
	}
	for _, source := range sources {
		effects = append(effects, effectsOn(c, writes, target+"/"+path.Base(strings.ReplaceAll(source, `\`, "/")))...)
	}
	return effects
}

func editsInPlace(c script.Command) []effect {
	const programs = "-e --expression -f --file"
	// What follows -i is a suffix, not more options.
	args := slices.Clone(c.Args)
	for i, arg := range args {
		if at := strings.IndexByte(arg, 'i'); at > 0 && arg[0] == '-' && !strings.ContainsAny(arg[1:at], "-efMI") {
			args[i] = arg[:at+1]
		}
	}
	valued := programs
	if c.Name == "perl" || c.Name == "ruby" {
		valued += " -M -I"
	}
	options := argv.Parse(args, valued)
	if !options.Has("-i --inplace") && !options.Abbreviates("--in-place") {
		return nil
	}
	files := slices.DeleteFunc(options.Operands, func(arg string) bool { return arg == "" || arg == "inplace" })
	if !options.Has(programs) {
		files = argv.From(files, 1)
	}
	return effectsOn(c, writes, files...)
}

func archives(c script.Command) []effect {
	args := slices.Clone(c.Args)
	if len(args) > 0 && !strings.HasPrefix(args[0], "-") {
		args[0] = "-" + args[0]
	}
	options := argv.Parse(args, "-f --file -C --directory --exclude --strip-components")
	if archive := options.Value("-f --file"); options.Has("-c --create -r -u") && archive != "-" {
		return effectsOn(c, writes, archive)
	}
	if !options.Has("-x --extract") || options.Has("-O --to-stdout") {
		return nil
	}
	dir := cmp.Or(options.Value("-C --directory"), ".")
	effects := effectsOn(c, alters, dir)
	for _, member := range options.Operands {
		effects = append(effects, effectsOn(c, writes, dir+"/"+member)...)
	}
	return effects
}
