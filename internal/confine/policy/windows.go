package policy

import (
	"slices"
	"strings"

	"github.com/vigil/vigil/internal/confine/policy/internal/argv"
	"github.com/vigil/vigil/internal/confine/policy/internal/script"
)

func lowered(words []string) []string {
	lower := make([]string, len(words))
	for i, word := range words {
		lower[i] = strings.ToLower(word)
	}
	return lower
}

// switchesOf splits cmd's arguments. One word may hold several switches, as in /f/s/q.
func switchesOf(args []string) (switches, operands []string) {
	for _, arg := range args {
		name, rest, _ := strings.Cut(strings.ToLower(arg), "/")
		first, _, _ := strings.Cut(rest, "/")
		switch {
		case name == "" && (len(first) == 1 || strings.HasPrefix(first, "a:") || argv.In(first, "mir purge -y")):
			switches = append(switches, strings.Split(rest, "/")...)
		case strings.HasSuffix(name, `\`) && len(first) == 1:
			switches, operands = append(switches, strings.Split(rest, "/")...), append(operands, name)
		default:
			operands = append(operands, arg)
		}
	}
	return switches, operands
}

// windowsChanges lists what the commands of cmd and PowerShell change.
func windowsChanges(c script.Command) []effect {
	switches, operands := switchesOf(c.Args)
	named, positional := c.Named("path literalpath filepath")
	targets := slices.Concat(named, positional)
	switch c.Name {
	case "rd", "rmdir", "del", "erase":
		if slices.Contains(switches, "s") {
			return effectsOn(c, removesTree, operands...)
		}
		return effectsOn(c, removes, operands...)
	case "remove-item":
		return removesItems(c, targets)
	case "copy", "xcopy", "move", "mklink":
		if last := len(operands) - 1; c.Name == "mklink" {
			return effectsOn(c, writes, argv.At(operands, 0))
		} else if last > 0 {
			return copiedTo(c, operands[:last], operands[last])
		}
	case "robocopy":
		if argv.Any(switches, "mir purge") {
			return effectsOn(c, removesTree, argv.At(operands, 1))
		}
		return effectsOn(c, alters, argv.At(operands, 1))
	case "copy-item", "move-item", "rename-item":
		destination, _ := c.Named("destination newname")
		targets = append(targets, destination...)
		if len(targets) > 0 {
			sources, target := targets[:len(targets)-1], targets[len(targets)-1]
			if c.Name != "copy-item" {
				return append(copiedTo(c, sources, target), effectsOn(c, removesTree, sources...)...)
			}
			return copiedTo(c, sources, target)
		}
	case "set-content", "add-content", "clear-content", "out-file", "tee-object", "new-item", "export-csv", "export-clixml":
		return effectsOn(c, writes, argv.At(targets, 0))
	case "invoke-webrequest", "invoke-restmethod":
		files, _ := c.Named("outfile")
		return effectsOn(c, writes, files...)
	}
	return nil
}

// windowsReads lists what is read beyond the arguments themselves: whole trees, and paths from a pipe.
func windowsReads(c script.Command) (effects []effect) {
	if argv.In(c.Name, "get-item get-childitem get-content gc cat type copy-item move-item rename-item compress-archive") && c.Dialect == PowerShell {
		effects = effectsOn(c, reads, strings.Split(strings.TrimSpace(c.Input), "\n")...)
	}
	switches, operands := switchesOf(c.Args)
	named, positional := c.Named("path literalpath")
	recurses := slices.ContainsFunc(c.Args, func(arg string) bool { return argv.Parameter(arg, "recurse", 1) })
	switch {
	case argv.In(c.Name, "xcopy robocopy") && argv.Any(switches, "s e mir"):
		return effectsOn(c, searches, argv.At(operands, 0))
	case c.Name == "copy-item" && recurses, c.Name == "compress-archive":
		return append(effects, effectsOn(c, searches, argv.At(slices.Concat(named, positional), 0))...)
	}
	return effects
}

func removesItems(c script.Command, targets []string) []effect {
	if len(targets) == 0 {
		targets = strings.Split(strings.TrimSpace(c.Input), "\n")
	}
	if filters, _ := c.Named("filter include"); len(filters) > 0 && strings.Trim(filters[0], "*.") != "" {
		for i := range targets {
			targets[i] += "/" + filters[0]
		}
	}
	if slices.ContainsFunc(c.Args, func(arg string) bool {
		return argv.Parameter(arg, "recurse", 1) || argv.In(strings.ToLower(arg), "-rf -fr /s")
	}) {
		return effectsOn(c, removesTree, targets...)
	}
	return effectsOn(c, removes, targets...)
}

func windowsHardline(c script.Command) Verdict {
	args := lowered(c.Args)
	mentions := func(text string) bool {
		return strings.Contains(strings.Join(args, " ")+strings.ToLower(c.Input), text)
	}
	if slices.Equal(args, []string{"/?"}) || slices.Equal(args, []string{"-?"}) {
		return Verdict{}
	}
	var destroys bool
	switch c.Name {
	case "stop-computer", "restart-computer":
		return denyShutdown(c)
	case "format-volume":
		return makesFilesystem(c)
	case "format":
		if slices.ContainsFunc(args, func(arg string) bool { return (len(arg) > 1 && arg[1] == ':') || strings.HasPrefix(arg, `\\?\`) }) {
			return makesFilesystem(c)
		}
	case "clear-disk", "initialize-disk", "remove-partition":
		return writesDevice(c.Program)
	case "diskpart":
		if slices.ContainsFunc([]string{"clean", "format", "delete", "convert", "/s", script.Unknown}, mentions) {
			return writesDevice(c.Program)
		}
	case "disable-bitlocker", "remove-bitlockerkeyprotector", "suspend-bitlocker", "disable-computerrestore":
		destroys = true
	case "manage-bde":
		destroys = argv.Any(args, "-off /off off -disable -delete")
	case "vssadmin", "wbadmin":
		destroys = argv.Any(args, "delete resize")
	case "wmic":
		if argv.Any(args, "os") && argv.Any(args, "reboot shutdown win32shutdown") {
			return denyShutdown(c)
		}
		destroys = mentions("shadowcopy") && argv.Any(args, "delete")
	case "remove-ciminstance", "remove-wmiobject":
		destroys = mentions("shadowcopy")
	case "bcdedit":
		destroys = argv.Any(args, "recoveryenabled") && argv.Any(args, "no off")
	}
	if destroys {
		return hardline("recovery-destroy", forMessage(c.Program)+" would remove the machine's backups or disk encryption")
	}
	return Verdict{}
}
