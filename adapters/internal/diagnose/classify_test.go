package diagnose

import (
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/vigil/vigil/adapters"
	"github.com/vigil/vigil/internal/model/episode"
)

var now = time.Date(2026, time.January, 10, 12, 0, 0, 0, time.UTC) // a Saturday

func TestWordsDecideTheKind(t *testing.T) {
	const advice = "\nPlease wait and try again later. To increase your limits, request a quota increase through AI Studio"
	for want, messages := range map[episode.FailureKind][]string{
		episode.RateLimit: {
			"You've hit your limit · resets 5pm (Europe/Vilnius)",
			"You've hit your session limit · resets 3:40am (America/Denver)",
			"You’ve hit your usage limit. Visit https://chatgpt.com/settings/usage to purchase more credits or try again at 11:00 AM.",
			"You have exhausted your capacity on this model. Your quota will reset after 6h22m0s.",
			"Server is temporarily limiting requests (not your usage limit)",
			"API Error: 529",
			"Claude AI usage limit reached|1768050000",
			"5-hour limit reached ∙ resets 3pm",
			"You're out of extra usage · resets 5pm",
			"exceeded retry limit, last status: 429 Too Many Requests",
			"rate limit exceeded: slow down",
			"Selected model is at capacity. Please try a different model.",
			"[API Error: The model is overloaded. Please try again later.]",
			"[API Error: You exceeded your current quota, please check your plan and billing details. Please retry in 3s.]" + advice,
			"[API Error: Resource has been exhausted (e.g. check quota).]" + advice,
			"Quota exceeded for quota metric 'Generate requests per minute'",
			"Rate limit reached on requests per day (RPD). Add a payment method at /account/billing.",
			"Request too large for gpt-5 on tokens per min (TPM): rate_limit_exceeded",
			`{"type":"error","error":{"type":"overloaded_error","message":"Overloaded"}}`,
		},
		episode.Quota: {
			"You've hit your org's monthly usage limit",
			"You’ve hit your monthly spend limit · resets Feb 1",
			"Your credit balance is too low",
			"402 Insufficient Balance",
			"Quota exceeded. Check your plan and billing details.",
			"API Error: 429 You exceeded your current quota, please check your plan and billing details.",
			"[API Error: You have exhausted your daily quota on this model.]" + advice,
			"Quota exceeded for metric: requests_per_day. Please retry in 30s.",
			"API Error: 400 You have reached your specified API usage limits. You will regain access on 2027-01-01 at 00:00 UTC.",
			"Billing hard limit has been reached",
			"unexpected status 402 Payment Required",
		},
		episode.Authentication: {
			"Not logged in · Please run /login",
			"OAuth token has expired",
			"OAuth session expired and could not be refreshed",
			"Invalid API key · Fix external API key",
			"unexpected status 401 Unauthorized: Incorrect API key provided",
			"Missing environment variable: `CODEX_API_KEY`.",
			"[API Error: API key not valid. Please pass a valid API key.]",
			"When using Gemini API, you must specify the GEMINI_API_KEY environment variable.",
			"Invalid auth method selected.",
			"dsh: MISSING_CREDENTIAL: llm-deepseek: no API key for provider route",
			"Authentication Fails (no key)",
			"API Error: 403 Your API key does not have permission to use the specified resource.",
		},
		episode.ModelUnavailable: {
			"The model `gpt-5.5-nope` does not exist or you do not have access to it.",
			"[API Error: models/gemini-nope is not found for API version v1beta]",
			"There's an issue with the selected model (claude-nope-1).",
			"ProviderModelNotFoundError",
			"API Error: 403 Project does not have access to model gpt-5",
		},
		episode.ContextOverflow: {
			"Prompt is too long · the request is ~1200000 tokens (limit 1000000)",
			"Codex ran out of room in the model's context window.",
			"This model's maximum context length is 131072 tokens. However, you requested 429 more.",
			"[API Error: The input token count (1200000) exceeds the maximum number of tokens allowed (1048576).]",
			"Input exceeds the maximum length of 1048576 characters. (code -32602)",
			"API Error: 413",
		},
		episode.Network: {
			"API Error: Connection refused — a firewall or proxy may be blocking it (ECONNREFUSED)",
			"Request timed out. If the API is slow to answer, set API_TIMEOUT_MS above 2000.",
			"Connection failed: error sending request",
			"stream disconnected before completion: idle timeout waiting for SSE",
			"We’re currently experiencing high demand, which may cause temporary errors.",
			"unexpected status 503 Service Unavailable",
			"[API Error: exception TypeError: fetch failed sending request]",
			"[API Error: An internal error has occurred.]",
			"[API Error: terminated]",
			"SSE stream ended without [DONE]",
			"curl: (6) Could not resolve host: api.example.com",
		},
		episode.Other: {
			"API Error: 400 messages: something is malformed",
			"API Error: Claude's response exceeded the 128000 output token maximum.",
			"Reached maximum budget ($0.1)",
			"Reached max session turns for this session.",
			"syntax error at line 429, column 401",
			"processed 500 files in 503 ms",
			"No module named 'ratelimit'",
			"write /tmp/out: disk quota exceeded",
			"",
		},
	} {
		for _, message := range messages {
			if got := Classify(Report{Message: message}, now); got.Kind != want {
				t.Errorf("%q is %s, want %s", message, got.Kind, want)
			}
		}
	}
}

