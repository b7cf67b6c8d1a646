package fakecli

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

// The test binary doubles as the fake CLI, and as a command for it to run.
func TestMain(m *testing.M) {
	if len(os.Args) > 2 {
		switch os.Args[1] {
		case "fake":
			os.Exit(Main(os.Args[2:], os.Stdin, os.Stdout, os.Stderr))
		case "complain":
			os.Stderr.WriteString(os.Args[2])
			os.Exit(3)
		}
	}
	os.Exit(m.Run())
}

const prompt = "Role: executor. Round: 2.\nDo \"it\", root: \"now\".\n"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func write(t *testing.T, path string, content []byte) string {
	t.Helper()
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func save(t *testing.T, script Script) string {
	return write(t, filepath.Join(t.TempDir(), "script.json"), must(json.Marshal(script)))
}

type played struct {
	code            int
	records, stderr string
}

// play runs a fake CLI in this process. Its records are dsh's log, or stdout.
func play(t *testing.T, format string, script Script, args ...string) played {
	t.Helper()
	logs := t.TempDir()
	if format == "dsh" {
		patch := "- id: headless-runner\n  config:\n    task: " + string(JSONf(`%s`, prompt)) + "\n" +
			"- id: session-persistence-jsonl\n  config: {root: " + string(JSONf(`%s`, logs)) + ", compression: none}\n"
		args = append(args, "--patch", write(t, filepath.Join(logs, "patch.yml"), []byte(patch)))
	}
	var stdout, stderr bytes.Buffer
	code := Main(append([]string{format, save(t, script)}, args...), strings.NewReader(prompt), &stdout, &stderr)
	records := stdout.Bytes()
	if found := must(filepath.Glob(filepath.Join(logs, "*", "*", "session.jsonl"))); len(found) > 0 {
		records = must(os.ReadFile(found[0]))
	}
	for line := range bytes.Lines(records) {
		if format != "command" && !json.Valid(line) {
			t.Errorf("not JSON: %s", line)
		}
	}
	return played{code, string(records), stderr.String()}
}

func process(t *testing.T, script string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), must(os.Executable()), "fake", "command", script)
	cmd.Dir, cmd.Stdin = filepath.Dir(script), strings.NewReader(prompt)
	// The race detector otherwise sleeps for a second at every exit.
	cmd.Env = append(os.Environ(), "GORACE=atexit_sleep_ms=0")
	return cmd
}

func TestEveryFormatPerformsTheSteps(t *testing.T) {
	self := must(os.Executable())
	for format := range formats {
		t.Run(format, func(t *testing.T) {
			t.Chdir(t.TempDir())
			dir := t.TempDir()
			got := play(t, format, Script{Dir: dir, Rules: []Rule{{Role: "manager"}, {Role: "executor", Round: 2, Answer: "100%s done", Steps: []Step{
				{Say: "Starting.", Write: &File{"deep/a.txt", "written"}},
				{Read: "deep/a.txt"},
				{Shell: "echo hello> b.txt"},
				{Run: []string{self, "complain", "it's broken"}},
				{Tool: &AnyTool{Name: "custom"}},
			}}}}, "--flag")
			if got.code != 0 || !strings.Contains(got.records, "100%s done") {
				t.Errorf("got %+v", got)
			}
			if format != "command" && !strings.Contains(got.records, `"it's broken`) && !strings.Contains(got.records, `\nit's broken`) {
				t.Errorf("the command's output is not in %s", got.records)
			}
			for path, want := range map[string]string{"deep/a.txt": "written", "b.txt": "hello"} {
				if content, err := os.ReadFile(path); strings.TrimSpace(string(content)) != want {
					t.Errorf("%s holds %q (%v), want %q", path, content, err, want)
				}
			}
			calls := must(Invocations(dir))
			if len(calls) != 1 {
				t.Fatalf("logged %+v", calls)
			}
			if c := calls[0]; c.Role != "executor" || c.Round != 2 || c.Rule != 1 || c.PID != os.Getpid() || c.Prompt != prompt || c.Args[0] != "--flag" || !c.Finished {
				t.Errorf("logged %+v", c)
			}
		})
	}
}

