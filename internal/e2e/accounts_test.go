//go:build unix

package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/vigil/vigil/fakecli"
	"github.com/vigil/vigil/internal/model/state"
)

// wrap puts a shell script in front of an agent's fake CLI, which is its "$@".
func (r *rig) wrap(agent, format, script string) {
	r.set("agents."+agent+".argv", append([]string{"/bin/sh", "-c", script, r.side}, r.player(format, agent)...))
}

func TestACLIThatIsMissingForAWhileSpendsNoRound(t *testing.T) {
	r := newRig(t)
	r.env[retryAttempts], r.env[retryBase], r.env[retryCap] = "1", "0.01", "0.05"
	program := filepath.Join(r.side, "bin", "claude")
	r.write(program, "#!/bin/sh\nexec "+shellWords(r.player("claude", "claude"))+` "$@"`)
	must(t, os.Chmod(program, 0o755))
	r.set("agents.claude.argv", []string{program})
	r.script(rule{Role: manager, Steps: steps{r.untilReleased()}, Answer: planToExecute})
	run := r.startRun("--max-rounds", "1")
	r.call(manager, 1)
	must(t, os.Rename(program, program+".away"))
	r.release()
	r.waitFor("the gate to come back", func() bool { return strings.Count(run.output(), "provider gate g1") > 1 })
	must(t, os.Rename(program+".away", program))
	run.exits(exitOK)
	r.played(manager, executor, auditor, reporter)
}

func TestAGateForAMissingProgramClosesByItself(t *testing.T) {
	r := newRig(t)
	r.env[retryCap], r.env["PATH"] = "0.1", r.side+":"+r.env["PATH"]
	run := r.startRun("--check", "late-tool")
	r.waitFor("the gate to come back", func() bool { return strings.Count(run.output(), "check gate g1") > 1 })
	r.write(filepath.Join(r.side, "draft"), "#!/bin/sh\n")
	must(t, os.Chmod(filepath.Join(r.side, "draft"), 0o755))
	must(t, os.Rename(filepath.Join(r.side, "draft"), filepath.Join(r.side, "late-tool")))
	run.exits(exitOK)
}

func TestLongAStoppedWorkerIsReplaced(t *testing.T) {
	r := newRig(t)
	// The worker is woken for a moment before it is replaced, and must not get to the end in that.
	replaced := filepath.Join(r.side, "replaced")
	r.script(r.heldExecutor(), rule{Role: auditor, Steps: steps{{AwaitFile: replaced}}, Answer: verdict("pass", "met")})
	run := r.startRun()
	r.call(executor, 1)
	r.freeze(r.status().WorkerPID)
	r.release()
	r.waitFor("another worker", func() bool { return len(events[state.WorkerStarted](r)) > 1 })
	r.write(replaced, "")
	run.exits(exitOK)
	equal(t, "workers", len(events[state.WorkerStarted](r)), 2)
	contains(t, r.read(r.runFile("worker.log")), "the worker was stopped by a signal")
}

func TestARunOutlivesTheVersionOfVigilThatBeganIt(t *testing.T) {
	t.Parallel()
	inBothSandboxes(t, func(t *testing.T, r *rig) {
		old := filepath.Join(r.mkdir("home/vigil-1.0"), "vigil")
		must(t, os.Link(vigilPath, old))
		r.script(
			rule{Role: executor, Steps: steps{r.untilReleased(), writes("done.txt", "")}, Answer: "Written."},
			rule{Role: auditor, Times: 1, Fault: fault(fakecli.Hang)},
		)
		run := r.prepare(runArgs("--max-rounds", "1")...)
		if run.Path == vigilPath {
			run.Path = old
		}
		run.Args[slices.Index(run.Args, vigilPath)] = old
		run.begin()
		r.call(executor, 1)
		must(t, os.RemoveAll(filepath.Dir(old)))
		r.release()
		r.call(auditor, 1)
		r.kill(r.status().WorkerPID)
		run.exits(exitOK)
		r.played(manager, executor, auditor, auditor, reporter)
	})
}

