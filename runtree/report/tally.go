package report

import (
	"slices"
	"time"

	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/runtree"
)

// tally gathers from the journal what the state, which is bounded, does not keep.
type tally struct {
	*Report
	state *runtree.State
	// These are as the last record left them.
	status   runtree.Status
	at       time.Time
	unpriced int
	playing  settings.Choice

	denials map[Denial]int
}

func newTally(r *Report, state *runtree.State) *tally {
	return &tally{Report: r, state: state, status: state.Status, at: state.UpdatedAt, denials: map[Denial]int{}}
}

func (t *tally) add(record runtree.Record) {
	t.waitUntil(record.At)
	switch e := record.Event.(type) {
	case runtree.EpisodeStarted:
		t.playing = e.Choice
	case runtree.EpisodeEnded:
		t.episodeEnded(e)
	case runtree.ToolDecided:
		if e.Decision == settings.Deny {
			t.deny(Denial{Call: e.Call, Reason: e.Reason})
		}
	case runtree.Escalated:
		t.Escalations = append(t.Escalations, Escalation{Choice: e.Choice, FromRound: t.state.Round.N + 1})
	case runtree.Deescalated:
		if last := len(t.Escalations) - 1; last >= 0 {
			t.Escalations[last].BackInRound = t.state.Round.N + 1
		}
	}
	t.status, t.at, t.unpriced = t.state.Status, record.At, t.state.Unpriced
}

func (t *tally) waitUntil(at time.Time) {
	switch waited := max(at.Sub(t.at), 0).Seconds(); t.status {
	case runtree.Waiting:
		t.Time.Gate += waited
	case runtree.Queued:
		t.Time.Queued += waited
	}
}

func (t *tally) episodeEnded(e runtree.EpisodeEnded) {
	i := slices.IndexFunc(t.Roles, func(r Role) bool { return r.Role == e.Role })
	if i < 0 {
		i, t.Roles = len(t.Roles), append(t.Roles, Role{Role: e.Role})
	}
	role := &t.Roles[i]
	if !slices.Contains(role.PlayedBy, t.playing) {
		role.PlayedBy = append(role.PlayedBy, t.playing)
	}
	role.Episodes++
	role.Seconds += e.Took.Seconds()
	role.Cost.add(e.Usage, t.state.Unpriced-t.unpriced)
	t.Cost.add(e.Usage, t.state.Unpriced-t.unpriced)

	if made := t.state.Assumptions; len(made) > 0 {
		if newest := Assumption(made[len(made)-1]); !slices.Contains(t.Assumptions, newest) {
			t.Assumptions = append(t.Assumptions, newest)
		}
	}
}

func (t *tally) deny(denial Denial) {
	i, seen := t.denials[denial]
	if !seen {
		i = len(t.Denied)
		t.denials[denial], t.Denied = i, append(t.Denied, denial)
	}
	t.Denied[i].Times++
}
