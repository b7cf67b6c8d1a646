package policy

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/vigil/vigil/internal/confine/policy/internal/script"
	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/settings"
)

// guarded lists the files that outlast a run and act in the user's name. A relative name is under a home.
var guarded = []struct {
	id, what string
	names    []string
}{
	{"credential-write", "holds credentials", strings.Fields(`.ssh .aws .azure .gnupg .kube .docker/config.json .netrc _netrc .npmrc .yarnrc .yarnrc.yml
		.pypirc .pgpass .my.cnf .git-credentials .vault-token .s3cfg .boto .terraformrc .terraform.d/credentials.tfrc.json .password-store
		.cargo/credentials .cargo/credentials.toml .gem/credentials .m2/settings.xml .gradle/gradle.properties .composer/auth.json
		.config/gh .config/hub .config/glab-cli .config/gcloud .config/git/credentials .config/rclone .config/containers/auth.json
		.local/share/keyrings Library/Keychains /etc/passwd /etc/shadow /etc/sudoers /etc/sudoers.d /etc/ssh`)},
	{"shell-rc-write", "sets up the user's shell or tools", strings.Fields(`.profile .bashrc .bash_profile .bash_login .bash_logout .bash_aliases
		.zshrc .zshenv .zprofile .zlogin .zlogout .kshrc .mkshrc .cshrc .tcshrc .login .xprofile .pam_environment .gitconfig
		.config/git/config .config/fish .config/nushell .config/powershell .config/environment.d .config/autostart .config/systemd/user
		Documents/PowerShell Documents/WindowsPowerShell Library/LaunchAgents
		/etc/profile /etc/profile.d /etc/bash.bashrc /etc/bashrc /etc/zsh /etc/zshrc /etc/zshenv /etc/zprofile /etc/environment`)},
	{"vigil-config-write", "is vigil's own configuration", []string{".config/vigil", "Library/Application Support/vigil/config.toml", "AppData/Roaming/vigil"}},
}

var sharedTemp = []string{"/tmp", "/var/tmp", "/private/tmp"}

func (j *judge) preset(a action) Verdict {
	v := j.toolPreset()
	if j.Mode != settings.FullAccess {
		v = stricter(v, j.restraint(a))
	}
	mode := string(cmp.Or(j.Mode, settings.WorkspaceWrite))
	return cmp.Or(v, preset(settings.Allow, mode, "The mode "+mode+" allows this."))
}

// restraint is what workspace-write and read-only hold back.
func (j *judge) restraint(a action) (v Verdict) {
	if what := remoteWrite(a.Call); what != "" {
		return preset(settings.Deny, "remote-write", shown(what)+" writes to a remote; keep the work local, for the operator to publish or to allow by a rule.")
	}
	v = outlasts(a.Call)
	if v.Decision == settings.Deny {
		return v
	} else if v.decided() && j.Mode == settings.ReadOnly {
		return readOnly(shown(a.Program) + " would change what runs outside this run")
	}
	if what := gitDestroys(a.Call); what != "" {
		v = unrecoverable(what)
	}
	for _, e := range a.effects {
		if !e.changes() {
			continue
		}
		v = cmp.Or(v, j.guardedWrite(e))
		if j.removesHistory(e) {
			v = cmp.Or(v, unrecoverable("Deleting "+shown(e.path)+" destroys git history"))
		}
		v = cmp.Or(v, j.strayWrite(e), j.strayPermissions(e))
		if j.Mode == settings.ReadOnly && (v.decided() || j.reaches(e, j.Workspace)) {
			return readOnly("This would change " + shown(e.path))
		}
	}
	return v
}

func (j *judge) strayWrite(e effect) Verdict {
	inside := func(dir string) bool { return liesIn(e.real, j.resolve(rooted(dir))) }
	if j.use.Kind != episode.WriteTool || j.Writable == nil || inside(j.Workspace) || slices.ContainsFunc(j.Writable, inside) {
		return Verdict{}
	}
	return preset(settings.Ask, "outside-workspace", shown(e.path)+" is outside the workspace; use $TMPDIR, or wait for the operator's approval.")
}

func readOnly(what string) Verdict {
	return preset(settings.Deny, "read-only", what+", and access is read-only; report what should change instead.")
}

func unrecoverable(what string) Verdict {
	return preset(settings.Ask, "unrecoverable", what+", which checkpoints do not hold; name only what you made, or wait for the operator's approval.")
}

func (j *judge) guardedWrite(e effect) Verdict {
	homes := slices.Compact(slices.Concat(j.homes(e.path), j.homes(e.real)))
	for _, group := range guarded {
		for _, name := range group.names {
			for _, home := range homes {
				file := name
				if !path.IsAbs(name) {
					file = strings.TrimSuffix(home, "/") + "/" + name
				}
				for _, spelling := range e.spellings() {
					if e.touches(spelling, file) {
						return preset(settings.Ask, group.id, fmt.Sprintf(
							"%s %s; use a file in the workspace or a variable instead, or wait for the operator's approval.", shown(file), group.what))
					}
				}
			}
		}
	}
	return Verdict{}
}

// removesHistory reports whether an effect takes a repository, other than a temporary one.
func (j *judge) removesHistory(e effect) bool {
	if e.how != removesTree {
		return false
	}
	if j.reaches(e, j.Workspace+"/.git/objects") && !strings.Contains(e.path, "/.git/objects/") {
		return true
	}
	temporary := slices.ContainsFunc(append([]string{cmp.Or(j.Env["TMPDIR"], "/tmp")}, sharedTemp...), func(dir string) bool { return liesIn(e.path, rooted(dir)) })
	if temporary && !j.reaches(e, j.Workspace) {
		return false
	}
	name := strings.TrimSuffix(e.path, script.Everything)
	dir, base := path.Base(path.Dir(name)), path.Base(name)
	isPartOfHistory := strings.EqualFold(dir, ".git") && slices.ContainsFunc(
		[]string{"objects", "refs", "logs", "modules", "HEAD", "packed-refs"}, func(part string) bool { return nameMatches(base, part) })
	return nameMatches(base, ".git") || isPartOfHistory
}

// sandbox denies what the kernel would refuse, so that nobody is asked in vain.
func (j *judge) sandbox(a action) Verdict {
	for _, e := range a.effects {
		if j.Refuses == nil || !path.IsAbs(e.real) {
			continue
		}
		if setting, refused := j.Refuses(e.real, e.changes()); refused {
			detail := "The sandbox keeps this call from " + shown(e.path) + "; go on without it"
			if setting != "" {
				detail += ", or have the operator change " + setting
			}
			return preset(settings.Deny, "sandbox", detail+".")
		}
	}
	return Verdict{}
}
