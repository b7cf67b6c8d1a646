//go:build unix

package dashboard

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/runtree"
	"github.com/vigil/vigil/runtree/view"
)

func (s *site) ids(path string) []string {
	s.Helper()
	return each(allPages[view.Summary](s, path), func(run view.Summary) string { return run.ID })
}

func TestListIsPagedFilteredAndSorted(t *testing.T) {
	s := newSite(t).serve()
	s.equal("an empty list", s.get("runs").body, "[]")
	s.newRun("asks", question)
	s.newRun("crashed", state.RoundStarted{Round: 1})
	works := must(s.newRun("works").OpenWriter(t.Context()))
	s.append(works, state.RoundStarted{Round: 1})
	s.newRun("done", proven...)

	s.equal("the list", s.get("runs").body, string(must(json.Marshal(must(s.Home.List())))))
	s.equal("pages", s.ids("runs?limit=3"), []string{"done", "works", "crashed", "asks"})
	s.equal("by need", s.ids("runs?sort=attention&limit=1"), []string{"asks", "crashed", "works", "done"})
	s.equal("by status", s.ids("runs?status=running,waiting"), []string{"works", "asks"})
	s.equal("by words", s.ids("runs?q=CRASHED+task"), []string{"crashed"})
	s.equal("the total", s.get("runs?limit=1&offset=9").header.Get("X-Total-Count"), "4")
	s.equal("by a repeated status", s.ids("runs?status=running&status=waiting"), []string{"works", "asks"})
	s.get("runs?status=waiting").is(http.StatusOK, `"gate":{"id":"g1","kind":"question","title":"The manager has a question"}`)

	s.check(works.Close())
	s.equal("once its worker is gone", s.ids("runs?status=interrupted"), []string{"works", "crashed"})
}

func TestRunIsASupersetOfItsStatus(t *testing.T) {
	s := newSite(t).serve()
	run := s.newRun("a", append(wholeRound(1, false, "text"), question)...)
	var status map[string]json.RawMessage
	s.check(json.Unmarshal(must(json.Marshal(must(run.Observe()).Detail())), &status))
	served := decode[map[string]json.RawMessage](s.get("runs/a"))
	for key, value := range status {
		s.equal(key, string(served[key]), string(value))
	}
	s.equal("the actions", string(served["actions"]), `["answer","tell","stop","abort","resume"]`)
	s.get("runs/b").is(http.StatusNotFound)
}

func TestRoundsTimelineAndEvents(t *testing.T) {
	s := newSite(t).serve()
	hold := state.Hold{Agent: "mine", Failure: episode.Failure{Kind: episode.RateLimit, Message: "slow down"}}
	run := s.newRun("a", slices.Concat(wholeRound(1, false, "first"), wholeRound(2, true, "second"), []state.Event{
		state.RoundStarted{Round: 3}, started(7, episode.Manager), state.EpisodeEnded{N: 7, Role: episode.Manager, Failure: &hold.Failure},
		state.WaitStarted{Hold: hold}, state.WaitEnded{}, question,
	})...)

	s.equal("the rounds", each(allPages[roundHead](s, "runs/a/rounds?limit=3"), func(r roundHead) string {
		return fmt.Sprintf("%d %q %s %d-%d %d/%d", r.N, r.Title, r.Outcome, r.From, r.To, r.Met, r.Total)
	}), []string{`3 "" open 2-2 1/1`, `2 "second" ok 1-2 1/1`, `1 "first" failed 0-1 0/1`, `0 "Baseline" ok 0-0 0/0`})
	round := decode[roundJSON](s.get("runs/a/rounds/1"))
	s.equal("round 1", []any{round.Plan.Task, round.Claim, len(round.Episodes), round.Checks[0].Output, round.Audits[0].Findings[0].Status, round.Audits[0].Void, *round.CostUSD, len(round.Events)},
		[]any{"first", "first", 3, "first", state.Unmet, false, 0.75, 12})
	s.get("runs/a/rounds/3").is(http.StatusOK, `"failure":{"kind":"rate_limit","message":"slow down"}`)
	s.get("runs/a/rounds/4").is(http.StatusNotFound)

	brief := func(s span) string { return fmt.Sprint(s.Kind, " ", s.Outcome) }
	before := decode[timelineJSON](s.get("runs/a/timeline"))
	s.equal("the timeline", each(before.Spans, brief), []string{"episode ok", "episode ok", "checks failed", "episode failed",
		"episode ok", "episode ok", "checks ok", "episode ok", "episode failed", "wait ok", "gate open"})
	s.equal("the cost so far", *before.Spans[7].TotalCostUSD, 1.5)
	s.write(run, state.Ended{Status: state.Stopped})
	s.equal("what changed", each(decode[timelineJSON](s.get(fmt.Sprint("runs/a/timeline?after=", before.Seq))).Spans, brief), []string{"gate cut", "mark cut"})
	s.equal("the whole again", len(decode[timelineJSON](s.get("runs/a/timeline")).Spans), 12)

	events := allPages[eventJSON](s, "runs/a/events?limit=5")
	s.equal("the events", int64(len(events)), must(run.Observe()).Seq)
	for i, event := range events {
		s.equal(event.Type, []any{event.Seq, event.Round, event.Text != "", event.Data == nil}, []any{int64(i + 1), min((i+11)/12, 3), true, true})
	}
	s.get("runs/a/events?after=1&limit=1&raw=1").is(http.StatusOK, `"data":{"round":1}`)
	s.equal("past the end", s.get("runs/a/events?after=999").body, "[]")
}

