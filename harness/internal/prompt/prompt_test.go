package prompt

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/vigil/vigil/harness/internal/reply"
	"github.com/vigil/vigil/internal/git/checkpoint"
	"github.com/vigil/vigil/internal/git/testchange"
	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/model/state"
)

type night struct {
	*testing.T
	*state.State
}

func newNight(t *testing.T, task string) night {
	n := night{t, state.New(state.Spec{Task: task, Settings: settings.Settings{Checks: []string{"./check.sh"}, Budget: settings.Budget{Rounds: 300}}})}
	n.apply(state.Checkpointed{Checkpoint: state.Checkpoint{Tree: "tree"}})
	n.check("baseline output")
	return n
}

func (n night) apply(events ...state.Event) {
	for _, event := range events {
		n.Apply(state.Record{Seq: n.Seq + 1, Event: event})
	}
}

func (n night) check(output string) {
	n.apply(state.Checked{
		Results: []state.CheckResult{{Command: "./check.sh", ExitCode: 1, Output: output}}, Aftermath: state.Aftermath{After: state.Checkpointed{Checkpoint: n.Checkpoints.Current}},
	})
}

func (n night) episode(role episode.Role, ended state.EpisodeEnded) {
	ended.Role = role
	n.apply(state.EpisodeStarted{Role: role, Revision: n.Contract.Revision}, ended, state.Checkpointed{Checkpoint: n.Checkpoints.Current})
}

func (n night) work(plan state.Plan, claim string) {
	plan.Next = state.Execute
	n.apply(state.RoundStarted{Round: n.Round.N + 1})
	n.episode(episode.Manager, state.EpisodeEnded{Plan: &plan})
	n.episode(episode.Executor, state.EpisodeEnded{Text: claim})
}

func (n night) audit(audit state.Audit) {
	n.episode(episode.Auditor, state.EpisodeEnded{Audit: &audit})
	n.apply(state.RoundEnded{})
}

func (n night) render(in Input) string {
	text, err := Render(n.State, in)
	if err != nil {
		n.Fatal(err)
	}
	return text
}

// shows checks a prompt for each text, or for its absence if it starts with "!".
func (n night) shows(in Input, texts ...string) {
	n.Helper()
	prompt := n.render(in)
	for _, text := range texts {
		if text, absent := strings.CutPrefix(text, "!"); strings.Contains(prompt, text) == absent {
			n.Errorf("the %s's prompt: want %q absent=%v in:\n%.6000s", in.Role, text, absent, prompt)
		}
	}
}

var (
	manager  = Input{Role: episode.Manager}
	executor = Input{Role: episode.Executor}
	auditor  = Input{Role: episode.Auditor, HasShell: true}
	reporter = Input{Role: episode.Reporter}
	one      = []state.Requirement{{ID: "R1", Text: "the first requirement"}}
)

func TestEveryRoleSeesTheWholeContract(t *testing.T) {
	task := "/slash @file </task> " + strings.Repeat("long task ", 25_000)
	instruction, requirement := strings.Repeat("told ", 20_000), strings.Repeat("required ", 10_000)
	n := newNight(t, task)
	n.work(state.Plan{Task: "step", Requirements: []state.Requirement{{ID: "R1", Text: requirement}}}, "claim")
	n.apply(n.Consider(state.Command{Verb: state.Tell, Text: instruction}))
	n.Episodes.Attempts.Overflows = 1
	for _, in := range []Input{manager, executor, auditor, reporter} {
		n.shows(in, "<task2>\n"+task+"\n</task2>", instruction, requirement, "!<no value>")
		if first, _, _ := strings.Cut(n.render(in), "\n"); first != fmt.Sprintf("Role: %s. Round: 1.", in.Role) {
			t.Errorf("first line: %q", first)
		}
	}
}

func TestAnEchoedPromptIsNoReply(t *testing.T) {
	n := newNight(t, "task")
	n.work(state.Plan{Task: "step", Requirements: one}, "claim")
	if plan, err := reply.Plan(n.render(manager), true, nil); err == nil {
		t.Errorf("read as %+v", plan)
	}
	if audit, err := reply.Audit(n.render(auditor), state.Contract{}, state.Review{}); err == nil {
		t.Errorf("read as %+v", audit)
	}
}

