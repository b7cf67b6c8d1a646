package fakecli

import (
	"cmp"
	"encoding/json"
	"time"
)

// OverageLasts is how long the window behind Rule.Overage stays spent.
const OverageLasts = time.Hour

// ResetAt is rounded up to the whole second that providers give.
func (f Fault) ResetAt() time.Time {
	return time.Now().Add(cmp.Or(f.ResetIn, time.Hour) + time.Second - 1).Truncate(time.Second)
}

// RetrySeconds is RetryAfter, rounded up.
func (f Fault) RetrySeconds() int64 { return int64((f.RetryAfter + time.Second - 1) / time.Second) }

// APIError is a fault as one provider's API words it.
type APIError struct {
	Status        int
	Code, Message string
}

// In looks the fault up in a provider's table.
func (f Fault) In(table map[FaultKind]APIError) APIError {
	found := table[f.Kind]
	found.Message = cmp.Or(f.Message, found.Message)
	return found
}

// OpenAIBody is the error as the body of a response from OpenAI.
func (e APIError) OpenAIBody() json.RawMessage {
	return JSONf(`{"error":{"message":%s,"type":%s,"param":null,"code":%s}}`, e.Message, e.Code, e.Code)
}

// AnthropicErrors words each fault as Anthropic's API does.
var AnthropicErrors = map[FaultKind]APIError{
	RateLimit:       {429, "rate_limit_error", "This request would exceed your organization's rate limit."},
	UsageLimit:      {429, "rate_limit_error", "This request would exceed your account's rate limit."},
	Overloaded:      {529, "overloaded_error", "Overloaded"},
	BadKey:          {401, "authentication_error", "invalid x-api-key"},
	NoCredit:        {400, "invalid_request_error", "Your credit balance is too low to access the Anthropic API."},
	UnknownModel:    {404, "not_found_error", "model: not found"},
	ContextOverflow: {400, "invalid_request_error", "prompt is too long: 1200000 tokens > 1000000 maximum"},
	ServerError:     {500, "api_error", "Internal server error"},
}

// OpenAIErrors words each fault as OpenAI's APIs do.
var OpenAIErrors = map[FaultKind]APIError{
	RateLimit:       {429, "rate_limit_exceeded", "Rate limit reached for requests."},
	UsageLimit:      {429, "insufficient_quota", "You exceeded your current quota, please check your plan and billing details."},
	NoCredit:        {402, "insufficient_balance", "Insufficient Balance"},
	Overloaded:      {503, "server_is_overloaded", "The server is overloaded, please try again later."},
	BadKey:          {401, "invalid_api_key", "Incorrect API key provided."},
	UnknownModel:    {404, "model_not_found", "The model `unknown` does not exist or you do not have access to it."},
	ContextOverflow: {400, "context_length_exceeded", "This model's maximum context length is 131072 tokens. However, you requested 200000 tokens."},
	ServerError:     {500, "server_error", "The server had an error while processing your request."},
}

// GoogleErrors words each fault as Google's API does.
var GoogleErrors = map[FaultKind]APIError{
	RateLimit:       {429, "RESOURCE_EXHAUSTED", "You exceeded your current quota, please check your plan and billing details."},
	UsageLimit:      {429, "RESOURCE_EXHAUSTED", "You have exhausted your daily quota on this model."},
	NoCredit:        {429, "RESOURCE_EXHAUSTED", "You have exhausted your daily quota on this model."},
	Overloaded:      {503, "UNAVAILABLE", "The model is overloaded. Please try again later."},
	BadKey:          {401, "UNAUTHENTICATED", "API key not valid. Please pass a valid API key."},
	UnknownModel:    {404, "NOT_FOUND", "models/unknown is not found for API version v1beta, or is not supported for generateContent."},
	ContextOverflow: {400, "INVALID_ARGUMENT", "The input token count (1200000) exceeds the maximum number of tokens allowed (1048576)."},
	ServerError:     {500, "INTERNAL", "An internal error has occurred."},
}
