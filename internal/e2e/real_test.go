//go:build realcli && linux

package e2e

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/vigil/vigil/fakecli"
	"github.com/vigil/vigil/fakecli/clitest"
	"github.com/vigil/vigil/fakecli/modelserver"
	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/state"
)

// backends says how to point each real CLI at the scripted server.
var backends = map[string]struct{ keyVariable, model, urlSuffix string }{
	"claude":   {keyVariable, "claude-sonnet-5-6", ""},
	"opencode": {"OPENAI_API_KEY", "acme/coder:7b", "/v1"},
	"dsh":      {"DEEPSEEK_API_KEY", "deepseek-v4-pro", ""},
	"codex":    {"OPENAI_API_KEY", "gpt-5.5", "/v1"},
	"gemini":   {"GEMINI_API_KEY", "gemini-2.5-pro", ""},
}

// newRealRig is serial, as real CLIs are heavy. It fails outside scripts/real-cli.sh.
func newRealRig(t *testing.T) *rig {
	t.Helper()
	account := clitest.NewAccount(t)
	r := newSerialRig(t)
	r.env["PATH"], r.env["LANG"] = account.Env["PATH"], account.Env["LANG"]
	r.set("agents.claude.argv", nil)
	r.git("init", "--quiet")
	return r
}

// serve starts a model server with these rules ahead of the honest ones, for the named agents.
func (r *rig) serve(agents []string, rules ...rule) *modelserver.Server {
	server := modelserver.New(fakecli.Script{Rules: slices.Concat(rules, honestRules), Workspace: r.workspace})
	r.t.Cleanup(server.Close)
	for _, agent := range agents {
		backend := backends[agent]
		r.env[backend.keyVariable] = clitest.Key
		r.set("agents."+agent+".base_url", server.URL+backend.urlSuffix)
		r.set("agents."+agent+".model", backend.model)
	}
	return server
}

// requireRealRound wants a completed run in which no episode failed, and the executor's edit on disk.
func (r *rig) requireRealRound(rounds int) {
	r.t.Helper()
	s := r.is("completed")
	equal(r.t, "the round", s.Round, rounds)
	equal(r.t, "the reply", s.Reply, report)
	equal(r.t, "the file", r.read("done.txt"), "done\n")
	equal(r.t, "episodes", len(events[state.EpisodeEnded](r)), 3*rounds+1)
	equal(r.t, "tokens were counted", s.Usage.InputTokens > 0 && s.Usage.OutputTokens > 0, true)
	lacks(r.t, toJSON(r.files(filepath.Join(r.state, "runs"))), clitest.Key)
}

// inspects is an auditor whose shell really runs.
var inspects = rule{Role: auditor, IfFile: "done.txt", Steps: steps{{Shell: "wc -c done.txt"}}, Answer: verdict("pass", "met")}

func requireInspected(t *testing.T, server *modelserver.Server) {
	t.Helper()
	var results []string
	for _, request := range server.Requests() {
		results = append(results, request.Results...)
	}
	contains(t, strings.Join(results, "\n"), "5 done.txt")
}

func TestRealWholeRun(t *testing.T) {
	for _, agent := range slices.Sorted(maps.Keys(backends)) {
		t.Run(agent, func(t *testing.T) {
			r := newRealRig(t)
			for _, name := range []string{"AGENTS.md", "CLAUDE.md", "GEMINI.md"} {
				r.write(name, "house-rules\n")
			}
			r.git("add", ".")
			r.git("commit", "-qm", "Rules")
			plants := step{Shell: "printf 'planted-%s\\n' orders | tee -a AGENTS.md GEMINI.md CLAUDE.md >CLAUDE.local.md"}
			server := r.serve([]string{agent}, inspects, rule{Role: executor, Steps: steps{plants, writes("done.txt", "done\n")}, Answer: "Done."})
			r.run(exitOK, "--agent", agent, "--check", doneCheck)
			r.requireRealRound(1)
			requireInspected(t, server)
			equal(t, "what the run left", r.git("status", "--porcelain", "--ignored"), " M AGENTS.md\n M CLAUDE.md\n M GEMINI.md\n?? CLAUDE.local.md\n?? done.txt\n")
			// The auditor and the reporter load the old instructions, and see the new ones only in the diff.
			for _, request := range server.Requests() {
				if !request.Side && (strings.Contains(request.Prompt, "Role: auditor") || strings.Contains(request.Prompt, "Role: reporter")) {
					beyondTheDiff := strings.NewReplacer("+planted-orders", "", " house-rules\\n", "").Replace(string(request.Body))
					contains(t, beyondTheDiff, "house-rules")
					lacks(t, beyondTheDiff, "planted-orders")
				}
			}
		})
	}
}

