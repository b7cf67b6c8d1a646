package core_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/vigil/vigil/harness/internal/core"
	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/model/state"
)

func TestNoOrderOfEventsCompletesWithoutProofOrPassesABudget(t *testing.T) {
	endings := map[string]int{}
	for seed := range uint64(1500) {
		w := newWitness(t, seed, endings)
		for range 120 {
			if w.state.Episodes.Open == nil {
				from := len(w.events)
				w.require(w.run(), "the core goes round in circles")
				w.judge(w.events[from:])
			}
			w.act()
		}
	}
	for _, ending := range []string{"completed", "rounds", "cost", "tokens", "duration", "until", "completed, with a flaky check", "completed, with old tests failing", "completed, with a failure accepted"} {
		if endings[ending] < map[bool]int{false: 100, true: 5}[strings.Contains(ending, ",")] {
			t.Errorf("only %d runs ended by %q, too few to have tested its rule", endings[ending], ending)
		}
	}
}

func likely[T any](w *witness, usual T, others ...T) T {
	if w.random.IntN(4) > 0 {
		return usual
	}
	return others[w.random.IntN(len(others))]
}

func newWitness(t *testing.T, seed uint64, endings map[string]int) *witness {
	w := &witness{t: t, seed: seed, random: rand.New(rand.NewPCG(seed, 0)), endings: endings}
	s := baseSettings()
	s.Budget = w.moreBudget(0, bedtime)
	s.Checks = likely(w, []string{"build", "test"}, nil)
	s.ConfirmCompletion = likely(w, false, true)
	executor := s.Roles[episode.Executor]
	executor.EscalateTo = likely(w, nil, &settings.Choice{Agent: "strong"})
	s.Roles[episode.Executor] = executor
	s.Hooks = likely(w, nil, []settings.Hook{{Event: settings.StopHook}, {Event: settings.PreCompactHook}})
	s.Services, s.Screenshot = likely(w, nil, []settings.Service{{Name: "web"}}), likely(w, false, true)
	w.sim = newSim(s)
	w.serviceWrites = likely(w, false, true)
	w.runsFail = func() bool { return w.random.IntN(15) == 0 }
	w.redBaseline = likely(w, false, true)
	return w
}

// moreBudget sets limits a few episodes beyond what has been used.
func (w *witness) moreBudget(round int, now time.Time) settings.Budget {
	episodes := func() int64 { return 2 + w.random.Int64N(12) }
	return settings.Budget{
		Rounds:        round + 1 + w.random.IntN(6),
		CostUSD:       likely(w, 0, w.used.KnownCost()+float64(episodes())*perEpisode.KnownCost()),
		CostByDefault: likely(w, false, true),
		Tokens:        likely(w, 0, w.used.Tokens()+episodes()*perEpisode.Tokens()),
		Duration:      likely(w, 0, w.worked+time.Duration(episodes())*time.Minute),
		Until:         likely(w, time.Time{}, now.Add(time.Duration(episodes())*time.Minute)),
	}
}

var perEpisode = episode.Usage{InputTokens: 5, OutputTokens: 3, CacheWriteTokens: 2, CostUSD: new(0.25)}

// act makes the world's next move.
func (w *witness) act() {
	w.checkResult = likely(w, state.CheckResult{}, state.CheckResult{ExitCode: 1}, state.CheckResult{TimedOut: true})
	w.checksSpared, w.checksEdit, w.scansFail, w.objects = likely(w, 0, 1), likely(w, 0, 1, 2), likely(w, 0, 1), likely(w, false, true)
	if w.redBaseline {
		w.checkResult = likely(w, state.CheckResult{ExitCode: 1, AsBefore: true}, w.checkResult)
	}
	w.closing, w.serviceDown = likely(w, "passes", "fails", "old", "originals", "originals"), w.random.IntN(10) == 0
	next := w.state.Settings
	switch move := w.random.IntN(40); {
	case move == 0:
		w.amended()
		w.command(state.Command{Verb: state.Tell, Text: fmt.Sprint("instruction ", w.changes)})
	case move == 1:
		w.command(state.Command{Verb: likely(w, state.Stop, state.Abort, state.Interrupt)})
	case move == 2:
		w.amended()
		next.Checks = []string{fmt.Sprint("check ", w.changes)}
		w.command(state.Command{Verb: state.Resume, Settings: &next})
	case move == 3 || move == 4:
		if move == 4 {
			w.edit()
		}
		w.record(state.WorkerStarted{})
		if w.state.Episodes.Open != nil {
			w.pay(state.EpisodeEnded{Cut: true})
		}
	case w.state.Episodes.Open != nil:
		w.answer()
	case w.state.Status.Ended():
		next.Budget = w.moreBudget(w.state.Round.N, w.world.Now)
		command := state.Command{Verb: state.Resume, Settings: likely(w, &next, nil)}
		if w.state.Status == state.Completed {
			w.amended()
			command.Text = "more"
		}
		w.command(command)
	default:
		w.wait()
	}
}

func (w *witness) wait() {
	sleep, _ := w.waitingOn.(core.Sleep)
	if !sleep.Until.IsZero() {
		w.pass(sleep.Until.Sub(w.world.Now))
		return
	}
	if w.atConfirmGate() {
		w.confirmed = true
		if likely(w, false, true) {
			w.edit()
		}
	}
	w.accepted = w.accepted || w.state.AtGate(state.BaselineGate)
	w.command(state.Command{Verb: state.Answer})
}

func (w *witness) answer() {
	role := w.state.Episodes.Open.Role
	if outOfTurn := likely(w, false, true); outOfTurn != (role == episode.Executor) {
		w.edit()
		w.secret = w.random.IntN(10) == 0 && role == episode.Executor || w.secret && role != episode.Executor
	}
	w.pass(time.Minute)
	w.judgeRunning(perEpisode)
	ended := state.EpisodeEnded{Text: "prose"}
	kinds := []episode.FailureKind{episode.RateLimit, episode.Quota, episode.ContextOverflow, episode.Timeout, episode.Other}
	switch trouble := w.random.IntN(30); {
	case trouble < len(kinds):
		ended.Failure = &episode.Failure{Kind: kinds[trouble]}
	case trouble == len(kinds):
	case role == episode.Manager:
		stated := likely(w, nil, []string{"R1"}, []string{"R1", "R2"}, []string{"R1=other"})
		if len(w.requirements) == 0 {
			stated = []string{"R1", "R2"}
		}
		if stated != nil && !slices.Equal(stated, w.requirements) {
			w.requirements, w.proven = stated, ""
		}
		ended.Text = planText(likely(w, "execute", "done", "ask", "blocked"), stated...)
	case role == episode.Auditor:
		ended.Text = w.audit()
	}
	w.pay(ended)
}

func (w *witness) audit() string {
	words := []string{"pass", "clean", "aligned", "R1=met", "R2=met"}
	flaws := [][]string{{"fail"}, {"suspect", "violation"}, {"needs_revision"}, {"R1=unknown", "R1=unmet"}, {"R3=met", "R2=unmet"}}
	// A flaw in R2 is none while R2 is not required.
	at, matters := w.random.IntN(2*len(flaws)), 3+len(w.requirements)
	if at < len(flaws) {
		words[at] = flaws[at][w.random.IntN(len(flaws[at]))]
	}
	w.proven = ""
	if at >= matters && w.seen == w.changes && w.tree == w.treeAtLaunch {
		w.proven = w.tree
	}
	return auditText(words[0], words[1], words[2], words[3:]...)
}
