//go:build unix

package dashboard

import (
	"bytes"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/runtree"
)

const manyRounds = 20

func (s *site) unfinishedRun(last ...state.Event) *runtree.Run {
	var events []state.Event
	for n := 1; n <= manyRounds; n++ {
		events = append(events, wholeRound(n, n%3 != 0, modelText)...)
	}
	const n = 3*manyRounds + 1
	events = append(events,
		state.RoundStarted{Round: manyRounds + 1}, started(n, episode.Manager),
		state.EpisodeEnded{N: n, Role: episode.Manager, Usage: episode.Usage{CostUSD: new(0.0)}, Plan: &state.Plan{Next: state.Execute}},
	)
	return s.newRun("a", append(events, last...)...)
}

func TestARunThatIsDownIsFollowedWhenItGoesOn(t *testing.T) {
	s := newSite(t)
	run := s.unfinishedRun(question)
	s.serve().post("runs/a/tell", `{"text": "first"}`, "Idempotency-Key: 1").is(http.StatusOK)
	s.stop()
	live := s.serve().listen("runs/a/stream", "")
	live.until("run", "Which colour?")

	before := decode[runJSON](s.get("runs/a")).Seq
	s.equal("the seq after a repeat", decode[runJSON](s.post("runs/a/tell", `{"text": "first"}`, "Idempotency-Key: 1")).Seq, before)
	s.write(run, state.Noted{Text: "and on"})
	live.until("record", "and on")
	s.equal("the seq", decode[runJSON](s.get("runs/a")).Seq, before+1)
}

func TestARunThatIsDownIsSeenToComeAlive(t *testing.T) {
	s := newSite(t)
	run := s.unfinishedRun()
	s.serve().get("runs/a").is(http.StatusOK, `"status":"interrupted"`)
	defer func(lock *runtree.Lock) { _ = lock.Release() }(must(run.LockSupervisor()))
	s.get("runs/a").is(http.StatusOK, `"status":"running"`)
}

func TestDamageInALongRunIsReported(t *testing.T) {
	s := newSite(t)
	run := s.longRun("a", manyRounds)
	journal := filepath.Join(run.Path(), "journal.jsonl")
	s.put(journal, string(bytes.Replace(must(os.ReadFile(journal)), []byte("main.go"), []byte("m.go"), 1)))
	s.serve().get("runs/a").is(http.StatusUnprocessableEntity, "damaged")
}
