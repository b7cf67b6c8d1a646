package sandbox

import (
	"bufio"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/vigil/vigil/internal/sys/paths"
)

func TestToolsInTheHomeWorkAndKeepTheirLoginsToThemselves(t *testing.T) {
	inBoth(t, func(t *testing.T, s *site) {
		script := func(name, text string) { s.must(os.Chmod(s.write(name, text), 0o700)) }
		script(".nvm/versions/node/v1/bin/node", `#!/bin/sh`+"\n"+`cat "${0%/bin/*}/lib/library"`)
		script(".local/share/pipx/venvs/lint/bin/lint", "#!"+s.at("pythons/3/bin/python"))
		script("pythons/3/bin/python", "#!/bin/sh\ncat "+s.at("pythons/3/lib/library"))
		script(".fly/bin/fly", "#!/bin/sh\necho canary")
		script(".local/share/agent/versions/2/agent", "#!/bin/sh\ncat "+s.at(".local/share/agent/versions/2/data"))
		script("Downloads/one", "#!/bin/sh\necho canary")
		script("src/other/bin/run", "#!/bin/sh\necho canary")
		s.link(".local/bin/lint", ".local/share/pipx/venvs/lint/bin/lint")
		s.link(".local/bin/agent", ".local/share/agent/versions/2/agent")
		s.link(".local/bin/one", "Downloads/one")
		const closed = ".fly/config.yml Downloads/statement.pdf src/other/.env .local/share/notes/diary go/src/other/.env .tool/credentials.json"
		s.canaries(closed + ` .nvm/versions/node/v1/lib/library pythons/3/lib/library .local/share/pipx/venvs/lint/pyvenv.cfg .local/share/agent/versions/2/data
	src/other/lib/code .tool/data certificates/ca.pem`)
		for _, dir := range strings.Fields(".nvm/versions/node/v1/bin .local/bin .fly/bin src/other/bin go/bin .") {
			s.Env["PATH"] += ":" + s.dir(dir)
		}
		s.Env["PATH"] = s.at(".nvm/versions/node/v1/bin") + ":" + s.Env["PATH"]
		s.Env["GOPATH"], s.Env["TOOL_HOME"], s.Env["SSL_CERT_FILE"] = s.at("go"), s.at(".tool"), s.at("certificates/ca.pem")
		if out := s.works(`node; lint; fly; agent; one; run; cat "$TOOL_HOME/data" "$SSL_CERT_FILE"`); out != strings.Repeat("canary\n", 8) {
			t.Errorf("got %q", out)
		}
		s.expect("-", closed)
		s.expect("r", ".fly/bin/fly .nvm/versions/node/v1/lib/library")
	})
}

func TestAnyToolCanKeepACacheAndNoneOfItLasts(t *testing.T) {
	inBoth(t, func(t *testing.T, s *site) {
		s.canaries("go/pkg/mod/cache/download/m.zip ../var/modules/cache/download/m.zip")
		s.write(".config/go/env", "GOMODCACHE="+s.at("../var/modules")+"\n")
		s.Env["XDG_DATA_HOME"], s.Env["CARGO_HOME"] = s.dir("../disk/data"), s.dir("../opt/cargo")
		s.dir("../opt/cargo/registry")
		if s.plan().HomeChanged() {
			t.Error("the home has changed before anything ran")
		}
		const written = `~/.new-tool/a ~/.cache/new-tool/a "$XDG_DATA_HOME/new-tool/a" "$CARGO_HOME/registry/a" "$CARGO_HOME/.package-cache" "$modules/cache/download/m.zip"`
		modules := `modules=${GOMODCACHE:-` + s.at("../var/modules") + `}; `
		s.works(modules + `grep -q canary "$modules/cache/download/m.zip"`)
		if s.View && s.plan().HomeChanged() {
			t.Error("reading has changed the home")
		}
		s.works(modules + `for f in ` + written + `; do mkdir -p "${f%/*}"; echo edited >"$f"; done`)
		s.works(modules + `for f in ` + written + `; do grep -q edited "$f"; done`)
		s.free(`! grep -rl --exclude-dir=vigil edited ` + s.base)
		if !s.plan().HomeChanged() {
			t.Error("the change to the home is not seen")
		}
		s.Home.Dir, s.Home.Caches = s.Home.Dir+"-fresh", s.Home.Caches+"-fresh"
		s.works(modules + `grep -q canary "$modules/cache/download/m.zip"; test ! -e ~/.new-tool`)
	})
}

