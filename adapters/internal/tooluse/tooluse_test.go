package tooluse

import (
	"slices"
	"strings"
	"testing"

	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/sys/ostest"
)

func TestInputIsAsClaudeCodeGivesIt(t *testing.T) {
	portable := strings.NewReplacer(`C:\\`, "/", `\\`, "/")
	for want, use := range map[string]episode.ToolUse{
		`{"command":"a && b > c"}`:                               Shell("a && b > c", "sub"),
		`{"file_path":"/etc/hosts"}`:                             Read(ostest.Abs("/etc/hosts")),
		`{"content":"","file_path":"/ws/a"}`:                     Write("a", ""),
		`{"file_path":"/ws/a","new_string":"","old_string":"x"}`: Edit("./a", "x", ""),
		`{"pattern":"x","path":"src","glob":"*.go"}`:             Grep("x", "src", "*.go"),
		`{"file_path":"a"}`:                                      MCP("db", "load", []byte(`{"file_path":"a"}`)),
	} {
		if got, err := Parse(nil).Finish(use, "id", ostest.Abs("/ws")); err != nil || portable.Replace(string(got.Input)) != want || got.CallID != "id" {
			t.Errorf("got %s for the call %q (%v), want %s", got.Input, got.CallID, err, want)
		}
	}
}

func TestAPatchNamesEveryFile(t *testing.T) {
	const patch = "*** Begin Patch\r\n  *** Update File:\uFEFF a b \r\n*** Move to: ../c\r\n+*** Add File: text\r\n*** End Patch"
	if got := Patch(patch).Paths; !slices.Equal(got, []string{"a b", "../c"}) {
		t.Errorf("got %q", got)
	}
}
