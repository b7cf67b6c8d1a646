package acp

import (
	"strings"
	"testing"
	"time"

	"github.com/vigil/vigil/adapters"
	"github.com/vigil/vigil/adapters/internal/conformance"
	"github.com/vigil/vigil/internal/model/episode"
)

var suite = conformance.Suite{Adapter: New(), RefusesBaseURL: true, Prepare: func(r *adapters.Request) {
	r.Hook = &adapters.Hook{Argv: []string{"/bin/vigil", "hook"}, Loaded: []string{"/bin/vigil", "loaded"}, Timeout: time.Minute}
}}

func TestConformance(t *testing.T) { conformance.Run(t, suite) }

func FuzzDecoder(f *testing.F) { conformance.Fuzz(f, suite) }

func TestReadCall(t *testing.T) {
	conformance.ReadsCalls(t, New(), `{"toolCallId":"1","kind":%q,%s}`, []conformance.Call{
		{Tool: "execute", Input: `"title":"bash","rawInput":{"command":"make","workdir":"sub"}`, Want: "shell Bash /ws/sub make"},
		{Tool: "execute", Input: `"rawInput":{"cmd":["echo","a b"]}`, Want: "shell Bash /ws 'echo' 'a b'"},
		{Tool: "execute", Input: `"title":"git push"`, Want: "shell Bash /ws git push"},
		{Tool: "execute", Input: `"rawInput":{}`, Want: "unreadable"},
		{Tool: "edit", Input: `"locations":[{"path":"a"}],"content":[{"type":"diff","path":"/b","newText":""}]`, Want: "write Write /ws a /b"},
		{Tool: "move", Input: `"rawInput":{"source":"a","destination":"../b"}`, Want: "write Write /ws a ../b"},
		{Tool: "delete", Input: `"title":"Tidy up"`, Want: "unreadable"},
		{Tool: "read", Input: `"rawInput":{"filePath":"/me/.ssh/id"}`, Want: "read Read /ws /me/.ssh/id"},
		{Tool: "other", Input: `"title":"db_admin_drop"`, Want: "mcp mcp__db_admin__drop /ws db_admin"},
		{Tool: "other", Input: `"title":"query (db MCP Server)"`, Want: "mcp mcp__db__query /ws db"},
		{Tool: "think", Input: `"title":"task"`, Want: "unknown task /ws"},
	})
}

func TestUsageIsNeverTakenForLessThanItWas(t *testing.T) {
	const call = `{"update":{"sessionUpdate":"tool_call","toolCallId":"1","title":"x","status":"completed"}}` + "\n"
	for name, c := range map[string]struct {
		before, usage string
		want          episode.Usage
	}{
		"the cache apart":  {"", `"inputTokens":10,"cachedReadTokens":90,"outputTokens":5,"totalTokens":105`, episode.Usage{InputTokens: 10, CacheReadTokens: 90, OutputTokens: 5}},
		"the cache within": {"", `"inputTokens":100,"cachedReadTokens":90,"outputTokens":5,"totalTokens":105`, episode.Usage{InputTokens: 10, CacheReadTokens: 90, OutputTokens: 5}},
		"thinking apart":   {"", `"inputTokens":10,"thoughtTokens":20,"outputTokens":5,"totalTokens":35`, episode.Usage{InputTokens: 10, OutputTokens: 25}},
		"the last of many replies": {
			`{"sent":1}` + "\n" + strings.Repeat(call, 10), `"inputTokens":9000,"outputTokens":5`,
			episode.Usage{InputTokens: 9000, CacheReadTokens: 45000, OutputTokens: 5, Estimated: true},
		},
		"all of many replies": {`{"sent":1}` + "\n" + strings.Repeat(call, 10), `"inputTokens":90000,"outputTokens":5`, episode.Usage{InputTokens: 90000, OutputTokens: 5}},
		"the last reply's alone": {
			call + `{"update":{"sessionUpdate":"usage_update","used":1000}}` + "\n", `"inputTokens":1000,"outputTokens":5`,
			episode.Usage{InputTokens: 1000, CacheReadTokens: 500, OutputTokens: 5, Estimated: true},
		},
	} {
		d := New().NewDecoder()
		conformance.Feed(d, []byte(c.before+`{"reply":{"stopReason":"end_turn","usage":{`+c.usage+"}}}\n"))
		if got := d.Outcome(adapters.Exit{}).Usage; got != c.want {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}
