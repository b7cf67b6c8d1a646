// Package notify tells the operator that a run needs them. It only reads the
// journal, from a process of its own, so it can neither slow nor fail a run.
// A notice holds no secret, and a model's words in it are inert to the receiver.
package notify

import (
	"fmt"
	"strings"
	"time"

	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/text/clip"
	"github.com/vigil/vigil/internal/text/inert"
	"github.com/vigil/vigil/internal/text/match"
	"github.com/vigil/vigil/internal/text/when"
	"github.com/vigil/vigil/runtree"
	"github.com/vigil/vigil/runtree/view"
)

const taskSize, messageSize = 200, 1000

// notice is what a webhook and a command are given. Only Task and Message can hold a model's words.
type notice struct {
	// ID is the same if a notice is sent again.
	ID       string            `json:"id"`
	Occasion settings.Occasion `json:"event"`
	At       time.Time         `json:"at"`
	Run      string            `json:"run,omitempty"`
	Status   state.Status      `json:"status,omitempty"`
	Gate     view.GateSummary  `json:"gate,omitzero"`
	Until    time.Time         `json:"until,omitzero"`
	Title    string            `json:"title"`
	Task     string            `json:"task,omitempty"`
	Message  string            `json:"message"`
	Next     string            `json:"next,omitempty"`
	URL      string            `json:"url,omitempty"`

	seq int64
}

// filter picks the records that are worth a person's attention. It sees the
// whole journal, so it picks the same ones whichever process was restarted.
type filter struct {
	longWait time.Duration
	// Trouble that the run keeps retrying is told once as a wait and once as a gate, until an agent answers or the operator acts.
	toldWait     bool
	toldFailure  bool
	toldGate     state.GateKind
	waitingSince time.Time
}

// take is given each record with the state that it led to.
func (f *filter) take(record state.Record, s *state.State) (notice, bool) {
	var n notice
	switch e := record.Event.(type) {
	case state.EpisodeEnded:
		if e.Failure == nil && !e.Cut {
			*f = filter{longWait: f.longWait}
		}
	case state.Commanded:
		if e.Continues() && !e.IsRevival() {
			*f = filter{longWait: f.longWait}
		}
	case state.WaitStarted:
		if f.waitingSince.IsZero() {
			f.waitingSince = record.At
		}
		if !f.toldWait && f.toldGate != state.ProviderGate && e.Until.Sub(f.waitingSince) >= f.longWait {
			f.toldWait = true
			n = notice{
				Occasion: settings.OnWait, Until: e.Until, Title: "waits for its provider until " + when.Moment(e.Until.Local()),
				Message: e.Who() + " said: " + e.Failure.Message,
			}
		}
	case state.GateOpened:
		if retries := e.Kind.Retries() && !e.Deadline.IsZero(); !retries || f.toldGate != e.Kind {
			if retries {
				f.toldGate = e.Kind
			}
			n = notice{
				Occasion: settings.OnGate, Gate: view.SummarizeGate(&e.Gate), Until: e.Deadline,
				Title: fmt.Sprintf("needs you: %s gate. %s", e.Kind, view.FormOf(s.ID, &e.Gate).Title), Message: e.Text(),
			}
		}
	case state.Ended:
		n = notice{Occasion: settings.OnEnd, Title: "has ended: " + view.Of(s, view.Processes{}).Standing.Label, Message: e.Reason, Next: "vigil report " + s.ID}
	case state.Followed:
		if !e.Following {
			n = notice{Occasion: settings.OnEnd, Title: "no longer follows its pull request", Message: e.Note, Next: "vigil report " + s.ID}
		}
	case state.PublishFailed:
		if !f.toldFailure {
			f.toldFailure, n = true, notice{Occasion: settings.OnEnd, Title: "could not be published", Message: e.Error, Next: "vigil publish " + s.ID}
		}
	default: // No other kind matters here.
	}
	if n.Occasion == "" {
		return n, false
	}
	n.ID, n.seq, n.At, n.Run, n.Status = fmt.Sprintf("%s/%d", s.ID, record.Seq), record.Seq, record.At, s.ID, s.Status
	n.Title, n.Task = "Run "+s.ID+" "+n.Title, s.Task
	if n.Next == "" {
		n.Next = "vigil status " + s.ID
	}
	return n, true
}

// crashNotice is for a run whose processes went without a record.
func crashNotice(seen runtree.Observation) notice {
	return notice{
		ID: fmt.Sprintf("%s/%d/down", seen.ID, seen.Seq), Occasion: settings.OnEnd, At: time.Now().UTC(), Run: seen.ID, Status: seen.Status,
		Title: "Run " + seen.ID + " has ended: " + seen.Standing.Label, Task: seen.Task, Message: seen.Reason, Next: "vigil resume " + seen.ID,
	}
}

// sanitized masks before it shortens, so that no part of a secret is left.
func (n notice) sanitized(mask func(string) string) notice {
	n.Task = clip.Line(inert.Text(mask(n.Task)), taskSize)
	n.Message = clip.Middle(inert.Text(mask(n.Message)), messageSize)
	return n
}

// live matches what a chat client would turn into a link or a mention.
var live = match.Regexp(`(?i)://|\bwww\.|\]\(|\B@\w`)

func unlinked(text string) string {
	return live().ReplaceAllStringFunc(text, strings.NewReplacer(":", "[:]", ".", "[.]", "(", " (", "@", "[@]").Replace)
}

// body is the notice for a person, less its title and its link.
func (n notice) body() string {
	lines := []string{unlinked(n.Message)}
	if n.Task != "" {
		lines = append(lines, "Task: "+unlinked(n.Task), "Next: "+n.Next)
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}
