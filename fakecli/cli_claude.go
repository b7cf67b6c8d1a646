package fakecli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"
)

const (
	claudeVersion = "2.1.358"
	claudeModel   = "claude-opus-5-6"
)

// claudeCLI prints Claude Code's stream-json.
type claudeCLI struct {
	*session
	hooks   claudeHooks
	denials []json.RawMessage
}

func (c *claudeCLI) open(stdin io.Reader) (string, error) {
	var err error
	if c.budget, err = strconv.ParseFloat(cmp.Or(c.flag("--max-budget-usd"), "0"), 64); err != nil {
		return "", fmt.Errorf("--max-budget-usd: %w", err)
	}
	if err := c.loadHooks(); err != nil {
		return "", err
	}
	return c.session.open(stdin)
}

func (c *claudeCLI) start(string) {
	c.print(`{"type":"system","subtype":"init","cwd":%s,"session_id":%s,"tools":%s,"mcp_servers":[],"model":%s,"permissionMode":%s,"claude_code_version":%s,"skills":[],"plugins":[]}`,
		c.Workspace, c.id, strings.Split(cmp.Or(c.flag("--tools"), "Bash,Edit,Read,Write"), ","),
		c.model(claudeModel), cmp.Or(c.flag("--permission-mode"), "default"), claudeVersion)
	if c.rule.Overage {
		c.printWindow(spentWindow(time.Now().Add(OverageLasts), "allowed"))
	}
}

func spentWindow(reset time.Time, overageStatus string) json.RawMessage {
	return JSONf(`{"status":"rejected","resetsAt":%s,"rateLimitType":"five_hour","overageStatus":%s,"isUsingOverage":%s}`,
		reset.Unix(), overageStatus, overageStatus == "allowed")
}

func (c *claudeCLI) printWindow(window json.RawMessage) {
	c.print(`{"type":"rate_limit_event","rate_limit_info":%s,"session_id":%s}`, window, c.id)
}

func claudeUsage(input, output int64) json.RawMessage {
	return JSONf(`{"input_tokens":%s,"output_tokens":%s,"cache_creation_input_tokens":0,"cache_read_input_tokens":0}`, input, output)
}

// printBlock gives the usage as it stood when the reply began, like the real CLI.
func (c *claudeCLI) printBlock(block json.RawMessage) {
	c.print(`{"type":"assistant","message":{"id":%s,"type":"message","role":"assistant","model":%s,"content":[%s],"stop_reason":null,"usage":%s},"parent_tool_use_id":null,"session_id":%s,"timestamp":%s}`,
		fmt.Sprint("msg_", c.turn), c.model(claudeModel), block, claudeUsage(c.current.Input, min(c.current.Output, 1)), c.id, timestamp())
}

func (c *claudeCLI) say(text string) { c.printBlock(JSONf(`{"type":"text","text":%s}`, text)) }

func (c *claudeCLI) called(call ToolCall, _ Step) {
	c.printBlock(JSONf(`{"type":"tool_use","id":%s,"name":%s,"input":%s}`, call.ID, call.Name, call.Input))
}

func (c *claudeCLI) returned(call ToolCall, step Step, out toolOutput) {
	text := strings.TrimRight(out.text, "\n")
	if step.isCommand() && out.exit != 0 && !out.denied {
		text = fmt.Sprintf("Exit code %d\n%s", out.exit, text)
	}
	c.print(`{"type":"user","message":{"role":"user","content":[{"tool_use_id":%s,"type":"tool_result","content":%s,"is_error":%s}]},"parent_tool_use_id":null,"session_id":%s,"timestamp":%s}`,
		call.ID, text, out.exit != 0, c.id, timestamp())
}

