package report

import (
	"slices"
	"time"

	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/model/state"
)

// tally gathers from the journal what the state, which is bounded, does not keep.
type tally struct {
	*Report
	state *state.State
	// These are as the last record left them.
	status   state.Status
	at       time.Time
	unpriced int
	choice   settings.Choice

	denials map[Denial]int
}

func (t *tally) add(record state.Record) {
	t.waitUntil(record.At)
	switch e := record.Event.(type) {
	case state.EpisodeStarted:
		t.choice = e.Choice
	case state.EpisodeEnded:
		t.episodeEnded(e)
	case state.ToolDecided:
		if e.Decision == settings.Deny {
			t.deny(Denial{Call: e.Call, Reason: e.Reason})
		}
	case state.Escalated:
		t.Escalations = append(t.Escalations, Escalation{Choice: e.Choice, FromRound: t.state.Round.N + 1})
	case state.Deescalated:
		if last := len(t.Escalations) - 1; last >= 0 {
			t.Escalations[last].BackInRound = t.state.Round.N + 1
		}
	default: // No other kind matters here.
	}
	if trials := t.state.Metric.Trials; len(trials) > 0 && (len(t.Trials) == 0 || t.Trials[len(t.Trials)-1].Round < trials[len(trials)-1].Round) {
		t.Trials = append(t.Trials, trials[len(trials)-1])
	}
	t.status, t.at, t.unpriced = t.state.Status, record.At, t.state.Spending.Unpriced
}

func (t *tally) waitUntil(at time.Time) {
	switch waited := max(at.Sub(t.at), 0).Seconds(); t.status {
	case state.Waiting:
		t.Time.Gate += waited
	case state.Queued:
		t.Time.Queued += waited
	}
}

func (t *tally) episodeEnded(e state.EpisodeEnded) {
	role := t.role(e.Role)
	if !slices.Contains(role.PlayedBy, t.choice) {
		role.PlayedBy = append(role.PlayedBy, t.choice)
	}
	role.Episodes++
	role.Seconds += e.Took.Seconds()
	role.Cost.add(e.Usage, t.state.Spending.Unpriced-t.unpriced)
	t.Cost.add(e.Usage, t.state.Spending.Unpriced-t.unpriced)

	if made := t.state.Contract.Assumptions; len(made) > 0 {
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
