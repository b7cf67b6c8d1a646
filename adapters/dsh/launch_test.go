package dsh

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/vigil/vigil/adapters"
	"github.com/vigil/vigil/adapters/internal/conformance"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/sys/ostest"
)

// launch also returns the text of the patch.
func launch(t *testing.T, req adapters.Request) (adapters.Launch, string) {
	t.Helper()
	l, err := New().Launch(req)
	if err != nil {
		t.Fatal(err)
	}
	path := l.Args[slices.Index(l.Args, "--patch")+1]
	return l, string(l.Files[slices.IndexFunc(l.Files, func(f adapters.File) bool { return f.Path == path })].Content)
}

func TestAccess(t *testing.T) {
	for _, c := range []struct {
		access      adapters.Access
		unconfined  bool
		mode        string
		shell, edit bool
	}{
		{adapters.Read, false, "read-only", false, false},
		{adapters.Read, true, "read-only", false, false},
		{adapters.Shell, false, "workspace-write", true, false},
		{adapters.Shell, true, "danger-full-access", true, false},
		{adapters.Edit, false, "workspace-write", true, true},
	} {
		req := conformance.Request(t)
		req.Access, req.Unconfined = c.access, c.unconfined
		l, patch := launch(t, req)
		if l.Env["DSH_PERMISSION_MODE"] != c.mode || strings.Contains(patch, `"bash"`) != c.shell || strings.Contains(patch, `"write"`) != c.edit {
			t.Errorf("%+v: got the mode %s and the patch %s", c, l.Env["DSH_PERMISSION_MODE"], patch)
		}
	}
}

func TestStoredKeysAreFoundButSettingsAreNot(t *testing.T) {
	for variable, want := range map[string]string{"": "/account/.dsh", "~/mine": "/account/mine", ostest.Abs("/opt/dsh"): "/opt/dsh"} {
		want = ostest.Abs(want)
		quoted := strconv.Quote(want)
		req := conformance.Request(t)
		req.Env["HOME"], req.Env["DSH_HOME"], req.Agent.Isolation.On = ostest.Abs("/account"), variable, true
		l, patch := launch(t, req)
		if !strings.Contains(patch, `{"id":"credentials","config":{"dshHome":`+quoted) || strings.Count(patch, strings.Trim(quoted, `"`)) != 1 ||
			filepath.Dir(l.Env["DSH_HOME"]) != req.Temp {
			t.Errorf("DSH_HOME=%s: got the home %s and the patch %s", variable, l.Env["DSH_HOME"], patch)
		}
		if logins := New().(adapters.LoginKeeper).Logins(req.Env); !slices.Contains(logins, filepath.Join(want, ".credentials.yaml")) {
			t.Errorf("DSH_HOME=%s: the logins are %q", variable, logins)
		}
	}
}

func TestThePatchHoldsNothingThatYAMLRefuses(t *testing.T) {
	req := conformance.Request(t)
	req.Prompt = "\x00\x7f\u0085\u2028\ufeff\uffffé"
	if _, patch := launch(t, req); !strings.Contains(patch, `"task":"\u0000\u007f\u0085\u2028\ufeff\uffffé"`) {
		t.Errorf("got %.100s", patch)
	}
}

func TestRefusals(t *testing.T) {
	for want, change := range map[string]func(*adapters.Request){
		"hook":                func(r *adapters.Request) { r.Hook = &adapters.Hook{Argv: []string{"vigil"}} },
		"off, low, high, max": func(r *adapters.Request) { r.Effort = "medium" },
		"API key":             func(r *adapters.Request) { r.Agent.Billing = settings.Subscription },
		"by name":             func(r *adapters.Request) { r.Agent.Isolation.Plugins = []string{"review"} },
		"http or https":       func(r *adapters.Request) { r.Agent.BaseURL = "127.0.0.1:8000" },
		"rename":              func(r *adapters.Request) { r.MCP = []settings.MCPServer{{Name: "a.b", Command: "x"}} },
	} {
		req := conformance.Request(t)
		change(&req)
		if _, err := New().Launch(req); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got the error %v, want %q in it", err, want)
		}
	}
}
