//go:build realcli

package clitest

import (
	"flag"
	"strings"
	"testing"
	"time"

	"github.com/vigil/vigil/adapters"
	"github.com/vigil/vigil/fakecli"
	"github.com/vigil/vigil/internal/model/settings"
)

var slowServers = flag.Bool("slow-servers", false, "also try an MCP server that is slower than any CLI's own limits")

// conformServers wants a server that does not start to be named, and one that does not answer to be given up.
func (b Backend) conformServers(t *testing.T) {
	play := func(servers ...settings.MCPServer) Result {
		return NewAccount(t).Run(t, b, Episode{
			Access: adapters.Shell, Adjust: func(r *adapters.Request) { r.MCP = servers },
			Rules: []fakecli.Rule{{Steps: []fakecli.Step{{Tool: &fakecli.AnyTool{Name: MCPTool}}}, Answer: answer}},
		})
	}
	const word = "the-secret-word"
	slow, broken := MCPServer(t, "slow", word), settings.MCPServer{Name: "broken", Command: "/bin/false"}
	if *slowServers {
		slow.Env = map[string]string{startDelay: "35s", callDelay: "75s"}
		play(slow).WantResults(t, word)
	}
	slow.Env, slow.StartupTimeout, slow.Timeout = map[string]string{callDelay: "40s"}, 5*time.Second, 2*time.Second
	r := play(slow, broken)
	if failure := r.Outcome.Failure; failure != nil && strings.Contains(failure.Message, "broken") {
		r = play(slow)
	} else if named := strings.Join(r.FailedServers, ", "); named != "broken" && named != "slow or broken" {
		t.Errorf("the servers that failed are given as %q", r.FailedServers)
	}
	r.RequireAnswer(t, answer)
	if results := strings.ToLower(strings.Join(r.ToolResults(), "")); !strings.Contains(results, "timed out") {
		t.Errorf("the call gave %q", results)
	}
}
