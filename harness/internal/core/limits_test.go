package core

import (
	"testing"
	"time"

	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/runtree/view"
)

func TestAnotherRunsLimit(t *testing.T) {
	now := time.Date(2030, 1, 31, 23, 0, 0, 0, time.UTC)
	type (
		run   = state.State
		limit = state.SharedLimit
	)
	fallBackTo := func(choice settings.Choice) func(*run, *limit) {
		return func(s *run, _ *limit) {
			role := s.Settings.Roles[episode.Manager]
			role.Fallback = []settings.Choice{choice}
			s.Settings.Roles[episode.Manager] = role
		}
	}
	resume := func(id string) func(*run, *limit) {
		return func(s *run, _ *limit) {
			s.Apply(state.Record{At: now, Event: s.Consider(state.Command{ID: id, Verb: state.Resume})})
		}
	}
	for name, c := range map[string]struct {
		change func(*run, *limit)
		want   string
	}{
		"is waited out":               {func(*run, *limit) {}, "retrying"},
		"covers every model":          {func(_ *run, l *limit) { l.Model = "other" }, "retrying"},
		"but one that is to stand in": {fallBackTo(settings.Choice{Agent: "a", Model: "small"}), "a/small"},
		"leads to a fallback":         {fallBackTo(settings.Choice{Agent: "b"}), "b/"},
		"is not another payer's":      {func(_ *run, l *limit) { l.Payer = settings.APIKey }, "a/big"},
		"is not another provider's":   {func(_ *run, l *limit) { l.BaseURL = "http://127.0.0.1:1" }, "a/big"},
		"is not another prefix's":     {func(_ *run, l *limit) { l.Model = "elsewhere/big" }, "a/big"},
		"is hearsay after an hour":    {func(_ *run, l *limit) { l.Found = now.Add(-time.Hour) }, "a/big"},
		"unless a try is paid for":    {func(_ *run, l *limit) { l.Found, l.Overage = now.Add(-time.Hour), true }, "retrying"},
		"ends":                        {func(_ *run, l *limit) { l.Until = now }, "a/big"},
		"opens a gate if too long":    {func(_ *run, l *limit) { l.Until = now.Add(48 * time.Hour) }, "waiting"},
		"spares who may pay overage":  {func(s *run, l *limit) { l.Overage, s.Settings.Retry.AllowOverage = true, true }, "a/big"},
		"yields to the operator":      {resume("mine"), "a/big"},
		"but not to a server":         {resume(state.RevivalPrefix + "1"), "retrying"},
	} {
		s := state.New(state.Spec{ID: "me", Settings: settings.Settings{
			Roles: map[episode.Role]settings.Role{episode.Manager: {Choice: settings.Choice{Agent: "a", Model: "big"}}},
			Retry: settings.Retry{MaxAttempts: 8, Cap: 15 * time.Minute, MaxResetWait: 12 * time.Hour, FallbackAfter: 5 * time.Minute},
		}})
		shared := limit{Account: s.Account("a"), Model: "big", Run: "other", Found: now.Add(-time.Minute), Until: now.Add(time.Hour)}
		c.change(s, &shared)
		got := "no end of records"
		for range 5 {
			action := turn(s, World{Now: now, Limits: []limit{shared}}, RunEpisode{Role: episode.Manager})
			if run, ok := action.(RunEpisode); ok {
				got = run.Agent + "/" + run.Model
				break
			}
			if s.Apply(state.Record{At: now, Event: action.(Record).Event}); s.Status != state.Running {
				got = string(s.Status)
				break
			}
		}
		if got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestAWaitOnAnotherRunsWordEndsWhenTheLimitLifts(t *testing.T) {
	now := time.Date(2030, 1, 31, 23, 0, 0, 0, time.UTC)
	s := state.New(state.Spec{ID: "me", Settings: settings.Settings{
		Roles: map[episode.Role]settings.Role{episode.Manager: {Choice: settings.Choice{Agent: "a"}}},
		Retry: settings.Retry{MaxAttempts: 8, MaxResetWait: 12 * time.Hour},
	}})
	settle := func(w World) (action Action) {
		for range 5 {
			action = turn(s, w, RunEpisode{Role: episode.Manager})
			if record, ok := action.(Record); ok {
				s.Apply(state.Record{At: w.Now, Event: record.Event})
			}
		}
		return action
	}
	limits := []state.SharedLimit{{Account: s.Account("a"), Run: "other", Found: now, Until: now.Add(5 * time.Hour)}}
	for _, at := range []time.Time{now, now.Add(2 * sharedLimitTTL)} {
		if got := settle(World{Now: at, Limits: limits}); got != (Sleep{Until: at.Add(liftPoll)}) {
			t.Fatalf("while the limit stands, at %v: %+v", at, got)
		}
	}
	got := settle(World{Now: now.Add(3 * time.Hour)})
	if run, ok := got.(RunEpisode); !ok || run.Agent != "a" || s.Providers.Wait != nil {
		t.Errorf("once it is gone: %+v, waiting on %+v", got, s.Providers.Wait)
	}
}

func TestAProviderGateLapsesWhenItsLimitLifts(t *testing.T) {
	now := time.Date(2030, 1, 31, 23, 0, 0, 0, time.UTC)
	reset := now.Add(48 * time.Hour)
	for name, c := range map[string]struct {
		from    string
		failure episode.FailureKind
		sharing bool
		gate    state.GateKind
		lapses  bool
	}{
		"another run met it":      {"other", episode.Quota, false, state.ProviderGate, true},
		"this run met it":         {"", episode.Quota, true, state.ProviderGate, true},
		"it could not be shared":  {"", episode.Quota, false, state.ProviderGate, false},
		"it is no limit":          {"", episode.Network, true, state.ProviderGate, false},
		"the gate is another one": {"", episode.Quota, true, state.QuestionGate, false},
	} {
		s := state.New(state.Spec{ID: "me", Queue: &state.Ticket{}})
		hold := state.Hold{Agent: "a", From: c.from, Failure: episode.Failure{Kind: c.failure, ResetAt: reset}, Until: reset, Exhausted: true}
		for _, event := range []state.Event{
			state.Dequeued{Slots: 1}, state.Held{Hold: hold}, state.GateOpened{Gate: state.Gate{ID: "g1", Kind: c.gate, Deadline: reset}},
		} {
			s.Apply(state.Record{At: now, Event: event})
		}
		settle := func(limits []state.SharedLimit, others ...view.Summary) {
			for s.Gates.Open != nil {
				crowded := view.Crowded(s, now, func() ([]view.Summary, error) { return others, nil })
				record, ok := atGate(s, World{Now: now, Limits: limits, Sharing: c.sharing, Crowded: crowded}).(Record)
				if !ok {
					return
				}
				s.Apply(state.Record{At: now, Event: record.Event})
			}
		}
		if settle([]state.SharedLimit{{Account: s.Account("a"), Until: reset}}); s.Gates.Open == nil {
			t.Errorf("%s: the gate lapsed while the limit stood", name)
		}
		if settle(nil, view.Summary{ID: "other", Status: state.Running, Alive: true}); s.Gates.Open == nil {
			t.Errorf("%s: the gate lapsed with no slot free", name)
		}
		if settle(nil); (s.Gates.Open == nil) != c.lapses || (len(s.Providers.Holds) == 0) != c.lapses {
			t.Errorf("%s: left with the gate %+v and the holds %+v", name, s.Gates.Open, s.Providers.Holds)
		}
	}
}

func TestARunsOwnBackoffOutlastsTheSharedLimit(t *testing.T) {
	now := time.Date(2030, 1, 31, 23, 0, 0, 0, time.UTC)
	s := state.New(state.Spec{ID: "me"})
	hold := state.Hold{Agent: "a", Failure: episode.Failure{Kind: episode.RateLimit}, Attempt: 3, Until: now.Add(time.Minute)}
	s.Apply(state.Record{At: now, Event: state.Held{Hold: hold}})
	if lift, ok := lifted(s, World{Now: now, Sharing: true}); ok {
		t.Errorf("got %+v", lift)
	}
}

func TestAGateLapsesOnlyIntoAFreeSlot(t *testing.T) {
	now := time.Date(2030, 1, 31, 23, 0, 0, 0, time.UTC)
	deadline := now.Add(-time.Minute)
	atGateUntil := func(id string, until time.Time) view.Summary {
		return view.Summary{ID: id, Status: state.Waiting, Alive: true, GateDeadline: until}
	}
	working := view.Summary{ID: "other", Status: state.Running, Alive: true}
	for name, c := range map[string]struct {
		slots  int
		other  view.Summary
		lapses bool
	}{
		"the one slot is taken":       {1, working, false},
		"a second slot is free":       {2, working, true},
		"the run was never queued":    {0, working, true},
		"the other run is down":       {1, view.Summary{ID: "other", Status: state.Interrupted}, true},
		"the other's gate has no end": {1, atGateUntil("other", time.Time{}), true},
		"the other's ran out first":   {1, atGateUntil("other", deadline.Add(-time.Second)), false},
		"the other's ran out later":   {1, atGateUntil("a", deadline.Add(time.Second)), true},
		"a tie goes to the lower id":  {1, atGateUntil("a", deadline), false},
		"and not to the higher":       {1, atGateUntil("z", deadline), true},
	} {
		s := state.New(state.Spec{ID: "me", Queue: &state.Ticket{}})
		s.Apply(state.Record{At: deadline, Event: state.Dequeued{Slots: c.slots}})
		s.Apply(state.Record{At: deadline, Event: state.GateOpened{Gate: state.Gate{ID: "g1", Kind: state.QuestionGate, Deadline: deadline}}})
		crowded := view.Crowded(s, now, func() ([]view.Summary, error) { return []view.Summary{atGateUntil("me", deadline), c.other}, nil })
		action := atGate(s, World{Now: now, Crowded: crowded})
		if _, lapsed := action.(Record); lapsed != c.lapses || !lapsed && action != (Sleep{Until: now.Add(slotPoll)}) {
			t.Errorf("%s: got %+v", name, action)
		}
	}
}
