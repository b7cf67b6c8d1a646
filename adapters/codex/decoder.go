package codex

import (
	"strings"

	"github.com/vigil/vigil/adapters"
	"github.com/vigil/vigil/adapters/internal/decode"
	"github.com/vigil/vigil/adapters/internal/diagnose"
	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/text/match"
)

const (
	// preambleBytes stands in for the instructions, tools and prompt, which the stream does not show.
	preambleBytes = 40_000
	// maxOutputSent is about where Codex cuts a tool's output for the model.
	maxOutputSent = 40_000
	// maxOpenCalls bounds memory when calls are never closed.
	maxOpenCalls = 1024
)

type phase int

const (
	working phase = iota
	completed
	failed
	// waiting is Codex sitting out a refusal of its first request, for a time that it does not tell.
	// That is done unless more comes soon: the wait is better vigil's, and no work is lost.
	waiting
)

type decoder struct {
	phase   phase
	closing decode.Closing
	// lastError is the latest error, unless the model has been heard from since.
	lastError string
	// sandboxFault is why the sandbox could not start, and counts only if no command ever ran.
	sandboxFault string
	commandRan   bool

	open     map[string]bool
	meter    decode.Meter
	reported episode.Usage
}

func newDecoder() *decoder {
	d := &decoder{open: map[string]bool{}}
	d.meter.Sent(preambleBytes)
	return d
}

var (
	reconnecting = match.Regexp(`(?s)^Reconnecting\.\.\. [^(]*\((.*)\)$`)
	// lostConnection is retried at once: no server was there to ask for a wait.
	lostConnection = match.Regexp(`^(stream disconnected|Connection failed)`)
)

func (d *decoder) Line(line []byte) []episode.Step {
	var r record
	if !decode.JSON(line, &r) {
		return nil
	}
	switch r.Type {
	case "turn.started":
		d.phase, d.lastError = working, ""
		d.closing.Reset()
	case "item.started":
		return d.started(r.Item)
	case "item.completed":
		return d.finished(r.Item)
	case "error":
		d.noteError(r.Message)
		return diagnose.Notice(r.Message)
	case "turn.failed":
		d.phase, d.lastError = failed, r.Error.Message
	case "turn.completed":
		d.phase = completed
		if r.Usage != nil {
			d.reported = d.reported.Plus(r.Usage.usage())
		}
		return []episode.Step{decode.UsageStep(d.usage())}
	}
	return nil
}

func (d *decoder) noteError(message string) {
	if d.phase == completed || d.phase == failed {
		return
	}
	d.lastError = message
	if match := reconnecting().FindStringSubmatch(message); match != nil {
		d.lastError = match[1]
		if !lostConnection().MatchString(d.lastError) && d.usage() == (episode.Usage{}) {
			d.phase = waiting
		}
	}
}

func (d *decoder) countReply(bytes int) {
	d.meter.Said(bytes)
	if d.phase == working || d.phase == waiting {
		d.phase, d.lastError = working, ""
	}
}

func (d *decoder) started(i item) []episode.Step {
	call, ok := i.call()
	if !ok {
		return nil
	}
	// What was said before a call is commentary.
	d.closing.Reset()
	d.countReply(len(call.Tool) + len(call.Text) + len(call.Input))
	if len(d.open) < maxOpenCalls {
		d.open[i.ID] = true
	}
	return []episode.Step{call, decode.UsageStep(d.usage())}
}

func (d *decoder) finished(i item) []episode.Step {
	switch i.Type {
	case "error":
		return diagnose.Notice(i.Message)
	case "reasoning":
		d.countReply(len(i.Text))
		return nil
	case "agent_message":
		d.countReply(len(i.Text))
		d.closing.Add(i.Text)
		return []episode.Step{{Kind: episode.Text, Text: i.Text}}
	}
	call, ok := i.call()
	if !ok {
		return nil
	}
	var steps []episode.Step
	if !d.open[i.ID] {
		steps = append(steps, call)
	}
	delete(d.open, i.ID)
	result := episode.Step{Kind: episode.ToolResult, CallID: i.ID, Tool: call.Tool, Text: i.output(), IsError: i.Status != "completed" && i.Type != searchItem}
	result.Attached = i.images()
	d.meter.Sent(min(len(result.Text), maxOutputSent))
	if i.Type == commandItem {
		d.watchSandbox(result)
	}
	return append(steps, result)
}

func (d *decoder) watchSandbox(result episode.Step) {
	if result.IsError && (strings.HasPrefix(result.Text, "bwrap: ") || strings.HasPrefix(result.Text, "sandbox-exec: ")) {
		d.sandboxFault = diagnose.Message(result.Text)
	} else {
		d.commandRan = true
	}
}

func (d *decoder) usage() episode.Usage {
	if d.reported != (episode.Usage{}) {
		return d.reported
	}
	return d.meter.Usage()
}

func (d *decoder) Done() bool { return d.phase != working }

func (d *decoder) Outcome(exit adapters.Exit) episode.Outcome {
	outcome := episode.Outcome{Usage: d.usage()}
	switch {
	case d.phase == completed && d.sandboxFault != "" && !d.commandRan:
		outcome.Failure = &episode.Failure{Kind: episode.Other, Message: diagnose.Message(
			"Codex's sandbox could not start, so no command ran (" + d.sandboxFault + "); allow unprivileged user namespaces, or choose another agent")}
	case d.phase == failed && strings.Contains(d.lastError, dryRunKey):
		outcome.Failure = &episode.Failure{Kind: episode.Other,
			Message: "Codex did not load vigil's hook, so its model was not asked; vigil doctor shows whether its version is the tested one"}
	case d.phase == completed:
		return d.closing.Outcome(outcome.Usage)
	case d.phase == failed || d.lastError != "":
		outcome.Failure = diagnose.Classify(diagnose.Report{Message: d.lastError}, exit.At)
	default:
		outcome.Failure = diagnose.NoResult(exit)
	}
	return outcome
}
