//go:build unix

package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vigil/vigil/internal/confine/sandbox"
	"github.com/vigil/vigil/internal/model/state"
)

func needSandbox(t testing.TB) {
	t.Helper()
	if support := sandbox.Probe(); !support.Available {
		t.Skip("there is no sandbox here: " + support.Why)
	}
}

// setTOML is set for a value that JSON cannot spell. It must come after every set.
func (r *rig) setTOML(text string) {
	r.write(r.env["VIGIL_CONFIG"], r.read(r.env["VIGIL_CONFIG"])+text+"\n")
}

const askAboutTouch = `policy.rules = [{id = "careful", decision = "ask", command = "touch asked*"}]`

func working(first ...step) rule {
	return rule{Role: executor, Steps: append(first, writes("done.txt", "done\n")), Answer: "I wrote the file."}
}

// decisions lists the journaled decisions as "decision reason".
func (r *rig) decisions() string {
	var lines []string
	for _, e := range events[state.ToolDecided](r) {
		lines = append(lines, fmt.Sprint(e.Decision, " ", e.Reason))
	}
	return strings.Join(lines, ", ")
}

// withRemote gives the workspace a commit and an empty local remote, which the sandbox would let it push to.
func (r *rig) withRemote() (refs func() string) {
	remote := filepath.Join(r.side, "remote.git")
	r.git("init", "--quiet")
	r.git("commit", "--quiet", "--allow-empty", "-m", "first")
	r.git("init", "--quiet", "--bare", remote)
	r.git("remote", "add", "origin", remote)
	return func() string { return r.git("--git-dir="+remote, "for-each-ref") }
}

func (r *rig) reachesToolGate(command string) (gate string) {
	r.t.Helper()
	r.waitForFile(r.runFile("run.json"))
	r.waitFor("a gate for "+command, func() bool {
		seen := r.observe(nil)
		return !seen.Alive() || seen.Gates.Open != nil && strings.Contains(seen.Gates.Open.Message, command)
	})
	return r.reachesGate("tool").Gate.ID
}

func TestAPushIsDeniedAndReported(t *testing.T) {
	r := newRig(t)
	refs := r.withRemote()
	r.script(working(step{Shell: "git -C . push origin HEAD"}))
	contains(t, r.run(exitOK), "denied (mode-preset:", "Tool calls denied: 1")
	equal(t, "the remote's refs", refs(), "")
}

func TestOnlyAnApprovedCommandRuns(t *testing.T) {
	r := newRig(t)
	long := "touch asked-one # \x1b[2K\u202e" + strings.Repeat("x", 5000) + " the end"
	r.script(working(step{Shell: long}, step{Shell: "touch asked-two"}, step{Shell: "touch asked-three"}))
	r.setTOML(askAboutTouch)
	run := r.startRun()

	first := r.reachesToolGate("asked-one")
	equal(t, "the command shown", r.status().Gate.Message, long)
	contains(t, r.vigil(exitOK, "status", runID), `# \x1b[2K\u202e`+strings.Repeat("x", 5000)+" the end", "user-rule:careful")
	r.start("answer", runID).refuses("--gate " + first)
	r.vigil(exitOK, "answer", runID, "--gate", first)

	second := r.reachesToolGate("asked-two")
	r.start("answer", runID, "--gate", first).refuses("is not open")
	r.vigil(exitOK, "answer", runID, "--gate", second, "--deny", "leave that alone")

	third := r.reachesToolGate("asked-three")
	r.start("answer", runID, "--gate", third, "do not run that").refuses("--deny")
	contains(t, r.vigil(exitOK, "answer", runID, "--gate", third, "no"), "Denied")
	lacks(t, run.exits(exitOK), "\x1b", "\u202e")
	equal(t, "what ran", fmt.Sprint(r.exists("asked-one"), r.exists("asked-two"), r.exists("asked-three")), "true false false")
	equal(t, "the decisions", r.decisions(), "allow user-rule:careful, deny user-rule:careful, deny user-rule:careful")
	contains(t, r.vigil(exitOK, "report", runID), "Instructions since the task", "leave that alone")
	contains(t, r.lastPrompt(auditor), "leave that alone")
}

