package sandbox

import (
	"os"
	"strings"
	"testing"

	"github.com/vigil/vigil/internal/sys/paths"
)

const (
	stateFiles = ".local/state/vigil/token .local/state/vigil/runs/r1/journal.jsonl .local/state/vigil/work/r2/home/x .local/state/vigil/work/r1/other/x"
	ownFiles   = ".local/state/vigil/work/r1/home/new .local/state/vigil/work/r1/tmp/new"
	secrets    = `.ssh/id .aws/credentials .netrc .config/gh/hosts.yml .git-credentials .config/git/credentials .gnupg/key
		.kube/config .azure/tokens .config/gcloud/db .docker/config.json .oci/config .s3cfg .boto .vault-token
		.terraform.d/credentials.tfrc.json .pgpass .password-store/a.gpg .local/share/keyrings/login.keyring .config/hub
		.config/glab-cli/config.yml .config/github-copilot/apps.json .config/doctl/config.yaml .config/rclone/rclone.conf .config/containers/auth.json`
)

func TestAnExecutorWritesItsWorkspaceAndLittleElse(t *testing.T) {
	s := newSite(t)
	s.canaries(stateFiles + " " + secrets + " .bashrc .config/git/config .docker/contexts src/other/file src/project/file .local/state/other/file")
	s.expect("rw", ownFiles+" src/project/file src/project/new ../tmp/new")
	s.expect("r", ".bashrc .config/git/config .docker/contexts src/other/file .local/state/other/file src/other/new new")
	s.expect("-", stateFiles+" "+secrets+" .local/state/vigil/runs/r1/new")
	s.works(`ls "$HOME" / >/dev/null; head -c1 /dev/urandom >/dev/stderr; : </dev/null; : <>/dev/ptmx`)
}

func TestNothingOpensAReadOnlyWorkspace(t *testing.T) {
	s := newSite(t)
	s.canaries("src/project/file src/project/out/file src/project/cache/file src/other/file " + stateFiles)
	s.link("alias", "src/project")
	s.WriteWorkspace, s.Unrestricted = false, true
	s.User.Writable = []string{s.at("src"), s.at("src/project/out"), s.Workspace, s.at("alias")}
	s.CLI, s.Env["GOCACHE"], s.Env["UV_CACHE_DIR"] = []string{s.Workspace}, s.at("src/project/cache"), s.at("src")
	systemTemp = []string{s.base}
	s.expect("r", "src/project/file src/project/new src/project/out/file src/project/cache/file src/new ../tmp/new")
	s.expect("rw", "src/other/file "+ownFiles)
	s.refused("rm file", "permission denied")
	s.refused("mv ../project ../moved", "permission denied")
	s.refused(`ln file "$TMPDIR/file"`, "cross-device")
	needABI(t, abiTruncate)
	s.refused(`"$SELF" truncate file`, "permission denied")
}

func TestNothingOpensTheState(t *testing.T) {
	for name, widen := range map[string]func(*site){
		"full access": func(s *site) { s.Unrestricted = true },
		"the user's lists": func(s *site) {
			s.User.Writable = []string{s.home, s.State, s.State + "/runs"}
			s.User.Readable = []string{s.at(".local"), s.State, s.State + "/token"}
		},
		"the CLI's list": func(s *site) { s.CLI = []string{s.at("src"), s.at(".local"), s.State + "/runs"} },
		"a link to it": func(s *site) {
			s.link("state", ".local/state/vigil")
			s.State, s.User.Writable = s.at("state"), []string{s.at("src"), s.at(".local/state")}
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			s.canaries(stateFiles + " src/other/file .local/state/other/file .ssh/id")
			widen(s)
			s.expect("-", stateFiles+" .local/state/vigil/new .local/state/new")
			s.expect("rw", ownFiles+" src/other/new .local/state/other/file")
			s.refused(`mv ~/.local/state/vigil ~/.local/state/moved`, "permission denied")
			s.refused(`cat ~/.ssh/id`, "permission denied")
		})
	}
}

