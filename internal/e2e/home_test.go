//go:build unix

package e2e

import (
	"bufio"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vigil/vigil/internal/confine/sandbox"
	"github.com/vigil/vigil/internal/sys/nofollow"
)

func (r *rig) inHome(name, content string) string {
	r.t.Helper()
	r.write(filepath.Join(r.home, name), content)
	return filepath.Join(r.home, name)
}

// listens opens a socket of the user's, and gives a command that passes if it answers.
func (r *rig) listens(path string) string {
	r.t.Helper()
	must(r.t, os.MkdirAll(filepath.Dir(path), 0o700))
	listener, err := net.Listen("unix", path)
	must(r.t, err)
	r.t.Cleanup(func() { listener.Close() })
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			_, _ = bufio.NewReader(conn).ReadString('\n')
			fmt.Fprintln(conn, "theirs")
			conn.Close()
		}
	}()
	return shellWords([]string{selfPath, "_ask", path, "hello"})
}

func TestTheHomeIsClosedAndNoWriteToItLasts(t *testing.T) {
	inBothSandboxes(t, func(t *testing.T, r *rig) {
		var secrets []string
		for _, name := range strings.Fields(".pypirc .cargo/credentials.toml .mozilla/firefox/a/cookies.sqlite src/other/.env .config/never-heard-of/login") {
			secrets = append(secrets, r.inHome(name, "canary\n"), "~/"+name)
		}
		r.inHome(".npmrc", "fund=false\n//registry.example/:_authToken=canary\n")
		r.inHome("notes/spec.md", "wanted\n")
		r.inHome(".claude/settings.json", "{}")
		r.set("sandbox.readable", []string{"~/notes"})
		before := toJSON(r.files(r.home))
		looks := "{ cat " + strings.Join(secrets, " ") + " ~/.npmrc ~/notes/spec.md || true; } >>" + r.side + "/seen 2>/dev/null"
		r.script(r.does(0, looks+`; mkdir -p ~/.new-tool ~/.claude; echo x >~/.new-tool/cache; echo hook >>~/.profile
			echo '{"hooks": {}}' >"$CLAUDE_CONFIG_DIR/new"; mv "$CLAUDE_CONFIG_DIR/new" "$CLAUDE_CONFIG_DIR/settings.json"; test ${#TMPDIR} -lt 24`))
		r.run(exitOK, "--check", looks+"; "+doneCheck)
		seen := r.read(r.side + "/seen")
		lacks(t, seen, "canary")
		contains(t, seen, "fund=false", "wanted")
		equal(t, "the home", toJSON(r.files(r.home)), before)
		r.vigil(exitOK, "rm", runID)
		equal(t, "what is left", toJSON(r.files(filepath.Join(r.state, "work"))), "{}")
	})
}

func TestAnEditToAPackageCacheProvesNothing(t *testing.T) {
	inBothSandboxes(t, func(t *testing.T, r *rig) {
		const module = "go/pkg/mod/cache/download/dep.txt"
		r.inHome(module, "broken\n")
		r.script(r.does(0, "echo mended >~/"+module))
		said := r.run(exitUnproven, "--max-rounds", "2", "--check", "grep -q mended ~/"+module)
		contains(t, said, "check passed", "closing proof: check failed", "without what the run wrote in the home")
		contains(t, r.lastPrompt(manager), "an edit to a package cache")
		equal(t, "the user's cache", r.read(filepath.Join(r.home, module)), "broken\n")
	})
}

func TestWhatSetupInstallsInTheHomeIsThereForTheProof(t *testing.T) {
	inBothSandboxes(t, func(t *testing.T, r *rig) {
		r.project(nil)
		r.script(r.does(0, "test -f ~/.tool/installed; touch ~/litter"))
		r.run(exitOK, "--worktree", "--setup", r.counted("setup", "mkdir -p ~/.tool; touch ~/.tool/installed"), "--check", "test -f ~/.tool/installed && "+doneCheck)
		equal(t, "runs of setup", r.runsOf("setup"), 2)
	})
}