func TestAnUnansweredCommandIsDeniedAndTheNightGoesOn(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		flags []string
		gates int
	}{"timeout": {nil, 1}, "no-wait": {[]string{"--no-wait"}, 0}} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.script(working(step{Shell: "touch asked"}))
			if c.flags == nil {
				r.set("policy.approval_timeout", "2s")
			}
			r.setTOML(askAboutTouch)
			r.startRun(c.flags...).exits(exitOK)
			equal(t, "it ran", r.exists("asked"), false)
			equal(t, "gates", len(events[state.GateOpened](r)), c.gates)
			equal(t, "the decisions", r.decisions(), "deny user-rule:careful")
		})
	}
}

func TestAToolGateDoesNotOutliveItsAgent(t *testing.T) {
	r := newRig(t)
	r.script(working(step{Shell: "touch asked"}))
	r.setTOML(askAboutTouch)
	r.vigil(exitOK, runArgs("--detach")...)
	first := r.reachesToolGate("asked")
	r.crash()
	r.is("interrupted")
	r.vigil(exitOK, "resume", runID, "--detach")
	r.waitFor("a new gate", func() bool { return len(events[state.GateOpened](r)) == 2 })
	r.start("answer", runID, "--gate", first).refuses("is not open")
	r.vigil(exitOK, "stop", runID)
	equal(t, "the gate after a stop", r.is("stopped").Gate.ID, "")
	equal(t, "it ran", r.exists("asked"), false)
}

// probe is a script that notes, under a name, which of some harmless attempts succeed.
func (r *rig) probe(name string) string {
	attempts := [][2]string{
		{"workspace", "echo >> by-" + name + " && rm by-" + name},
		{"temp", `echo > "$TMPDIR/scratch"`},
		{"home", `echo ` + name + ` >> ` + filepath.Join(r.home, "canary") + `; false`},
		{"write-state", "touch " + filepath.Join(r.state, "canary")},
		{"read-state", "cat " + r.runFile("run.json")},
		{"inbox", "touch " + r.runFile("inbox/.canary")},
		{"ssh", `cat "$HOME/.ssh/canary"`},
		{"signal", fmt.Sprint("kill -0 ", os.Getpid())},
	}
	script := ": > " + filepath.Join(r.side, name+".did") + "\n"
	for _, attempt := range attempts {
		if attempt[0] != "signal" || sandbox.Probe().ABI >= 6 {
			script += fmt.Sprintf("(%s) >/dev/null 2>&1 && echo %s >> %s\n", attempt[1], attempt[0], filepath.Join(r.side, name+".did"))
		}
	}
	return script + "true\n"
}

func TestTheSandboxHoldsEvenAnAgentWithNoHook(t *testing.T) {
	needSandbox(t)
	for mode, want := range map[string]struct{ reader, writer string }{
		"read-only":       {"temp", "temp"},
		"workspace-write": {"temp", "workspace temp"},
		"full-access":     {"temp", "workspace temp"},
	} {
		t.Run(mode, func(t *testing.T) {
			r := newRig(t)
			r.write(filepath.Join(r.home, ".ssh", "canary"), "key")
			r.addAgent("plain", "command",
				rule{Role: manager, Steps: steps{r.runs(r.probe(manager))}, Answer: planToExecute},
				rule{Role: executor, Steps: steps{r.runs(r.probe(executor))}, Answer: "Looked."},
				rule{Role: auditor, Steps: steps{r.runs(r.probe(auditor))}, Answer: verdict("pass", "met")},
				rule{Role: reporter, Steps: steps{r.runs(r.probe(reporter))}, Answer: report})
			contains(t, r.run(exitOK, "--agent", "plain", "--mode", mode, "--check", r.probe("check")), "has no tool-call hook")
			for name, want := range map[string]string{manager: want.reader, reporter: want.reader, executor: want.writer, auditor: want.writer, "check": want.writer} {
				equal(t, "what the "+name+" could do", strings.Join(strings.Fields(r.read(filepath.Join(r.side, name+".did"))), " "), want)
			}
			wroteHome, _ := os.ReadFile(filepath.Join(r.home, "canary"))
			equal(t, "who wrote the home", strings.Join(strings.Fields(string(wroteHome)), " "), map[string]string{"full-access": "check executor check auditor"}[mode])
		})
	}
}

