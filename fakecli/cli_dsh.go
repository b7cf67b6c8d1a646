package fakecli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"
)

// dshCLI writes DeepSeek Harness's session log, and only the last text to stdout.
type dshCLI struct {
	*session
	hook       *pluginHook
	sessionLog *os.File
	sequence   int
	lastText   string
}

// patchString finds a key whose value is a JSON string, in YAML or in JSON.
func patchString(patch []byte, key string) (string, error) {
	match := regexp.MustCompile(`(?m)(?:^|[{,])\s*"?` + key + `"?:\s*("(?:[^"\\\n]|\\.)*")\s*(?:[,}#]|$)`).FindSubmatch(patch)
	if match == nil {
		return "", fmt.Errorf("the patch has no %s given as a JSON string", key)
	}
	var value string
	err := json.Unmarshal(match[1], &value)
	return value, err
}

func (d *dshCLI) open(io.Reader) (string, error) {
	patch, err := os.ReadFile(d.flag("--patch"))
	if err != nil {
		return "", fmt.Errorf("--patch: %w", err)
	}
	if err := d.loadHook(patch); err != nil {
		return "", err
	}
	task, err := patchString(patch, "task")
	if err != nil {
		return "", err
	}
	root, err := patchString(patch, "root")
	if err != nil {
		return "", err
	}
	project := strings.Trim(strings.NewReplacer("/", "-", `\`, "-", ":", "-").Replace(d.Workspace), "-")
	dir := filepath.Join(root, "--"+project[:min(len(project), 200)]+"--", "session-"+d.id)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	d.sessionLog, err = os.Create(filepath.Join(dir, "session.jsonl"))
	return task, err
}

func (d *dshCLI) record(kind, data string, values ...any) {
	d.sequence++
	fmt.Fprintf(d.sessionLog, "%s\n", JSONf(`{"type":%s,"seq":%s,"time":%s,"data":%s}`, kind, d.sequence, time.Now().UnixMilli(), JSONf(data, values...)))
}

func (d *dshCLI) start(string) {
	fmt.Fprintf(d.sessionLog, "%s\n", JSONf(`{"type":"session","version":0,"id":%s,"createdAt":%s,"cwd":%s,"delegationDepth":0}`, "session-"+d.id, d.began.UnixMilli(), d.Workspace))
	d.record("sandbox/mode", `{"mode":%s}`, cmp.Or(os.Getenv("DSH_PERMISSION_MODE"), "workspace-write"))
	d.record("turn/start", `{"turn":1}`)
}

func (d *dshCLI) message(block json.RawMessage, used Usage) {
	d.record("assistant/message", `{"turn":1,"step":%s,"message":{"role":"assistant","content":[%s]},"usage":{"inputTokens":%s,"outputTokens":%s,"cacheReadTokens":0,"reasoningTokens":0}}`,
		d.turn, block, used.Input, used.Output)
}

// The reply's usage goes with the call or the answer that ends it.
func (d *dshCLI) say(text string) {
	d.lastText = text
	d.message(JSONf(`{"type":"text","text":%s}`, text), Usage{})
}

func (d *dshCLI) called(call ToolCall, _ Step) {
	d.message(JSONf(`{"type":"tool-call","id":%s,"name":%s,"arguments":%s}`, call.ID, call.Name, string(call.Input)), d.current)
	d.record("tool/call", `{"turn":1,"step":%s,"callId":%s,"name":%s,"arguments":%s}`, d.turn, call.ID, call.Name, string(call.Input))
}

func (d *dshCLI) returned(call ToolCall, step Step, out toolOutput) {
	text := cmp.Or(out.text, "(no output)")
	ran := step.isCommand() && !out.denied
	if ran && out.exit != 0 {
		text = fmt.Sprintf("%s\n[exit code: %d]", strings.TrimRight(text, "\n"), out.exit)
	}
	d.record("tool/result", `{"turn":1,"step":%s,"message":{"source":{"kind":"tool","callId":%s},"content":[{"type":"tool-result","toolCallId":%s,"content":[{"type":"text","text":%s}],"isError":%s}],"role":"user"}}`,
		d.turn, call.ID, call.ID, text, out.exit != 0 && !ran)
}

func (d *dshCLI) end(reason json.RawMessage) {
	d.record("turn/end", `{"turn":1,"reason":%s}`, reason)
	d.sessionLog.Close()
	fmt.Fprintln(d.stdout, d.lastText)
}

func (d *dshCLI) answer(text string) int {
	d.lastText = cmp.Or(text, d.lastText)
	d.message(JSONf(`{"type":"text","text":%s}`, text), d.current)
	d.end(JSONf(`{"kind":"completed"}`))
	return 0
}

var dshCodes = map[FaultKind]string{
	RateLimit: "RATE_LIMIT", UsageLimit: "QUOTA", NoCredit: "QUOTA", BadKey: "AUTH", UnknownModel: "HTTP_404",
	ContextOverflow: "CONTEXT_WINDOW_EXCEEDED", Overloaded: "SERVER", ServerError: "SERVER", Drop: "TRANSPORT",
}

func (d *dshCLI) fail(fault Fault) int {
	e := fault.In(OpenAIErrors)
	failure := struct {
		Message    string `json:"message"`
		Code       string `json:"code"`
		Status     int    `json:"status,omitempty"`
		RetryAfter int64  `json:"providerRetryAfterMs,omitempty"`
	}{cmp.Or(e.Message, "DeepSeek API stream failed"), dshCodes[fault.Kind], e.Status, fault.RetryAfter.Milliseconds()}
	d.end(JSONf(`{"kind":"error","error":%s}`, failure))
	fmt.Fprintf(d.stderr, "dsh: %s: %s\n", failure.Code, failure.Message)
	return 1
}
