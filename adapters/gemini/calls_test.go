package gemini

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vigil/vigil/adapters"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/sys/ostest"
)

func TestReadCall(t *testing.T) {
	req := adapters.Request{Workspace: t.TempDir(), MCP: []settings.MCPServer{{Name: "my_db"}}}
	plant(t, req.Workspace, "there", "")
	for _, c := range []struct{ tool, input, want string }{
		{shellTool, `{"command":"\ufeffls ","dir_path":"sub"}`, `shell Bash "ls" in W/sub []`},
		{shellTool, `{"command":"sh -c echo hello"}`, "without it"},
		{shellTool, `{"COMMAND":"ls"}`, "has no command"},
		{"read_file", `{"file_path":"a"}`, `read Read "" in W [W/a]`},
		{"list_directory", fmt.Sprintf(`{"dir_path":%q}`, ostest.Abs("/etc")), "[" + filepath.ToSlash(ostest.Abs("/etc")) + "]"},
		{"glob", `{"pattern":"../x/*.go","dir_path":"sub"}`, "[W/sub W/x]"},
		{"grep_search", `{"pattern":"x"}`, `read Grep "" in W [W]`},
		{"write_file", `{"file_path":"@/.v\u0000igil","content":""}`, `write Write "" in W [W/@/.vigil W/.vigil]`},
		{"write_file", `{"file_path":"%252evigil","content":""}`, "[W/%252evigil W/%2evigil W/.vigil]"},
		{"replace", `{"file_path":"there","old_string":"a","new_string":"b"}`, `write Edit "" in W [W/there]`},
		{"replace", `{"file_path":"new","old_string":"","new_string":"b"}`, "[W/new]"},
		{"replace", `{"file_path":"elsewhere","old_string":"a","new_string":"b"}`, "full path"},
		{"web_fetch", `{"prompt":"see http://a and http://b"}`, `{"url":"http://a http://b"}`},
		{"google_web_search", `{"query":"x"}`, "web WebSearch"},
		{"mcp_my-db_drop", `{},"mcp_context":{"server_name":"my-db","tool_name":"drop"}`, `mcp mcp__my_db__drop "" in W [] of my_db`},
		{"mcp_my-db_drop", `{}`, "unknown"},
		{"invoke_agent", `{}`, "agent invoke_agent"},
		{"activate_skill", `{"name":"x"}`, "harmless"},
		{"exit_plan_mode", `{}`, "unknown"},
	} {
		use, err := adapter{}.ReadCall(req, fmt.Appendf(nil, `{"tool_name":%q,"tool_input":%s}`, c.tool, c.input))
		got := fmt.Sprintf("%s %s %q in %s %v of %s %s", use.Kind, use.Name, use.Command, use.Dir, use.Paths, use.Server, use.Input)
		if err != nil {
			got = err.Error()
		}
		if got = filepath.ToSlash(strings.ReplaceAll(got, req.Workspace, "W")); !strings.Contains(got, c.want) {
			t.Errorf("%s %s: got %q, want %q", c.tool, c.input, got, c.want)
		}
	}
}

func TestRunsAsWritten(t *testing.T) {
	for command, want := range map[string]bool{
		`go test ./cmd/x -c y`:        true,
		`cmd/tool -c y`:               true,
		`bash script.sh`:              true,
		`bash -c 'echo "$x"'`:         true,
		`sh -c "echo a" && echo b`:    true,
		`sh -c 'echo $0' name`:        true,
		`/bin/SH -C echo a`:           false,
		`sh -c "echo \"a\""`:          false,
		`sh -c 'zsh -c echo a'`:       false,
		`cmd /d /c echo a`:            false,
		`"a b/pwsh.exe" -Command dir`: false,
	} {
		if runsAsWritten(command) != want {
			t.Errorf("%s: got %t", command, !want)
		}
	}
}
