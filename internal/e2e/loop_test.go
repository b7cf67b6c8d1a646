//go:build unix

package e2e

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vigil/vigil/fakecli"
	"github.com/vigil/vigil/internal/model/episode"
)

func TestDemoCatchesAFalseClaim(t *testing.T) {
	r := newRig(t)
	r.write(r.env["VIGIL_CONFIG"], "the demo must not read this")
	contains(t, r.vigil(exitOK, "demo"), "The agent is scripted", "the executor claims: All done", "the audit failed", "the audit passed", "now called Beacon")
	demo := r.list()[0]
	equal(t, "the status", demo.Status, "completed")
	equal(t, "the round", demo.Round, 2)
	equal(t, "files in the current directory", len(r.files(r.workspace)), 0)
}

func TestWrongFirstAttemptIsRejected(t *testing.T) {
	r := newRig(t)
	r.script(rule{Role: executor, Round: 1, Steps: steps{writes("dnoe.txt", "")}, Answer: "FALSE-CLAIM: all done.", CostUSD: 0.25})
	out := r.run(exitOK, "--check", doneCheck)
	contains(t, out, "baseline check failed", "the audit failed", report)
	r.played(manager, executor, auditor, manager, executor, auditor, reporter)
	contains(t, r.call(manager, 1).Prompt, doneCheck, "failed (exit 1)")
	contains(t, r.call(auditor, 1).Prompt, "FALSE-CLAIM", "dnoe.txt")
	contains(t, r.lastPrompt(manager), "only a claim:\n<claim>\nFALSE-CLAIM", "added: dnoe.txt")
	lacks(t, r.lastPrompt(reporter), "FALSE-CLAIM")

	s := r.is("completed")
	equal(t, "the id", s.ID, runID)
	equal(t, "the round", s.Round, 2)
	equal(t, "the requirements", toJSON(s.Requirements), `[{"ID":"R1","Text":"done.txt exists","Status":"met"}]`)
	equal(t, "the usage", toJSON(s.Usage), `{"cost_usd":0.25,"input_tokens":900,"output_tokens":180}`)
	var fields map[string]json.RawMessage
	r.decode(&fields, "status", runID)
	for name, want := range map[string]string{"supervisor_pid": "0", "worker_pid": "0", "gate": "", "failure": ""} {
		equal(t, name, string(fields[name]), want)
	}
}

func TestQuestionCompletesWithItsAnswer(t *testing.T) {
	r := newRig(t)
	r.write("service.conf", "port = 8080\n")
	r.script(
		rule{Role: executor, Steps: steps{{Read: "service.conf"}}, Answer: "The port is 8080."},
		rule{Role: auditor, Answer: verdict("pass", "met")},
		rule{Role: reporter, Contains: "The port is 8080.", Answer: "It listens on 8080."},
	)
	c := r.start("run", "--no-wait", "--mode", "read-only", "Which port does the service use?")
	c.exits(exitOK)
	contains(t, c.stdout.String(), "It listens on 8080.")
	equal(t, "files in the workspace", len(r.files(r.workspace)), 1)
}

func TestFailedReporterGivesTheLedgerReply(t *testing.T) {
	t.Parallel()
	for name, broken := range map[string]rule{
		"rate limited": {Role: reporter, Fault: fault(fakecli.RateLimit)},
		"killed":       {Role: reporter, Fault: fault(fakecli.Crash)},
		"silent":       {Role: reporter},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.script(broken)
			r.run(exitOK)
			contains(t, r.is("completed").Reply, "every requirement was confirmed", "I wrote the file.")
		})
	}
}

func TestFailureShowsTheProvidersOwnWords(t *testing.T) {
	r := newRig(t)
	const words = "Credit balance is too low for account 7"
	r.script(rule{Role: manager, Fault: &fakecli.Fault{Kind: fakecli.NoCredit, Message: words}})
	contains(t, r.run(exitUnproven), words)
	s := r.reachesGate("provider")
	equal(t, "the failure", s.Failure.Kind, "quota")
	contains(t, s.Failure.Message, words)
	r.played(manager)
}

func TestEmptyAnswerIsAFailedEpisode(t *testing.T) {
	t.Parallel()
	for _, role := range []string{manager, executor, auditor} {
		t.Run(role, func(t *testing.T) {
			r := newRig(t)
			r.script(rule{Role: role})
			r.env[retryAttempts] = "0"
			r.run(exitUnproven, "--max-rounds", "1")
			equal(t, "the failure", r.reachesGate("provider").Failure.Kind, "other")
			equal(t, "the cause", r.episodesOf(role)[0].Failure.Cause, episode.EmptyAnswer)
		})
	}
}

func TestTimeoutKeepsPartialWorkForTheAudit(t *testing.T) {
	r := newRig(t)
	r.script(rule{Role: executor, Steps: steps{writes("done.txt", "partial\n")}, Fault: fault(fakecli.Hang)})
	contains(t, r.run(exitOK, "--executor-timeout", "2s"), "reached its timeout of 2s")
	for _, ended := range r.episodesOf(executor) {
		equal(t, "the failure", ended.Failure.Kind, episode.Timeout)
	}
	contains(t, r.lastPrompt(auditor), "+partial")
}

