package fakecli

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"time"
)

// geminiCLI prints Gemini CLI's stream-json.
type geminiCLI struct {
	*session
	settings geminiSettings
}

const geminiModel = "gemini-2.5-pro"

func (g *geminiCLI) event(kind, fields string, values ...any) {
	g.print(`{"type":%s,"timestamp":%s,`+fields+`}`, append([]any{kind, timestamp()}, values...)...)
}

func (g *geminiCLI) start(prompt string) {
	g.event("init", `"session_id":%s,"model":%s`, g.id, g.model(geminiModel))
	g.event("message", `"role":"user","content":%s`, prompt)
}

func (g *geminiCLI) say(text string) {
	g.event("message", `"role":"assistant","content":%s,"delta":true`, text)
}

func (g *geminiCLI) called(call ToolCall, _ Step) {
	g.event("tool_use", `"tool_name":%s,"tool_id":%s,"parameters":%s`, call.Name, call.ID, call.Input)
}

func (g *geminiCLI) returned(call ToolCall, step Step, out toolOutput) {
	// A command that fails is still a tool call that worked.
	if !out.denied && (out.exit == 0 || step.isCommand()) {
		g.event("tool_result", `"tool_id":%s,"status":"success","output":%s`, call.ID, strings.TrimRight(out.text, "\n"))
		return
	}
	kind := "execution_failed"
	if out.denied {
		kind = "policy_violation"
	}
	g.event("tool_result", `"tool_id":%s,"status":"error","output":%s,"error":{"type":%s,"message":%s}`, call.ID, out.text, kind, out.text)
}

func (g *geminiCLI) stats() json.RawMessage {
	tokens := string(JSONf(`"total_tokens":%s,"input_tokens":%s,"output_tokens":%s,"cached":0,"input":%s`,
		g.total.Input+g.total.Output, g.total.Input, g.total.Output, g.total.Input))
	return JSONf(`{`+tokens+`,"duration_ms":%s,"tool_calls":%s,"models":{%s:{`+tokens+`}}}`,
		time.Since(g.began).Milliseconds(), g.turn-1, g.model(geminiModel))
}

func (g *geminiCLI) answer(text string) int {
	if text == "" {
		g.event("error", `"severity":"error","message":%s`, geminiEmptyReply)
		g.event("result", `"status":"error","stats":%s`, g.stats())
		return 0
	}
	g.say(text)
	g.event("result", `"status":"success","stats":%s`, g.stats())
	return 0
}

const geminiEmptyReply = "The model returned an empty response with no text or thoughts."

func (g *geminiCLI) fail(fault Fault) int {
	e := fault.In(GoogleErrors)
	text, advice, code := e.Message, "", e.Status%256
	switch {
	case fault.Kind == Drop:
		text, code = "terminated", 1
	case e.Status == http.StatusNotFound:
		code = 1
	case e.Status == http.StatusTooManyRequests:
		advice = "\nPlease wait and try again later. To increase your limits, request a quota increase through AI Studio, or switch to another /auth method"
	}
	if fault.Kind == RateLimit {
		// The CLI suggests a minute for a per-minute quota that names no delay.
		seconds := fault.RetrySeconds()
		if seconds == 0 {
			seconds = 60
		}
		text += fmt.Sprintf("\nSuggested retry after %ds.", seconds)
	}
	g.event("result", `"status":"error","error":{"type":"Error","message":%s},"stats":%s`, "[API Error: "+text+"]"+advice, g.stats())
	return code
}
