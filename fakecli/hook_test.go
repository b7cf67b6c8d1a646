//go:build unix

package fakecli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAHookIsLoadedAndThenAsked(t *testing.T) {
	loaded := []string{"-c", "touch loaded"}
	ask := []string{"-c", `test -f loaded && if grep -q refused; then echo "not that" >&2; exit 2; fi && printf yes`}
	plugin := JSONf(`{"hook":{"argv":%s,"loaded":%s,"permit":"yes"}}`, append([]string{"sh"}, ask...), append([]string{"sh"}, loaded...))
	for format, config := range map[string][]byte{
		"claude":   JSONf(`{"hooks":{"SessionStart":[{"hooks":[{"command":"sh","args":%s}]}],"PreToolUse":[{"hooks":[{"command":"sh","args":%s,"onFailure":"block"}]}]}}`, loaded, ask),
		"opencode": JSONf(`{"plugin":[["file:///plugin.js",%s]]}`, plugin),
		"dsh":      JSONf(`[{"config":{"task":%s}},{"config":{"root":"logs"}},{"insert":[{"config":%s}]}]`, prompt, plugin),
	} {
		t.Run(format, func(t *testing.T) {
			t.Chdir(t.TempDir())
			t.Setenv("OPENCODE_CONFIG", write(t, "config.json", config))
			script := Script{Rules: []Rule{{Steps: []Step{{Shell: "touch refused"}, {Shell: "touch approved"}}, Answer: "Done."}}}
			var out strings.Builder
			Main([]string{format, save(t, script), "--settings", "config.json", "--patch", "config.json"}, strings.NewReader(prompt), &out, &out)
			records := out.String()
			for _, log := range must(filepath.Glob("logs/*/*/session.jsonl")) {
				records += string(must(os.ReadFile(log)))
			}
			if made := strings.Join(must(filepath.Glob("*ed")), " "); made != "approved loaded" || !strings.Contains(records, "not that") {
				t.Errorf("made %q, and printed %s", made, records)
			}
		})
	}
}
