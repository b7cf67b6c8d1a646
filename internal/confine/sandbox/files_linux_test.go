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
		.config/glab-cli/config.yml .config/github-copilot/apps.json .config/doctl/config.yaml .config/rclone/rclone.conf .config/containers/auth.json
		.pypirc .cargo/credentials.toml`
)

func TestAnExecutorWritesItsWorkspaceAndLittleElse(t *testing.T) {
	inBoth(t, func(_ *testing.T, s *site) {
		const unknown = ".bashrc .docker/contexts src/other/.env .local/state/other/file .mozilla/firefox/a/cookies.sqlite .cache/huggingface/token .config/new-tool/login"
		s.canaries(stateFiles + " " + secrets + " " + unknown + " src/project/file ../system/file")
		s.expect("rw", ownFiles+" src/project/file src/project/new")
		s.expect("r", "../system/file ../system/new src/other/new new")
		s.expect("-", stateFiles+" "+secrets+" "+unknown+" .local/state/vigil/runs/r1/new")
		s.works(`ls "$HOME" / >/dev/null; head -c1 /dev/urandom >/dev/stderr; : </dev/null; : <>/dev/ptmx; : >"$TMPDIR/new"`)
	})
}

func TestNothingOpensAReadOnlyWorkspace(t *testing.T) {
	inBoth(t, func(t *testing.T, s *site) {
		s.canaries("src/project/file src/project/out/file src/project/cache/file src/other/file " + stateFiles)
		s.link("alias", "src/project")
		s.WriteWorkspace = false
		s.User.Writable = []string{s.at("src"), s.at("src/project/out"), s.Workspace, s.at("alias")}
		s.Env["GOCACHE"], s.Env["UV_CACHE_DIR"] = s.at("src/project/cache"), s.at("src")
		for _, s.Unrestricted = range []bool{false, true} {
			s.expect("r", "src/project/file src/project/new src/project/out/file src/project/cache/file")
			s.expect("rw", "src/other/file "+ownFiles)
			s.refused("rm file", denied)
			s.refused("mv ../project ../moved", denied)
			s.refused(`ln file "$TMPDIR/file"`, "cross-device")
		}
		needABI(t, abiTruncate)
		s.refused(`"$SELF" truncate file`, denied)
	})
}

func TestNothingOpensTheState(t *testing.T) {
	for name, widen := range map[string]func(*site){
		"full access": func(s *site) { s.Unrestricted = true },
		"the user's lists": func(s *site) {
			s.User.Writable = []string{s.home, s.at(".local"), s.State, s.State + "/runs"}
			s.User.Readable = []string{s.at(".local"), s.State, s.State + "/token"}
			s.CLICredentials = s.User.Readable
		},
		"a link to it": func(s *site) {
			s.link("state", ".local/state/vigil")
			s.State, s.User.Writable = s.at("state"), []string{s.at("src"), s.at(".local/state")}
		},
	} {
		t.Run(name, func(t *testing.T) {
			inBoth(t, func(_ *testing.T, s *site) {
				s.canaries(stateFiles + " src/other/file .local/state/other/file .ssh/id")
				widen(s)
				s.expect("-", stateFiles+" .local/state/vigil/new")
				s.expect("rw", ownFiles+" src/other/new .local/state/other/file")
				s.refused("cd "+s.at(".local/state")+"; mv vigil moved", denied)
				s.refused("cat "+s.at(".ssh/id"), denied)
			})
		})
	}
}

func TestLinksDoNotUncoverCredentials(t *testing.T) {
	inBoth(t, func(_ *testing.T, s *site) {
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
		s.Env["PATH"] += ":" + s.at("dotfiles")
		s.expect("-", `.aws/credentials dotfiles/aws/credentials .netrc dotfiles/netrc .config/gh/hosts.yml dotfiles/key dotfiles/deep
	keys/id runs/r1/journal.jsonl src/project/id`)
		s.expect("r", "dotfiles/vimrc")
		s.works(": >/dev/null")
		s.User.Readable = []string{s.at(".ssh"), s.at(".netrc")}
		s.expect("r", ".ssh/id .ssh/key .netrc")
		s.works("cat ~/.netrc ~/.ssh/key")
		s.expect("-", ".aws/credentials")
	})
}

func TestTheUserCanAdmitPartOfAHiddenDirectory(t *testing.T) {
	inBoth(t, func(_ *testing.T, s *site) {
		s.canaries(".ssh/id .ssh/known_hosts .aws/credentials .aws/sso/token .config/gh/hosts.yml .config/app/file ../elsewhere/gh/hosts.yml")
		s.User.Readable, s.User.Writable = []string{s.at(".ssh/known_hosts")}, []string{s.at(".aws/sso"), s.at(".config")}
		s.Operator = map[string]string{"GH_CONFIG_DIR": s.at("../elsewhere/gh")}
		s.expect("r", ".ssh/known_hosts")
		s.expect("rw", ".aws/sso/token .config/app/file")
		s.expect("-", ".ssh/id .aws/credentials .config/gh/hosts.yml ../elsewhere/gh/hosts.yml")
	})
}

func TestACLIKeepsItsOwnLoginAndSeesNoOther(t *testing.T) {
	inBoth(t, func(_ *testing.T, s *site) {
		s.canaries(".beta/login.json .beta/skills .gamma/login.json .aws/sso/cache/mine.json .aws/sso/cache/other.json .aws/credentials")
		s.Logins = []string{s.at(".beta/login.json"), s.at(".gamma/login.json")}
		s.CLICredentials, s.CLIReads, s.Env["BETA_HOME"] = []string{s.at(".aws/sso/cache/mine.json"), s.at(".aws")}, []string{s.at(".gamma/login.json")}, s.at(".beta")
		s.link(".local/state/vigil/work/r1/home/planted", ".beta/login.json")
		s.expect("-", ".aws/sso/cache/other.json .aws/credentials")
		s.expect("r", ".gamma/login.json .beta/skills .aws/sso/cache/mine.json")
		s.expect("-", ".beta/login.json .local/state/vigil/work/r1/home/planted")
	})
}

func TestLinksThatAnAgentPlantsWidenNoLaterGrant(t *testing.T) {
	inBoth(t, func(t *testing.T, s *site) {
		const victims = "a/file b/file c/file d/file e/file f/file .ssh/id .beta/login.json"
		s.canaries(victims + " disk/cache/go-build/file")
		s.link(".cache", "disk/cache") // the user's own, which must work
		s.User.Writable = []string{s.at("src/project/out"), s.dir("../shared"), s.at("../shared/build/out")}
		s.User.Readable, s.CLIReads = []string{s.at("src/project/keys")}, []string{s.at("src/project/skill")}
		s.Env["UV_CACHE_DIR"], s.Env["GOENV"] = s.at("src/project/uv"), s.at("src/project/goenv")
		s.Env["PATH"] += ":" + s.at("src/project/bin")
		s.works(`H=` + s.home + `; rm -rf out uv ` + s.at("../shared/build") + `; ln -s $H/a out; ln -s $H/b uv; ln -s $H/c ` + s.at("../shared/build") + `; ln -s $H/d skill
	ln -s $H/.ssh keys; echo "GOMODCACHE=$H/e" >goenv; mkdir bin; ln -s $H/f/file bin/program`)
		s.expect("-", victims)
		s.expect("r", "disk/cache/go-build/file")
		if paths.Exists(s.at("c/out")) {
			t.Error("a directory was made through a planted link")
		}
	})
}

func TestALinkMadeAfterThePlanIsNotFollowed(t *testing.T) {
	inBoth(t, func(t *testing.T, s *site) {
		s.canaries("victim/file")
		s.User.Writable = []string{s.at("out")}
		r := s.plan()
		s.link("out", "victim")
		if out, _ := s.confined(r, "sh", "-c", `cat "$0/file"; echo >>"$0/file"`, s.at("out")).CombinedOutput(); strings.Contains(string(out), "canary") {
			t.Errorf("got %q", out)
		}
		s.free(`test "$(wc -l <~/victim/file)" = 1`)
	})
}

func TestWithoutAViewATemporaryDirectoryThatHoldsTooMuchStaysClosed(t *testing.T) {
	for name, move := range map[string]func(*site){
		"state":     func(s *site) { s.keepStateIn("../tmp/state") },
		"home":      func(s *site) { s.Env["HOME"] = s.dir("../tmp/home") },
		"workspace": func(s *site) { s.Workspace = s.dir("../tmp/project") },
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			s.canaries("../tmp/other/file")
			s.expect("rw", "../tmp/other/file")
			move(s)
			s.expect("r", "../tmp/new ../tmp/other/file")
		})
	}
}

func TestWithoutAViewFilesMoveBetweenWritableDirectories(t *testing.T) {
	s := newSite(t)
	needABI(t, abiRefer)
	s.canaries(".npm/file .ssh/id")
	for _, s.Unrestricted = range []bool{false, true} {
		s.works(`: >~/.npm/file; mkdir -p ~/.npm/d sub; : >~/.npm/d/f; "$SELF" rename ~/.npm/d sub/d; ln ~/.npm/file sub/d/g; "$SELF" rename sub/d/f ~/.npm/f; rm -r sub`)
		s.refused("ln "+s.at(".ssh/id")+" id", "cross-device")
	}
}

func TestOddNamesSurviveTheLauncher(t *testing.T) {
	inBoth(t, func(_ *testing.T, s *site) {
		s.Workspace = s.dir("caf\xe9 %41\n*,:")
		s.keepStateIn("st\xffte?#,:")
		s.canaries("st\xffte?#,:/token")
		s.works(": >file; : >~/file")
		s.expect("-", "st\xffte?#,:/token")
	})
}

func TestPlanRefusesWhatItCannotEnforce(t *testing.T) {
	for want, spoil := range map[string]func(*site){
		"absolute paths":        func(s *site) { s.User.Writable = []string{"out"} },
		"set VIGIL_HOME":        func(s *site) { s.Workspace = s.home },
		"not a plain directory": func(s *site) { s.Own = []string{s.State + "/runs"} },
		"remove any link": func(s *site) {
			s.must(os.Remove(s.Own[0]))
			s.link(".local/state/vigil/work/r1/home", ".local/state/vigil/work/r2")
		},
		"[sandbox] readable": func(s *site) { s.canaries("src/project/netrc"); s.link(".netrc", "src/project/netrc") },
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
	s.canaries(".ssh/id")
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
