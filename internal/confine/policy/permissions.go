package policy

import (
	"path"
	"slices"
	"strings"

	"github.com/vigil/vigil/internal/confine/policy/internal/argv"
	"github.com/vigil/vigil/internal/confine/policy/internal/script"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/text/match"
)

var (
	// dashedMode is a mode that looks like an option, as in chmod -w.
	dashedMode = match.Regexp(`^-[rwxXstugo0-7][-+=,rwxXstugoa0-7]*$`)
	// aclEdit is a switch by which icacls or cacls does more than look.
	aclEdit = match.Regexp(`^(grant|deny|remove|reset|setowner|setintegritylevel|inheritance|inheritancelevel|restore|substitute|[gprd])(:|$)`)
)

// permissionChanges lists the paths whose mode, owner, access list, label or flags a command sets.
func permissionChanges(c script.Command) []effect {
	targets, recursive := unixPermissions(c)
	if targets == nil {
		targets, recursive = windowsPermissions(c)
	}
	if recursive {
		return effectsOn(c, setsTreePermissions, targets...)
	}
	return effectsOn(c, setsPermissions, targets...)
}

func unixPermissions(c script.Command) (targets []string, recursive bool) {
	var options argv.Parsed
	// settingFirst is whether the first operand is the new mode or owner.
	var settingFirst bool
	switch c.Name {
	case "chmod":
		options = argv.Parse(c.Args, "--reference")
		settingFirst = !slices.ContainsFunc(c.Args, dashedMode().MatchString)
	case "chown", "chgrp", "chflags":
		options, settingFirst = argv.Parse(c.Args, "--reference --from"), true
	case "chcon":
		const parts = "-u --user -r --role -t --type -l --range"
		options = argv.Parse(c.Args, parts+" --reference")
		settingFirst = !options.Has(parts)
	case "chattr":
		options = argv.Parse(slices.DeleteFunc(slices.Clone(c.Args), func(arg string) bool { return strings.IndexAny(arg, "+=") == 0 }), "-v -p")
	case "setfacl":
		options = argv.Parse(c.Args, "-m --modify -M --modify-file -x --remove -X --remove-file --set --set-file")
	case "xattr":
		options = argv.Parse(c.Args, "-d -w")
		if options.Has("-c -d -w") {
			return options.Operands, options.Has("-r")
		}
		return nil, false
	default:
		return nil, false
	}
	targets = options.Operands
	if settingFirst && len(targets) > 1 && !options.Abbreviates("--reference") {
		targets = targets[1:]
	}
	return targets, options.Has("-R") || options.Abbreviates("--recursive")
}

func windowsPermissions(c script.Command) (targets []string, recursive bool) {
	if !argv.In(c.Name, "icacls cacls takeown attrib set-acl") {
		return nil, false
	}
	// Git Bash doubles a switch's slash.
	switches := lowered(c.Args)
	for i, arg := range switches {
		switches[i] = ""
		if strings.HasPrefix(arg, "/") {
			switches[i] = strings.TrimLeft(arg, "/")
		}
	}
	switch c.Name {
	case "takeown":
		if at := slices.Index(switches, "f"); at >= 0 {
			return []string{argv.At(c.Args, at+1)}, slices.Contains(switches, "r")
		}
	case "attrib":
		setsAttribute := func(arg string) bool { return strings.IndexAny(arg, "+-") == 0 }
		for i, arg := range c.Args {
			if !setsAttribute(arg) && !argv.In(switches[i], "s d l") {
				targets = append(targets, arg)
			}
		}
		if targets == nil {
			targets = []string{"*"}
		}
		if slices.ContainsFunc(c.Args, setsAttribute) {
			return targets, slices.Contains(switches, "s")
		}
	case "set-acl":
		named, positional := c.Named("path literalpath")
		targets = slices.Concat(named, positional)
		if len(named) == 0 && strings.TrimSpace(c.Input) != "" {
			targets = append(targets, strings.Split(strings.TrimSpace(c.Input), "\n")...)
		}
		return targets, false
	default:
		if slices.ContainsFunc(argv.From(switches, 1), aclEdit().MatchString) {
			return c.Args[:1], slices.Contains(switches, "t")
		}
	}
	return nil, false
}

// permissionsOutside matters even in a sandbox, which does not govern modes and owners.
func (ev *evaluator) permissionsOutside(e effect) Verdict {
	isWide := e.how == setsTreePermissions || (e.how == setsPermissions && ev.isSystemOrHome(e.real))
	if !isWide || !path.IsAbs(e.real) || ev.isAgentsOwn(e.real) {
		return Verdict{}
	}
	return preset(settings.Ask, "outside-permissions", "This would change who may use "+forMessage(e.path)+
		", which is outside the workspace; name only what you made, or wait for the operator's approval.")
}

// isAgentsOwn reports whether all that a glob could give lies where the agent is meant to write.
func (ev *evaluator) isAgentsOwn(glob string) bool {
	below := func(dir string) (string, bool) {
		return strings.CutPrefix(strings.ToLower(glob)+"/", strings.ToLower(ev.resolve(toRooted(dir)))+"/")
	}
	for _, dir := range slices.Concat([]string{ev.Workspace, ev.Env["TMPDIR"]}, ev.Writable) {
		if _, in := below(dir); in && dir != "" && !slices.Contains(sharedTemp, path.Clean(dir)) {
			return true
		}
	}
	for _, dir := range sharedTemp {
		if rest, in := below(dir); in {
			return strings.Trim(rest, "*?./") != "" && !holds(glob, ev.resolve(ev.Workspace))
		}
	}
	if ev.Refuses == nil {
		return false
	}
	_, refused := ev.Refuses(glob, true)
	return !refused
}
