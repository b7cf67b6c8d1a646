package supervisor

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/runtree/view"
)

func TestDue(t *testing.T) {
	now := time.Date(2030, 1, 31, 23, 0, 0, 0, time.UTC)
	type runs = []view.Summary
	ticketed := func(id, dir string, ticket state.Ticket) view.Summary {
		return view.Summary{ID: id, Workspace: dir, Status: state.Queued, Ticket: ticket}
	}
	queued := func(id, dir string) view.Summary { return ticketed(id, dir, state.Ticket{}) }
	down := func(status state.Status) view.Summary {
		return view.Summary{ID: "x", Workspace: "/x", Status: status}
	}
	live := func(status state.Status) view.Summary {
		return view.Summary{ID: "x", Workspace: "/x", Status: status, Alive: true}
	}
	lapsing := func(in time.Duration) view.Summary {
		run := live(state.Waiting)
		run.GateDeadline = now.Add(in)
		return run
	}
	proven := func(run view.Summary) view.Summary {
		run.Proven = true
		return run
	}
	afterX := ticketed("a", "/a", state.Ticket{After: "x"})
	for name, c := range map[string]struct {
		runs  runs
		slots int
		want  string
	}{
		"oldest first, up to the slots":    {runs{queued("c", "/c"), queued("b", "/b"), queued("a", "/a")}, 2, "c b"},
		"a working run holds a slot":       {runs{live(state.Running), queued("a", "/a"), queued("b", "/b")}, 2, "a"},
		"so does one that retries":         {runs{live(state.Retrying), queued("a", "/a")}, 1, ""},
		"a gate holds no slot":             {runs{live(state.Waiting), queued("a", "/a")}, 1, "a"},
		"nor one with time left":           {runs{lapsing(time.Second), queued("a", "/a")}, 1, "a"},
		"one whose time is up goes first":  {runs{lapsing(0), queued("a", "/a")}, 1, ""},
		"a gate holds its workspace":       {runs{live(state.Waiting), queued("a", "/x"), queued("b", "/b")}, 1, "b"},
		"a run that is down holds nothing": {runs{down(state.Interrupted), queued("a", "/x")}, 1, "a"},
		"one to a workspace":               {runs{queued("a", "/a"), queued("b", "/a"), queued("c", "/ab")}, 3, "a c"},
		"nor above or below it":            {runs{queued("a", "/a/b"), queued("b", "/a"), queued("c", "/a/b/c")}, 3, "a"},
		"not before its time":              {runs{ticketed("a", "/a", state.Ticket{At: now.Add(time.Second)}), queued("b", "/a")}, 1, "b"},
		"at its time":                      {runs{ticketed("a", "/a", state.Ticket{At: now})}, 1, "a"},
		"after a proven run":               {runs{proven(down(state.Completed)), afterX}, 1, "a"},
		"not once its proof is gone":       {runs{down(state.Completed), afterX}, 1, ""},
		"not until that run has let go":    {runs{proven(live(state.Completed)), afterX}, 1, ""},
		"not after a queued run":           {runs{queued("x", "/x"), afterX}, 2, "x"},
		"not after an unproven run":        {runs{down(state.Incomplete), afterX, queued("b", "/b")}, 2, "b"},
		"not after a run that is gone":     {runs{afterX}, 1, ""},
	} {
		for i := range c.runs {
			c.runs[i].CreatedAt = now.Add(time.Duration(i-10) * time.Minute)
		}
		slices.Reverse(c.runs)
		if got := strings.Join(due(c.runs, c.slots, now), " "); got != c.want {
			t.Errorf("%s: started %q, want %q", name, got, c.want)
		}
	}
}

func TestTheMachineStaysUpOnlyForRunsThatWillStart(t *testing.T) {
	now := time.Date(2030, 1, 31, 23, 0, 0, 0, time.UTC)
	queued := func(id string, ticket state.Ticket) view.Summary {
		return view.Summary{ID: id, Status: state.Queued, Ticket: ticket}
	}
	got := upcoming([]view.Summary{
		{ID: "working", Status: state.Running, Alive: true}, {ID: "failed", Status: state.Failed},
		queued("next", state.Ticket{}),
		queued("tonight", state.Ticket{At: now.Add(3 * time.Hour)}),
		queued("next-week", state.Ticket{At: now.AddDate(0, 0, 7)}),
		queued("follower", state.Ticket{After: "working"}),
		queued("stranded", state.Ticket{After: "failed"}),
		queued("orphan", state.Ticket{After: "gone"}),
	}, now)
	if want := []string{"next", "tonight", "follower"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