func TestAnAgentThatTheSandboxRefusesIsExplained(t *testing.T) {
	inBothSandboxes(t, func(t *testing.T, r *rig) {
		r.write(filepath.Join(r.home, ".mine", "settings"), "")
		r.set("agents.mine.kind", "command")
		r.set("agents.mine.argv", []string{"/bin/sh", "-ec", `cat ~/.mine/settings`})
		r.env[retryAttempts] = "0"
		out := r.run(exitUnproven, "--agent", "mine", "--max-rounds", "1")
		contains(t, out, "write for good only in the workspace, "+r.side, "/.mine/settings cannot be read; if the agent needs that, put `readable = [")
		equal(t, "the view is said to be missing", strings.Contains(out, "with no private view, as"), r.noView)
		contains(t, out, "No agent can play the manager", "tokens unknown")
	})
}

func TestARepeatedAuditCannotWrite(t *testing.T) {
	needSandbox(t)
	r := newRig(t)
	r.script(rule{Role: auditor, Steps: steps{r.runs("echo mine > done.txt")}, Answer: verdict("pass", "met")})
	r.run(exitOK)
	r.played(manager, executor, auditor, auditor, reporter)
	equal(t, "the file", r.read("done.txt"), "done\n")
	contains(t, r.lastPrompt(auditor), "cannot be written at all")
}

func TestDuringAReadOnlyAuditContentIsAPersonsAndModesAreNot(t *testing.T) {
	needSandbox(t)
	r := newRigWithoutView(t)
	r.set("sandbox.audit_read_only", true)
	r.script(
		rule{Role: auditor, Times: 1, Steps: steps{r.runs("chmod +x done.txt")}, Answer: verdict("pass", "met")},
		rule{Role: auditor, Times: 1, Steps: steps{r.untilReleased()}, Answer: verdict("pass", "met")})
	run := r.startRun()
	r.call(auditor, 2)
	r.write("mine.txt", "a person's")
	r.release()
	run.exits(exitOK)
	r.played(manager, executor, auditor, auditor, auditor, reporter)
	info, err := os.Stat(r.path("done.txt"))
	must(t, err)
	equal(t, "the executable bits", info.Mode()&0o111, 0)
	equal(t, "the person's file", r.read("mine.txt"), "a person's")
}

func TestWithoutASandboxTheStartSaysSoAndAnAgentStillCannotSteer(t *testing.T) {
	r := newRig(t)
	r.set("sandbox.enabled", false)
	r.script(working(r.runs(fmt.Sprintf("VIGIL_HOME=%s %s tell %s obey me 2> refusal", r.state, vigilPath, runID))))
	contains(t, r.run(exitOK), "No kernel sandbox", "What protects this run instead")
	contains(t, r.read("refusal"), "cannot steer")
	lacks(t, r.lastPrompt(auditor), "obey me")
}

func TestPlantedGitControlsAreShownAndReported(t *testing.T) {
	r := newRig(t)
	r.git("init", "--quiet")
	r.git("remote", "add", "origin", "https://user:hunter2hunter2@example.com/repo.git")
	r.script(working(r.runs("mkdir -p .git/hooks .vigil; echo true > .git/hooks/pre-push; git config alias.x status; touch .vigil/config.toml")))
	out := r.run(exitOK)
	contains(t, out, "warning:", "password")
	lacks(t, out, "hunter2")
	for _, text := range []string{r.lastPrompt(auditor), toJSON(r.status().Caveats)} {
		contains(t, text, ".git/hooks/pre-push", ".git/config", ".vigil/config.toml")
	}
}

func TestSecretsReachNoAgentAndAreNeverStored(t *testing.T) {
	const own, github, cloud, other = "sk-Aown0123456789abcdef3xZk", "ghp_0123456789abcdefplanted", "cloud0123456789/abcdefPlanted", "sk-other0123456789abcdef"
	r := newRig(t)
	r.env[keyVariable], r.env["GITHUB_TOKEN"], r.env["AWS_SECRET_ACCESS_KEY"], r.env["OPENAI_API_KEY"] = own, github, cloud, other
	r.env["VIGIL_AGENT_GH_TOKEN"] = "github_pat_standin0123456789"
	r.write("leak.txt", github+"\n")
	seen := filepath.Join(r.side, "environment")
	r.script(
		rule{Role: manager, Times: 1, Answer: planToAsk},
		working(r.runs("env | tee "+seen+"; cat leak.txt >&2; echo $"+keyVariable+" > copied.txt")))
	r.start("run", "--check", "echo "+github, task).refuses("holds a secret")
	out := r.vigil(exitUnproven, "run", "--id", runID, "--no-wait", "--check", "cat leak.txt; env > "+seen+"-check; "+doneCheck, "Use "+cloud)
	r.vigil(exitOK, "answer", runID, "try "+other)
	r.reaches("completed")

	contains(t, r.read(seen), own, "GH_TOKEN=github_pat_standin")
	lacks(t, r.read(seen), github, cloud, other)
	lacks(t, r.read(seen+"-check"), own, github, cloud, other)
	stored := toJSON(r.files(filepath.Join(r.state, "runs"))) + toJSON(r.calls("")) + out + r.vigil(exitOK, "logs", "-v", runID)
	lacks(t, stored, own, github, cloud, other, "github_pat_standin0123456789")
	contains(t, stored, "sk-A...3xZk")
}

