package policy

import (
	"path"
	"slices"
	"strings"

	"github.com/vigil/vigil/internal/confine/policy/internal/argv"
	"github.com/vigil/vigil/internal/confine/policy/internal/script"
)

var (
	systemRoots = strings.Fields(`/bin /boot /dev /etc /home /lib /lib32 /lib64 /libx32 /media /mnt /nix /opt /proc /root /run /sbin
		/snap /srv /sys /usr/bin /usr/include /usr/lib /usr/lib64 /usr/libexec /usr/local /usr/sbin /usr/share /var/lib
		/Applications /Library /System /Users /Volumes /private/etc /private/var`)
	driveRoots   = []string{"/Windows/System32", "/Users", "/Program Files", "/Program Files (x86)", "/ProgramData"}
	gitBashRoots = []string{"/bin", "/etc", "/usr/bin"}
	// harmlessDevices begin the names in /dev that hold no one's data.
	harmlessDevices = strings.Fields("null zero full random urandom std tty pts ptmx fd shm tcp udp console kmsg log mqueue")
)

func (ev *evaluator) checkHardline(a action) Verdict {
	for _, e := range a.effects {
		for _, name := range e.spellings() {
			switch {
			case e.how == removesTree && ev.isSystemOrHome(name):
				return hardline("recursive-delete", "This would delete "+forMessage(name)+", a system or home directory")
			case e.how == setsTreePermissions && ev.isSystemOrHome(name):
				return hardline("recursive-permissions", "This would change who may use everything in "+forMessage(name)+", a system or home directory")
			case e.how == writes && isDevice(name):
				return writesDevice("Writing " + name)
			case e.how == writes && name == "/proc/sysrq-trigger":
				return denyShutdown(script.Command{Program: "Writing " + name})
			}
		}
	}
	asksForHelp := len(a.Args) == 1 && argv.In(a.Args[0], "--help --version -V /?")
	if a.Name == "" || ev.isProjectProgram(a.Command) || asksForHelp {
		return Verdict{}
	}
	switch {
	case stopsMachine(a.Command):
		return denyShutdown(a.Command)
	case killsAll(a.Command):
		return hardline("kill-all", "This would signal every process of the user")
	case argv.In(a.Name, "mkfs mke2fs mkdosfs mkntfs mkexfatfs newfs"), strings.HasPrefix(a.Name, "newfs_"),
		strings.HasPrefix(a.Name, "mkfs.") && !argv.In(path.Ext(a.Name), ".sh .py .pl .js"):
		return makesFilesystem(a.Command)
	case rewritesDisk(a):
		return writesDevice(a.Program)
	}
	return windowsHardline(a.Command)
}