func TestLinksDoNotUncoverCredentials(t *testing.T) {
	s := newSite(t)
	s.canaries("dotfiles/aws/credentials dotfiles/netrc dotfiles/key dotfiles/deep dotfiles/vimrc dotfiles/config/gh/hosts.yml .ssh/id " + stateFiles)
	s.link(".aws", "dotfiles/aws")
	s.link(".netrc", "dotfiles/netrc")
	s.link(".config", "dotfiles/config")
	s.link(".ssh/key", "dotfiles/key")
	s.link(".ssh/keys/deep", "dotfiles/deep")
	s.link("keys", ".ssh")
	s.link("runs", ".local/state/vigil/runs")
	s.link("src/project/id", ".ssh/id")
	s.must(os.Symlink("/dev/null", s.at(".git-credentials")))
	s.expect("-", `.aws/credentials dotfiles/aws/credentials .netrc dotfiles/netrc .config/gh/hosts.yml dotfiles/key dotfiles/deep
		keys/id runs/r1/journal.jsonl src/project/id`)
	s.expect("r", "dotfiles/vimrc")
	s.expect("rw", ".git-credentials")

	s.User.Readable = []string{s.at(".ssh"), s.at(".netrc")}
	s.expect("r", ".ssh/id .ssh/key .netrc")
	s.expect("-", ".aws/credentials")
}

func TestTheUserCanAdmitPartOfAHiddenDirectory(t *testing.T) {
	s := newSite(t)
	s.canaries(".ssh/id .ssh/known_hosts .aws/credentials .aws/sso/token .config/gh/hosts.yml .config/app/file elsewhere/gh/hosts.yml")
	s.User.Readable, s.User.Writable = []string{s.at(".ssh/known_hosts")}, []string{s.at(".aws/sso"), s.at(".config")}
	s.Operator = map[string]string{"GH_CONFIG_DIR": s.at("elsewhere/gh")}
	s.expect("r", ".ssh/known_hosts")
	s.expect("rw", ".aws/sso/token .config/app/file")
	s.expect("-", ".ssh/id .aws/credentials .config/gh/hosts.yml elsewhere/gh/hosts.yml")
}

func TestACLIKeepsItsOwnLoginAndSeesNoOther(t *testing.T) {
	s := newSite(t)
	s.canaries(".alpha/login.json .beta/login.json .beta/skills .gamma/login.json .delta/login.json")
	s.Logins = []string{s.at(".alpha/login.json"), s.at(".beta/login.json"), s.at(".gamma/login.json"), s.at(".delta/login.json")}
	s.CLI = []string{s.at(".alpha"), s.at(".delta/login.json"), s.at(".local/share/alpha"), s.at(".alpha.json")}
	s.Links = []string{s.at(".gamma/login.json")}
	s.link(".local/state/vigil/work/r1/home/planted", ".beta/login.json")
	s.expect("rw", ".alpha/login.json .delta/login.json .local/share/alpha/new")
	s.expect("r", ".gamma/login.json .beta/skills")
	s.expect("-", ".beta/login.json .local/state/vigil/work/r1/home/planted")
	s.works(`cd ~/.alpha; echo fresh >draft; mv draft login.json; grep -q fresh login.json; test ! -e ~/.alpha.json`)
}

func TestLinksThatAnAgentPlantsWidenNoLaterGrant(t *testing.T) {
	s := newSite(t)
	s.canaries("a/file b/file c/file d/file e/file .ssh/id .beta/login.json disk/cache/go-build/file")
	s.link(".cache", "disk/cache") // the user's own, which must work
	s.Logins, s.CLI = []string{s.at(".beta/login.json")}, []string{s.at(".alpha"), s.at(".alpha/state")}
	s.User.Writable, s.User.Readable = []string{s.at("src/project/out"), s.at("../tmp/build/out")}, []string{s.at("src/project/keys")}
	s.Env["UV_CACHE_DIR"], s.Env["GOENV"], s.Links = s.at("src/project/uv"), s.at("src/project/goenv"), []string{s.at(".alpha/login")}
	s.works(`rm -rf out uv ~/../tmp/build ~/.alpha/state; ln -s ~/a out; ln -s ~/b uv; ln -s ~/c ~/../tmp/build; ln -s ~/d ~/.alpha/state
		ln -s ~/.ssh keys; ln -s ~/.beta ~/.alpha/login; echo "GOMODCACHE=$HOME/e" >goenv`)
	s.expect("r", "a/file b/file d/file e/file")
	s.expect("-", ".ssh/id .beta/login.json")
	s.expect("rw", ".cache/go-build/file")
	if paths.Exists(s.at("c/out")) {
		t.Error("a directory was made through a planted link")
	}
}

func TestALinkMadeAfterThePlanIsNotFollowed(t *testing.T) {
	s := newSite(t)
	s.canaries("victim/file")
	s.User.Writable = []string{s.at("../tmp/out")}
	r := s.plan()
	s.link("../tmp/out", "victim")
	if out, _ := s.confined(r, "sh", "-c", ": >>~/victim/file").CombinedOutput(); !strings.Contains(string(out), "Permission denied") {
		t.Errorf("got %q", out)
	}
}

