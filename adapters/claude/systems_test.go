package claude

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/vigil/vigil/adapters"
	"github.com/vigil/vigil/adapters/internal/conformance"
	"github.com/vigil/vigil/internal/model/settings"
)

func TestALaunchForWindows(t *testing.T) {
	req := conformance.Request(t)
	req.System, req.Private = "windows", []string{`D:\State (x)\runs`}
	req.Hook = &adapters.Hook{Argv: []string{`C:\vigil.exe`}, Loaded: []string{`C:\vigil.exe`}, Timeout: time.Minute}
	req.MCP = []settings.MCPServer{{Name: "db", Command: "npx", Args: []string{"db://x?a&b", "a & b"}}}
	launch := mustLaunch(t, req)
	for _, rule := range []string{"Read(//d/State ?x?/runs/**)", "Read(D:/State ?x?/runs/**)", "Edit(//d/State ?x?/runs/**)", "Edit(D:/State ?x?/runs/**)"} {
		if denied := values(launch, "--disallowedTools"); !slices.Contains(denied, rule) {
			t.Errorf("%s is not among %q", rule, denied)
		}
	}
	var written string
	for _, file := range launch.Files {
		written += strings.ReplaceAll(string(file.Content), `\u0026`, "&")
	}
	if strings.Contains(written, "/bin/sh") || !strings.Contains(written, `"&&","npx","db://x?a^&b","a & b"]`) {
		t.Errorf("it wrote %s", written)
	}
}

// The CLI finds its Keychain item by the user, the home and the name of its own directory.
func TestAKeychainLoginStaysReachable(t *testing.T) {
	req := conformance.Request(t)
	req.System, req.Agent.Isolation.On = "darwin", true
	launch := mustLaunch(t, req)
	for _, name := range []string{"HOME", "USER", "CLAUDE_CONFIG_DIR"} {
		if value, set := launch.Env[name]; set {
			t.Errorf("%s is set to %q", name, value)
		}
	}
}

func TestItsOwnSandboxStandsInOnMacOS(t *testing.T) {
	for name, c := range map[string]struct {
		req  adapters.Request
		want bool
	}{
		"macOS":       {adapters.Request{System: "darwin"}, true},
		"full access": {adapters.Request{System: "darwin", Unconfined: true}, false},
		"turned off":  {adapters.Request{System: "darwin", NoSandbox: true}, false},
		"Windows":     {adapters.Request{System: "windows"}, false},
	} {
		p := &plan{req: c.req}
		p.confine()
		if on := p.settings.Sandbox.Enabled; (on != nil && *on) != c.want {
			t.Errorf("%s: got %+v", name, p.settings.Sandbox)
		}
	}
}
