//go:build unix

package dashboard

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/runtree"
)

// night writes episodes with steps on both sides of a record, and returns the words that each event should carry, in order.
func night(s *site, run *runtree.Run, journal *runtree.Writer, episodes int) (want []string) {
	for n := 1; n <= episodes; n++ {
		steps := must(run.CreateEpisodeFile(n, runtree.StepsFile))
		s.append(journal, started(n, episode.Executor))
		want = append(want, "executor started")
		for i := range 4 {
			if i == 2 {
				s.append(journal, state.Noted{Text: "midway"})
			}
			want = append(want, fmt.Sprintf(`"step %d.%d"`, n, i))
			s.addStep(steps, fmt.Sprintf("step %d.%d", n, i))
		}
		s.append(journal, state.EpisodeEnded{N: n, Role: episode.Executor, Text: fmt.Sprint("claim ", n)})
		want = append(want, fmt.Sprint("claim ", n))
		s.check(steps.Close())
	}
	s.append(journal, completed)
	return append(want, "completed: proven")
}

func TestStreamCarriesOnFromAnyEventOnAnyServer(t *testing.T) {
	const episodes = 6
	for _, cutEvery := range []int{1, 3, 1000} {
		t.Run(fmt.Sprint("cut every ", cutEvery), func(t *testing.T) {
			s := newSite(t).serve()
			run := s.newRun("a", state.RoundStarted{Round: 1})
			journal := must(run.OpenWriter(t.Context()))
			defer journal.Close()
			live := s.listen("runs/a/stream", "")
			live.until("run", `"status":"running"`)
			written := make(chan []string)
			go func() { written <- night(s, run, journal, episodes) }()

			var got []string
			notes := 0
			for count := 1; len(got) == 0 || !strings.Contains(got[len(got)-1], `"ended"`); count++ {
				e := live.next()
				for e.event == "run" {
					e = live.next()
				}
				// A record within an episode has no fixed place among its steps.
				if strings.Contains(e.data, "midway") {
					notes++
				} else {
					got = append(got, e.data)
				}
				if count%cutEvery == 0 {
					s.check(live.Close())
					if count%(5*cutEvery) == 0 {
						s.serve()
					}
					live = s.listen("runs/a/stream", e.id)
				}
			}
			want := <-written
			s.equal("the counts", []int{len(got), notes}, []int{len(want), episodes})
			for i := range want {
				s.equal(got[i]+" has "+want[i], strings.Contains(got[i], want[i]), true)
			}
			live.until("run", `"status":"completed"`)
		})
	}
}

func TestStreamBeginsWithTheOpenEpisodeAndSeesItsWorkerGo(t *testing.T) {
	s := newSite(t).serve()
	run := s.newRun("a", wholeRound(1, false, "old")...)
	journal, steps := must(run.OpenWriter(t.Context())), must(run.CreateEpisodeFile(4, runtree.StepsFile))
	defer steps.Close()
	s.append(journal, started(4, episode.Manager))
	s.addStep(steps, "early")
	live, list := s.listen("runs/a/stream", ""), s.listen("stream", "")
	s.equal("the first event is the early step", strings.Contains(live.next().data, "early"), true)
	live.until("run", `"activity":"manager"`)
	list.until("runs", `"status":"running"`)

	s.check(journal.Close())
	live.until("run", `"status":"interrupted"`)
	list.until("summary", `"status":"interrupted"`)
	for _, id := range []string{"999", "x", "1-x", "-1"} {
		s.get("runs/a/stream", "Last-Event-ID: "+id).is(http.StatusBadRequest)
	}
}

func TestListStreamSendsChangesOrElseTheWholeList(t *testing.T) {
	s := newSite(t).serve()
	list := s.listen("stream", "")
	first := list.next()
	s.equal("the first event", []string{first.event, first.data}, []string{"runs", "[]"})
	run := s.newRun("a", completed)
	list.until("summary", `"status":"completed"`)
	s.equal("for a client that is behind", s.listen("stream", first.id).next().event, "runs")

	now := s.listen("stream", "").next()
	list = s.listen("stream", now.id)
	s.write(run, state.Commanded{Command: state.Command{ID: "1", Verb: state.Resume}}, question)
	s.equal("for one that is not", list.next().event, "summary")
	s.check(os.Rename(run.Path(), t.TempDir()+"/a"))
	gone := list.until("removed", `{"id":"a"}`)
	s.equal("after a restart", s.serve().listen("stream", gone.id).next().event, "runs")
}