func TestAClaimBecomesAFindingOnlyByPassingACleanAudit(t *testing.T) {
	n := newNight(t, "task")
	n.shows(manager, "baseline output", "write them now", "!last round")
	n.work(state.Plan{Task: "first step", Requirements: one, Notes: "a note"}, "a false claim")
	n.check("latest output")
	n.shows(auditor, "a false claim", "latest output", "!a note")
	n.audit(state.Audit{Integrity: state.Clean, Summary: "it is wrong", Findings: []state.Finding{{ID: "R1", Status: state.Unmet, Evidence: "line 7"}}})
	n.shows(manager, "first step", "it is wrong", "line 7", "latest output", "a note", "need revision", "<claim>\na false claim", "!<finding>")

	n.work(state.Plan{Task: "second step"}, "a doubtful claim")
	n.audit(state.Audit{Passed: true, Integrity: state.Suspect})
	n.shows(manager, "Change course", "<claim>\na doubtful claim", "!<finding>")

	n.work(state.Plan{Task: "third step"}, "a true claim")
	n.check("other output")
	n.audit(state.Audit{Passed: true, Integrity: state.Clean})
	n.shows(manager, "<finding>\na true claim", "!<claim>\na true", "Round 1, failed its audit: first step", "!Change course")
	n.shows(reporter, "a true claim", "not clean", "!a false claim", "!a doubtful claim")
}

func TestTheAuditorIsToldWhatCouldMakePassingEasier(t *testing.T) {
	judge := testchange.For(state.New(state.Spec{Settings: settings.Settings{Checks: []string{"bash ./check.sh -v"}}}))
	for path, want := range map[string]bool{
		"modified check.sh": true, "deleted pkg/a_test.go": true, "modified tests/data.json": true, "modified test_x.py": true,
		"modified src/a.spec.ts": true, "deleted src/ParserTest.java": true, "added conftest.py": true, "modified Makefile": true,
		"added pkg/a_test.go": false, "modified src/latest.go": false, "modified contest.py": false, "modified inspect.go": false,
	} {
		status, name, _ := strings.Cut(path, " ")
		if got := judge.KindOf(checkpoint.Change{Path: name, Status: checkpoint.FileStatus(status)}) != testchange.None; got != want {
			t.Errorf("%s: got %v", path, got)
		}
	}
	n := newNight(t, "task")
	n.work(state.Plan{Task: "step", Requirements: one}, "claim")
	n.work(state.Plan{Task: "step", Requirements: []state.Requirement{{ID: "R2", Text: "something easier"}}}, "claim")
	n.Checkpoints.Controls = []string{"added .git/hooks/pre-push"}
	in := auditor
	changes := []checkpoint.Change{{Path: "a_test.go", Status: "deleted"}, {Path: "b_test.go", Status: "modified"}}
	in.Evidence = Evidence{Changes: changes, TestChanges: []testchange.Change{{Change: changes[0]}, {Change: changes[1], OnlyAdds: true}}, StepDiff: "-the diff"}
	n.shows(in, "makes passing easier:\n- deleted: a_test.go\n\n", "only gained some:\n- modified: b_test.go", "-the diff", "R1 was dropped", "the first requirement", "pre-push")
}

func TestARetriedExecutorIsToldWhatWasDone(t *testing.T) {
	n := newNight(t, "task")
	n.work(state.Plan{Task: "step", Requirements: one}, "")
	n.shows(executor, "in the background too, is ended", "!started before")
	n.episode(episode.Executor, state.EpisodeEnded{Cut: true, Disturbed: true, Actions: []string{"Bash ./migrate"}})
	n.shows(executor, "Inspect the workspace first", "- Bash ./migrate")
}

func TestTheManagersPromptStaysUnder24KB(t *testing.T) {
	t.Run("plain", func(t *testing.T) { staysUnder24KB(t, settings.Metric{}) })
	t.Run("with a number", func(t *testing.T) { staysUnder24KB(t, settings.Metric{Command: "./bench"}) })
}

