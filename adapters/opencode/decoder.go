package opencode

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/vigil/vigil/adapters/internal/decode"
	"github.com/vigil/vigil/adapters/internal/diagnose"
	"github.com/vigil/vigil/internal/model/episode"
)

// The CLI may ride out a blip. Longer waits are vigil's, which can show and survive them.
const (
	maxRetries = 2
	maxWait    = 10 * time.Second
	// maxStalls bounds the two things that the CLI repeats without limit: asking
	// again after a reply with no ending, and compacting a context that stays too long.
	maxStalls  = 3
	maxAnswer  = 16 << 20
	maxServers = 256
)

// reply is one model response: a "step" to the CLI.
type reply struct {
	// worked leaves out the to-do list, which a model may tick off after its verdict.
	open, usedTools, worked bool
	// summary marks a compaction's, which looks just like an answer.
	summary bool
	text    []byte
	reason  string
}

// decoder reads the events of `opencode run --format json`, which has no result event.
type decoder struct {
	last    reply
	closing decode.Closing
	// fault is the latest error, until a new reply shows that the CLI got past it.
	fault  *fault
	gaveUp bool
	// stalls counts unended replies and overflows since the model last got anywhere.
	stalls      int
	usage       episode.Usage
	serversDown []string
}

func (d *decoder) GaveUp() bool { return d.gaveUp }

func (d *decoder) FailedServers(declared []string, _ string) []string {
	return slices.DeleteFunc(declared, func(name string) bool { return !slices.Contains(d.serversDown, name) })
}

func (d *decoder) HookShouldBeLoaded() bool { return d.last.open }

func (d *decoder) Done() bool {
	if d.fault != nil {
		return d.gaveUp || d.fault.endsEpisode()
	}
	return d.last.isAnswer()
}

// isAnswer minds the tools, since some providers end a reply that calls one with "stop".
func (r reply) isAnswer() bool { return r.reason == "stop" && !r.usedTools && !r.summary }

func (d *decoder) Line(line []byte) []episode.Step {
	var r record
	if d.gaveUp || json.Unmarshal(line, &r) != nil {
		return nil
	}
	switch r.Type {
	case "step_start":
		restartsSummary := d.last.open && d.last.summary
		followsOverflow := d.fault != nil && d.fault.Name == contextOverflow
		// A reply that starts again after a cut connection is still the same one.
		summary := restartsSummary || followsOverflow
		d.last, d.fault = reply{open: true, summary: summary}, nil
	case "text":
		return d.text(r.Part)
	case "tool_use":
		d.last.usedTools = true
		d.last.worked = d.last.worked || r.Part.Tool != "todowrite"
		return r.Part.toolSteps()
	case "step_finish":
		return d.finishReply(r.Part)
	case "server_failed":
		d.serversDown = append(d.serversDown[max(0, len(d.serversDown)-maxServers):], r.Server)
	case "retry":
		return d.retry(r)
	case "error":
		d.fault = &r.Error
		if r.Error.Name == contextOverflow {
			d.countStall(r.Error)
		}
		return diagnose.Notice(r.Error.Data.Message)
	}
	return nil
}

func (d *decoder) text(p part) []episode.Step {
	if p.Synthetic {
		d.last.summary = true
		return diagnose.Notice("The conversation was compacted.")
	}
	if len(d.last.text) > maxAnswer {
		d.last.text = nil // a verdict comes last
	}
	if len(d.last.text) > 0 {
		d.last.text = append(d.last.text, "\n\n"...)
	}
	d.last.text = append(d.last.text, p.Text...)
	return []episode.Step{{Kind: episode.Text, Text: p.Text}}
}

func (d *decoder) finishReply(p part) []episode.Step {
	d.last.open, d.last.reason = false, p.Reason
	if d.last.worked || d.last.summary {
		d.closing.Reset()
	} else if p.Reason != "unknown" {
		d.closing.Add(string(d.last.text))
	}
	used := p.usage()
	switch {
	case p.Reason == "unknown" && !d.last.usedTools:
		used.Estimated = used.Tokens() == 0 // the count comes with the ending
		d.countStall(unendedReplies())
	case !d.last.summary:
		d.stalls = 0
	}
	d.usage = d.usage.Plus(used)
	return []episode.Step{decode.UsageStep(d.usage)}
}

func (d *decoder) countStall(cause fault) {
	d.stalls++
	if d.stalls > maxStalls {
		d.fault, d.gaveUp = &cause, true
	}
}

func (d *decoder) retry(r record) []episode.Step {
	// The CLI also retries a spent quota. The time of day does not bear on the kind.
	transient := r.Error.classify(time.Time{}).Kind.Transient()
	if !transient || r.Attempt > maxRetries || r.WaitMs > float64(maxWait.Milliseconds()) {
		d.fault, d.gaveUp = &r.Error, true
		return diagnose.Notice(r.Error.Data.Message)
	}
	return diagnose.Notice(fmt.Sprintf("Retry %d: %s", r.Attempt, r.Error.Data.Message))
}
