package report

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/model/state/statetest"
	"github.com/vigil/vigil/internal/text/inert"
	"github.com/vigil/vigil/runtree"
	"github.com/vigil/vigil/runtree/view"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

// says takes a part that starts with ! as one that must be absent.
func says(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if wanted, absent := strings.CutPrefix(part, "!"); strings.Contains(text, wanted) == absent {
			t.Errorf("want %q in:\n%s", part, text)
		}
	}
}

// page is a screen that, like the terminal, makes text inert.
type page struct{ strings.Builder }

func (p *page) Say(_ view.Tone, format string, args ...any) {
	p.WriteString(inert.Text(fmt.Sprintf(format, args...)) + "\n")
}

func shown(r interface{ Show(Screen) }) string {
	var out page
	r.Show(&out)
	return out.String()
}

func newHome(t *testing.T) *runtree.Home {
	home := must(runtree.OpenHome(t.TempDir()))
	t.Cleanup(func() { _ = home.Close() })
	return home
}

// newRun journals the events, and lets a duration among them pass.
func newRun(t *testing.T, home *runtree.Home, id string, script ...any) *runtree.Run {
	run, start, err := home.Reserve(t.Context(), state.Spec{ID: id, Task: "the task", Workspace: "/workspaces/" + id, CreatedAt: time.Now()})
	equal(t, err, nil)
	t.Cleanup(func() { _ = run.Close() })
	journal := must(run.OpenWriter(t.Context()))
	for _, item := range script {
		switch item := item.(type) {
		case time.Duration:
			time.Sleep(item)
		case state.Event:
			equal(t, journal.Append(item), nil)
		case []state.Event:
			for _, event := range item {
				equal(t, journal.Append(event), nil)
			}
		}
	}
	equal(t, errors.Join(journal.Close(), start.Release()), nil)
	return run
}

func reporter() Reporter {
	return Reporter{Now: time.Now(), Git: func() (string, error) { return "", errors.New("no git here") }}
}

func TestWhatIsUnknownIsSaidAndWaitsAreKeptApart(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		script := []any{
			state.Checkpointed{Checkpoint: state.Checkpoint{Tree: "a"}}, state.RoundStarted{Round: 1},
			state.EpisodeStarted{N: 1, Role: episode.Manager}, 10 * time.Minute,
			state.EpisodeEnded{N: 1, Role: episode.Manager, Usage: episode.Usage{CostUSD: new(1.5)}, Plan: &state.Plan{
				Assumption: "UTC", Requirements: []state.Requirement{{ID: "R1", Text: "hard"}, {ID: "R2", Text: "harder"}},
			}},
			state.WaitStarted{}, 2 * time.Hour, state.WaitEnded{},
			state.EpisodeStarted{N: 2, Role: episode.Executor}, 20 * time.Minute,
		}
		for i := range 9 {
			script = append(script, state.ToolDecided{Call: fmt.Sprint("push ", i%8), Decision: settings.Deny})
		}
		run := newRun(t, newHome(t), "night", append(script,
			state.EpisodeEnded{N: 2, Role: episode.Executor}, state.Checkpointed{Checkpoint: state.Checkpoint{N: 1, Tree: "b"}},
			state.EpisodeStarted{N: 3, Role: episode.Manager},
			state.EpisodeEnded{N: 3, Role: episode.Manager, Usage: episode.Usage{CostUSD: new(0.5)}, Plan: &state.Plan{
				Requirements: []state.Requirement{{ID: "R1", Text: "easy"}},
			}},
			state.GateOpened{Gate: state.Gate{ID: "g1", Kind: state.QuestionGate, Message: "Which?"}}, 3*time.Hour,
			state.GateLapsed{ID: "g1", Kind: state.QuestionGate},
			state.Ended{Status: state.Incomplete, Limit: state.RoundLimit, Reason: "no rounds left"}, 5*time.Hour,
		)...)
		r := must(reporter().Run(t.Context(), run))
		equal(t, r.Time, Time{Working: 1800, Provider: 7200, Gate: 10800})
		equal(t, r.Roles[1].Cost, Cost{Unpriced: 1})
		equal(t, len(r.Denied), 8)
		equal(t, r.Warnings, []string{})
		says(t, shown(r), "incomplete: no rounds left", "Spent: at least $2.00", "manager  $2.00,", "executor cost unknown", "!$0.00",
			"Files changed: unknown", "no git here", "!o tests changed", "reworded R1: hard", "dropped  R2: harder", "Assumptions\n  UTC",
			"2 times  push 0", "and 3 more", "!push 5", "30m0s working", "vigil resume night --rounds 10")
	})
}

