package conformance

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vigil/vigil/adapters"
	"github.com/vigil/vigil/internal/model/settings"
)

// Call is a tool call as a model makes it. Want is its kind, name, directory and
// then its command, paths or server, with spaces between; or else "unreadable".
type Call struct{ Tool, Input, Want string }

// ReadsCalls checks a Hooked adapter in the workspace /ws, the home /me, and with
// the MCP servers db and db_admin. payload has a %q for the tool and a %s for its input.
func ReadsCalls(t *testing.T, adapter adapters.Adapter, payload string, calls []Call) {
	t.Helper()
	hooked, ok := adapter.(adapters.Hooked)
	if !ok {
		t.Fatal("the adapter is not Hooked")
	}
	req := adapters.Request{Workspace: "/ws", Env: map[string]string{"HOME": "/me"}, MCP: []settings.MCPServer{{Name: "db_admin"}, {Name: "db"}}}
	for _, call := range calls {
		got := "unreadable"
		if use, err := hooked.ReadCall(req, fmt.Appendf(nil, payload, call.Tool, call.Input)); err == nil {
			got = strings.TrimSpace(fmt.Sprintf("%s %s %s %s", use.Kind, use.Name, use.Dir, use.Command+use.Server+strings.Join(use.Paths, " ")))
		}
		// A glob's directory keeps its final slash only where that is the separator.
		if strings.TrimSuffix(filepath.ToSlash(got), "/") != strings.TrimSuffix(call.Want, "/") {
			t.Errorf("%s %s is read as %q, want %q", call.Tool, call.Input, got, call.Want)
		}
	}
	for _, garbage := range []string{"", "[]", "{"} {
		if _, err := hooked.ReadCall(req, []byte(garbage)); err == nil {
			t.Errorf("the payload %q was accepted", garbage)
		}
	}
}