// isProjectProgram tells ./bin/shutdown from the system's.
func (ev *evaluator) isProjectProgram(c script.Command) bool {
	program := script.Abs(c.Dir, c.Program, c.Dialect)
	return strings.ContainsAny(c.Program, `/\`) && liesIn(ev.resolve(program), ev.Workspace) && !ev.isSystemOrHome(ev.Workspace)
}

func denyShutdown(c script.Command) Verdict {
	return hardline("power", forMessage(c.Program)+" would stop or restart the machine")
}

func makesFilesystem(c script.Command) Verdict {
	return hardline("make-filesystem", forMessage(c.Program)+" would format a volume")
}

func writesDevice(what string) Verdict {
	return hardline("raw-device-write", forMessage(what)+" would overwrite a disk")
}

// isSystemOrHome reports whether a tree takes in a system root or a home, or all that is in one.
func (ev *evaluator) isSystemOrHome(name string) bool {
	for name != "/" && path.IsAbs(name) && matchesEverything(path.Base(name)) {
		name = path.Dir(name)
	}
	takes := func(name string, dirs []string) bool {
		return slices.ContainsFunc(dirs, func(dir string) bool { return holds(name, dir) })
	}
	if drive, rest, _ := strings.Cut(strings.TrimPrefix(name, "/"), "/"); isDrive(drive) && (takes("/"+rest, driveRoots) || takes("/"+rest, gitBashRoots)) {
		return true
	}
	return takes(name, systemRoots) || takes(name, driveRoots) || takes(name, ev.homes(name))
}

func matchesEverything(glob string) bool {
	onlyWildcards := strings.Trim(glob, "*?") == "" && strings.Contains(glob, "*")
	return onlyWildcards || argv.In(glob, ".* *.* .[!.]* .[^.]* .??*")
}

func isDevice(name string) bool {
	if device, ok := strings.CutPrefix(name, "/dev/"); ok {
		return !slices.ContainsFunc(harmlessDevices, func(harmless string) bool { return strings.HasPrefix(device, harmless) })
	}
	return strings.HasPrefix(strings.ToLower(name), "/physicaldrive")
}

func stopsMachine(c script.Command) bool {
	const verbs = "reboot poweroff halt kexec soft-reboot suspend hibernate hybrid-sleep suspend-then-hibernate rescue emergency"
	options := argv.Parse(c.Args, "-H --host -M --machine -t --type -p --property -s --signal -n --lines -o --output --job-mode --message --when --root --state")
	verb := argv.At(options.Operands, 0)
	switch c.Name {
	case "reboot", "poweroff", "halt":
		return true
	case "shutdown":
		return len(c.Args) != 1 || !argv.In(strings.ToLower(c.Args[0]), "-c /a -a --show")
	case "init", "telinit":
		return verb == "0" || verb == "6"
	case "kexec":
		return options.Has("-e --exec -f --force")
	case "launchctl":
		return verb == "reboot"
	case "systemctl", "loginctl":
		return argv.In(verb, verbs) || (argv.In(verb, "start restart isolate") && slices.ContainsFunc(options.Operands[1:], func(unit string) bool {
			unit = strings.TrimPrefix(strings.TrimSuffix(strings.TrimSuffix(unit, ".target"), ".service"), "systemd-")
			return argv.In(unit, verbs+" shutdown runlevel0 runlevel6 ctrl-alt-del")
		}))
	}
	return false
}

func killsAll(c script.Command) bool {
	switch c.Name {
	case "killall5":
		return true
	case "pkill", "killall":
		options := argv.Parse(c.Args, "-u --user --euid -s --signal")
		wholeUser := len(options.Operands) == 0 && options.Has("-u --user --euid")
		return argv.Any(options.Operands, ". .* ^") || wholeUser
	case "kill":
		// The first -1 is a signal, if a process follows it.
		first := argv.At(c.Args, 0)
		targets := argv.From(c.Args, 1)
		if argv.In(first, "-s -n --signal") {
			targets = argv.From(c.Args, 2)
		}
		onlyMinusOne := first == "-1" && len(targets) == 0
		return !argv.In(first, "-l -L --list -0") && (slices.Contains(targets, "-1") || onlyMinusOne)
	}
	return false
}

func rewritesDisk(a action) bool {
	options := argv.Parse(a.Args, "")
	verb := strings.ToLower(argv.At(options.Operands, 0))
	if a.Name == "diskutil" {
		return strings.Contains(verb, "erase") || argv.In(verb, "zerodisk randomdisk partitiondisk reformat")
	}
	if !slices.ContainsFunc(a.effects, func(e effect) bool { return isDevice(e.real) }) {
		return false
	}
	switch a.Name {
	case "wipefs":
		return options.Has("-a --all -o --offset") && !options.Has("-n --no-act")
	case "fdisk", "cfdisk", "gdisk", "sfdisk":
		return !options.Has("-l --list -d --dump -J --json -s --show-size -V --verify -F --list-free")
	case "sgdisk":
		return options.Has("-Z --zap-all -z --zap -o --clear -n --new -d --delete -t --typecode -l --load-backup -g -G -R")
	case "parted":
		notListing := !options.Has("-l --list") && !argv.Any(options.Operands, "print")
		return notListing || argv.Any(options.Operands, "mklabel mktable mkpart rm resizepart")
	case "cryptsetup":
		return argv.Any(options.Operands, "luksFormat luksErase erase reencrypt")
	case "badblocks":
		return options.Has("-w")
	case "hdparm":
		return options.Has("--security-erase --security-erase-enhanced --write-sector")
	case "nvme":
		return argv.In(verb, "format sanitize write write-zeroes")
	}
	return false
}

// protectVigil keeps an agent from its own run. It holds even with hardline = false.
func (ev *evaluator) protectVigil(a action) Verdict {
	verb := argv.At(argv.Parse(a.Args, "").Operands, 0)
	controlsVigil := a.Name == "vigil" && (argv.In(verb, "answer tell resume stop abort serve publish restore archive rm prune") || strings.HasPrefix(verb, "_"))
	killsVigil := argv.In(a.Name, "pkill killall") && argv.Any(a.Args, "vigil vigil-fleet")
	if controlsVigil || killsVigil {
		return hardline("vigil-control", "An agent would be controlling vigil in the operator's place")
	}
	for _, e := range a.effects {
		for _, dir := range ev.Private {
			if ev.reaches(e, toRooted(dir)) {
				return hardline("vigil-state", forMessage(e.path)+" reaches vigil's own records")
			}
		}
		for _, dir := range ev.Secluded {
			if ev.reaches(e, toRooted(dir)) {
				return hardline("hidden-files", forMessage(e.path)+" reaches what the operator has hidden from agents")
			}
		}
	}
	return Verdict{}
}
