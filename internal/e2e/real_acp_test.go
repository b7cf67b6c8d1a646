//go:build realcli && linux

package e2e

import (
	"slices"
	"testing"

	"github.com/vigil/vigil/fakecli"
	"github.com/vigil/vigil/fakecli/clitest"
	"github.com/vigil/vigil/fakecli/modelserver"
	"github.com/vigil/vigil/internal/model/state"
)

// speaksACP makes a real CLI the run's agent, by way of the protocol alone. Permission is OpenCode's own setting.
func (r *rig) speaksACP(cli, permission string, rules ...rule) *modelserver.Server {
	server := r.serve(nil, rules...)
	r.set("agents.other.kind", "acp")
	r.set("run.agent", "other")
	r.env[retryAttempts] = "0"
	if cli == "gemini" {
		r.set("agents.other.argv", []string{"gemini", "--acp", "--skip-trust"})
		r.set("agents.other.model", "gemini-2.5-pro")
		r.set("env.pass", []string{"GEMINI_*", "GOOGLE_GEMINI_BASE_URL"})
		r.set("sandbox.readable", []string{r.inHome(".gemini/settings.json", `{"security":{"auth":{"selectedType":"gemini-api-key"}},"general":{"maxAttempts":1}}`)})
		r.env["GEMINI_API_KEY"], r.env["GOOGLE_GEMINI_BASE_URL"], r.env["GEMINI_CLI_NO_RELAUNCH"] = clitest.Key, server.URL, "true"
		return server
	}
	r.set("agents.other.argv", []string{"opencode", "acp"})
	r.set("agents.other.model", "acme/second")
	r.set("env.set.OPENCODE_DISABLE_MODELS_FETCH", "true")
	r.inHome(".config/opencode/node_modules/.keep", "")
	r.inHome(".config/opencode/package-lock.json", `{"packages":{"":{"dependencies":{"@opencode-ai/plugin":"*"}}}}`)
	r.inHome(".config/opencode/opencode.json", `{"model":"acme/first","permission":{"bash":"`+permission+`","edit":"`+permission+`"},"provider":{"acme":{"npm":"@ai-sdk/openai-compatible",`+
		`"options":{"baseURL":"`+server.URL+`/v1"},"models":{"first":{},"second":{"limit":{"context":100000,"output":1000},"cost":{"input":1,"output":2}}}}}}`)
	r.set("sandbox.readable", []string{"~/.config/opencode"})
	return server
}

func TestRealAnACPAgentPlaysEveryRole(t *testing.T) {
	for _, cli := range []string{"opencode", "gemini"} {
		t.Run(cli, func(t *testing.T) {
			r := newRealRig(t)
			server := r.speaksACP(cli, "ask", inspects,
				rule{Role: executor, Contains: "Your last tool call did not run", Answer: "Written."},
				rule{Role: executor, Steps: steps{writes("done.txt", "done\n"), {Shell: "touch approved"}, {Shell: "touch denied"}}, Answer: "Written."})
			r.setTOML(`policy.rules = [{decision = "ask", command = "touch approved"}, {decision = "deny", command = "touch denied"}]`)
			run := r.startRun("--check", doneCheck, "--max-rounds", "1")
			gate := r.reachesGate("tool").Gate
			equal(t, "what is asked", gate.Message, "touch approved")
			r.vigil(exitOK, "answer", runID, "--gate", gate.ID)
			contains(t, run.exits(exitOK), "The sandbox is what holds it", "Cost cap: 50 USD")
			r.requireRealRound(1)
			equal(t, "what ran", toJSON([]bool{r.exists("approved"), r.exists("denied")}), "[true,false]")
			equal(t, "there is a cost", *r.status().Usage.CostUSD > 0, true)
			equal(t, "calls of the executor's that were not asked about", r.episodesOf(executor)[0].Unasked.Count, 0)
			contains(t, r.read(r.runFile("episodes/2/steps.jsonl")), `"kind":"tool_call"`, "touch approved", `"kind":"tool_result"`)
			for _, request := range server.Requests() {
				if !request.Side {
					contains(t, "second gemini-2.5-pro", request.Model)
				}
			}
		})
	}
}

func TestRealAnACPAgentThatDoesNotAskIsHeldAndReported(t *testing.T) {
	r := newRealRig(t)
	tool := clitest.MCPServer(t, "words", "the-secret-word")
	server := r.speaksACP("opencode", "allow", rule{Role: manager, Answer: asksAQuestion.Answer, Steps: steps{
		{Shell: "touch by-the-manager"}, {Tool: &fakecli.AnyTool{Name: "words_" + clitest.MCPTool}},
	}})
	r.set("mcp.words.command", tool.Command)
	r.set("mcp.words.args", tool.Args)
	r.set("mcp.words.roles", []string{manager})
	contains(t, r.run(exitUnproven), "made these calls without asking: execute touch by-the-manager")
	equal(t, "the manager wrote", r.exists("by-the-manager"), false)
	contains(t, toJSON(server.Requests()[len(server.Requests())-1].Results), "the-secret-word")
}

func TestRealAnACPAgentFailsAndIsCancelled(t *testing.T) {
	for _, cli := range []string{"opencode", "gemini"} {
		t.Run(cli, func(t *testing.T) {
			r := newRealRig(t)
			server := r.speaksACP(cli, "ask", rule{UnlessFile: "paid", Fault: fault(fakecli.BadKey)}, rule{Fault: fault(fakecli.Hang)})
			r.run(exitUnproven)
			equal(t, "the failure", r.reachesGate("provider").Failure.Kind, "authentication")
			r.write("paid", "")
			asked := len(server.Requests())
			run := r.start("resume", runID)
			r.waitFor("a request", func() bool {
				return slices.ContainsFunc(server.Requests()[asked:], func(q modelserver.Request) bool { return !q.Side })
			})
			r.vigil(exitOK, "stop", runID)
			run.exits(exitUnproven)
			equal(t, "the episode was cut", events[state.EpisodeEnded](r)[1].Cut, true)
		})
	}
}
