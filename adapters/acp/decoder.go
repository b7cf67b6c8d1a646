package acp

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/vigil/vigil/adapters"
	"github.com/vigil/vigil/adapters/internal/decode"
	"github.com/vigil/vigil/adapters/internal/diagnose"
	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/text/clip"
)

const (
	// preambleBytes stands in for the instructions and tools, which the stream does not show.
	preambleBytes = 30_000
	maxMessage    = 2 << 20
	maxPrompt     = 10 << 20
	// authRequired is the protocol's own code. It has none for a rate limit, so agents use the HTTP status or none.
	authRequired = -32000
)

type decoder struct {
	// message is the pieces so far of the one with this id.
	message   strings.Builder
	messageID string
	closing   decode.Closing

	calls calls
	// shown and asked hold the ids of the open calls that have become a step, and that the agent asked about.
	shown, asked []string
	unasked      []string
	unusable     []string

	usage tally
	reply *promptReply
	fault *fault
}

func (d *decoder) Done() bool { return d.reply != nil || d.fault != nil }

func (d *decoder) FailedServers([]string, string) []string { return d.unusable }

func (d *decoder) Line(line []byte) []episode.Step {
	var r record
	var u update
	switch {
	case !decode.JSON(line, &r) || d.Done():
	case r.Sent > 0:
		d.usage.meter.Sent(preambleBytes + min(r.Sent, maxPrompt))
	case r.Unusable != "" && len(d.unusable) < maxCalls:
		d.unusable = append(d.unusable, r.Unusable)
	case r.Asked != nil && r.Denial != "":
		r.Asked.Status = "failed"
		return append(diagnose.Notice(r.Denial), d.toolUpdate(*r.Asked)...)
	case r.Asked != nil:
		d.asked = remember(d.asked, r.Asked.ID)
		r.Asked.Status = "in_progress"
		return d.toolUpdate(*r.Asked)
	case r.Error != nil:
		d.fault = r.Error
		return d.endMessage()
	case r.Reply != nil:
		var reply promptReply
		decode.JSON(r.Reply, &reply)
		if d.usage.endTurn(reply.usage()); !r.More {
			d.reply = &reply
		}
		return append(d.endMessage(), decode.UsageStep(d.usage.total()))
	case decode.JSON(r.Update, &u):
		return d.update(u)
	}
	return nil
}

func remember(ids []string, id string) []string { return append(ids[max(0, len(ids)-maxCalls):], id) }

func (d *decoder) update(u update) (steps []episode.Step) {
	var piece block
	decode.JSON(u.Content, &piece)
	switch u.Type {
	case "agent_message_chunk":
		if u.MessageID != d.messageID || d.message.Len() > maxMessage {
			steps, d.messageID = d.endMessage(), u.MessageID
		}
		isFirst := d.message.Len() == 0
		d.message.WriteString(piece.Text)
		if d.usage.meter.Said(len(piece.Text)); isFirst {
			steps = append(steps, decode.UsageStep(d.usage.total()))
		}
	case "agent_thought_chunk":
		d.usage.meter.Said(len(piece.Text))
	case "tool_call", "tool_call_update":
		return d.toolUpdate(u.call)
	case "usage_update":
		d.usage.context = u.Used
		// An agent that knows no price says zero.
		// With no rate at hand, a unit of any other currency counts as a dollar.
		if cost := u.Cost; cost != nil && cost.Amount > 0 {
			d.usage.costUSD, d.usage.foreign = &cost.Amount, !strings.EqualFold(cost.Currency, "USD")
		}
		return []episode.Step{decode.UsageStep(d.usage.total())}
	}
	return steps
}

func (d *decoder) endMessage() []episode.Step {
	text := d.message.String()
	if d.message.Reset(); strings.TrimSpace(text) == "" {
		return nil
	}
	d.closing.Add(text)
	return []episode.Step{{Kind: episode.Text, Text: text}}
}

// toolUpdate shows a call once it is under way, as an agent may announce one before it knows its input.
func (d *decoder) toolUpdate(next call) (steps []episode.Step) {
	c := d.calls.merge(next)
	if c.Status == "pending" && !c.isDescribed() {
		return nil
	}
	if !slices.Contains(d.shown, c.ID) {
		steps, d.shown = d.endMessage(), remember(d.shown, c.ID)
		d.closing.Reset()
		d.usage.called(len(c.Title) + len(c.Input))
		steps = append(steps, episode.Step{Kind: episode.ToolCall, CallID: c.ID, Tool: cmp.Or(c.Kind, "other"), Text: c.subject(), Input: c.Input}, decode.UsageStep(d.usage.total()))
	}
	if !c.ended() {
		return steps
	}
	result := episode.Step{Kind: episode.ToolResult, CallID: c.ID, IsError: c.Status == "failed"}
	for _, item := range c.items() {
		if result.Text += item.Content.Text; item.Content.Type == "image" {
			result.Attached = append(result.Attached, item.Content.Data)
		}
	}
	d.usage.meter.Sent(len(result.Text))
	// Hardly any agent asks before it reads.
	if looks := c.Kind == "read" || c.Kind == "search"; !looks && !slices.Contains(d.asked, c.ID) && len(d.unasked) < maxCalls {
		d.unasked = append(d.unasked, clip.Line(cmp.Or(c.Kind, "other")+" "+c.subject(), 200))
	}
	// An agent may use an id again. A failure is told twice after a denial, so that id is kept.
	if c.Status == "completed" {
		same := func(id string) bool { return id == c.ID }
		d.shown, d.asked = slices.DeleteFunc(d.shown, same), slices.DeleteFunc(d.asked, same)
	}
	return append(steps, result)
}

func (c call) isDescribed() bool {
	if c.Kind == "execute" {
		return c.command() != c.Title
	}
	return c.Input != nil
}

func (c call) subject() string {
	if c.Kind == "execute" {
		return c.command()
	}
	return cmp.Or(strings.Join(c.paths(), " "), c.Title)
}

func (d *decoder) Outcome(exit adapters.Exit) episode.Outcome {
	outcome := episode.Outcome{Usage: d.usage.total()}
	switch {
	case d.fault != nil:
		outcome.Failure = d.fault.classify(exit)
	case d.reply == nil:
		outcome.Failure = diagnose.NoResult(exit)
	case d.reply.StopReason == "end_turn", d.reply.StopReason == outOfTokens:
		outcome = d.closing.Outcome(outcome.Usage)
	default:
		outcome.Failure = &episode.Failure{Kind: episode.Other, Message: diagnose.Message(fmt.Sprintf("the turn ended as %q", d.reply.StopReason))}
	}
	outcome.Unasked = d.unasked
	return outcome
}

func (f fault) classify(exit adapters.Exit) *episode.Failure {
	report := diagnose.Report{Message: strings.TrimSpace(f.Message + " " + string(f.Data))}
	if f.Code >= http.StatusBadRequest && f.Code < 600 {
		report.Status = f.Code
	} else if f.Code == authRequired {
		report.Fallback = episode.Authentication
	}
	return diagnose.Classify(report, exit.At)
}