func TestAJudgeSeesNothingThatTheExecutorLeftInTheHome(t *testing.T) {
	inBoth(t, func(_ *testing.T, s *site) {
		s.works("echo orders >~/CLAUDE.md")
		s.Home.Layers, s.Home.Fresh = []string{"judge"}, true
		s.works("test ! -e ~/CLAUDE.md; : >~/note")
		s.works("test ! -e ~/note")
	})
}

func TestSettingsWorkWithoutTheirTokens(t *testing.T) {
	inBoth(t, func(t *testing.T, s *site) {
		s.write("dotfiles/npmrc", "registry=https://mirror.example/\n//mirror.example/:_authToken=canary\n")
		s.link(".npmrc", "dotfiles/npmrc")
		s.write(".gitconfig", "[include]\npath = .gitconfig.local\n[core]\nexcludesFile = ~/.ignores\n")
		s.write(".gitconfig.local", "[alias]\nok = !echo fine\n[github]\ntoken = canary\n")
		s.write(".ignores", "*.tmp\n")
		const look = "cat ~/.npmrc; git config --list; git init -q; git check-ignore a.tmp; git ok; git config --global a.b c"
		if out := s.works(look); strings.Contains(out, "canary") || !strings.Contains(out, "registry=https://mirror.example/") || !strings.HasSuffix(out, "a.tmp\nfine\n") {
			t.Errorf("got %q", out)
		}
		if filtered := s.plan().Filtered(); len(filtered) != 2 {
			t.Errorf("the files that lost a token are %q", filtered)
		}
		s.User.Readable, s.Home.Layers = []string{s.at(".npmrc")}, []string{"another"}
		s.works("grep -q canary ~/.npmrc")
	})
}

func TestTheUserCanChangeGitsSettingsMeanwhile(t *testing.T) {
	inBoth(t, func(t *testing.T, s *site) {
		s.write(".gitconfig", "[user]\nname = A\n")
		cmd := s.confined(s.plan(), "sh", "-ec", "echo ready; read _; git config --global user.name")
		stdin, _ := cmd.StdinPipe()
		stdout, _ := cmd.StdoutPipe()
		s.must(cmd.Start())
		lines := bufio.NewScanner(stdout)
		lines.Scan()
		s.free("git config --global user.email a@example.com")
		fmt.Fprintln(stdin)
		lines.Scan()
		if err := cmd.Wait(); err != nil || lines.Text() != "A" {
			t.Errorf("got %q, %v", lines.Text(), err)
		}
	})
}

func TestOnlyTheRunsSocketsAndDatabasesAreOpen(t *testing.T) {
	inBoth(t, func(t *testing.T, s *site) {
		if !s.View {
			needABI(t, abiSockets)
		}
		listen := func(name string) string {
			s.dir(filepath.Dir(name))
			listener, err := net.Listen("unix", s.at(name))
			s.must(err)
			t.Cleanup(func() { listener.Close() })
			return `"$SELF" dial unix ` + s.at(name)
		}
		usual := databaseSockets
		databaseSockets = []string{s.at("../run/postgresql")}
		t.Cleanup(func() { databaseSockets = usual })
		s.User.Sockets, s.User.Writable, s.Env["SSH_AUTH_SOCK"] = []string{s.at("../run/named.sock")}, []string{s.dir("shared")}, s.at("../tmp/ssh/agent")
		for _, name := range strings.Fields("../run/postgresql/5432 ../tmp/.s.PGSQL.5432 ../run/named.sock ../tmp/ssh/agent src/project/app.sock shared/service.sock") {
			s.works(listen(name))
		}
		for _, name := range strings.Fields("../tmp/tmux-1/default ../run/docker.sock .docker/desktop.sock shared/theirs.sock") {
			dial := listen(name)
			s.must(os.Chtimes(s.at(name), time.Time{}, processStart.Add(-time.Hour)))
			if s.refused(dial, denied+"|refused"); !s.plan().RefusesSocket(s.at(name)) {
				t.Errorf("%s is said to be open", name)
			}
		}
	})
}