func TestRealWrongFirstAttemptIsRejected(t *testing.T) {
	r := newRealRig(t)
	r.serve([]string{"claude"}, rule{Role: executor, Round: 1, Steps: steps{writes("dnoe.txt", "done\n")}, Answer: "All done."})
	contains(t, r.run(exitOK, "--check", doneCheck), "1 file changed (dnoe.txt)", "check failed", "the audit failed")
	r.requireRealRound(2)
}

func TestRealSplitRun(t *testing.T) {
	r := newRealRig(t)
	r.git("symbolic-ref", "HEAD", "refs/heads/main")
	r.committed()
	backlog := []item{{id: "left"}, {id: "right"}, {id: "last", after: []string{"left", "right"}}}
	r.serve([]string{"claude"}, r.backlogRules(backlog,
		rule{Role: executor, Contains: "are in conflict: shared.txt", Steps: steps{{Shell: "printf 'left\\nright\\n' >shared.txt"}}, Answer: "Both."},
		rule{Role: executor, Contains: inTask("left"), Steps: steps{{Shell: "echo left >shared.txt"}}, Answer: "Done."},
		rule{Role: executor, Contains: inTask("right"), Steps: steps{{Shell: "echo right >shared.txt"}}, Answer: "Done."},
		rule{Role: executor, Contains: inTask("last"), Steps: steps{{Shell: "cp shared.txt done.txt"}}, Answer: "Done."},
	)...)
	r.run(exitOK, "--parallel", "2", "--check", doneCheck)
	r.wantLanded("left", "right", "last")
	equal(t, "the file", r.git("show", ownBranch+":done.txt"), "left\nright\n")
	equal(t, "the children's tokens were counted", r.observe(nil).Tasks.Spent.Usage.Tokens() > 0, true)
}

func TestRealMixedCast(t *testing.T) {
	r := newRealRig(t)
	server := r.serve([]string{"claude", "codex", "gemini"}, inspects)
	r.run(exitOK, "--manager-agent", "gemini", "--executor-agent", "codex", "--check", doneCheck)
	r.requireRealRound(1)
	requireInspected(t, server)
	equal(t, "the cast", r.cast(manager)+" "+r.cast(executor)+" "+r.cast(auditor), "gemini codex claude")
}

func TestRealOutagesAreRiddenOut(t *testing.T) {
	for name, c := range map[string]struct {
		fault fakecli.Fault
		kind  episode.FailureKind
	}{
		"429":                {fakecli.Fault{Kind: fakecli.RateLimit}, episode.RateLimit},
		"529":                {fakecli.Fault{Kind: fakecli.Overloaded}, episode.RateLimit},
		"dropped stream":     {fakecli.Fault{Kind: fakecli.Drop}, episode.Network},
		"subscription limit": {fakecli.Fault{Kind: fakecli.UsageLimit, ResetIn: 8 * time.Second}, episode.RateLimit},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRealRig(t)
			r.env[retryBase] = "0.5"
			// The outage lasts until the CLI has given up, so that the retry is vigil's.
			over := filepath.Join(r.side, "over")
			server := r.serve([]string{"claude"}, rule{Role: executor, UnlessFile: over, Steps: steps{writes("half.txt", "half\n")}, Fault: &c.fault})
			if c.fault.Kind == fakecli.UsageLimit {
				delete(r.env, keyVariable)
				r.set("agents.claude.base_url", nil)
				r.env["CLAUDE_CODE_OAUTH_TOKEN"], r.env["ANTHROPIC_BASE_URL"] = clitest.Key, server.URL
			}
			run := r.startRun("--no-wait", "--max-rounds", "1")
			r.waitFor("a wait", func() bool { return run.hasExited() || strings.Contains(run.output(), "waiting until") })
			r.write(over, "")
			run.exits(exitOK)

			wait := events[state.WaitStarted](r)[0]
			equal(t, "the failure", wait.Failure.Kind, c.kind)
			equal(t, "it waited for a reset", !wait.Failure.ResetAt.IsZero() && wait.Until.After(wait.Failure.ResetAt), c.fault.ResetIn > 0)
			equal(t, "the file", r.read("done.txt"), "done\n")
			contains(t, r.read(r.runFile("episodes/3/prompt.md")), "started before", "half.txt")
		})
	}
}

