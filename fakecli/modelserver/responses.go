package modelserver

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"time"

	"github.com/vigil/vigil/fakecli"
	"github.com/vigil/vigil/internal/text/match"
)

// responsesAPI is OpenAI's Responses API, streamed.
type responsesAPI struct{}

// responsesTool is a tool, or a namespace of them.
type responsesTool struct {
	Type, Name, Description string
	Parameters              json.RawMessage
	Tools                   []responsesTool
}

// scriptedTool finds the tools that Codex's exec tool describes for its scripts.
var scriptedTool = match.Regexp("(?m)^### `(\\w+)`")

func (c *conversation) addResponsesTools(namespace string, tools []responsesTool) {
	for _, t := range tools {
		if t.Type == "namespace" {
			c.addResponsesTools(t.Name, t.Tools)
		} else {
			// The provider's own tools, such as web search, have only a type.
			c.offer = append(c.offer, tool{namespace, cmp.Or(t.Name, t.Type), t.Parameters})
		}
		if t.Name == "exec" {
			for _, match := range scriptedTool().FindAllStringSubmatch(t.Description, -1) {
				c.Tools = append(c.Tools, match[1])
			}
		}
	}
}

func (responsesAPI) parse(c *conversation) error {
	var body struct {
		Model string
		Tools []responsesTool
		Input []struct {
			Type, Role      string
			Content, Output texts
			CallID          string `json:"call_id"`
			Tools           []responsesTool
		}
	}
	if err := json.Unmarshal(c.Body, &body); err != nil {
		return err
	}
	c.Model = body.Model
	c.addResponsesTools("", body.Tools)
	for _, item := range body.Input {
		c.addResponsesTools("", item.Tools)
		c.searched = item.Type == "tool_search_output"
		switch {
		case c.searched:
			c.lastCallID = item.CallID
		case item.Role == "user":
			c.userText = append(c.userText, item.Content...)
		case item.Type == "function_call_output", item.Type == "custom_tool_call_output":
			c.addResult(item.CallID, item.Output.String())
		}
	}
	c.Side = len(c.offer) == 0
	return nil
}

func (responsesAPI) call(c *conversation, step fakecli.Step) fakecli.ToolCall {
	call := c.offer.call(step, fakecli.CodexTools)
	_, direct := c.offer.find(call.Name)
	// Codex's newer models reach most tools only from a script that exec runs.
	if exec, scripted := c.offer.find("exec"); scripted && !direct {
		script := fmt.Sprintf("// @exec: {\"yield_time_ms\": 60000}\n"+
			"const name = %s;\n"+
			"text(await tools[ALL_TOOLS.find(t => t.name.endsWith('__' + name))?.name ?? name](%s));",
			fakecli.JSONf(`%s`, call.Name), call.Input)
		return fakecli.ToolCall{Namespace: exec.namespace, Name: exec.name, Input: fakecli.JSONf(`%s`, script)}
	}
	// Its older ones are told of an MCP tool only once they have searched for it.
	if _, searches := c.offer.find(toolSearch); searches && !direct && step.Tool != nil && !c.searched {
		return fakecli.ToolCall{Name: toolSearch, Input: fakecli.JSONf(`{"query":%s}`, call.Name)}
	}
	return call
}

const toolSearch = "tool_search"

func (responsesAPI) reply(w http.ResponseWriter, c *conversation, r reply) {
	sendEvent(w, fakecli.JSONf(`{"type":"response.created","response":{"id":%s,"created_at":%s,"model":%s}}`, "resp_"+r.id, time.Now().Unix(), c.Model))
	if r.call != nil && r.call.Name == toolSearch {
		sendEvent(w, fakecli.JSONf(`{"type":"response.output_item.done","item":{"type":"tool_search_call","call_id":%s,"execution":"client","arguments":%s}}`, r.call.ID, r.call.Input))
		// The turn is played again after the search, with its text and usage.
		r = reply{id: r.id}
	}
	for i, text := range r.text {
		id := fmt.Sprintf("msg_%s_%d", r.id, i)
		sendEvent(w, fakecli.JSONf(`{"type":"response.output_item.added","output_index":%s,"item":{"type":"message","id":%s,"role":"assistant","content":[]}}`, i, id))
		sendEvent(w, fakecli.JSONf(`{"type":"response.output_text.delta","output_index":%s,"item_id":%s,"content_index":0,"delta":%s}`, i, id, text))
		sendEvent(w, fakecli.JSONf(`{"type":"response.output_item.done","output_index":%s,"item":{"type":"message","id":%s,"role":"assistant","content":[{"type":"output_text","text":%s}]}}`, i, id, text))
	}
	if call := r.call; call != nil {
		item := struct {
			Type      string          `json:"type"`
			ID        string          `json:"id"`
			CallID    string          `json:"call_id"`
			Status    string          `json:"status"`
			Namespace string          `json:"namespace,omitempty"`
			Name      string          `json:"name"`
			Arguments string          `json:"arguments,omitempty"`
			Input     json.RawMessage `json:"input,omitempty"`
		}{"function_call", "fc_" + r.id, call.ID, "completed", call.Namespace, call.Name, string(call.Input), nil}
		if call.Input[0] == '"' {
			item.Type, item.Arguments, item.Input = "custom_tool_call", "", call.Input
		}
		sendEvent(w, fakecli.JSONf(`{"type":"response.output_item.added","output_index":%s,"item":%s}`, len(r.text), item))
		sendEvent(w, fakecli.JSONf(`{"type":"response.output_item.done","output_index":%s,"item":%s}`, len(r.text), item))
	}
	sendEvent(w, fakecli.JSONf(`{"type":"response.completed","response":{"id":%s,"usage":{"input_tokens":%s,"output_tokens":%s,"total_tokens":%s}}}`,
		"resp_"+r.id, r.Input, r.Output, r.Input+r.Output))
}

func (responsesAPI) fail(w http.ResponseWriter, fault fakecli.Fault) {
	e := fault.In(fakecli.OpenAIErrors)
	switch fault.Kind {
	case fakecli.UsageLimit:
		sendJSON(w, e.Status, fakecli.JSONf(`{"error":{"type":"usage_limit_reached","message":%s,"plan_type":"pro","resets_at":%s}}`,
			cmp.Or(fault.Message, "The usage limit has been reached"), fault.ResetAt().Unix()))
	case fakecli.NoCredit:
		e = fakecli.Fault{Kind: fakecli.UsageLimit, Message: fault.Message}.In(fakecli.OpenAIErrors)
		sendJSON(w, e.Status, e.OpenAIBody())
	case fakecli.ContextOverflow:
		// This API finds out only once the stream has begun.
		sendEvent(w, fakecli.JSONf(`{"type":"response.failed","response":%s}`, e.OpenAIBody()))
	default:
		sendJSON(w, e.Status, e.OpenAIBody())
	}
}