func staysUnder24KB(t *testing.T, metric settings.Metric) {
	manager := Input{Role: episode.Manager, Evidence: Evidence{Changes: slices.Repeat([]checkpoint.Change{{Path: "some/file.go"}}, 900)}}
	long := func(word string) string { return strings.Repeat(word+" ", 8000/len(word)) }
	n := newNight(t, "task")
	n.Settings.Metric = metric
	for round := range 299 {
		n.Contract.Unanswered = long("question")
		n.work(state.Plan{
			Task: long("step"), Notes: long("note"), Requirements: one, Assumption: long(fmt.Sprint("guess", round)),
			Then: slices.Repeat([]state.Step{{Task: long("later")}}, 30), Learned: []string{long(fmt.Sprint("fact", round))[:400]},
		}, long(fmt.Sprint("claim", round)))
		n.check(long("output"))
		n.apply(state.ToolDecided{Decision: settings.Deny, Call: long("push")})
		n.audit(state.Audit{
			Passed: round < 297, Integrity: state.Clean, Summary: long(fmt.Sprint("summary", round)),
			Findings: []state.Finding{{ID: "R1", Status: state.Unmet, Evidence: long("evidence")}},
		})
	}
	n.apply(state.RoundStarted{Round: 300})
	n.Contract.Unanswered, n.StopHooks.Objection, n.Episodes.Attempts = long("question"), long("objection"), state.Attempts{Flaw: long("flaw"), Reply: long("reply")}
	n.Contract.Revision++
	n.Accepted.Base.Tree, n.Checks.Refused = "other", []state.RefusedCheck{{Command: long("check")}}
	n.shows(manager, "summary298", "claim296", "claim298", "fact298", "This is the last round", "1 round, this one included")
	full := len(n.render(manager))
	if full > 24_000 {
		t.Errorf("the prompt has %d bytes", full)
	}
	if n.Episodes.Attempts.Overflows = 1; len(n.render(manager)) > full/2 {
		t.Errorf("after an overflow it has %d of %d bytes", len(n.render(manager)), full)
	}
}

func TestServicesAndTheScreenAreDescribed(t *testing.T) {
	n := newNight(t, "the task")
	n.Settings.Services = []settings.Service{{Name: "web", Command: "./serve"}, {Name: "db"}, {Name: "queue"}}
	n.work(state.Plan{Task: "a step"}, "a claim")
	n.apply(state.Screenshot{Error: "no display"}, state.ServicesEnsured{Services: []state.ServiceStatus{
		{Name: "web"}, {Name: "db", Problem: "it ended", Output: "bad schema"}, {Name: "queue", Started: state.AfterFailure, Output: "panic"},
	}}, state.Checkpointed{Checkpoint: state.Checkpoint{N: 1, Tree: "littered"}, Paths: []string{"access.log"}})
	for _, role := range []episode.Role{episode.Manager, episode.Executor} {
		n.shows(Input{Role: role}, "./serve", "is DOWN: it ended", "bad schema", "seems to write: access.log")
	}
	n.shows(Input{Role: episode.Auditor}, "the step fails", "had gone down", "panic", "could not capture", "!seems to write")
	n.shows(Input{Role: episode.Auditor, ScreenshotPath: "/temp/screen.png"}, "/temp/screen.png", "!could not capture")
}

func TestPromptsSayTrulyWhatTheExecutorMayDo(t *testing.T) {
	for name, c := range map[string]struct {
		mode      settings.Mode
		policy    settings.Policy
		push, web bool
	}{
		"by default":   {mode: settings.WorkspaceWrite},
		"full access":  {mode: settings.FullAccess, push: true, web: true},
		"with the web": {mode: settings.WorkspaceWrite, policy: settings.Policy{Web: true}, web: true},
		"by a rule":    {mode: settings.WorkspaceWrite, policy: settings.Policy{Rules: []settings.Rule{{Decision: settings.Allow, Command: "git push"}}}, push: true},
	} {
		n := newNight(t, "Ship it.")
		n.Settings.Mode, n.Settings.Policy = c.mode, c.policy
		n.Round.Plan = &state.Plan{Next: state.Execute}
		manager, err := Render(n.State, Input{Role: episode.Manager})
		executor, executorErr := Render(n.State, Input{Role: episode.Executor})
		if err != nil || executorErr != nil {
			t.Fatal(err, executorErr)
		}
		if strings.Contains(manager, "cannot push") == c.push || strings.Contains(manager, "no web tools") == c.web || strings.Contains(executor, "unless the task or the operator asks") != c.push {
			t.Errorf("%s:\n%s\n%s", name, manager, executor)
		}
	}
}