func TestANightPutsNeedFirstAndSurvivesDamage(t *testing.T) {
	home := newHome(t)
	says(t, shown(must(reporter().Night(t.Context(), home))), "No runs yet")
	newRun(t, home, "broken", state.Ended{Status: state.Stopped})
	newRun(t, home, "failed", state.Ended{Status: state.Failed})
	newRun(t, home, "proven", statetest.Proof(state.Checkpoint{Tree: "a"}), state.Ended{Status: state.Completed})
	equal(t, os.WriteFile(filepath.Join(home.Path(), "runs/broken/journal.jsonl"), []byte("junk\njunk\n"), 0o600), nil)
	equal(t, os.Chtimes(filepath.Join(home.Path(), "runs/broken/journal.jsonl"), time.Time{}, time.Now().Add(-time.Hour)), nil)

	night := must(reporter().Night(t.Context(), home))
	equal(t, regexp.MustCompile(`(?m)^  \w+ +\w+`).FindAllString(shown(night), -1), []string{"  failed      failed", "  damaged     broken", "  completed   proven"})
	equal(t, strings.Count(shown(night), "\n"), 5)
	says(t, night.Markdown(), "3 runs in the last 24 hours", "cost unknown", "journal.jsonl")
	says(t, shown(must(reporter().ByID(t.Context(), home, "broken"))), "Run broken, damaged", "vigil rm broken --force", "!No file changed")

	later := reporter()
	later.Now = later.Now.Add(25 * time.Hour)
	says(t, shown(must(later.Night(t.Context(), home))), "No run was active", "vigil report proven")
}

func TestTheOutcomeAndTheNextCommandFitTheRun(t *testing.T) {
	home := newHome(t)
	start, work := state.Checkpoint{Tree: "a"}, state.Checkpoint{N: 1, Tree: "b"}
	completed := state.Ended{Status: state.Completed, Reason: "all met"}
	for id, c := range map[string]struct {
		script    []any
		why, next string
	}{
		"answered": {[]any{statetest.Proof(start), completed}, "all met", ""},
		"changed":  {[]any{state.Checkpointed{Checkpoint: work}, statetest.Proof(work), completed}, "all met", "vigil diff changed"},
		"restored": {[]any{state.Checkpointed{Checkpoint: work}, statetest.Proof(work), completed, state.Restored{Kept: work, To: start}}, "restored after the proof", "vigil resume restored"},
		"stopped":  {[]any{state.Checkpointed{Checkpoint: work}, state.Ended{Status: state.Stopped, Reason: "asked"}}, "asked", "vigil diff stopped; vigil resume stopped"},
		"asking":   {[]any{state.GateOpened{Gate: state.Gate{ID: "g1", Kind: state.QuestionGate, Message: "Which?"}}}, "Which?", "vigil answer asking TEXT"},
		"crashed":  {nil, "are gone", "vigil resume crashed"},
	} {
		r := must(reporter().Run(t.Context(), newRun(t, home, id, append([]any{state.Checkpointed{Checkpoint: start}}, c.script...)...)))
		var commands []string
		for _, advice := range r.Next {
			commands = append(commands, advice.Command)
		}
		says(t, r.Why, c.why)
		equal(t, strings.Join(commands, "; "), c.next)
		equal(t, r.Proven, c.why == "all met")
	}
}

// fill sets every free text in a value, so that a field added later is tested too.
func fill(v reflect.Value, text string) {
	switch {
	case !v.CanSet():
	case v.Type() == reflect.TypeFor[string]():
		v.SetString(text)
	case v.Kind() == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(v.Elem(), text)
	case v.Kind() == reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		fill(v.Index(0), text)
	case v.Kind() == reflect.Struct:
		for i := range v.NumField() {
			fill(v.Field(i), text)
		}
	}
}

// outsideCode drops Markdown's code: what lies between two runs of as many backticks.
func outsideCode(markdown string) (rest string) {
	open, from := "", 0
	for _, at := range regexp.MustCompile("`+").FindAllStringIndex(markdown, -1) {
		if marks := markdown[at[0]:at[1]]; open == "" {
			open, rest = marks, rest+markdown[from:at[0]]
			from = at[0]
		} else if marks == open {
			open, from = "", at[1]
		}
	}
	return rest + markdown[from:]
}

func TestForeignTextIsInertInEveryForm(t *testing.T) {
	const payload = "@evil <img src=evil> [evil](https://evil.test) \x1b[2J\u202e"
	for _, text := range []string{payload, "`" + payload + "`", "a\n\n```\n" + payload + "\n````\n# evil", strings.Repeat("`", 200) + payload} {
		var r Report
		fill(reflect.ValueOf(&r).Elem(), text)
		r.Dropped[0].How, r.Next[0].Lead, r.FilesError, r.Label = "dropped", "To go on", "", "completed"
		markdown := Night{Runs: []Report{r}}.Markdown()
		says(t, markdown+shown(r), "@evil", "!\x1b", "!\u202e", "!"+"\n"+strings.Repeat("`", 12)+"text")
		says(t, outsideCode(markdown), "Denied commands", "!evil", "!`")
	}
}

func TestAQueuedRunHasNothingToReportYet(t *testing.T) {
	r := blank("late")
	r.Status, r.Task = state.Queued, "tidy up"
	if text := r.Markdown(); !strings.Contains(text, "tidy up") || strings.Contains(text, "**No ") {
		t.Errorf("got:\n%s", text)
	}
}
