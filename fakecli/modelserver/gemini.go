package modelserver

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	"github.com/vigil/vigil/fakecli"
	"github.com/vigil/vigil/internal/text/match"
)

// geminiAPI is Google's generateContent API.
type geminiAPI struct{}

var geminiPath = match.Regexp(`/models/([^/]+):(streamG|g)enerateContent$`)

func (geminiAPI) parse(c *conversation) error {
	var body struct {
		Contents []struct {
			Role  string
			Parts []struct {
				Text             string
				FunctionResponse *struct {
					ID       string
					Response json.RawMessage
				}
			}
		}
		Tools []struct {
			FunctionDeclarations []struct {
				Name       string
				Parameters json.RawMessage
			}
		}
	}
	if err := json.Unmarshal(c.Body, &body); err != nil {
		return err
	}
	c.Model, c.stream = geminiPath().FindStringSubmatch(c.Path)[1], strings.HasSuffix(c.Path, ":streamGenerateContent")
	for _, group := range body.Tools {
		for _, t := range group.FunctionDeclarations {
			c.offer = append(c.offer, tool{name: t.Name, schema: t.Parameters})
		}
	}
	for _, content := range body.Contents {
		for _, part := range content.Parts {
			if result := part.FunctionResponse; result != nil {
				// A response of another shape is kept as JSON.
				var response struct{ Output, Error string }
				_ = json.Unmarshal(result.Response, &response)
				c.addResult(result.ID, cmp.Or(response.Output+response.Error, string(result.Response)))
			} else if content.Role == "user" {
				c.userText = append(c.userText, part.Text)
			}
		}
	}
	c.Side = !c.stream || len(c.offer) == 0
	return nil
}

func (geminiAPI) call(c *conversation, step fakecli.Step) fakecli.ToolCall {
	return c.offer.call(step, fakecli.GeminiTools)
}

func (geminiAPI) reply(w http.ResponseWriter, c *conversation, r reply) {
	parts := []json.RawMessage{}
	if len(r.text) > 0 {
		parts = append(parts, fakecli.JSONf(`{"text":%s}`, strings.Join(r.text, "\n\n")))
	}
	if r.call != nil {
		parts = append(parts, fakecli.JSONf(`{"functionCall":{"id":%s,"name":%s,"args":%s}}`, r.call.ID, r.call.Name, r.call.Input))
	}
	response := fakecli.JSONf(`{"candidates":[{"index":0,"content":{"role":"model","parts":%s},"finishReason":"STOP"}],`+
		`"usageMetadata":{"promptTokenCount":%s,"candidatesTokenCount":%s,"totalTokenCount":%s},"modelVersion":%s,"responseId":%s}`,
		parts, r.Input, r.Output, r.Input+r.Output, c.Model, r.id)
	if c.stream {
		sendEvent(w, response)
	} else {
		sendJSON(w, http.StatusOK, response)
	}
}

func (geminiAPI) fail(w http.ResponseWriter, fault fakecli.Fault) {
	const quota = `{"@type":"type.googleapis.com/google.rpc.QuotaFailure","violations":[{"quotaId":%s}]}`
	details := []json.RawMessage{}
	switch fault.Kind {
	case fakecli.UsageLimit, fakecli.NoCredit:
		details = append(details, fakecli.JSONf(quota, "GenerateRequestsPerDayPerProjectPerModel"))
	case fakecli.RateLimit:
		details = append(details, fakecli.JSONf(quota, "GenerateRequestsPerMinutePerProjectPerModel"))
	}
	if fault.RetryAfter > 0 {
		details = append(details, fakecli.JSONf(`{"@type":"type.googleapis.com/google.rpc.RetryInfo","retryDelay":%s}`, fmt.Sprint(fault.RetrySeconds(), "s")))
	}
	e := fault.In(fakecli.GoogleErrors)
	sendJSON(w, e.Status, fakecli.JSONf(`{"error":{"code":%s,"message":%s,"status":%s,"details":%s}}`, e.Status, e.Message, e.Code, details))
}
