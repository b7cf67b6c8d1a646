package policy

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/vigil/vigil/internal/confine/policy/internal/script"
	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/settings"
)

// sensitiveFiles lists the files that outlast a run and act in the user's name. A relative name is under a home.
var sensitiveFiles = []struct {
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

func (ev *evaluator) preset(a action) Verdict {
	v := ev.toolPreset()
	if ev.Mode != settings.FullAccess {
		v = stricter(v, ev.modeLimits(a))
	}
	mode := string(cmp.Or(ev.Mode, settings.WorkspaceWrite))
	return cmp.Or(v, preset(settings.Allow, mode, "The mode "+mode+" allows this."))
}

// modeLimits is what workspace-write and read-only hold back.
func (ev *evaluator) modeLimits(a action) (v Verdict) {
	if what := remoteWrite(a.Command); what != "" {
		return preset(settings.Deny, "remote-write", forMessage(what)+" writes to a remote; keep the work local, for the operator to publish or to allow by a rule.")
	}
	v = outlivesRun(a.Command)
	if v.Decision == settings.Deny {
		return v
	} else if v.decided() && ev.Mode == settings.ReadOnly {
		return readOnly(forMessage(a.Program) + " would change what runs outside this run")
	}
	if what := gitDestroys(a.Command); what != "" {
		v = unrecoverable(what)
	}
	for _, e := range a.effects {
		if !e.changes() {
			continue
		}
		v = cmp.Or(v, ev.sensitiveWrite(e))
		if ev.removesHistory(e) {
			v = cmp.Or(v, unrecoverable("Deleting "+forMessage(e.path)+" destroys git history"))
		}
		v = cmp.Or(v, ev.destroysUnkept(e), ev.writeOutside(e), ev.permissionsOutside(e))
		if ev.Mode == settings.ReadOnly && (v.decided() || ev.reaches(e, ev.Workspace)) {
			return readOnly("This would change " + forMessage(e.path))
		}
	}
	return v
}

// destroysUnkept asks before an unkept file is deleted or overwritten. A new file in an unkept directory does no harm.
func (ev *evaluator) destroysUnkept(e effect) Verdict {
	for _, name := range ev.Unkept {
		unkept := ev.Workspace + "/" + name
		if e.how >= writes && ev.reaches(e, unkept) {
			if info, err := os.Lstat(toNative(e.real)); e.how >= removes || (err == nil && !info.IsDir()) {
				return unrecoverable("This destroys ignored files of the operator's in " + forMessage(name))
			}
		}
	}
	return Verdict{}
}

func (ev *evaluator) writeOutside(e effect) Verdict {
	inside := func(dir string) bool { return liesIn(e.real, ev.resolve(toRooted(dir))) }
	if ev.use.Kind != episode.WriteTool || ev.Writable == nil || inside(ev.Workspace) || slices.ContainsFunc(ev.Writable, inside) {
		return Verdict{}
	}
	return preset(settings.Ask, "outside-workspace", forMessage(e.path)+" is outside the workspace; use $TMPDIR, or wait for the operator's approval.")
}

func readOnly(what string) Verdict {
	return preset(settings.Deny, "read-only", what+", and access is read-only; report what should change instead.")
}

func unrecoverable(what string) Verdict {
	return preset(settings.Ask, "unrecoverable", what+", which checkpoints do not hold; name only what you made, or wait for the operator's approval.")
}

func (ev *evaluator) sensitiveWrite(e effect) Verdict {
	homes := slices.Compact(slices.Concat(ev.homes(e.path), ev.homes(e.real)))
	for _, group := range sensitiveFiles {
		for _, name := range group.names {
			for _, home := range homes {
				file := name
				if !path.IsAbs(name) {
					file = strings.TrimSuffix(home, "/") + "/" + name
				}
				for _, spelling := range e.spellings() {
					if e.touches(spelling, file) {
						return preset(settings.Ask, group.id, fmt.Sprintf(
							"%s %s; use a file in the workspace or a variable instead, or wait for the operator's approval.", forMessage(file), group.what))
					}
				}
			}
		}
	}
	return Verdict{}
}

// removesHistory reports whether an effect takes a repository, other than a temporary one.
func (ev *evaluator) removesHistory(e effect) bool {
	if e.how != removesTree {
		return false
	}
	if ev.reaches(e, ev.Workspace+"/.git/objects") && !strings.Contains(e.path, "/.git/objects/") {
		return true
	}
	temporary := slices.ContainsFunc(append([]string{cmp.Or(ev.Env["TMPDIR"], "/tmp")}, sharedTemp...), func(dir string) bool { return liesIn(e.path, toRooted(dir)) })
	if temporary && !ev.reaches(e, ev.Workspace) {
		return false
	}
	name := strings.TrimSuffix(e.path, script.Everything)
	dir, base := path.Base(path.Dir(name)), path.Base(name)
	isPartOfHistory := strings.EqualFold(dir, ".git") && slices.ContainsFunc(
		[]string{"objects", "refs", "logs", "modules", "HEAD", "packed-refs"}, func(part string) bool { return nameMatches(base, part) })
	return nameMatches(base, ".git") || isPartOfHistory
}

// sandbox denies what the kernel would refuse, so that nobody is asked in vain.
func (ev *evaluator) sandbox(a action) Verdict {
	for _, e := range a.effects {
		if ev.Refuses == nil || !path.IsAbs(e.real) {
			continue
		}
		if setting, refused := ev.Refuses(e.real, e.changes()); refused {
			detail := "The sandbox keeps this call from " + forMessage(e.path) + "; go on without it"
			if setting != "" {
				detail += ", or have the operator change " + setting
			}
			return preset(settings.Deny, "sandbox", detail+".")
		}
	}
	return Verdict{}
}