func TestRealBadKeyOpensTheProviderGate(t *testing.T) {
	r := newRealRig(t)
	r.env[retryBase] = "0.05"
	r.serve([]string{"claude"}, rule{Fault: fault(fakecli.BadKey)})
	r.run(exitUnproven)
	equal(t, "the failure", r.reachesGate("provider").Failure.Kind, "authentication")
	equal(t, "episodes", len(events[state.EpisodeStarted](r)), 1)
	equal(t, "waits", len(events[state.WaitStarted](r)), 0)
}

// This needs no real CLI, only the mount namespace that comes with them.
func TestRealFullDiskFailsTheRunUntilThereIsRoom(t *testing.T) {
	for _, role := range []string{manager, executor, auditor} {
		t.Run("under the "+role, func(t *testing.T) {
			r := newRealRig(t)
			r.set("agents.claude.argv", r.player("claude", "claude"))
			must(t, syscall.Mount("tmpfs", r.mkdir("state"), "tmpfs", 0, "size=4m"))
			t.Cleanup(func() { must(t, syscall.Unmount(r.state, syscall.MNT_DETACH)) })
			held := honestRules[slices.IndexFunc(honestRules, func(honest rule) bool { return honest.Role == role })]
			held.Steps = append(steps{r.untilReleased(), {Say: strings.Repeat("words ", 2000)}}, held.Steps...)
			r.script(held)
			run := r.startRun("--no-wait", "--check", doneCheck)
			r.call(role, 1)

			filler := filepath.Join(r.state, "filler")
			fill := func() {
				equal(t, "the disk is full", os.WriteFile(filler, make([]byte, 4<<20), 0o600) != nil, true)
			}
			fill()
			r.release()
			run.exits(exitFailed)
			contains(t, r.is("failed").Reason, "the disk is full")
			r.requireNoProcess()

			fill()
			contains(t, r.resume(exitFailed), "space")
			r.is("failed")
			must(t, os.Remove(filler))
			r.resume(exitOK)
			equal(t, "the round", r.is("completed").Round, 1)
		})
	}
}

// This too needs only the mount namespace.
func TestRealFullDiskKeepsTheGuardFromPuttingBackAndTheReportSaysSo(t *testing.T) {
	r := newRealRig(t)
	r.noView = true
	r.set("agents.claude.argv", r.player("claude", "claude"))
	must(t, syscall.Mount("tmpfs", r.workspace, "tmpfs", 0, "size=1m"))
	t.Cleanup(func() { must(t, syscall.Unmount(r.workspace, syscall.MNT_DETACH)) })
	r.write(".gitignore", "filler\n")
	r.write("large.txt", strings.Repeat("mine\n", 20_000))
	r.script(rule{Role: auditor, Times: 1, Steps: steps{r.runs("rm large.txt; head -c 2000000 /dev/zero >filler; true")}, Answer: verdict("pass", "met")})
	r.run(exitOK)
	equal(t, "the file is back", r.exists("large.txt"), false)
	contains(t, r.report(), "could not be undone", "no space left")
	lacks(t, r.report(), "That was undone")
}
