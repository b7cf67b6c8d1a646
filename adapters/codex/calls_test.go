package codex

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vigil/vigil/adapters"
	"github.com/vigil/vigil/internal/model/settings"
)

func TestReadCall(t *testing.T) {
	const patch = "*** Begin Patch\n*** Add File: a\n+x\n*** Update File: b\n*** Move to: /c\n*** Delete File: d\n*** End Patch\n"
	const heredoc = " <<'EOF'\n" + patch + "EOF"
	command := func(text string) string {
		encoded, err := json.Marshal(map[string]string{"command": text})
		must(t, err)
		return string(encoded)
	}
	req := adapters.Request{Workspace: "/w", MCP: []settings.MCPServer{{Name: "my"}, {Name: "my--db"}}}
	for _, c := range []struct{ tool, input, want string }{
		{"Bash", command("ls"), "shell Bash in /w/sub []"},
		{"apply_patch", command(patch), "write Edit in /w/sub [a b /c d]"},
		{"apply_patch", command("nothing"), "unknown apply_patch"},
		{"Bash", command("apply_patch" + heredoc), "shell Bash in /w/sub [a b /c d]"},
		{"Bash", command("cd x && applypatch" + heredoc), "shell Bash in /w/sub [a b /c d]"},
		{"Bash", command("grep -r apply_patch ."), "shell Bash in /w/sub []"},
		{"Bash", command("true; apply_patch" + heredoc), "a call of its own"},
		{"Bash", command("cd x || apply_patch" + heredoc), "a call of its own"},
		{"Bash", command("X=1 apply_patch" + heredoc), "a call of its own"},
		{"Bash", command("apply_patch < file"), "a call of its own"},
		{"Bash", `{"command":["ls"]}`, "not a string"},
		{"view_image", `{"path":"/a.png"}`, "read Read in /w/sub [/a.png]"},
		{"mcp__my__db__drop", `{}`, "mcp mcp__my--db__drop in /w/sub [] of my--db"},
		{"mcp__other__x", `{}`, "[] of other"},
		{"read_mcp_resource", `{"server":"my","uri":"a:b"}`, "mcp mcp__my__read_mcp_resource"},
		{"list_mcp_resources", `{}`, "harmless"},
		{"spawn_agent", `{}`, "agent spawn_agent"},
		{"write_stdin", `{"chars":"ls\n"}`, "unknown write_stdin"},
	} {
		use, err := adapter{}.ReadCall(req, fmt.Appendf(nil, `{"cwd":"/w/sub","tool_name":%q,"tool_input":%s}`, c.tool, c.input))
		got := fmt.Sprintf("%s %s in %s %v of %s", use.Kind, use.Name, use.Dir, use.Paths, use.Server)
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(filepath.ToSlash(got), c.want) {
			t.Errorf("%s %s: got %q, want %q", c.tool, c.input, got, c.want)
		}
	}
}
