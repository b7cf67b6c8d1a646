//go:build unix

package dashboard

import (
	"bytes"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/runtree"
)

// outlinedRounds make a journal that is long enough for an outline.
const outlinedRounds = 20

func outlinePath(run *runtree.Run) string { return filepath.Join(run.Path(), "outline.bin") }

// answers are all that a new server says of run "a" from its chronicle.
func (s *site) answers() (bodies []string) {
	s.Helper()
	s.serve()
	for _, path := range []string{
		"", "/timeline", "/timeline?after=100", "/rounds", "/rounds/0", "/rounds/7", "/rounds/21", "/events?after=200&limit=100",
	} {
		bodies = append(bodies, s.get("runs/a"+path).is(http.StatusOK).body)
	}
	return bodies
}

func (s *site) opensFromOutline(run *runtree.Run) bool {
	s.Helper()
	c := newChronicle(run)
	s.check(c.catchUp())
	return c.reader == nil
}

func (s *site) unfinishedRun(last ...runtree.Event) *runtree.Run {
	var events []runtree.Event
	for n := 1; n <= outlinedRounds; n++ {
		events = append(events, wholeRound(n, n%3 != 0, modelText)...)
	}
	const n = 3*outlinedRounds + 1
	events = append(events,
		runtree.RoundStarted{Round: outlinedRounds + 1}, started(n, episode.Manager),
		runtree.EpisodeEnded{N: n, Role: episode.Manager, Usage: episode.Usage{CostUSD: new(0.0)}, Plan: &runtree.Plan{Next: runtree.Execute}},
	)
	return s.newRun("a", append(events, last...)...)
}

func TestAnOutlineGivesTheSameAnswersAsTheJournal(t *testing.T) {
	t.Parallel()
	for name, last := range map[string]runtree.Event{
		"completed":   completed,
		"at a gate":   question,
		"interrupted": started(3*outlinedRounds+2, episode.Executor),
		"stopping":    runtree.Commanded{Command: runtree.Command{ID: "1", Verb: runtree.Stop}},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			run := s.unfinishedRun(last)
			// A directory in its place keeps the server from storing one.
			s.put(filepath.Join(outlinePath(run), "file"), "")
			folded := s.answers()
			s.get("runs/a/rounds/21").is(http.StatusOK, `"cost_usd":0,`)
			s.stop()
			s.check(os.RemoveAll(outlinePath(run)))

			supervisor := must(run.LockSupervisor())
			Outline(run)
			s.equal("a live run opens from its outline", s.opensFromOutline(run), false)
			s.check(supervisor.Release())
			s.equal("the run opens from its outline", s.opensFromOutline(run), true)
			s.equal("the answers", s.answers(), folded)
		})
	}
}

func TestTheFirstToOpenALongRunLeavesAnOutline(t *testing.T) {
	s := newSite(t)
	long, short := s.longRun("long", outlinedRounds), s.longRun("short", 2)
	for range 2 {
		s.equal("a short run opens from an outline", s.opensFromOutline(short), false)
	}
	s.equal("the first opening is from an outline", s.opensFromOutline(long), false)
	s.equal("the second opening is from an outline", s.opensFromOutline(long), true)
}

func TestARunOpenedFromItsOutlineIsFollowedWhenItGoesOn(t *testing.T) {
	s := newSite(t)
	run := s.unfinishedRun(question)
	s.serve().post("runs/a/tell", `{"text": "first"}`, "Idempotency-Key: 1").is(http.StatusOK)
	s.stop()
	Outline(run)
	s.equal("the run opens from its outline", s.opensFromOutline(run), true)
	live := s.serve().listen("runs/a/stream", "")
	live.until("run", "Which colour?")

	before := decode[runJSON](s.get("runs/a")).Seq
	s.equal("the seq after a repeat", decode[runJSON](s.post("runs/a/tell", `{"text": "first"}`, "Idempotency-Key: 1")).Seq, before)
	s.write(run, runtree.Noted{Text: "and on"})
	live.until("record", "and on")
	s.equal("the seq", decode[runJSON](s.get("runs/a")).Seq, before+1)
}

func TestARunOpenedFromItsOutlineIsSeenToComeAlive(t *testing.T) {
	s := newSite(t)
	run := s.unfinishedRun()
	Outline(run)
	s.serve().get("runs/a").is(http.StatusOK, `"status":"interrupted"`)
	defer func(lock *runtree.Lock) { _ = lock.Release() }(must(run.LockSupervisor()))
	s.get("runs/a").is(http.StatusOK, `"status":"running"`)
}

func TestAnOutlineThatIsNotTheRunsOwnIsIgnored(t *testing.T) {
	t.Parallel()
	for name, spoil := range map[string]func(s *site, run *runtree.Run, whole []byte){
		"empty":     func(s *site, run *runtree.Run, _ []byte) { s.put(outlinePath(run), "") },
		"cut short": func(s *site, run *runtree.Run, whole []byte) { s.put(outlinePath(run), string(whole[:len(whole)/2])) },
		"changed": func(s *site, run *runtree.Run, whole []byte) {
			s.put(outlinePath(run), string(bytes.ReplaceAll(whole, []byte("proven"), []byte("forged"))))
		},
		"another build's": func(_ *site, run *runtree.Run, _ []byte) {
			outline, _ := run.Outline(run.Stamp(), thisBuild())
			run.StoreOutline(run.Stamp(), "another build", outline)
		},
		"another run's": func(s *site, run *runtree.Run, _ []byte) {
			other := s.longRun("b", outlinedRounds)
			outline, _ := run.Outline(run.Stamp(), thisBuild())
			other.StoreOutline(run.Stamp(), thisBuild(), outline)
			s.check(os.Rename(outlinePath(other), outlinePath(run)))
		},
		"a link": func(s *site, run *runtree.Run, _ []byte) {
			outside := filepath.Join(s.root, "outside")
			s.check(os.Rename(outlinePath(run), outside))
			s.check(os.Symlink(outside, outlinePath(run)))
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			run := s.longRun("a", outlinedRounds)
			Outline(run)
			spoil(s, run, must(os.ReadFile(outlinePath(run))))
			s.equal("the run opens from the outline", s.opensFromOutline(run), false)
			s.serve().get("runs/a").is(http.StatusOK, `"reason":"proven"`)
		})
	}
}

func TestAnOutlineDoesNotHideDamage(t *testing.T) {
	s := newSite(t)
	run := s.longRun("a", outlinedRounds)
	Outline(run)
	journal := filepath.Join(run.Path(), "journal.jsonl")
	s.put(journal, string(bytes.Replace(must(os.ReadFile(journal)), []byte("main.go"), []byte("m.go"), 1)))
	Outline(run)
	s.serve().get("runs/a").is(http.StatusUnprocessableEntity, "damaged")
}