func TestWhatIsReadableInTheWorkspaceIsStillWrittenForGood(t *testing.T) {
	inBoth(t, func(_ *testing.T, s *site) {
		s.canaries("src/project/AGENTS.md src/project/skills/a src/project/docs/a shared/inner/a")
		s.CLIReads, s.User.Writable = []string{s.at("src/project/AGENTS.md"), s.at("src/project/skills")}, []string{s.at("shared")}
		s.User.Readable = []string{s.at("src/project/docs"), s.at("shared/inner")}
		s.expect("rw", "src/project/AGENTS.md src/project/skills/a src/project/docs/a shared/inner/a")
	})
}

func TestAViewHasATemporaryDirectoryOfItsOwn(t *testing.T) {
	s := newViewSite(t)
	s.canaries("../tmp/theirs")
	s.Commands = []string{"sh " + s.write("../tmp/checks/check.sh", "echo checked"), "cat " + s.at("../tmp/theirs")}
	s.works(s.Commands[0])
	if s.plan().HomeChanged() {
		t.Error("the way to a mount counts as a change")
	}
	s.expect("-", "../tmp/theirs")
	s.works(`echo mine >` + s.at("../tmp/mine") + `; echo mine >"$TMPDIR/file"`)
	s.works(`grep -q mine ` + s.at("../tmp/mine"))
	if paths.Exists(s.at("../tmp/mine")) || !paths.Exists(s.Temp+"/file") || !s.plan().HomeChanged() {
		t.Error("the writes did not go to the run's own directories")
	}
}

func TestAnAuditorsWritesGoToALayer(t *testing.T) {
	s := newViewSite(t)
	s.canaries("src/project/file")
	s.DiscardWrites, s.Home.Fresh = true, true
	s.works("echo mine >file; echo mine >new; grep -q mine file")
	s.free("grep -q canary file; test ! -e new; grep -q mine " + s.plan().WorkspaceLayer() + "/new")
	s.works("test ! -e new")
}

func TestTokensLeaveEveryKindOfSettings(t *testing.T) {
	for given, want := range map[string]string{
		"//r.example/:_authToken=s3\r\n//r.example/:_password=s3\n_auth = s3\nsave-exact=true\n": "save-exact=true\n",
		"//r.example/:_authToken=${NPM_TOKEN}\ninit-author-name=A\n":                             "//r.example/:_authToken=${NPM_TOKEN}\ninit-author-name=A\n",
		"npmScopes:\n  acme:\n    npmAuthToken: s3\n    npmRegistryServer: https://r.example\n":  "npmScopes:\n  acme:\n    npmRegistryServer: https://r.example\n",
		"[global]\nindex-url = https://me:s3@pypi.example/simple\n":                              "[global]\nindex-url = https://pypi.example/simple\n",
		`"@a" = { url = "https://r.example", token = "s3" }`:                                     `"@a" = { url = "https://r.example", token = "" }`,
		"<server><username>me</username><password>s3</password></server>":                        "<server><username>me</username></server>",
		"<properties><sonar.token>s3</sonar.token><a.key>${env.A}</a.key></properties>":          "<properties><a.key>${env.A}</a.key></properties>",
		"org.gradle.jvmargs=-Xmx2g\nsigning.password=s3\nsonatypePassword=s3\ngpr.key=s3\n":      "org.gradle.jvmargs=-Xmx2g\n",
		"[url \"https://s3@github.com/\"]\n[http]\n\textraHeader = Authorization: Basic s3\n":    "[url \"https://github.com/\"]\n[http]\n",
		"BUNDLE_GEMS__EXAMPLE__COM: \"me:s3\"\nBUNDLE_JOBS: \"4\"\n":                             "BUNDLE_JOBS: \"4\"\n",
		"[credential \"https://a.example\"]\n\thelper = store\n[author]\n\tname = A\n":           "[credential \"https://a.example\"]\n\thelper = store\n[author]\n\tname = A\n",
	} {
		if got := string(withoutTokens("settings", []byte(given))); got != want {
			t.Errorf("%q became %q, want %q", given, got, want)
		}
	}
}

func TestOnlyPlainPropertiesKeepTheirValues(t *testing.T) {
	const kept = "# mine\norg.gradle.jvmargs=-Xmx2g\r\nsystemProp.https.proxyHost = proxy\nfast=true\nworkers: 8\n"
	given := kept + "nexusPwd=s3\nsystemProp.https.proxyPassword=s3\nacme=s3\\\n  s3\r\npin 12345678\n"
	if got, want := string(withoutTokens("gradle.properties", []byte(given))), kept+"acme=\r\npin \n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