func TestRuleConditions(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "here", nil)
	for name, test := range map[string]struct{ misses, matches Rule }{
		"role":     {Rule{Role: "auditor"}, Rule{Role: "executor"}},
		"round":    {Rule{Round: 1}, Rule{Round: 2}},
		"contains": {Rule{Contains: "absent"}, Rule{Contains: "Do"}},
		"lacks":    {Rule{Lacks: "Do"}, Rule{Lacks: "absent"}},
		"if":       {Rule{IfFile: "gone"}, Rule{IfFile: "here"}},
		"unless":   {Rule{UnlessFile: "here"}, Rule{UnlessFile: "gone"}},
	} {
		test.matches.Answer = "right"
		if got := play(t, "command", Script{Rules: []Rule{test.misses, test.matches, {}}}); got.records != "right\n" {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestMistakesAreLoud(t *testing.T) {
	for want, test := range map[string]struct {
		format string
		rule   Rule
	}{
		`no rule matches role "executor", round 2`: {"claude", Rule{Role: "manager"}},
		`unknown format "other"`:                   {"other", Rule{}},
		`unknown fault "typo"`:                     {"claude", Rule{Fault: &Fault{Kind: "typo"}}},
		`more than one tool call`:                  {"claude", Rule{Steps: []Step{{Read: "a", Shell: "b"}}}},
		`set "dir"`:                                {"claude", Rule{Times: 1}},
	} {
		if got := play(t, test.format, Script{Rules: []Rule{test.rule}}); got.code != 2 || got.records != "" || !strings.Contains(got.stderr, want) {
			t.Errorf("got %+v, want exit 2 and %q", got, want)
		}
	}
}

func TestVersionIsNoEpisode(t *testing.T) {
	dir := t.TempDir()
	var stdout bytes.Buffer
	code := Main([]string{"claude", save(t, Script{Dir: dir}), "--version"}, nil, &stdout, nil)
	if calls := must(Invocations(dir)); code != 0 || stdout.String() != "2.1.358 (Claude Code)\n" || len(calls) > 0 {
		t.Errorf("exit %d, printed %q, logged %+v", code, &stdout, calls)
	}
}

func TestBudgetStopsClaudeBeforeThatReplysTool(t *testing.T) {
	t.Chdir(t.TempDir())
	script := Script{Rules: []Rule{{CostUSD: 3, Answer: "done", Steps: []Step{{Write: &File{Path: "first"}}, {Write: &File{Path: "second"}}}}}}
	got := play(t, "claude", script, "--max-budget-usd", "1.5")
	if got.code != 1 || !strings.Contains(got.records, `"error_max_budget_usd"`) || !strings.Contains(got.records, `"total_cost_usd":2,`) {
		t.Errorf("got %+v", got)
	}
	if files := must(filepath.Glob("*")); !slices.Equal(files, []string{"first"}) {
		t.Errorf("wrote %q", files)
	}
	if got := play(t, "claude", script, "--max-budget-usd=3.5"); got.code != 0 || !strings.Contains(got.records, `"total_cost_usd":3,`) {
		t.Errorf("within the budget, got %+v", got)
	}
}

func TestTimesHoldAcrossConcurrentProcessesAndCrashes(t *testing.T) {
	dir := t.TempDir()
	script := save(t, Script{Dir: dir, Rules: []Rule{{Times: 2, Fault: &Fault{Kind: Crash}}, {Answer: "fine"}}})
	outputs := make([]string, 5)
	var group sync.WaitGroup
	for i := range outputs {
		group.Go(func() {
			out, err := process(t, script).Output()
			if outputs[i] = string(out); err != nil {
				outputs[i] = "died"
			}
		})
	}
	group.Wait()
	slices.Sort(outputs)
	if want := []string{"died", "died", "fine\n", "fine\n", "fine\n"}; !slices.Equal(outputs, want) {
		t.Errorf("got %q, want %q", outputs, want)
	}
	calls := must(Invocations(dir))
	if len(calls) != len(outputs) || slices.ContainsFunc(calls, func(c Invocation) bool { return c.Finished != (c.Rule == 1) }) {
		t.Errorf("logged %+v", calls)
	}
}

func TestPauseAndAwaitFileHoldTheStep(t *testing.T) {
	t.Chdir(t.TempDir())
	synctest.Test(t, func(t *testing.T) {
		go play(t, "command", Script{Rules: []Rule{{Steps: []Step{
			{Pause: time.Minute, Write: &File{Path: "a"}},
			{AwaitFile: "b", Write: &File{Path: "c"}},
		}}}})
		after := func(d time.Duration, want ...string) {
			time.Sleep(d)
			synctest.Wait()
			if files := must(filepath.Glob("*")); !slices.Equal(files, want) {
				t.Errorf("the files are %q, want %q", files, want)
			}
		}
		after(59 * time.Second)
		after(5*time.Second, "a")
		write(t, "b", nil)
		after(time.Second, "a", "b", "c")
	})
}

func TestCallLogSurvivesACutLine(t *testing.T) {
	dir := t.TempDir()
	write(t, filepath.Join(dir, invocationLog), []byte(`{"id":"x","prompt":"cut sho`))
	play(t, "command", Script{Dir: dir, Rules: []Rule{{}}})
	if calls := must(Invocations(dir)); len(calls) != 1 || calls[0].Prompt != prompt || !calls[0].Finished {
		t.Errorf("logged %+v", calls)
	}
}

func TestFaultsAreWordedAsTheRealCLIsWordThem(t *testing.T) {
	// In the order claude, codex, dsh, gemini, opencode, command.
	for kind, wants := range map[FaultKind][6]string{
		RateLimit:       {`"retry_delay_ms":7000`, "try again in 7s", `"providerRetryAfterMs":7000`, "retry after 7s", `"retry-after":"7"`, "429"},
		UsageLimit:      {`"usage_limit_reached"`, "hit your usage limit", `"QUOTA"`, "daily quota", "insufficient_quota", "current quota"},
		Overloaded:      {`"api_error_status":529`, "at capacity", `"status":503`, "overloaded", `"statusCode":503`, "503"},
		BadKey:          {`"authentication_failed"`, "status 401", `"AUTH"`, "key not valid", `"statusCode":401`, "401"},
		NoCredit:        {`"billing_error"`, "Quota exceeded", `"status":402`, "daily quota", `"statusCode":402`, "402"},
		UnknownModel:    {`"model_not_found"`, "does not exist", `"HTTP_404"`, "is not found", `"statusCode":404`, "404"},
		ContextOverflow: {`"prompt_too_long"`, "ran out of room", `"CONTEXT_WINDOW_EXCEEDED"`, "input token count", "ContextOverflowError", "context length"},
		ServerError:     {`"api_error_status":500`, "high demand", `"status":500`, "internal error", `"statusCode":500`, "500"},
		Drop:            {`"connection_failed"`, "stream disconnected", `"TRANSPORT"`, "terminated", "ECONNRESET", "connection reset"},
	} {
		for i, format := range []string{"claude", "codex", "dsh", "gemini", "opencode", "command"} {
			got := play(t, format, Script{Rules: []Rule{{Answer: "unsaid", Fault: &Fault{Kind: kind, RetryAfter: 7 * time.Second}}}})
			if output := got.records + got.stderr; got.code == 0 || !strings.Contains(output, wants[i]) || strings.Contains(output, "unsaid") {
				t.Errorf("%s, %s: got %+v, want a failure with %s", format, kind, got, wants[i])
			}
		}
	}
}