// printResult puts the fields that every result has around the given ones.
func (c *claudeCLI) printResult(fields string, values ...any) {
	perModel := JSONf(`{}`)
	if c.total != (Usage{}) {
		perModel = JSONf(`{%s:{"inputTokens":%s,"outputTokens":%s,"cacheReadInputTokens":0,"cacheCreationInputTokens":0,"costUSD":%s,"costBasis":"list"}}`,
			c.model(claudeModel), c.total.Input, c.total.Output, c.total.Cost)
	}
	c.print(`{`+fields+`,"session_id":%s,"total_cost_usd":%s,"usage":%s,"modelUsage":%s,"permission_denials":%s,"num_turns":%s,"type":"result","duration_ms":%s}`,
		append(values, c.id, c.total.Cost, claudeUsage(c.total.Input, c.total.Output), perModel, append([]json.RawMessage{}, c.denials...), c.turn, time.Since(c.began).Milliseconds())...)
}

func (c *claudeCLI) answer(text string) int {
	if text != "" {
		c.say(text)
	}
	c.printResult(`"stop_reason":"end_turn","terminal_reason":"completed","is_error":false,"subtype":"success","api_error_status":null,"result":%s`, text)
	return 0
}

var claudeErrors = map[FaultKind]APIError{
	RateLimit:       {429, "rate_limit", "API Error: Request rejected (429) · " + AnthropicErrors[RateLimit].Message},
	UsageLimit:      {429, "rate_limit", "You've hit your 5-hour limit"},
	Overloaded:      {529, "server_error", "API Error: Repeated 529 Overloaded errors."},
	BadKey:          {401, "authentication_failed", "Invalid API key · Fix external API key"},
	NoCredit:        {400, "billing_error", "Credit balance is too low"},
	UnknownModel:    {404, "model_not_found", "There's an issue with the selected model. It may not exist or you may not have access to it."},
	ContextOverflow: {400, "invalid_request", "Prompt is too long"},
	ServerError:     {500, "server_error", "API Error: 500 Internal server error."},
	Drop:            {0, "server_error", "API Error: Connection to the API was lost (ECONNRESET)."},
}

func (c *claudeCLI) fail(fault Fault) int {
	if fault.Kind == overBudget {
		c.printResult(`"terminal_reason":"budget_exhausted","is_error":true,"subtype":"error_max_budget_usd","errors":[%s]`, fmt.Sprintf("Reached maximum budget ($%g)", c.budget))
		return 1
	}
	e, reason := fault.In(claudeErrors), "api_error"
	cause := string(JSONf(`"api_error_status":%s,"api_error_type":%s`, e.Status, AnthropicErrors[fault.Kind].Code))
	params := JSONf(`{}`)
	switch fault.Kind {
	case UsageLimit:
		window := spentWindow(fault.ResetAt(), "rejected")
		c.printWindow(window)
		cause, params = cause+`,"api_error":"usage_limit_reached"`, JSONf(`{"rate_limit_info":%s,"limit_kind":"session"}`, window)
	case Drop:
		cause, params = `"api_error_status":null,"api_error":"connection_failed"`, JSONf(`{"connection":"network","connection_code":"ECONNRESET"}`)
	case ContextOverflow:
		reason = "prompt_too_long"
	}
	// The delay shows only in a retry, and the real CLI makes none for one over a minute.
	if fault.RetryAfter > 0 && fault.RetryAfter <= time.Minute {
		c.print(`{"type":"system","subtype":"api_retry","attempt":1,"max_retries":1,"retry_delay_ms":%s,"error_status":%s,"error":%s,"session_id":%s}`,
			fault.RetryAfter.Milliseconds(), e.Status, e.Code, c.id)
	}
	c.print(`{"type":"assistant","message":{"id":%s,"type":"message","role":"assistant","model":"<synthetic>","content":[{"type":"text","text":%s}],"usage":%s},`+
		`"parent_tool_use_id":null,"session_id":%s,"error":%s,"is_api_error_message":true,`+cause+`,"api_error_params":%s}`,
		c.id, e.Message, claudeUsage(0, 0), c.id, e.Code, params)
	c.printResult(`"stop_reason":"stop_sequence","terminal_reason":%s,"is_error":true,"subtype":"success",`+cause+`,"result":%s`, reason, e.Message)
	return 1
}
