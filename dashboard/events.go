package dashboard

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"

	"github.com/vigil/vigil/harness/job/hooks"
	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/text/clip"
	"github.com/vigil/vigil/runtree"
)

const eventTextSize = 400

func listEvents(w http.ResponseWriter, r *http.Request, c *chronicle) error {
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
	err := c.reread(after, last, func(record runtree.Record, round int) error {
		event := describe(record, round)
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

// describe puts any record in one line, from the record alone.
func describe(record runtree.Record, round int) eventJSON {
	event := eventJSON{Seq: record.Seq, At: record.At, Type: record.Type(), Round: round}
	switch e := record.Event.(type) {
	case runtree.EpisodeStarted:
		event.Episode = e.N
	case runtree.EpisodeEnded:
		event.Episode = e.N
	case runtree.ToolDecided:
		event.Episode = e.Episode
	}
	event.Text, event.Tone = words(record.Event)
	event.Text = clip.Line(cmp.Or(event.Text, strings.ReplaceAll(event.Type, "_", " ")), eventTextSize)
	return event
}

// words gives no text for a record whose type says it all.
func words(event runtree.Event) (string, tone) {
	switch e := event.(type) {
	case runtree.ServicesTended:
		return remark(e.Words())
	case runtree.Screenshot:
		return remark(e.Words())
	// The two above have its method, so they must come first.
	case runtree.BranchEvent:
		text, trouble := e.Words()
		if trouble {
			return text, warning
		}
		return text, plain
	case runtree.Noted:
		return e.Text, warning
	case runtree.RoundStarted:
		return fmt.Sprintf("round %d started", e.Round), plain
	case runtree.RoundEnded:
		if e.Problem != "" {
			return "the round failed: " + e.Problem, bad
		}
	case runtree.EpisodeStarted:
		return fmt.Sprintf("%s started (%s)", e.Role, strings.TrimSpace(e.Agent+" "+e.Model+" "+e.Effort)), plain
	case runtree.EpisodeEnded:
		return describeEnded(e)
	case runtree.Escalated:
		return e.String(), warning
	case runtree.Deescalated:
		return e.String(), plain
	case runtree.GaveUp:
		return fmt.Sprintf("the %s gave no usable answer: %s", e.Role, e.Reason), bad
	case runtree.Checkpointed:
		return describeCheckpoint(e)
	case runtree.ScanFailed:
		return "the workspace could not be compared, so the audit is repeated: " + e.Error, warning
	case runtree.PutBack:
		if e.Error != "" {
			return "the workspace could not be put back: " + e.Error, bad
		}
		return "the workspace was put back", warning
	case runtree.Checked:
		return describeChecked(e)
	case runtree.Dequeued:
		return "left the queue", plain
	case runtree.LimitHeeded:
		return fmt.Sprintf("%s is left alone, as run %s met its limit", e.Agent, e.From), warning
	case runtree.LimitLifted:
		return e.String(), plain
	case runtree.WaitStarted:
		return fmt.Sprintf("waiting for %s, which said: %s", e.Who(), e.Failure.Message), warning
	case runtree.GateOpened:
		return fmt.Sprintf("%s gate: %s", e.Kind, e.Message), warning
	case runtree.GateLapsed:
		return fmt.Sprintf("the %s gate closed with no answer", e.Kind), warning
	case runtree.Commanded:
		return describeCommand(e)
	case runtree.ToolDecided:
		if e.Decision == settings.Deny {
			return fmt.Sprintf("denied (%s): %s", e.Reason, e.Call), warning
		}
		return fmt.Sprintf("%s (%s): %s", e.Decision, e.Reason, e.Call), faint
	case runtree.HooksFired:
		return describeHooks(e)
	case runtree.Ended:
		return strings.TrimSuffix(fmt.Sprintf("%s: %s", e.Status, e.Reason), ": "),
			cmp.Or(map[runtree.Status]tone{runtree.Completed: good, runtree.Failed: bad}[e.Status], warning)
	}
	return "", faint
}

func remark(text string, trouble bool) (string, tone) {
	if trouble {
		return text, warning
	}
	return text, faint
}

func describeEnded(e runtree.EpisodeEnded) (string, tone) {
	switch {
	case e.Cut:
		return fmt.Sprintf("%s was cut off", e.Role), warning
	case e.Failure != nil:
		return fmt.Sprintf("%s failed (%s): %s", e.Role, e.Failure.Kind, e.Failure.Message), bad
	case e.Flaw != "":
		return fmt.Sprintf("the %s's reply could not be read: %s", e.Role, e.Flaw), warning
	case e.Plan != nil:
		return fmt.Sprintf("next, %s: %s", e.Plan.Next, cmp.Or(e.Plan.Task, e.Plan.Question, e.Plan.Reason, "that is now put to the test")), plain
	case e.Audit != nil && e.Audit.Integrity != runtree.Clean:
		return fmt.Sprintf("the audit is not clean (%s): %s", e.Audit.Integrity, e.Audit.Summary), bad
	case e.Audit != nil && !e.Audit.Passed:
		return "the audit failed: " + e.Audit.Summary, bad
	case e.Audit != nil:
		return "the audit passed: " + e.Audit.Summary, good
	case e.Role == episode.Executor:
		return "the executor claims: " + e.Text, plain
	}
	return fmt.Sprintf("%s finished", e.Role), faint
}

func describeCheckpoint(e runtree.Checkpointed) (string, tone) {
	paths := strings.Join(e.Paths, ", ")
	switch {
	case e.Void && e.HeadMoved != nil:
		return fmt.Sprintf("HEAD moved from %s to %s under an agent that was to change nothing; %s are put back, and kept as checkpoint %d", e.HeadMoved.From, e.HeadMoved.To, paths, e.N), bad
	case e.Void:
		return fmt.Sprintf("%s changed while an agent that was to change nothing ran; that is undone, and kept as checkpoint %d", paths, e.N), bad
	case e.Changed > 0:
		return fmt.Sprintf("checkpoint %d changed %s", e.N, paths), plain
	}
	return fmt.Sprintf("the workspace is at checkpoint %d", e.N), faint
}

func describeChecked(e runtree.Checked) (string, tone) {
	var failures []string
	for _, result := range e.Results {
		if !result.Passed() {
			failures = append(failures, "check "+result.Verdict()+": "+result.Command)
		}
	}
	switch {
	case len(failures) > 0:
		return strings.Join(failures, "; "), bad
	case len(e.Results) == 0:
		return "no checks are set", faint
	}
	return "every check passed", good
}

func describeCommand(e runtree.Commanded) (string, tone) {
	what := string(e.Verb)
	if e.Deny {
		what = "denied gate " + e.Gate
	}
	switch {
	case e.Refused != "":
		return fmt.Sprintf("operator: %s, refused: %s", what, e.Refused), faint
	case e.Text != "":
		return fmt.Sprintf("operator: %s: %s", what, e.Text), plain
	}
	return "operator: " + what, plain
}

func describeHooks(e runtree.HooksFired) (string, tone) {
	var said []string
	for _, firing := range e.Firings {
		if firing.Outcome != hooks.Passed {
			said = append(said, fmt.Sprintf("%s hook %s: %s", e.Event, firing.Outcome, firing.Reason))
		}
		if firing.Message != "" {
			said = append(said, fmt.Sprintf("%s hook: %s", e.Event, firing.Message))
		}
	}
	if len(said) == 0 {
		return fmt.Sprintf("the %s hooks passed", e.Event), faint
	}
	return strings.Join(said, "; "), warning
}
