package modelserver

import (
	"encoding/json"
	"net/http"
	"strings"
	"time"

	"github.com/vigil/vigil/fakecli"
)

// chatAPI is OpenAI's chat completions API.
type chatAPI struct{}

func (chatAPI) parse(c *conversation) error {
	var body struct {
		Model    string
		Stream   bool
		Messages []struct {
			Role    string
			Content texts
			CallID  string `json:"tool_call_id"`
		}
		Tools []struct {
			Function struct {
				Name       string
				Parameters json.RawMessage
			}
		}
	}
	if err := json.Unmarshal(c.Body, &body); err != nil {
		return err
	}
	c.Model, c.stream = body.Model, body.Stream
	for _, t := range body.Tools {
		c.offer = append(c.offer, tool{name: t.Function.Name, schema: t.Function.Parameters})
	}
	for _, message := range body.Messages {
		switch message.Role {
		case "user":
			c.userText = append(c.userText, message.Content...)
		case "tool":
			c.addResult(message.CallID, message.Content.String())
		}
	}
	c.Side = len(c.offer) == 0 || c.Header.Get("X-Deepseek-Harness-Compact") != ""
	return nil
}

func (chatAPI) call(c *conversation, step fakecli.Step) fakecli.ToolCall {
	return c.offer.call(step, fakecli.DshTools)
}

func (chatAPI) reply(w http.ResponseWriter, c *conversation, r reply) {
	text := strings.Join(r.text, "\n\n")
	message, finish := fakecli.JSONf(`{"role":"assistant","content":%s}`, text), "stop"
	if r.call != nil {
		message, finish = fakecli.JSONf(`{"role":"assistant","content":%s,"tool_calls":[{"index":0,"id":%s,"type":"function","function":{"name":%s,"arguments":%s}}]}`,
			text, r.call.ID, r.call.Name, string(r.call.Input)), "tool_calls"
	}
	used := fakecli.JSONf(`{"prompt_tokens":%s,"completion_tokens":%s,"total_tokens":%s}`, r.Input, r.Output, r.Input+r.Output)
	completion := func(object, field string, content, finish, used any) json.RawMessage {
		return fakecli.JSONf(`{"id":%s,"object":%s,"created":%s,"model":%s,"choices":[{"index":0,%s:%s,"finish_reason":%s}],"usage":%s}`,
			"chatcmpl-"+r.id, object, time.Now().Unix(), c.Model, field, content, finish, used)
	}
	if !c.stream {
		sendJSON(w, http.StatusOK, completion("chat.completion", "message", message, finish, used))
		return
	}
	sendEvent(w, completion("chat.completion.chunk", "delta", message, nil, nil))
	sendEvent(w, completion("chat.completion.chunk", "delta", struct{}{}, finish, used))
	sendEvent(w, json.RawMessage("[DONE]"))
}

func (chatAPI) fail(w http.ResponseWriter, fault fakecli.Fault) {
	e := fault.In(fakecli.OpenAIErrors)
	sendJSON(w, e.Status, e.OpenAIBody())
}