func TestFieldsAndWords(t *testing.T) {
	later := now.Add(time.Hour)
	for name, c := range map[string]struct {
		report Report
		want   episode.Failure
	}{
		"a 503 stays a server fault": {Report{Status: 503, Message: "The server is overloaded"}, episode.Failure{Kind: episode.Network}},
		"a bare 429":                 {Report{Status: 429}, episode.Failure{Kind: episode.RateLimit}},
		"a bare 404":                 {Report{Status: 404}, episode.Failure{Kind: episode.ModelUnavailable}},
		"the detail counts":          {Report{Status: 429, Message: "No.", Detail: "insufficient_quota"}, episode.Failure{Kind: episode.Quota}},
		"a verdict wins":             {Report{Status: 429, Kind: episode.Quota}, episode.Failure{Kind: episode.Quota}},
		"a fallback loses":           {Report{Status: 401, Fallback: episode.Network}, episode.Failure{Kind: episode.Authentication}},
		"a fallback stands in":       {Report{Message: "Hm.", Fallback: episode.Network}, episode.Failure{Kind: episode.Network}},
		"a field beats prose":        {Report{Status: 429, Message: "resets 5pm", ResetAt: later}, episode.Failure{Kind: episode.RateLimit, ResetAt: later}},
		"a header beats prose":       {Report{Status: 429, Message: "retry in 2s", RetryAfter: time.Minute}, episode.Failure{Kind: episode.RateLimit, RetryAfter: time.Minute}},
		"a delay":                    {Report{Status: 429, Message: "Please try again in 1.5s."}, episode.Failure{Kind: episode.RateLimit, RetryAfter: 1500 * time.Millisecond}},
		"a reset as a delay":         {Report{Status: 429, Message: "Your quota will reset after 1h0m0s."}, episode.Failure{Kind: episode.RateLimit, ResetAt: later}},
		"a window as a delay":        {Report{Message: "You've hit your usage limit. Try again in 60 minutes."}, episode.Failure{Kind: episode.RateLimit, ResetAt: later}},
		"no wait cures a login":      {Report{Status: 401, Message: "retry in 2s", RetryAfter: time.Minute}, episode.Failure{Kind: episode.Authentication}},
	} {
		got := *Classify(c.report, now)
		if c.want.Message = got.Message; got != c.want || got.Message == "" {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}

func TestNoResult(t *testing.T) {
	const traceback = "warning: rate limited, retrying\nTraceback (most recent call last):\n" +
		"  File \"rate_limit.py\", line 429, in call\n    if status == 429: raise RateLimitError(body['x'])\n"
	for name, c := range map[string]struct {
		exit  adapters.Exit
		kind  episode.FailureKind
		cause episode.Cause
		says  string
	}{
		"silent":                   {adapters.Exit{Code: 3}, episode.Other, "", "code 3"},
		"unknown":                  {adapters.Exit{Code: -1, Unknown: true}, episode.Other, "", "ended before"},
		"signal":                   {adapters.Exit{Code: -1, Signal: "SIGKILL", Stderr: "rate limited"}, episode.Other, episode.Killed, "SIGKILL"},
		"137":                      {adapters.Exit{Code: 137}, episode.Other, episode.Killed, "137"},
		"143":                      {adapters.Exit{Code: 143}, episode.Other, episode.Killed, "143"},
		"144 is no signal":         {adapters.Exit{Code: 144}, episode.Other, "", "144"},
		"coloured":                 {adapters.Exit{Code: 1, Stderr: "\x1b[31mNot \x1b[1mlogged in\x1b[0m\r\n"}, episode.Authentication, "", "Not logged in"},
		"a crash in retry code":    {adapters.Exit{Code: 1, Stderr: traceback + "KeyError: 'x'\n"}, episode.Other, "", "line 429"},
		"a crash from the limit":   {adapters.Exit{Code: 1, Stderr: traceback + "openai.RateLimitError: Error code: 429\n"}, episode.RateLimit, "", "RateLimitError"},
		"trouble it lived through": {adapters.Exit{Code: 1, Stderr: "HTTP 429, retrying\nfatal: no such file\n"}, episode.Other, "", "no such file"},
		"a stack after the reason": {adapters.Exit{Code: 1, Stderr: "Error: fetch failed\n" + strings.Repeat("    at f (x.js:401:1)\n", 30)}, episode.Network, "", "fetch failed"},
	} {
		if got := NoResult(c.exit); got.Kind != c.kind || got.Cause != c.cause || !strings.Contains(got.Message, c.says) {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestAnswered(t *testing.T) {
	usage := episode.Usage{InputTokens: 7}
	if got := Answered(" \n", usage); got.Failure == nil || got.Failure.Cause != episode.EmptyAnswer || got.Usage != usage {
		t.Errorf("a blank answer gives %+v", got)
	}
	if got := Answered("API Error: 429", usage); got.Failure != nil || got.Answer != "API Error: 429" || got.Usage != usage {
		t.Errorf("an answer gives %+v", got)
	}
}

func FuzzClassify(f *testing.F) {
	f.Add(429, "You've hit your limit · resets Jan 15th, 2027 8:05am (Europe/Berlin)")
	f.Add(0, "rate limit: retry in 99999999999999999999 days|9999999999")
	f.Add(429, "resets 9999-12-31T23:59:59+99:99")
	f.Add(500, strings.Repeat("é\xff", MaxMessage/4))
	f.Fuzz(func(t *testing.T, status int, text string) {
		for _, got := range []*episode.Failure{Classify(Report{Status: status, Message: text}, now), classifyText(text, now)} {
			if got.Kind == "" || got.Message == "" || len(got.Message) > MaxMessage || !utf8.ValidString(got.Message) || got.RetryAfter < 0 {
				t.Errorf("got %+v", got)
			}
			if _, err := got.ResetAt.MarshalJSON(); err != nil {
				t.Errorf("the reset time cannot be stored: %v", err)
			}
		}
		if delay := parseRetryAfter(text, now); delay < 0 || delay > maxDelay {
			t.Errorf("RetryAfter is %v", delay)
		}
	})
}
