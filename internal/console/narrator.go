package console

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/vigil/vigil/runtree"
)

// Narrator tells a run's journal as it happens, or as it happened.
type Narrator struct {
	screen *Screen
	run    *runtree.Run
	reader *runtree.Reader
	// After is the last record that is passed over in silence.
	After int64
	// Verbose adds what the agents said and what their tools returned.
	Verbose bool

	// passedInto is the episode that is open after the silent records, until its steps are taken up.
	passedInto int

	at      time.Time
	steps   *stepTail
	workers int
}

// NewNarrator starts at the beginning of the journal.
func NewNarrator(screen *Screen, run *runtree.Run) *Narrator {
	return &Narrator{screen: screen, run: run, reader: run.NewReader()}
}

// TakeOver saves a second fold by going on with a reader that was at this offset after record After.
// It does nothing if the reader has since passed a record whose telling needs the state of its time.
func (n *Narrator) TakeOver(reader *runtree.Reader, offset int64) {
	var missed []runtree.Record
	err := n.run.Reread(offset, reader.Offset(), func(record runtree.Record) error {
		missed = append(missed, record)
		return nil
	})
	if err != nil || slices.ContainsFunc(missed, func(r runtree.Record) bool { _, is := r.Event.(runtree.Commanded); return !is }) {
		return
	}
	n.reader = reader
	if open := reader.State().Episode; open != nil {
		n.passedInto = open.N
	}
	for _, record := range missed {
		n.record(record)
	}
}

// CatchUp tells whatever is new.
func (n *Narrator) CatchUp() (runtree.View, error) {
	if n.run.Gone() {
		return runtree.View{}, runtree.ErrGone
	}
	view, err := n.reader.Observe(n.record)
	if err != nil {
		return view, err
	}
	if view.Worker.Held {
		n.at = time.Now()
	}
	n.tellSteps()
	return view, nil
}

// Close clears the live line.
func (n *Narrator) Close() {
	n.screen.showLive("")
	n.steps.close()
}

// ShowLive redraws the live line: round, role, action, time and cost.
func (n *Narrator) ShowLive(view runtree.View) {
	if view.Gate != nil || view.Status.Ended() || view.Status == runtree.Queued {
		n.screen.showLive("")
		return
	}
	now, usage, action := time.Now(), view.Usage, ""
	if n.steps != nil {
		usage, action = usage.Plus(n.steps.usage), n.steps.action
	}
	parts := []string{"baseline", activity(view.State, now), view.WorkedAt(now).Truncate(time.Second).String(), Cost(usage, view.Unpriced), action}
	if view.Round.N > 0 {
		parts[0] = fmt.Sprintf("round %d/%d", view.Round.N, view.Settings.Budget.Rounds)
	}
	n.screen.showLive(strings.TrimSuffix(strings.Join(parts, " | "), " | "))
}

func activity(s *runtree.State, now time.Time) string {
	switch {
	case s.Halt != nil:
		return "stopping"
	case s.Wait != nil:
		return "retry in " + max(s.Wait.Until.Sub(now), 0).Round(time.Second).String()
	case s.Episode != nil:
		return string(s.Episode.Role)
	case s.Checking:
		return "checks"
	}
	return "checkpoint"
}

func (n *Narrator) say(tone Tone, format string, args ...any) {
	n.screen.say(n.at.Local().Format(time.TimeOnly)+" ", tone, fmt.Sprintf(format, args...))
}