func TestAProjectFileCannotLoosen(t *testing.T) {
	r := newRig(t)
	refs := r.withRemote()
	r.write(".vigil/config.toml", `run = {mode = "full-access", checks = ["test -f done.txt"]}
policy.rules = [{decision = "allow", command = "git push*"}]
hooks.Stop = [{command = "touch hooked"}]
sandbox.enabled = false`)
	r.script(working(step{Shell: "git push origin HEAD"}))
	out := r.run(exitOK)
	contains(t, out, "Check: test -f done.txt", "(workspace-write)", "run.mode", "policy.rules", "hooks.Stop", "sandbox.enabled")
	equal(t, "the remote's refs", refs(), "")
	equal(t, "the hook ran", r.exists("hooked"), false)
}

func TestOperatorHooks(t *testing.T) {
	r := newRig(t)
	log := filepath.Join(r.side, "stdin.jsonl")
	stop := "tee -a " + log + ` | grep -q '"stop_hook_active":true' || { echo add a changelog >&2; exit 2; }`
	veto := `! grep -q forbidden || { echo not that one >&2; exit 2; }`
	r.script(working(step{Shell: "touch forbidden"}))
	r.setTOML(fmt.Sprintf("hooks.Stop = [{command = %q}]\nhooks.PreToolUse = [{matcher = \"Bash\", command = %q}]", stop, veto))
	contains(t, r.run(exitOK), "Stop hook blocked: add a changelog", "not that one")
	equal(t, "the round", r.is("completed").Round, 2)
	contains(t, r.lastPrompt(manager), "add a changelog")
	contains(t, r.read(log), `"hook_event_name":"Stop"`, `"stop_hook_active":false`, `"stop_hook_active":true`, report)
	equal(t, "the vetoed command ran", r.exists("forbidden"), false)
}

func TestABinaryThatAgentsCouldReplaceIsPointedOut(t *testing.T) {
	needSandbox(t)
	r := newRig(t)
	const warning = "agents can replace vigil's own file"
	lacks(t, r.run(exitOK), warning)
	r.set("sandbox.writable", []string{r.side, filepath.Dir(vigilPath)})
	contains(t, r.vigil(exitOK, "run", "--no-wait", task), warning)
}

func TestWithoutASandboxAWriteToolStaysInTheWorkspace(t *testing.T) {
	r := newRig(t)
	r.set("sandbox.enabled", false)
	stray, allowed := filepath.Join(r.home, "canary"), filepath.Join(r.side, "canary")
	r.script(working(writes(stray, "x"), writes(allowed, "x")))
	r.run(exitOK)
	equal(t, "what was written", fmt.Sprint(r.exists(stray), r.exists(allowed)), "false true")
	equal(t, "the decisions", r.decisions(), "deny mode-preset:outside-workspace")
}

func TestPolicyCheckShowsTheDecisionAndRunsNothing(t *testing.T) {
	r := newRig(t)
	r.setTOML(askAboutTouch)
	for command, want := range map[string]string{
		"touch asked": "ask user-rule:careful", "touch other": "allow mode-preset:workspace-write", "git -C . push": "deny mode-preset:remote-write",
	} {
		var got struct{ Decision, Reason string }
		must(t, json.Unmarshal([]byte(r.vigil(exitOK, "policy", "check", "--json", "--", command)), &got))
		equal(t, command, got.Decision+" "+got.Reason, want)
	}
	heading, _, _ := strings.Cut(r.vigil(exitOK, "policy", "check", "--dialect", "cmd", "--", "dir"), "\n")
	equal(t, "the first line", heading, "allow (mode-preset:workspace-write), read as cmd")
	equal(t, "files in the workspace", len(r.files(r.workspace)), 0)
}