func TestWatchdogsEndASilentAgent(t *testing.T) {
	t.Parallel()
	for limit, words := range map[string]string{"first_output": "first-output limit", "idle": "the idle limit"} {
		t.Run(limit, func(t *testing.T) {
			r := newRig(t)
			r.set("watchdog."+limit, "200ms")
			r.script(rule{Fault: fault(fakecli.Hang)})
			if limit == "first_output" {
				r.set("agents.claude.argv", []string{"/bin/sh", "-c", `trap 'echo Terminated >&2; exit 1' TERM; test "$0" = --version || { sleep 600 & wait; }`})
			}
			r.env[retryAttempts], r.env[retryBase] = "1", "0.01"
			r.addAgent("spare", "command")
			r.set("roles.manager.fallback", []string{"spare"})
			r.run(exitUnproven, "--max-rounds", "1")
			equal(t, "the managers", r.cast(manager), "claude claude spare")
			s := r.reachesGate("provider")
			equal(t, "the failure", s.Failure.Kind, "timeout")
			contains(t, s.Failure.Message, words)
		})
	}
}

func TestCheckThatCannotStartIsTheOperatorsProblem(t *testing.T) {
	r := newRig(t)
	r.run(exitUnproven, "--check", "no-such-tool -f done.txt")
	contains(t, r.reachesGate("check").Gate.Message, "no-such-tool", "could not start")
	r.resume(exitUnproven)
	r.reachesGate("check")
	r.played()

	r.resume(exitOK, "--check", doneCheck)
	r.played(manager, executor, auditor, reporter)
	lacks(t, r.lastPrompt(manager), "no-such-tool")
}

func TestCheckThatTheTaskCreatesCanBeVouchedFor(t *testing.T) {
	r := newRig(t)
	r.script(rule{Role: executor, Steps: steps{writes("done.txt", "exit 0\n"), {Shell: "chmod +x done.txt"}}, Answer: "Written."})
	r.run(exitUnproven, "--check", "./done.txt")
	r.reachesGate("check")
	r.vigil(exitOK, "answer", runID)
	r.reaches("completed")
}

func TestCheckThatTimesOutFailsAGlowingAudit(t *testing.T) {
	r := newRig(t)
	r.set("run.check_timeout", "200ms")
	contains(t, r.run(exitUnproven, "--max-rounds", "1", "--check", "trap 'exit 0' TERM; sleep 600 & wait"), "check timed out")
	r.is("incomplete")
	contains(t, r.lastPrompt(auditor), "timed out")
}

func TestAgentsAndChecksGetAScrubbedEnvironment(t *testing.T) {
	r := newRig(t)
	withheld := []string{"CLAUDECODE", "CLAUDE_CODE_ENTRYPOINT", "GITHUB_TOKEN", "AWS_SECRET_ACCESS_KEY", "OPENAI_API_KEY", "SSH_AUTH_SOCK", "VIGIL_TOKEN", "OLDPWD", "UNLISTED"}
	for _, name := range withheld {
		r.env[name] = "withheld-" + name
	}
	r.env["ANTHROPIC_API_KEY"], r.env["DATABASE_URL"], r.env["GOFLAGS"] = "dummy-provider-key", "dummy-passed-value", "-trimpath"
	r.set("env.pass", []string{"DATABASE_URL"})
	agentFile, checkFile := filepath.Join(r.side, "agent.env"), filepath.Join(r.side, "check.env")
	r.set("agents.claude.argv", append([]string{"/bin/sh", "-c", `env >> "$0"; exec "$@"`, agentFile}, r.player("claude", "claude")...))
	out := r.run(exitOK, "--check", "env >> "+checkFile)

	for _, file := range []string{agentFile, checkFile} {
		contains(t, r.read(file), "GOFLAGS=-trimpath\n", "DATABASE_URL=dummy-passed-value\n", "PWD="+r.workspace+"\n")
		lacks(t, r.read(file), "withheld-", "VIGIL_HOME", "VIGIL_CONFIG")
	}
	contains(t, r.read(agentFile), "ANTHROPIC_API_KEY=dummy-provider-key")
	lacks(t, r.read(checkFile), "dummy-provider-key")
	lacks(t, out+toJSON(r.files(r.state)), "dummy-provider-key", "dummy-passed-value", "withheld-")
}

func TestEachRoleGetsItsOwnModel(t *testing.T) {
	r := newRig(t)
	r.run(exitOK, "--model", "usual", "--auditor-model", "strict")
	for role, model := range map[string]string{manager: "usual", executor: "usual", auditor: "strict", reporter: "usual"} {
		contains(t, strings.Join(r.call(role, 1).Args, "="), "--model="+model)
	}
}