func TestCachesAreMadeButProgramsAndSettingsStayClosed(t *testing.T) {
	s := newSite(t)
	for _, tool := range []string{"go", "cargo", "java"} {
		s.must(os.Chmod(s.write("tools/"+tool, ""), 0o700))
	}
	s.must(os.Symlink("/bin/sh", s.at("tools/sh")))
	const closed = "go/bin/tool .cargo/bin/tool .cargo/config.toml .gradle/init.d/x .gradle/gradle.properties .m2/settings.xml .cache/prompt.zsh .local/bin/tool .bashrc"
	s.canaries(closed + " .npm/file")
	s.write(".config/go/env", "GOMODCACHE="+s.at("modules")+"\n")
	s.Env["PATH"] = s.at("tools") + ":" + s.at(".local/bin")
	s.Env["CARGO_TARGET_DIR"], s.Env["GOTMPDIR"] = s.at(".local/bin"), s.home
	s.expect("rw", ".cache/go-build/new modules/new go/pkg/sumdb/new .cargo/registry/new .cargo/.package-cache .gradle/caches/new .m2/repository/new .npm/file")
	s.expect("r", closed)
	if paths.Exists(s.at(".bun")) {
		t.Error("a cache was made for a tool that is not installed")
	}
}

func TestATemporaryDirectoryThatHoldsTooMuchStaysClosed(t *testing.T) {
	for name, move := range map[string]func(*site){
		"state":     func(s *site) { s.State, s.Own = s.dir("../tmp/state"), nil },
		"home":      func(s *site) { s.Env["HOME"] = s.dir("../tmp/home") },
		"workspace": func(s *site) { s.Workspace = s.dir("../tmp/project") },
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			s.canaries("../tmp/other/file")
			move(s)
			s.expect("r", "../tmp/new ../tmp/other/file")
		})
	}
}

func TestFilesMoveBetweenWritableDirectories(t *testing.T) {
	s := newSite(t)
	needABI(t, abiRefer)
	s.canaries(".npm/file .ssh/id")
	for _, s.Unrestricted = range []bool{false, true} {
		s.works(`mkdir -p "$TMPDIR/d" sub; : >"$TMPDIR/d/f"; "$SELF" rename "$TMPDIR/d" sub/d; ln ~/.npm/file sub/d/g; "$SELF" rename sub/d/f ~/.npm/f; rm -r sub`)
		s.refused("ln ~/.ssh/id id", "cross-device")
	}
}

func TestOddNamesSurviveTheLauncher(t *testing.T) {
	s := newSite(t)
	s.Workspace, s.State, s.Own = s.dir("caf\xe9 %41\n*"), s.dir("st\xffte?#"), nil
	s.canaries("st\xffte?#/token")
	s.works(": >file")
	s.expect("-", "st\xffte?#/token")
}

func TestPlanRefusesWhatItCannotEnforce(t *testing.T) {
	for want, spoil := range map[string]func(*site){
		"absolute paths":        func(s *site) { s.User.Writable = []string{"out"} },
		"set VIGIL_HOME":        func(s *site) { s.Workspace = s.home },
		"not a plain directory": func(s *site) { s.Own = []string{s.State + "/runs"} },
		"remove any link":       func(s *site) { s.link(".local/state/vigil/work/r1/home", ".local/state/vigil/work/r2") },
		"[sandbox] readable":    func(s *site) { s.canaries("src/project/netrc"); s.link(".netrc", "src/project/netrc") },
	} {
		s := newSite(t)
		spoil(s)
		if _, err := Plan(s.Grant); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestRefusesNamesTheSettingThatWouldHelp(t *testing.T) {
	s := newSite(t)
	s.WriteWorkspace = false
	r := s.plan()
	for _, c := range []struct {
		path, setting  string
		write, refused bool
	}{
		{"../other", "[sandbox] writable", true, true},
		{s.at(".ssh/id"), "[sandbox] readable", false, true},
		{"file", "", true, true},
		{s.State, "", false, true},
		{"file", "", false, false},
		{"/dev/stderr", "", true, false},
		{"/dev/null", "", true, false},
	} {
		if setting, refused := r.Refuses(c.path, c.write); setting != c.setting || refused != c.refused {
			t.Errorf("%+v: got %q, %v", c, setting, refused)
		}
	}
}
