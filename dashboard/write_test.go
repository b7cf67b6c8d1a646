//go:build unix

package dashboard

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/runtree"
)

// together sends the same request several times at once, and sorts the statuses.
func (s *site) together(path, body string, headers ...string) []int {
	statuses := make([]int, 3)
	var all sync.WaitGroup
	for i := range statuses {
		all.Go(func() { statuses[i] = s.post(path, body, headers...).status })
	}
	all.Wait()
	slices.Sort(statuses)
	return statuses
}

func instructions(run *runtree.Run) []string {
	return each(must(run.Observe()).Contract.Instructions, func(i state.Instruction) string { return i.Text })
}

func TestGateIsAnsweredOnce(t *testing.T) {
	s := newSite(t).serve()
	run := s.newRun("a", question)
	for _, body := range []string{`{"text": "teal"}`, `{"gate": "g1"}`, `{"gate": "g1", "choice": 2}`, `{"gate": "g1", "choice": 0, "text": "x"}`} {
		s.post("runs/a/answer", body).is(http.StatusBadRequest)
	}
	s.post("runs/a/answer", `{"gate": "g0", "text": "teal"}`).is(http.StatusConflict, "the open one is g1")
	s.equal("rival answers", s.together("runs/a/answer", `{"gate": "g1", "choice": 1}`), []int{200, 409, 409})

	next := question
	next.ID = "g2"
	s.write(run, next)
	s.post("runs/a/answer", `{"gate": "g1", "text": "late"}`).is(http.StatusConflict, `"conflict"`)
	s.equal("the answers", instructions(run), []string{"amber"})
	s.post("runs/a/answer", `{"gate": "g2", "deny": true}`).is(http.StatusOK, `"status":"stopped"`)
	s.post("runs/a/answer", `{"gate": "g2", "deny": true}`).is(http.StatusConflict)
}

func TestKeyedCommandTakesEffectOnceAcrossRestarts(t *testing.T) {
	s := newSite(t).serve()
	run := s.newRun("a", question)
	const answer = `{"gate": "g1", "text": "plum"}`
	s.equal("retries at once", s.together("runs/a/answer", answer, "Idempotency-Key: 1"), []int{200, 200, 200})
	s.post("runs/a/tell", `{"text": "first"}`, "Idempotency-Key: 2").is(http.StatusOK)
	s.post("runs/a/tell", `{"text": "second"}`).is(http.StatusOK)
	s.post("runs/a/stop", `{}`, "Idempotency-Key: 3").is(http.StatusOK, `"status":"stopped"`)
	s.post("runs/a/abort", ``, "Idempotency-Key: 4").is(http.StatusOK, `"status":"stopped"`)
	s.post("runs/a/resume", `{"rounds": 3}`, "Idempotency-Key: 5").is(http.StatusOK, `"max_rounds":3`)
	seq := must(run.Observe()).Seq

	s.serve()
	s.post("runs/a/answer", answer, "Idempotency-Key: 1").is(http.StatusOK)
	s.post("runs/a/tell", `{ "text":"first" }`, "Idempotency-Key: 2").is(http.StatusOK)
	s.post("runs/a/stop", `{}`, "Idempotency-Key: 3").is(http.StatusOK)
	s.post("runs/a/abort", `{}`, "Idempotency-Key: 4").is(http.StatusOK)
	s.post("runs/a/resume", `{"rounds": 3}`, "Idempotency-Key: 5").is(http.StatusOK)
	s.post("runs/a/tell", `{"text": "other"}`, "Idempotency-Key: 2").is(http.StatusUnprocessableEntity, "key_reused")
	s.post("runs/a/abort", `{}`, "Idempotency-Key: 3").is(http.StatusUnprocessableEntity, "key_reused")
	s.equal("the last record", must(run.Observe()).Seq, seq)
	s.equal("the instructions", instructions(run), []string{"plum", "first", "second"})
}

func TestKeyedRunIsCreatedOnceAcrossRestarts(t *testing.T) {
	s := newSite(t).serve()
	body := fmt.Sprintf(`{"task": "Paint it.", "workspace": %q, "checks": ["make"], "max_rounds": 4, "roles": {"auditor": {"model": "big"}}}`, s.root)
	s.equal("retries at once", s.together("runs", body, "Idempotency-Key: 1"), []int{200, 200, 201})
	run := decode[runJSON](s.serve().post("runs", body, "Idempotency-Key: 1").is(http.StatusOK))
	s.equal("the run", []any{run.Task, run.CheckCommands, run.MaxRounds, run.Roles[episode.Auditor].Model}, []any{"Paint it.", []string{"make"}, 4, "big"})
	s.post("runs", fmt.Sprintf(`{"task": "Another.", "workspace": %q}`, s.root), "Idempotency-Key: 1").is(http.StatusUnprocessableEntity, "key_reused")
	s.equal("the runs", s.ids("runs"), []string{run.ID})
	s.post("runs", body, "Idempotency-Key: 2").is(http.StatusCreated, "Cost cap")
}