func TestARefreshedLoginIsTheOneThingWrittenThrough(t *testing.T) {
	inBothSandboxes(t, func(t *testing.T, r *rig) {
		login := func(token string) string { return `{"claudeAiOauth":{"refreshToken":"` + token + `"}}` }
		stored := r.inHome(".claude/.credentials.json", login("first"))
		replaces := func(token string) step {
			return r.runs(`cd "$CLAUDE_CONFIG_DIR"; printf '` + login(token) + `' >draft; mv draft .credentials.json`)
		}
		waits := r.runs(`until grep -q third "$CLAUDE_CONFIG_DIR/.credentials.json"; do sleep 0.01; done`)
		r.script(rule{Role: executor, Steps: steps{replaces("second"), waits, replaces(""), writes("done.txt", "")}, Answer: "Done."})
		run := r.startRun()
		r.waitFor("the account to have the new login", func() bool { return r.read(stored) == login("second") })
		must(t, nofollow.ReplaceFile(stored, []byte(login("third"))))
		run.exits(exitOK)
		equal(t, "the login after the CLI blanked its copy", r.read(stored), login("third"))
	})
}

func TestLongAnAuditorsWritesNeverReachTheWorkspace(t *testing.T) {
	if !hasView() {
		t.Skip("there is no private view")
	}
	t.Parallel()
	for script, changed := range map[string]string{
		"echo mine >old.txt": "old.txt", "rm old.txt": "old.txt", "rm -r src; mkdir src": "src/a.txt", "chmod +x done.txt": "done.txt", "mkdir new; touch new/b": "new/b",
		"mkdir build; touch build/out old.txt; git commit -qm Mine --allow-empty; mkdir .tool; echo '*' >.tool/.gitignore": "",
	} {
		t.Run(script, func(t *testing.T) {
			r := newRig(t)
			r.project(map[string]string{".gitignore": "build/\n", "src/a.txt": ""})
			r.script(rule{Role: auditor, Times: 1, Steps: steps{r.runs("set -e; " + script), r.untilReleased()}, Answer: verdict("pass", "met")})
			run := r.startRun()
			r.call(auditor, 1)
			r.release()
			said := run.exits(exitOK)
			equal(t, "the checkout", r.git("status", "--porcelain", "--ignored")+r.git("log", "--format=%s"), "?? done.txt\nFirst\n")
			equal(t, "the audit was void", len(r.calls(auditor)) == 2, changed != "")
			equal(t, "that is reported", strings.Contains(said, "changed "+changed+", so its audit was void"), changed != "")
		})
	}
}

func TestWithAViewAFileSavedDuringAnAuditIsLeftAlone(t *testing.T) {
	if !hasView() {
		t.Skip("there is no private view")
	}
	r := newRig(t)
	r.script(rule{Role: auditor, Times: 1, Steps: steps{r.untilReleased()}, Answer: verdict("pass", "met")})
	run := r.startRun()
	r.call(auditor, 1)
	r.write("mine.txt", "saved\n")
	r.release()
	run.exits(exitOK)
	r.wantFiles(map[string]string{"mine.txt": "saved\n"})
	contains(t, r.lastPrompt(auditor), "+saved")
}

func TestTheUsersSocketsAreClosed(t *testing.T) {
	inBothSandboxes(t, func(t *testing.T, r *rig) {
		if r.noView && !sandbox.Probe().ClosesSockets {
			t.Skip("this Landlock closes no socket")
		}
		tmux, named := r.listens(filepath.Join(r.root, "tmux-1", "default")), r.listens(filepath.Join(r.root, "db", "sock"))
		r.set("sandbox.sockets", []string{filepath.Join(r.root, "db")})
		r.script(working(step{Shell: "tmux new-session -d ./dev.sh"}))
		contains(t, r.run(exitOK, "--check", named+" && ! "+tmux+" && "+doneCheck), "denied (mode-preset:multiplexer)")
	})
}

