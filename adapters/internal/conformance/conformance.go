// Package conformance is the suite that every adapter passes. It holds each to
// the promises of package adapters: nothing secret or hostile in an argument,
// no bypass mode, and no success without an answer. None of its rules can be
// switched off.
package conformance

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/vigil/vigil/adapters"
	"github.com/vigil/vigil/internal/model/settings"
)

// Suite describes an adapter to Run.
type Suite struct {
	Adapter adapters.Adapter
	// Recordings is the adapter's recorded output.
	Recordings Recordings
	// Prepare, if set, completes a request with what this CLI cannot start without.
	Prepare func(*adapters.Request)
	// Escape, if set, is how the adapter must alter a prompt for the CLI to take
	// it literally. Quoting as a JSON string is always understood.
	Escape func(prompt string) string
	// RefusesBaseURL says that the CLI has no way to be given one.
	RefusesBaseURL bool
	// PlainText says that the output has no records: any text may be an answer,
	// and only the exit can settle the outcome.
	PlainText bool
}

// Run checks every rule.
func Run(t *testing.T, s Suite) {
	t.Helper()
	t.Run("traits", s.checkTraits)
	t.Run("launch", s.checkLaunch)
	t.Run("flag-like values", s.checkFlagLikeValues)
	t.Run("garbage", s.checkGarbage)
	t.Run("recordings", s.checkRecordings)
}

func (s Suite) checkTraits(t *testing.T) {
	traits := s.Adapter.Traits()
	for _, name := range append([]string{traits.Name}, traits.Aliases...) {
		if name == "" || name != strings.ToLower(name) {
			t.Errorf("the registry cannot find the name %q", name)
		}
	}
	if traits.Program != "" && (traits.Install == "" || traits.Login == "" || traits.TestedVersion == "") {
		t.Error("a CLI needs an install command, a way to log in and a tested version")
	}
	for _, key := range traits.Keys {
		if !covers(traits.Variables, key) {
			t.Errorf("the key %s is not among the variables", key)
		}
	}
	for _, name := range []string{"CLAUDECODE", "CLAUDE_CODE_ENTRYPOINT", "CODEX_SANDBOX", "GEMINI_CLI", "OPENCODE", "GITHUB_TOKEN", "GH_TOKEN"} {
		if covers(traits.Variables, name) {
			t.Errorf("the variables let %s through", name)
		}
	}
}

func covers(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		prefix, open := strings.CutSuffix(pattern, "*")
		return pattern == name || (open && strings.HasPrefix(name, prefix))
	})
}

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