func TestAKeyIsCappedOnEveryBackend(t *testing.T) {
	t.Parallel()
	for kind, c := range map[string]struct{ variable, model, says string }{
		"codex":    {"OPENAI_API_KEY", "", "$"},
		"gemini":   {"GEMINI_API_KEY", "gemini-99", "an estimated $"},
		"dsh":      {"DEEPSEEK_API_KEY", "deepseek-v4-pro", "$"},
		"opencode": {"XAI_API_KEY", "xai/unpriced", "an estimated $"},
	} {
		t.Run(kind, func(t *testing.T) {
			r := newRig(t)
			r.env[c.variable] = "dummy-provider-key"
			r.addAgent("paid", kind, rule{Role: manager, Answer: planToExecute, InputTokens: 100e6, OutputTokens: 1e6})
			r.set("agents.paid.model", c.model)
			contains(t, r.run(exitUnproven, "--agent", "paid"), "Cost cap: 50 USD", "200 USD a day", "the cost limit of 50 USD was reached", "s, "+c.says)
			equal(t, "episodes", len(events[state.EpisodeEnded](r)), 1)
			contains(t, r.vigil(exitOK, "list"), " "+c.says)
		})
	}
}

func TestTheDailyCapCountsEveryRunEvenOnceRemoved(t *testing.T) {
	r := newRig(t)
	r.env[keyVariable] = "dummy-provider-key"
	r.set("run.max_daily_cost", 10)
	r.script(rule{Role: manager, Answer: planToExecute, CostUSD: 6})
	r.run(exitOK)
	r.vigil(exitOK, "rm", runID)
	contains(t, r.run(exitUnproven), "the daily cost limit of 10 USD was reached (12.", "vigil resume "+runID+" --max-daily-cost 20")
	equal(t, "episodes", len(events[state.EpisodeEnded](r)), 1)
	r.resume(exitOK, "--max-daily-cost", "20")

	delete(r.env, keyVariable)
	r.env["CLAUDE_CODE_OAUTH_TOKEN"] = "dummy-login-token"
	r.vigil(exitOK, "run", "--no-wait", task)
}

func TestACostThatIsPartlyKnownReadsAtLeast(t *testing.T) {
	r := newRig(t)
	r.addAgent("plain", "command")
	contains(t, r.run(exitOK, "--executor-agent", "plain"), "No cap can see what agent plain spends")
	for _, command := range [][]string{{"list"}, {"status", runID}, {"report", runID}} {
		contains(t, r.vigil(exitOK, command...), "at least $")
	}
}

func TestVersionsOfACLI(t *testing.T) {
	r := newRig(t)
	r.env[retryAttempts] = "0"
	says := func(version string) {
		r.wrap("claude", "claude", `case "$*" in *--version) echo "`+version+` (Claude Code)" ;; *) echo ran >> "$0/ran"; echo "error: no such option" >&2; exit 1 ;; esac`)
	}
	says("2.1.261")
	r.startRun().refuses("agent claude is version 2.1.261", "npm install -g @anthropic-ai/claude-code")
	equal(t, "doctor fails", r.start("doctor").code() != exitOK, true)
	equal(t, "an episode ran", r.exists(filepath.Join(r.side, "ran")), false)
	says("9.0.0")
	contains(t, r.run(exitUnproven), "no such option", "claude is version 9.0.0, newer than the tested 2.1.358", "claude-code@2.1.358")
}

func TestASlipOrASignOffNeedsNoRepair(t *testing.T) {
	r := newRig(t)
	slipped := strings.Replace(verdict("pass", "met"), "{", "{\"notes\": \"prints \"ok\"\nfor \\d\",", 1)
	r.script(rule{Role: auditor, Steps: steps{{Say: slipped}}, Answer: "Let me know if you need more."})
	r.run(exitOK, "--max-rounds", "1")
	r.played(manager, executor, auditor, reporter)
}

func TestAVariableThatTheAccountNamesReachesOnlyItsAgent(t *testing.T) {
	r := newRig(t)
	r.env["ACME_LLM"], r.env["GITHUB_TOKEN"] = "dummy-acme-secret-4711", "dummy-forge-secret-4711"
	r.inHome(".config/opencode/opencode.json", `{"model": "acme/m", "provider": {"acme": {"options": {"apiKey": "{env:ACME_LLM}", "headers": {"x": "{env:GITHUB_TOKEN}"}}}}}`)
	r.inHome(".local/share/opencode/auth.json", `{"github-copilot": {"type": "oauth"}}`)
	r.addAgent("opencode", "opencode")
	r.wrap("opencode", "opencode", `env > "$0/agent.env"; exec "$@"`)
	contains(t, r.run(exitOK, "--agent", "opencode", "--check", `test -z "$ACME_LLM"`), "paid for by an API key (ACME_LLM)", "Cost cap: 50 USD")
	contains(t, r.read(filepath.Join(r.side, "agent.env")), "ACME_LLM=dummy-acme")
	lacks(t, r.read(filepath.Join(r.side, "agent.env")), "dummy-forge")
	lacks(t, toJSON(r.files(filepath.Join(r.state, "runs"))), "dummy-acme")
}