func TestAuditThatTheGuardVoidedIsMarked(t *testing.T) {
	s := newSite(t).serve()
	s.newRun("a", append(wholeRound(1, true, "x")[:10], state.Checkpointed{Checkpoint: state.Checkpoint{N: 2, Tree: "changed"}, Void: true}, state.PutBack{})...)
	s.equal("void", decode[roundJSON](s.get("runs/a/rounds/1")).Audits[0].Void, true)
}

func TestStepsArePagedAndLeaveATornLine(t *testing.T) {
	s := newSite(t).serve()
	steps := must(s.newRun("a", started(1, episode.Manager)).CreateEpisodeFile(1, runtree.StepsFile))
	defer steps.Close()
	want := []string{"one", "two", "three", "four", "five"}
	for _, text := range want {
		s.addStep(steps, text)
	}
	must(steps.WriteString(`{"kind":"text","text":"torn"}`))
	s.equal("the steps", each(allPages[stepJSON](s, "runs/a/episodes/1/steps?limit=2"), func(s stepJSON) string { return s.Text }), want)
	s.get("runs/a/episodes/2/steps").is(http.StatusNotFound)
}

func TestModelTextIsInertEverywhere(t *testing.T) {
	const hostile, shown = "<script>\x1b[2J\r\u202e\u200b\u2028\x7f\u0085 \"é\\", `<script>\\x1b[2J`
	s := newSite(t).serve()
	gate := state.Gate{ID: "g1", Kind: state.QuestionGate, Message: hostile, Why: hostile, Choices: []string{hostile}}
	run := s.newRun("a", append(wholeRound(1, false, hostile), state.GateOpened{Gate: gate})...)
	steps := must(run.CreateEpisodeFile(1, runtree.StepsFile))
	defer steps.Close()
	s.check(json.NewEncoder(steps).Encode(episode.Step{Kind: episode.ToolCall, Tool: hostile, Text: hostile, Input: must(json.Marshal(map[string]string{hostile: hostile}))}))
	s.put(filepath.Join(run.Path(), "checks", "8-1.log"), hostile)

	bodies := []string{s.listen("runs/a/stream", "0").until("step", "").data, s.listen("stream", "").next().data}
	for _, path := range []string{"", "/a", "/a/rounds", "/a/rounds/1", "/a/timeline", "/a/events?raw=1", "/a/episodes/1/steps", "/a/checks/8-1.log?view=text"} {
		bodies = append(bodies, s.get("runs"+path).body)
	}
	for _, body := range bodies {
		var value any
		s.check(json.Unmarshal([]byte(body), &value))
		if !strings.Contains(body, shown) || strings.ContainsAny(fmt.Sprint(value), "\x1b\r\u202e\u200b\u2028\x7f\u0085") {
			t.Errorf("not inert: %s", body)
		}
	}
	s.post("runs/a/answer", `{"gate": "g1", "choice": 0}`).is(http.StatusOK)
	s.equal("the choice as the manager wrote it", must(run.Observe()).Contract.Instructions[0].Text, hostile)
}

func TestDamagedRunBreaksNothingElse(t *testing.T) {
	s := newSite(t).serve()
	s.newRun("good", completed)
	run := s.newRun("bad", append(wholeRound(1, true, "text"), completed)...)
	for i, name := range []string{"journal.jsonl", "run.json"} {
		s.get("runs/bad").is(http.StatusOK)
		live := s.listen("runs/bad/stream", "")
		live.until("run", "")
		path := filepath.Join(run.Path(), name)
		whole := must(os.ReadFile(path))
		s.put(path+".new", string(bytes.Replace(whole, []byte(`"task"`), []byte(`"tusk"`), 1)))
		s.check(os.Chtimes(path+".new", time.Time{}, time.Unix(int64(i), 0)))
		s.check(os.Rename(path+".new", path))

		s.equal("the damaged", s.ids("runs?status=damaged"), []string{"bad"})
		s.get("runs/bad").is(http.StatusUnprocessableEntity, `"damaged"`, name)
		s.post("runs/bad/stop", "{}").is(http.StatusUnprocessableEntity)
		s.get("runs/good").is(http.StatusOK)
		live.until("problem", name)

		s.put(path, string(whole))
		s.equal("once mended", s.ids("runs?status=completed"), []string{"bad", "good"})
	}
}

func TestCacheStaysBoundedAndKeepsWhatIsInUse(t *testing.T) {
	s := newSite(t)
	s.copies(s.newRun("held", completed), 2*cachedRuns)
	cache := &runCache{home: s.Home}
	defer cache.close()
	held := must(cache.take("held"))
	for i := range 2 * cachedRuns {
		cache.release(must(cache.take(fmt.Sprint("copy-", i))))
	}
	s.equal("the runs kept", len(cache.lru), cachedRuns)
	s.check(held.catchUp())
	s.equal("the one in use", must(cache.take("held")) == held, true)
}

func (s *site) copies(run *runtree.Run, n int) {
	for i := range n {
		s.check(os.CopyFS(filepath.Join(filepath.Dir(run.Path()), fmt.Sprint("copy-", i)), os.DirFS(run.Path())))
	}
}
