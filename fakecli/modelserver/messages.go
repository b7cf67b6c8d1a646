package modelserver

import (
	"encoding/json"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/vigil/vigil/fakecli"
)

// messagesAPI is Anthropic's Messages API.
type messagesAPI struct{}

func (messagesAPI) parse(c *conversation) error {
	var body struct {
		Model    string
		Stream   bool
		Messages []struct {
			Role    string
			Content json.RawMessage
		}
		Tools []struct {
			Name   string
			Schema json.RawMessage `json:"input_schema"`
		}
	}
	if err := json.Unmarshal(c.Body, &body); err != nil {
		return err
	}
	c.Model, c.stream = body.Model, body.Stream
	for _, t := range body.Tools {
		c.offer = append(c.offer, tool{name: t.Name, schema: t.Schema})
	}
	for _, message := range body.Messages {
		if message.Role != "user" {
			continue
		}
		var text string
		if json.Unmarshal(message.Content, &text) == nil {
			c.userText = append(c.userText, text)
			continue
		}
		var blocks []struct {
			Type, Text string
			CallID     string `json:"tool_use_id"`
			Content    texts
		}
		if err := json.Unmarshal(message.Content, &blocks); err != nil {
			return err
		}
		for _, block := range blocks {
			switch block.Type {
			case "text":
				c.userText = append(c.userText, block.Text)
			case "tool_result":
				c.addResult(block.CallID, block.Content.String())
			}
		}
	}
	// Claude can run an episode with no tools at all.
	c.Side = len(c.offer) == 0 && !slices.ContainsFunc(c.userText, fakecli.RoleLine().MatchString)
	return nil
}

func (messagesAPI) call(c *conversation, step fakecli.Step) fakecli.ToolCall {
	return c.offer.call(step, fakecli.ClaudeTools)
}

func (messagesAPI) reply(w http.ResponseWriter, c *conversation, r reply) {
	if r.overage {
		setSpentWindow(w.Header(), time.Now().Add(fakecli.OverageLasts), "allowed")
	}
	whole, stop := []json.RawMessage{}, "end_turn"
	var starts, deltas []json.RawMessage
	for _, text := range r.text {
		whole = append(whole, fakecli.JSONf(`{"type":"text","text":%s}`, text))
		starts = append(starts, fakecli.JSONf(`{"type":"text","text":""}`))
		deltas = append(deltas, fakecli.JSONf(`{"type":"text_delta","text":%s}`, text))
	}
	if call := r.call; call != nil {
		const block = `{"type":"tool_use","id":%s,"name":%s,"input":%s}`
		whole, stop = append(whole, fakecli.JSONf(block, call.ID, call.Name, call.Input)), "tool_use"
		starts = append(starts, fakecli.JSONf(block, call.ID, call.Name, struct{}{}))
		deltas = append(deltas, fakecli.JSONf(`{"type":"input_json_delta","partial_json":%s}`, string(call.Input)))
	}
	const message = `{"id":%s,"type":"message","role":"assistant","model":%s,"content":%s,"stop_reason":%s,"stop_sequence":null,"usage":{"input_tokens":%s,"output_tokens":%s}}`
	if !c.stream {
		sendJSON(w, http.StatusOK, fakecli.JSONf(message, "msg_"+r.id, c.Model, whole, stop, r.Input, r.Output))
		return
	}
	sendEvent(w, fakecli.JSONf(`{"type":"message_start","message":%s}`, fakecli.JSONf(message, "msg_"+r.id, c.Model, whole[:0], nil, r.Input, min(r.Output, 1))))
	for i := range starts {
		sendEvent(w, fakecli.JSONf(`{"type":"content_block_start","index":%s,"content_block":%s}`, i, starts[i]))
		sendEvent(w, fakecli.JSONf(`{"type":"content_block_delta","index":%s,"delta":%s}`, i, deltas[i]))
		sendEvent(w, fakecli.JSONf(`{"type":"content_block_stop","index":%s}`, i))
	}
	sendEvent(w, fakecli.JSONf(`{"type":"message_delta","delta":{"stop_reason":%s,"stop_sequence":null},"usage":{"output_tokens":%s}}`, stop, r.Output))
	sendEvent(w, fakecli.JSONf(`{"type":"message_stop"}`))
}

func (messagesAPI) fail(w http.ResponseWriter, fault fakecli.Fault) {
	if fault.Kind == fakecli.UsageLimit {
		setSpentWindow(w.Header(), fault.ResetAt(), "rejected")
	}
	e := fault.In(fakecli.AnthropicErrors)
	sendJSON(w, e.Status, fakecli.JSONf(`{"type":"error","error":{"type":%s,"message":%s}}`, e.Code, e.Message))
}

// setSpentWindow sets the headers that Claude turns into a rate_limit_event.
func setSpentWindow(header http.Header, reset time.Time, overageStatus string) {
	const prefix = "Anthropic-Ratelimit-Unified-"
	header.Set(prefix+"Status", "rejected")
	header.Set(prefix+"Reset", strconv.FormatInt(reset.Unix(), 10))
	header.Set(prefix+"Representative-Claim", "five_hour")
	header.Set(prefix+"Overage-Status", overageStatus)
}
