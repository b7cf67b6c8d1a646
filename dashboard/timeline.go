package dashboard

import (
	"cmp"
	"net/http"
	"slices"

	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/text/clip"
	"github.com/vigil/vigil/runtree/view"
)

const spanTextSize = 160

// timeline is what a run spent its time on. Waits, gates and checks are taken
// from the state, so it needs no list of the records that can end them.
type timeline struct {
	spans []span
	// open holds the index of each kind's open span.
	open map[spanKind]int
	wait *state.Hold
	gate *state.Gate
}

func (t *timeline) add(record state.Record, s *state.State, event eventJSON) {
	ending := succeeded
	if _, ended := record.Event.(state.Ended); ended {
		ending = cutShort
	}
	if s.Providers.Wait != t.wait {
		t.finish(waitSpan, record, ending)
		t.wait = s.Providers.Wait
		if t.wait != nil {
			t.begin(record, s, span{Kind: waitSpan, Text: t.wait.Failure.Message})
		}
	}
	if s.Gates.Open != t.gate {
		t.finish(gateSpan, record, ending)
		t.gate = s.Gates.Open
		if t.gate != nil {
			t.begin(record, s, span{Kind: gateSpan, Text: string(t.gate.Kind) + ": " + t.gate.Message})
		}
	}
	switch e := record.Event.(type) {
	case state.EpisodeStarted:
		t.begin(record, s, span{Kind: episodeSpan, Role: e.Role, Episode: e.N})
	case state.EpisodeEnded:
		t.finishEpisode(record, e, s, event)
	case state.ChecksStarted, state.ClosingStarted, state.MeasureStarted:
		t.begin(record, s, span{Kind: checksSpan})
	case state.Checked, state.ClosingProof, state.ChecksAdded, state.Measured:
		t.finishChecks(record, event)
	case state.Commanded:
		if e.Refused == "" {
			t.mark(record, s, event, succeeded)
		}
	case state.Checkpointed:
		if e.Void {
			t.mark(record, s, event, failed)
		}
	case state.Ended:
		t.mark(record, s, event, cmp.Or(map[state.Status]outcome{state.Completed: succeeded, state.Failed: failed}[e.Status], cutShort))
	default: // No other kind matters here.
	}
	if !s.Checks.Running {
		t.finish(checksSpan, record, cutShort)
	}
}

func (t *timeline) begin(record state.Record, s *state.State, begun span) {
	t.finish(begun.Kind, record, cutShort)
	begun.ID, begun.Changed, begun.Round, begun.Start, begun.Outcome = record.Seq, record.Seq, s.Round.N, record.At, underWay
	begun.Text = clip.Line(begun.Text, spanTextSize)
	if t.open == nil {
		t.open = map[spanKind]int{}
	}
	t.open[begun.Kind] = len(t.spans)
	t.spans = append(t.spans, begun)
}

// finish gives nil if no span of the kind is open.
func (t *timeline) finish(kind spanKind, record state.Record, how outcome) *span {
	i, open := t.open[kind]
	if !open {
		return nil
	}
	delete(t.open, kind)
	finished := &t.spans[i]
	finished.End, finished.Outcome, finished.Changed = record.At, how, record.Seq
	return finished
}

func (t *timeline) mark(record state.Record, s *state.State, event eventJSON, how outcome) {
	t.begin(record, s, span{Kind: markSpan, Text: event.Text})
	t.finish(markSpan, record, how)
}

func (t *timeline) finishEpisode(record state.Record, e state.EpisodeEnded, s *state.State, event eventJSON) {
	end, how := episodeEnd(e, record.At)
	finished := t.finish(episodeSpan, record, how)
	if finished == nil {
		return
	}
	finished.End, finished.TotalCostUSD = end, s.Spending.Usage.CostUSD
	finished.costDoubts = costDoubts{s.Spending.Unpriced > 0, s.Spending.Usage.Estimated}
	if how == failed || e.Audit != nil && !e.Audit.Passed {
		finished.Outcome, finished.Text = failed, clip.Line(event.Text, spanTextSize)
	}
}

func (t *timeline) finishChecks(record state.Record, event eventJSON) {
	finished := t.finish(checksSpan, record, succeeded)
	if finished != nil && event.Tone == view.Bad {
		finished.Outcome, finished.Text = failed, clip.Line(event.Text, spanTextSize)
	}
}

func getTimeline(w http.ResponseWriter, r *http.Request, c *runIndex) error {
	q := query{r: r}
	after := int64(q.number("after", 0))
	if q.err != nil {
		return q.err
	}
	c.mu.Lock()
	changed := timelineJSON{Seq: c.latest.seq, Spans: orEmpty(slices.Clone(c.timeline.spans))}
	c.mu.Unlock()
	changed.Spans = slices.DeleteFunc(changed.Spans, func(s span) bool { return s.Changed <= after })
	return reply(w, changed)
}
