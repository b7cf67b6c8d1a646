package view

import (
	"slices"
	"strings"
	"testing"

	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/model/state"
)

func TestCompletingOverAStopHookIsACaveat(t *testing.T) {
	blocked := state.HookResult{Status: state.HookBlocked, Reason: "lint fails"}
	for name, c := range map[string]struct {
		firings []state.HookResult
		status  state.Status
		want    []string
	}{
		"overruled":          {[]state.HookResult{blocked}, state.Completed, []string{"The run completed although a Stop hook still objects: lint fails"}},
		"another hook halts": {[]state.HookResult{blocked, {Status: state.HookHalted}}, state.Completed, nil},
		"stopped":            {[]state.HookResult{blocked}, state.Stopped, nil},
	} {
		s := state.New(state.Spec{})
		s.Apply(state.Record{Event: state.HooksFired{Event: settings.StopHook, Firings: c.firings}})
		s.Apply(state.Record{Event: state.Ended{Status: c.status}})
		if got := Caveats(s); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
		s.Apply(state.Record{Event: state.RoundStarted{Round: 2}})
		if got := Caveats(s); got != nil {
			t.Errorf("%s, in a later round: got %q", name, got)
		}
	}
}

func TestAChangeIsSaidToBeUndoneOnlyOnceItIs(t *testing.T) {
	for want, events := range map[string][]state.Event{
		"That was undone": {state.PutBack{}}, "could not be undone (no space left)": {state.PutBack{Error: "no space left"}}, "not been undone yet": nil,
	} {
		s := state.New(state.Spec{})
		caught := []state.Event{state.EpisodeStarted{Role: "auditor", Guarded: true}, state.EpisodeEnded{}, state.Checkpointed{Void: true}}
		for _, event := range append(caught, events...) {
			s.Apply(state.Record{Event: event})
		}
		if got := Caveats(s); len(got) != 1 || !strings.Contains(got[0], want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
