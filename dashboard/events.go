package dashboard

import (
	"net/http"

	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/text/clip"
	"github.com/vigil/vigil/runtree/view"
)

const eventTextSize = 400

func listEvents(w http.ResponseWriter, r *http.Request, c *runIndex) error {
	q := query{r: r}
	after, limit, raw := int64(q.number("after", 0)), min(q.limit(defaultPage), maxPage), q.number("raw", 0) > 0
	if q.err != nil {
		return q.err
	}
	last := c.now().seq
	if last-after > int64(limit) {
		last = after + int64(limit)
		linkNext(w, r, "after", last)
	}
	events := []eventJSON{}
	err := c.reread(after, last, func(record state.Record, event eventJSON) error {
		if raw {
			event.Data = marshal(record.Event)
		}
		events = append(events, event)
		return nil
	})
	if err != nil {
		return err
	}
	return reply(w, events)
}

// describe puts a record on one line, given the state that it led to.
func describe(record state.Record, s *state.State) eventJSON {
	entry := view.Describe(record, s)
	event := eventJSON{Seq: record.Seq, At: record.At, Type: record.Type(), Round: s.Round.N, Tone: entry.Tone, Text: clip.Line(entry.Text, eventTextSize)}
	switch e := record.Event.(type) {
	case state.EpisodeStarted:
		event.Episode = e.N
	case state.EpisodeEnded:
		event.Episode = e.N
	case state.ToolDecided:
		event.Episode = e.Episode
	default:
	}
	return event
}
