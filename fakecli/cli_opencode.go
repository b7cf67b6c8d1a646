package fakecli

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"time"
)

// opencodeCLI prints the events of opencode run --format json.
type opencodeCLI struct {
	*session
	hook  *pluginHook
	parts int
	// started is the last turn whose step_start is out.
	started int
}

func (o *opencodeCLI) open(stdin io.Reader) (string, error) {
	if err := o.loadHook(); err != nil {
		return "", err
	}
	return o.session.open(stdin)
}

func (o *opencodeCLI) start(string) {}

func (o *opencodeCLI) startStep() {
	if o.started < o.turn {
		o.started = o.turn
		o.part("step_start", `"type":"step-start"`)
	}
}

// part prints an event about one part of the current reply.
func (o *opencodeCLI) part(event, fields string, values ...any) {
	o.startStep()
	o.parts++
	part := JSONf(`{`+fields+`,"id":%s,"messageID":%s,"sessionID":%s}`, append(values, fmt.Sprint("prt_", o.parts), fmt.Sprint("msg_", o.turn), o.id)...)
	o.print(`{"type":%s,"timestamp":%s,"sessionID":%s,"part":%s}`, event, time.Now().UnixMilli(), o.id, part)
}

func (o *opencodeCLI) say(text string) { o.part("text", `"type":"text","text":%s`, text) }

// OpenCode shows a call only once it has ended.
func (o *opencodeCLI) called(ToolCall, Step) { o.startStep() }

func (o *opencodeCLI) returned(call ToolCall, step Step, out toolOutput) {
	var state json.RawMessage
	switch {
	case step.isCommand() && !out.denied:
		state = JSONf(`{"status":"completed","input":%s,"output":%s,"metadata":{"exit":%s,"truncated":false}}`, call.Input, out.text, out.exit)
	case out.exit == 0:
		state = JSONf(`{"status":"completed","input":%s,"output":%s,"metadata":{"truncated":false}}`, call.Input, out.text)
	default:
		state = JSONf(`{"status":"error","input":%s,"error":%s}`, call.Input, out.text)
	}
	o.part("tool_use", `"type":"tool","tool":%s,"callID":%s,"state":%s`, call.Name, call.ID, state)
	o.finishStep("tool-calls")
}

func (o *opencodeCLI) finishStep(reason string) {
	used := o.current
	o.part("step_finish", `"type":"step-finish","reason":%s,"tokens":{"total":%s,"input":%s,"output":%s,"reasoning":0,"cache":{"write":0,"read":0}},"cost":%s`,
		reason, used.Input+used.Output, used.Input, used.Output, used.Cost)
}

func (o *opencodeCLI) answer(text string) int {
	if text != "" {
		o.say(text)
	}
	o.finishStep("stop")
	return 0
}

func (o *opencodeCLI) fail(fault Fault) int {
	e := fault.In(OpenAIErrors)
	var failure json.RawMessage
	switch fault.Kind {
	case ContextOverflow:
		failure = JSONf(`{"name":"ContextOverflowError","data":{"message":%s,"responseBody":%s}}`, e.Message, string(e.OpenAIBody()))
	case Drop:
		failure = JSONf(`{"name":"APIError","data":{"message":"Connection reset by server","isRetryable":true,"metadata":{"code":"ECONNRESET"}}}`)
	default:
		headers := map[string]string{"content-type": "application/json"}
		if fault.RetryAfter > 0 {
			headers["retry-after"] = strconv.FormatInt(fault.RetrySeconds(), 10)
		}
		failure = JSONf(`{"name":"APIError","data":{"message":%s,"statusCode":%s,"isRetryable":%s,"responseHeaders":%s,"responseBody":%s}}`,
			e.Message, e.Status, e.Status >= http.StatusTooManyRequests, headers, string(e.OpenAIBody()))
	}
	o.print(`{"type":"error","timestamp":%s,"sessionID":%s,"error":%s}`, time.Now().UnixMilli(), o.id, failure)
	return 1
}