func TestRunsAreCreatedOnlyUnderTheRoots(t *testing.T) {
	s := newSite(t).serve()
	create := func(workspace, more string) answer {
		return s.post("runs", fmt.Sprintf(`{"task": "Paint it.", "workspace": %q%s}`, workspace, more))
	}
	sibling, link := s.root+"-sibling", filepath.Join(s.root, "link")
	s.check(os.Mkdir(sibling, 0o700))
	s.check(os.Symlink(sibling, link))
	for _, outside := range []string{sibling, link, s.root + "/../root-sibling", s.Home.Path(), sibling + "/missing"} {
		create(outside, "").is(http.StatusForbidden, "--workspace-root")
	}
	for _, unusable := range []string{"", ".", s.root + "/missing"} {
		create(unusable, "").is(http.StatusBadRequest)
	}
	for _, more := range []string{`, "task": " "`, `, "id": "../x"`, `, "agent": "gone"`, `, "mode": "any"`, `, "max_rounds": -1`, `, "roles": {"chef": {}}`, `, "model": "--flag"`} {
		create(s.root, more).is(http.StatusBadRequest)
	}
	s.equal("the runs", s.get("runs").body, "[]")

	busy := s.newRun("busy")
	worker := must(busy.OpenWriter(t.Context()))
	defer worker.Close()
	create(busy.Spec().Workspace, "").is(http.StatusConflict, "run busy is working")
	create(busy.Spec().Workspace, `, "id": "busy"`).is(http.StatusConflict, "different task")
}

func TestCompletedRunResumesOnlyWithMoreToDo(t *testing.T) {
	s := newSite(t).serve()
	run := s.newRun("a", proven...)
	s.post("runs/a/resume", `{}`).is(http.StatusConflict, "follow-up")
	s.post("runs/a/resume", `{"text": "More.", "rounds": 0}`).is(http.StatusBadRequest)
	s.post("runs/a/stop", `{}`).is(http.StatusOK, `"status":"completed"`)
	s.post("runs/a/resume", `{"text": "More."}`).is(http.StatusOK)
	s.equal("the run", []any{must(run.Observe()).State.Status, instructions(run)}, []any{state.Running, []string{"More."}})
}

func TestFollowUpIsRefusedUntilEverySpentLimitIsRaised(t *testing.T) {
	s := newSite(t).serve()
	for name, c := range map[string]struct {
		budget      settings.Budget
		spent, more string
		fields      []string
	}{
		"rounds":   {settings.Budget{Rounds: 1}, `["rounds"]`, `"rounds": 1`, []string{"`rounds`", "vigil resume rounds --rounds 10"}},
		"duration": {settings.Budget{Rounds: 9, Duration: time.Nanosecond}, `["duration"]`, `"max_duration": "1h"`, []string{"`max_duration`"}},
		"until":    {settings.Budget{Rounds: 9, Until: time.Unix(1, 0)}, `["until"]`, `"until": "2999-01-01T00:00:00Z"`, []string{"`until`"}},
		"several": {settings.Budget{Rounds: 1, CostUSD: 0.75, Tokens: 3000}, `["cost","tokens","rounds"]`, `"rounds": 1, "max_cost_usd": 0, "max_tokens": 0`,
			[]string{"`max_cost_usd` and `max_tokens` and `rounds`", "--max-cost 1.5 --max-tokens 6000 --rounds 10"}},
	} {
		run, path := s.newRun(name, wholeRound(1, true, "Done.")...), "runs/"+name
		limited := run.Spec().Settings
		limited.Budget = c.budget
		s.write(run, state.Commanded{Command: state.Command{ID: "limit", Verb: state.Resume, Settings: &limited}}, completed)
		before := s.get(path).is(http.StatusOK, `"spent":`+c.spent).body
		for _, asked := range []string{`{"text": "More."}`, `{"text": "More.", "model": "other"}`} {
			s.post(path+"/resume", asked).is(http.StatusBadRequest)
		}
		s.post(path+"/resume", `{"text": "More."}`).is(http.StatusBadRequest, c.fields...)
		s.equal("the refused run", s.get(path).body, before)
		s.post(path+"/resume", `{"text": "More.", `+c.more+`}`).is(http.StatusOK)
		s.equal("its instructions", instructions(run), []string{"More."})
	}
}

func TestAWorkspaceMayBeginWithATilde(t *testing.T) {
	s := newSite(t)
	s.Operator.Env["HOME"] = filepath.Dir(s.root)
	s.put(filepath.Join(s.root, "shop", "main.go"), "")
	created := decode[runJSON](s.serve().post("runs", `{"task": "Work.", "workspace": "~/root/shop"}`))
	s.equal("the workspace", created.Workspace, filepath.Join(s.root, "shop"))
	s.post("runs", `{"task": "Work.", "workspace": "~/"}`).is(http.StatusForbidden)
}

func TestOptionsDescribeTheNewRunForm(t *testing.T) {
	s := newSite(t).serve()
	project := filepath.Join(s.root, "shop")
	s.put(filepath.Join(project, ".vigil", "config.toml"), "[run]\nchecks = [\"make\"]\n")
	options := decode[optionsJSON](s.get("options?workspace=" + project))
	s.equal("the workspaces", options.Workspaces, []string{s.root, project})
	s.equal("the agents", options.Agents, []agentJSON{{Name: "gone"}, {Name: "mine", Installed: true}})
	s.equal("the defaults", []any{options.Defaults.Checks, options.Defaults.Roles[episode.Manager].Agent}, []any{[]string{"make"}, "mine"})
	s.get("options?workspace="+t.TempDir()).is(http.StatusOK, `"problem":"the workspace`)
}
