package dashboard

import (
	"cmp"
	"net/http"
	"slices"

	"github.com/vigil/vigil/internal/text/clip"
	"github.com/vigil/vigil/runtree"
)

const spanTextSize = 160

// timeline is what a run spent its time on. Waits, gates and checks are taken
// from the state, so it needs no list of the records that can end them.
type timeline struct {
	spans []span
	// open holds the index of each kind's open span.
	open map[spanKind]int
	wait *runtree.Hold
	gate *runtree.Gate
	// encoded is the whole timeline, or nil after a record.
	encoded []byte
}

func (t *timeline) add(record runtree.Record, s *runtree.State) {
	t.encoded = nil
	ending := succeeded
	if _, ended := record.Event.(runtree.Ended); ended {
		ending = cutShort
	}
	if s.Wait != t.wait {
		t.finish(waitSpan, record, ending)
		if t.wait = s.Wait; s.Wait != nil {
			t.begin(record, s, span{Kind: waitSpan, Text: s.Wait.Failure.Message})
		}
	}
	if s.Gate != t.gate {
		t.finish(gateSpan, record, ending)
		if t.gate = s.Gate; s.Gate != nil {
			t.begin(record, s, span{Kind: gateSpan, Text: string(s.Gate.Kind) + ": " + s.Gate.Message})
		}
	}
	switch e := record.Event.(type) {
	case runtree.EpisodeStarted:
		t.begin(record, s, span{Kind: episodeSpan, Role: e.Role, Episode: e.N})
	case runtree.EpisodeEnded:
		t.finishEpisode(record, e, s)
	case runtree.ChecksStarted:
		if len(s.Settings.Checks) > 0 {
			t.begin(record, s, span{Kind: checksSpan})
		}
	case runtree.Checked:
		t.finishChecks(record, e)
	case runtree.Commanded:
		if e.Refused == "" {
			t.mark(record, s, succeeded)
		}
	case runtree.Checkpointed:
		if e.Void {
			t.mark(record, s, failed)
		}
	case runtree.Ended:
		t.mark(record, s, cmp.Or(map[runtree.Status]outcome{runtree.Completed: succeeded, runtree.Failed: failed}[e.Status], cutShort))
	}
	if !s.Checking {
		t.finish(checksSpan, record, cutShort)
	}
}

func (t *timeline) begin(record runtree.Record, s *runtree.State, begun span) {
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
func (t *timeline) finish(kind spanKind, record runtree.Record, how outcome) *span {
	i, open := t.open[kind]
	if !open {
		return nil
	}
	delete(t.open, kind)
	finished := &t.spans[i]
	finished.End, finished.Outcome, finished.Changed = record.At, how, record.Seq
	return finished
}

func (t *timeline) mark(record runtree.Record, s *runtree.State, how outcome) {
	t.begin(record, s, span{Kind: markSpan, Text: describe(record, s.Round.N).Text})
	t.finish(markSpan, record, how)
}

func (t *timeline) finishEpisode(record runtree.Record, e runtree.EpisodeEnded, s *runtree.State) {
	end, how := episodeEnd(e, record.At)
	finished := t.finish(episodeSpan, record, how)
	if finished == nil {
		return
	}
	finished.End, finished.TotalCostUSD = end, (*dollars)(s.Usage.CostUSD)
	if how == failed || e.Audit != nil && !e.Audit.Passed {
		finished.Outcome, finished.Text = failed, clip.Line(describe(record, s.Round.N).Text, spanTextSize)
	}
}

func (t *timeline) finishChecks(record runtree.Record, e runtree.Checked) {
	finished := t.finish(checksSpan, record, succeeded)
	if text, tone := describeChecked(e); finished != nil && tone == bad {
		finished.Outcome, finished.Text = failed, clip.Line(text, spanTextSize)
	}
}

func getTimeline(w http.ResponseWriter, r *http.Request, c *chronicle) error {
	q := query{r: r}
	after := int64(q.number("after", 0))
	if q.err != nil {
		return q.err
	}
	return send(w, http.StatusOK, c.encodeTimeline(after))
}

func (c *chronicle) encodeTimeline(after int64) []byte {
	c.mu.Lock()
	defer c.mu.Unlock()
	if after == 0 {
		return c.wholeTimeline()
	}
	changed := slices.DeleteFunc(slices.Clone(c.timeline.spans), func(s span) bool { return s.Changed <= after })
	return encode(timelineJSON{Seq: c.latest.seq, Spans: orEmpty(changed)})
}

func (c *chronicle) wholeTimeline() []byte {
	t := &c.timeline
	if t.encoded == nil {
		t.encoded = encode(timelineJSON{Seq: c.latest.seq, Spans: orEmpty(t.spans)})
	}
	return t.encoded
}
