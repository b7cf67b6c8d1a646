package gemini

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/vigil/vigil/adapters"
	"github.com/vigil/vigil/adapters/internal/decode"
	"github.com/vigil/vigil/adapters/internal/diagnose"
	"github.com/vigil/vigil/internal/model/episode"
)

const (
	// preambleBytes stands in for the instructions and tools, which the stream does not show.
	preambleBytes = 25_000
	// maxAnswer bounds the text that is kept. The end stays, as verdicts come last.
	maxAnswer = 2 << 20
	// exitNoLogin is the exit code of a CLI that could not sign in.
	exitNoLogin = 41
)

type decoder struct {
	// reply is what the model has said since the last tool event, in deltas. The
	// first shown bytes of it have become a step.
	reply []byte
	shown int
	// lastError is the CLI's last error, which a failed result does not repeat.
	lastError          string
	result             *record
	meter              decode.Meter
	hookShouldBeLoaded bool
}

func (d *decoder) FailedServers(declared []string, stderr string) []string {
	if len(declared) == 0 || !strings.Contains(stderr, "MCP issues detected") {
		return nil
	}
	return []string{strings.Join(declared, " or ")}
}

func (d *decoder) Line(line []byte) []episode.Step {
	var r record
	if !decode.JSON(line, &r) {
		return nil
	}
	switch r.Type {
	case "init":
		d.hookShouldBeLoaded = strings.HasPrefix(r.Session, hookedSession)
	case "message":
		return d.message(r)
	case "tool_use":
		d.meter.Said(len(r.ToolName) + len(r.Parameters))
		call := episode.Step{Kind: episode.ToolCall, CallID: r.ToolID, Tool: r.ToolName, Text: decode.Subject(r.Parameters), Input: r.Parameters}
		return append(d.endCommentary(), call, decode.UsageStep(d.usage()))
	case "tool_result":
		output := cmp.Or(r.Output, r.Error.Message)
		d.meter.Sent(len(output))
		return append(d.endCommentary(), episode.Step{Kind: episode.ToolResult, CallID: r.ToolID, Text: output, IsError: r.Status != "success"})
	case "error":
		message := diagnose.Message(r.Message)
		if r.Severity == "error" {
			d.lastError = message
		}
		return append(d.show(), episode.Step{Kind: episode.Notice, Text: message})
	case "result":
		d.result = &r
		return append(d.show(), decode.UsageStep(d.usage()))
	}
	return nil
}

func (d *decoder) message(r record) []episode.Step {
	if r.Role != "assistant" {
		d.meter.Sent(preambleBytes + len(r.Content))
		return nil
	}
	d.meter.Said(len(r.Content))
	d.reply = append(d.reply, r.Content...)
	if len(d.reply) < 2*maxAnswer {
		return nil
	}
	steps := d.show()
	d.reply = []byte(strings.ToValidUTF8(string(d.reply[len(d.reply)-maxAnswer:]), ""))
	d.shown = len(d.reply)
	return steps
}

// show makes one step of the deltas that have gathered.
func (d *decoder) show() []episode.Step {
	text := string(d.reply[d.shown:])
	d.shown = len(d.reply)
	if strings.TrimSpace(text) == "" {
		return nil
	}
	return []episode.Step{{Kind: episode.Text, Text: text}}
}

func (d *decoder) endCommentary() []episode.Step {
	steps := d.show()
	d.reply, d.shown, d.lastError = d.reply[:0], 0, ""
	return steps
}

func (d *decoder) usage() episode.Usage {
	if d.result != nil && d.result.Stats != nil && d.result.Stats.usage() != (episode.Usage{}) {
		return d.result.Stats.usage()
	}
	return d.meter.Usage()
}

// HookShouldBeLoaded holds from the first record, which comes after the SessionStart hook and before any request.
func (d *decoder) HookShouldBeLoaded() bool { return d.hookShouldBeLoaded }

func (d *decoder) Done() bool { return d.result != nil }

func (d *decoder) Outcome(exit adapters.Exit) episode.Outcome {
	outcome := episode.Outcome{Usage: d.usage()}
	switch r := d.result; {
	case r == nil:
		outcome.Failure = diagnose.NoResult(exit)
		if exit.Code == exitNoLogin && outcome.Failure.Kind == episode.Other {
			outcome.Failure.Kind = episode.Authentication
		}
	case r.Status != "success":
		outcome.Failure = d.failure(exit)
	case r.Stats != nil && len(r.Stats.Models) == 0 && outcome.Usage == (episode.Usage{}):
		outcome.Failure = &episode.Failure{Kind: episode.ContextOverflow, Message: "gemini sent no request, as it does when the prompt is too long for the model"}
	default:
		return diagnose.Answered(string(d.reply), outcome.Usage)
	}
	return outcome
}

// quotaAdvice follows every 429, and nothing else.
const quotaAdvice = "\nPlease wait and try again later."

func (d *decoder) failure(exit adapters.Exit) *episode.Failure {
	if d.result.Error.Message == "" && strings.Contains(d.lastError, "empty response") {
		return diagnose.EmptyAnswer()
	}
	message, _, limited := strings.Cut(cmp.Or(d.result.Error.Message, d.lastError), quotaAdvice)
	report := diagnose.Report{Message: message}
	if inner, ok := strings.CutPrefix(message, "[API Error: "); ok {
		report.Message = strings.TrimSuffix(inner, "]")
	}
	// The message names no status. The exit code is the status modulo 256.
	switch status := exit.Code + 256; {
	case limited:
		report.Fallback = episode.RateLimit
	case status == 401 || status == 403:
		report.Fallback = episode.Authentication
	case status >= 500 && status <= 504:
		report.Fallback = episode.Network
	}
	return diagnose.Classify(report, exit.At)
}

// record is one line of the CLI's stream-json.
type record struct {
	Type    string `json:"type"`
	Session string `json:"session_id"`
	Role    string `json:"role"`
	Content string `json:"content"`

	ToolName   string          `json:"tool_name"`
	ToolID     string          `json:"tool_id"`
	Parameters json.RawMessage `json:"parameters"`
	Output     string          `json:"output"`

	Status   string `json:"status"`
	Severity string `json:"severity"`
	Message  string `json:"message"`
	Error    struct {
		Message string `json:"message"`
	} `json:"error"`
	Stats *stats `json:"stats"`
}

// stats covers every model that the episode used. Input includes Cached.
type stats struct {
	Total  int64 `json:"total_tokens"`
	Input  int64 `json:"input_tokens"`
	Output int64 `json:"output_tokens"`
	Cached int64 `json:"cached"`
	// Models is empty if no request was made.
	Models map[string]struct{} `json:"models"`
}

// usage counts thinking, which shows only in the total, as the output it is billed as.
func (s stats) usage() episode.Usage {
	cached := max(s.Cached, 0)
	return episode.Usage{}.Plus(episode.Usage{InputTokens: s.Input - cached, OutputTokens: max(s.Output, s.Total-s.Input), CacheReadTokens: cached})
}
