package fakecli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"time"
)

// codexCLI prints the events of codex exec --json.
type codexCLI struct {
	*session
	items  int
	config codexConfig
	// denial is the hook's word on the current call, which is asked for before the call is shown.
	denial string
}

func (c *codexCLI) start(string) {
	c.print(`{"type":"thread.started","thread_id":%s}`, c.id)
	c.print(`{"type":"turn.started"}`)
}

func (c *codexCLI) itemID() string { return fmt.Sprint("item_", c.items) }

func (c *codexCLI) complete(item json.RawMessage) {
	c.print(`{"type":"item.completed","item":%s}`, item)
	c.items++
}

func (c *codexCLI) say(text string) {
	c.complete(JSONf(`{"id":%s,"type":"agent_message","text":%s}`, c.itemID(), text))
}

func (c *codexCLI) toolItem(call ToolCall, step Step, output string, exit *int, status string) json.RawMessage {
	switch {
	case step.Write != nil:
		return JSONf(`{"id":%s,"type":"file_change","changes":[{"path":%s,"kind":"add"}],"status":%s}`, c.itemID(), c.resolve(step.Write.Path), status)
	case step.Tool != nil:
		return JSONf(`{"id":%s,"type":"mcp_tool_call","server":"fake","tool":%s,"arguments":%s,"result":null,"error":null,"status":%s}`, c.itemID(), call.Name, call.Input, status)
	default:
		return JSONf(`{"id":%s,"type":"command_execution","command":%s,"aggregated_output":%s,"exit_code":%s,"status":%s}`,
			c.itemID(), shellJoin("/bin/bash", "-lc", step.command()), output, exit, status)
	}
}

func (c *codexCLI) called(call ToolCall, step Step) {
	c.denial = c.consult(call, step)
	if c.denial == "" {
		c.print(`{"type":"item.started","item":%s}`, c.toolItem(call, step, "", nil, "in_progress"))
	}
}

func (c *codexCLI) ask(ToolCall) string { return c.denial }

func (c *codexCLI) returned(call ToolCall, step Step, out toolOutput) {
	if out.denied {
		return
	}
	status := "completed"
	if out.exit != 0 {
		status = "failed"
	}
	c.complete(c.toolItem(call, step, out.text, &out.exit, status))
}

func (c *codexCLI) answer(text string) int {
	if text != "" {
		c.say(text)
	}
	c.print(`{"type":"turn.completed","usage":{"input_tokens":%s,"cached_input_tokens":0,"cache_write_input_tokens":0,"output_tokens":%s,"reasoning_output_tokens":0}}`,
		c.total.Input, c.total.Output)
	return 0
}

// Codex gives a failure as text alone, so a Message stands only where the server's words would.
func (c *codexCLI) fail(fault Fault) int {
	serverText := fault.In(OpenAIErrors).Message
	message := map[FaultKind]string{
		RateLimit:       "exceeded retry limit, last status: 429 Too Many Requests",
		UsageLimit:      "You’ve hit your usage limit. Visit https://chatgpt.com/settings/usage to purchase more credits or try again at " + codexTime(fault.ResetAt()) + ".",
		Overloaded:      "Selected model is at capacity. Please try a different model.",
		BadKey:          "unexpected status 401 Unauthorized: " + serverText + ", url: http://127.0.0.1/v1/responses",
		NoCredit:        "Quota exceeded. Check your plan and billing details.",
		UnknownModel:    cmp.Or(fault.Message, "The model `"+c.model("gpt-5.5")+"` does not exist or you do not have access to it."),
		ContextOverflow: "Codex ran out of room in the model's context window. Start a new thread or clear earlier history before retrying.",
		ServerError:     "We’re currently experiencing high demand, which may cause temporary errors.",
		Drop:            "stream disconnected before completion: " + cmp.Or(fault.Message, "Transport error: network error: error decoding response body"),
	}[fault.Kind]
	if fault.Kind == RateLimit && fault.RetryAfter > 0 {
		message = fmt.Sprintf("rate limit exceeded: %s Please try again in %gs.", serverText, fault.RetryAfter.Seconds())
	}
	c.failTurn(message)
	return 1
}

func (c *codexCLI) failTurn(message string) {
	c.print(`{"type":"error","message":%s}`, message)
	c.print(`{"type":"turn.failed","error":{"message":%s}}`, message)
}

// codexTime leaves the date out of a time that is today.
func codexTime(t time.Time) string {
	if t.Format(time.DateOnly) == time.Now().Format(time.DateOnly) {
		return t.Format("3:04 PM")
	}
	ordinal := map[int]string{1: "st", 21: "st", 31: "st", 2: "nd", 22: "nd", 3: "rd", 23: "rd"}[t.Day()]
	return t.Format("Jan 2") + cmp.Or(ordinal, "th") + t.Format(", 2006 3:04 PM")
}
