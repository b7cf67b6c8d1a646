package fakecli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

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

func (geminiAPI) call(c *conversation, step Step) toolCall { return c.offer.call(step, geminiTools) }

func (geminiAPI) reply(w http.ResponseWriter, c *conversation, r reply) {
	parts := []json.RawMessage{}
	if len(r.text) > 0 {
		parts = append(parts, jsonf(`{"text":%s}`, strings.Join(r.text, "\n\n")))
	}
	if r.call != nil {
		parts = append(parts, jsonf(`{"functionCall":{"id":%s,"name":%s,"args":%s}}`, r.call.id, r.call.name, r.call.input))
	}
	response := jsonf(`{"candidates":[{"index":0,"content":{"role":"model","parts":%s},"finishReason":"STOP"}],`+
		`"usageMetadata":{"promptTokenCount":%s,"candidatesTokenCount":%s,"totalTokenCount":%s},"modelVersion":%s,"responseId":%s}`,
		parts, r.input, r.output, r.input+r.output, c.Model, r.id)
	if c.stream {
		sendEvent(w, response)
	} else {
		sendJSON(w, http.StatusOK, response)
	}
}

var googleErrors = map[FaultKind]apiError{
	RateLimit:       {429, "RESOURCE_EXHAUSTED", "You exceeded your current quota, please check your plan and billing details."},
	UsageLimit:      {429, "RESOURCE_EXHAUSTED", "You have exhausted your daily quota on this model."},
	NoCredit:        {429, "RESOURCE_EXHAUSTED", "You have exhausted your daily quota on this model."},
	Overloaded:      {503, "UNAVAILABLE", "The model is overloaded. Please try again later."},
	BadKey:          {401, "UNAUTHENTICATED", "API key not valid. Please pass a valid API key."},
	UnknownModel:    {404, "NOT_FOUND", "models/unknown is not found for API version v1beta, or is not supported for generateContent."},
	ContextOverflow: {400, "INVALID_ARGUMENT", "The input token count (1200000) exceeds the maximum number of tokens allowed (1048576)."},
	ServerError:     {500, "INTERNAL", "An internal error has occurred."},
}

func (geminiAPI) fail(w http.ResponseWriter, fault Fault) {
	const quota = `{"@type":"type.googleapis.com/google.rpc.QuotaFailure","violations":[{"quotaId":%s}]}`
	details := []json.RawMessage{}
	switch fault.Kind {
	case UsageLimit, NoCredit:
		details = append(details, jsonf(quota, "GenerateRequestsPerDayPerProjectPerModel"))
	case RateLimit:
		details = append(details, jsonf(quota, "GenerateRequestsPerMinutePerProjectPerModel"))
	}
	if fault.RetryAfter > 0 {
		details = append(details, jsonf(`{"@type":"type.googleapis.com/google.rpc.RetryInfo","retryDelay":%s}`, fmt.Sprint(fault.retrySeconds(), "s")))
	}
	e := fault.in(googleErrors)
	sendJSON(w, e.status, jsonf(`{"error":{"code":%s,"message":%s,"status":%s,"details":%s}}`, e.status, e.message, e.code, details))
}