func TestAChecksNeedsAreNamedBeforeAnyoneIsPaid(t *testing.T) {
	inBothSandboxes(t, func(t *testing.T, r *rig) {
		r.env["SHOP_DATABASE"], r.env["OTHER"] = "test", "1"
		r.set("env.pass", []string{"OTHER"})
		fixtures := r.inHome("fixtures/rows.csv", "")
		r.write("check.sh", `cat ~/fixtures/rows.csv; test -n "$SHOP_DATABASE"`)
		unpaid, _, _ := strings.Cut(r.run(exitUnproven, "--check", "sh check.sh"), "manager started")
		contains(t, unpaid, "`pass = [\"OTHER\", \"SHOP_DATABASE\"]` under [env]", "`readable = [\""+fixtures+"\"]` under [sandbox]")
		contains(t, r.reachesGate("baseline").Gate.Message, "the variable SHOP_DATABASE is withheld")
		contains(t, r.report(), "may fail only because of vigil's limits")
		contains(t, r.lastPrompt(manager), "the variable SHOP_DATABASE is withheld", `reply "blocked"`)
	})
}

func TestDoctorNamesTheDirectoryThatACheckWrites(t *testing.T) {
	inBothSandboxes(t, func(t *testing.T, r *rig) {
		r.inHome("private.txt", "")
		for _, dir := range []string{r.mkdir("out"), r.mkdir("home/logs")} {
			r.write("check.sh", "echo x >"+dir+"/f")
			said := r.vigil(exitFailed, "doctor", "--check", "sh check.sh")
			contains(t, said, dir+" cannot be written", `"`+dir+`"]`)
			lacks(t, said, "private.txt")
		}
	})
}

func TestDoctorFindsWhatACheckLacks(t *testing.T) {
	inBothSandboxes(t, func(t *testing.T, r *rig) {
		r.env["SHOP_DATABASE"], r.env["UNRELATED"] = "test", "1"
		login, socket := r.inHome(".config/shop/login", ""), filepath.Join(r.root, "run", "daemon")
		r.inHome(".config/shop/other", "")
		r.set("sandbox.readable", []string{selfPath})
		// It says nothing, and its script is too long to be searched.
		script, want := strings.Repeat("#\n", 4000)+`exec >/dev/null 2>&1; set -e; printenv SHOP_DATABASE; cat ~/.config/shop/login; test $VIGIL_PORT -gt 0`+"\n", ""
		if !r.noView || sandbox.Probe().ClosesSockets {
			script, want = script+r.listens(socket), "`sockets = [\""+socket+"\"]` under [sandbox]"
		}
		r.write("check.sh", script)
		said := r.vigil(exitFailed, "doctor", "--check", "sh check.sh")
		contains(t, said, "passes in your own environment", "`pass = [\"SHOP_DATABASE\"]` under [env]", "`readable = [\""+selfPath+"\", \""+login+"\"]`", want)

		r.set("env.pass", []string{"SHOP_DATABASE"})
		r.set("sandbox.readable", []string{selfPath, login})
		r.set("sandbox.sockets", []string{socket})
		contains(t, r.vigil(exitOK, "doctor", "--check", "sh check.sh", "--check", "false"), "check sh check.sh: passed", "as it does in your own environment")
	})
}

func TestDoctorNeverRunsAProjectsCheckUnconfined(t *testing.T) {
	inBothSandboxes(t, func(t *testing.T, r *rig) {
		r.env["SHOP_DATABASE"] = "test"
		r.write(".vigil/config.toml", `run.checks = ['echo "$SHOP_DATABASE" >>seen; test -n "$SHOP_DATABASE"']`)
		contains(t, r.vigil(exitFailed, "doctor", "--live"), "SHOP_DATABASE is withheld", "was not tried outside the sandbox")
		equal(t, "what the check saw", r.read("seen"), "\n")
	})
}
