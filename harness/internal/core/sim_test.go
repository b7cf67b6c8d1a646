package core_test

import (
	"fmt"
	"strings"
	"time"

	"github.com/vigil/vigil/harness/internal/core"
	"github.com/vigil/vigil/harness/internal/reply"
	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/model/state"
)

var bedtime = time.Date(2030, 1, 1, 22, 0, 0, 0, time.UTC)

// sim stands in for the driver, with a string for a workspace and a clock that moves when told.
type sim struct {
	state *state.State
	world core.World
	// waitingOn is the action that needs the outside world: a RunEpisode, a Sleep or an Exit.
	waitingOn core.Action

	tree        string
	edits       int
	checkResult state.CheckResult
	// checksSpared is how many of the first checks pass whatever checkResult is.
	checksSpared int
	// checksEdit is how many more runs of the checks will change the tree.
	checksEdit int
	scansFail  int
	// objects is whether the Stop hook blocks.
	objects bool
	// serviceDown is whether the service fails to start, and serviceWrites whether tending it changes the tree.
	serviceDown, serviceWrites bool

	// runsFail, if set, says of each single run of a check whether it fails. Runs is then their history, as "PPF", by tree and command.
	runsFail func() bool
	runs     map[[2]string]string
	// closing is how closing proofs go: "fails", "old" for a final check that fails as before, "originals" for old tests that fail.
	closing string
	// secret is whether the workspace holds one, and switched whether the checkout is on another branch.
	secret, switched bool
	// numbers is the metric's for each tree, where 100 is the usual and a negative one is none. Only a difference of 5 is beyond the noise.
	numbers map[string]float64
	// failsOn has the trees on which every check fails. killsWorker, if set, says before each action whether the worker dies there.
	failsOn     map[string]bool
	killsWorker func() bool

	events []state.Event
	said   []string
}

func baseSettings() settings.Settings {
	s := settings.Settings{
		Roles: map[episode.Role]settings.Role{}, Budget: settings.Budget{Rounds: 25}, QuestionTimeout: 30 * time.Minute,
		Retry: settings.Retry{
			MaxAttempts: 8, Base: time.Minute, Cap: 15 * time.Minute, MaxTotal: 2 * time.Hour,
			MaxResetWait: 12 * time.Hour, FallbackAfter: 5 * time.Minute,
		},
	}
	for _, role := range episode.Roles() {
		s.Roles[role] = settings.Role{Choice: settings.Choice{Agent: "main"}}
	}
	return s
}

func newSim(s settings.Settings) *sim {
	return &sim{
		state: state.New(state.Spec{ID: "run", Task: "the task", CreatedAt: bedtime, Settings: s}),
		world: core.World{Now: bedtime}, tree: "original", numbers: map[string]float64{},
	}
}

func (m *sim) say(format string, args ...any) { m.said = append(m.said, fmt.Sprintf(format, args...)) }

func (m *sim) record(event state.Event) {
	_, restarted := event.(state.WorkerStarted)
	m.events = append(m.events, event)
	m.state.Apply(state.Record{Seq: m.state.Seq + 1, At: m.world.Now, AfterGap: restarted, Event: event})
}

func (m *sim) edit() {
	m.edits++
	number := m.numbers[m.tree]
	m.tree = fmt.Sprintf("edit%d", m.edits)
	m.numbers[m.tree] = number
}

func (m *sim) command(command state.Command) {
	command.ID = fmt.Sprint(m.state.Seq)
	if command.Verb == state.Answer && m.state.Gates.Open != nil {
		command.Gate = m.state.Gates.Open.ID
	}
	event := m.state.Consider(command)
	if m.record(event); event.Refused != "" {
		m.say("refused")
	}
}

// run performs actions until one needs the outside world. It reports false if that never happens.
func (m *sim) run() bool {
	for range 100 {
		if m.killsWorker != nil && m.killsWorker() {
			m.record(state.WorkerStarted{})
		}
		switch action := core.Next(m.state, m.world).(type) {
		case core.Record:
			m.describe(action.Event)
			m.record(action.Event)
		case core.Recover:
			m.say("recover %s", m.state.Episodes.Open.Role)
			m.record(state.EpisodeEnded{N: m.state.Episodes.Open.N, Role: m.state.Episodes.Open.Role, Cut: true, Disturbed: true})
		case core.Snapshot:
			m.snapshot()
		case core.PutBack:
			m.say("put back")
			m.tree = m.state.Checkpoints.Current.Tree
			m.record(state.PutBack{})
		case core.RunChecks:
			m.runChecks()
		case core.Revert:
			m.revert()
		case core.AddChecks:
			m.addChecks()
		case core.Measure:
			m.measure(action.OfStep)
		case core.Prove:
			m.prove()
		case core.End:
			m.say("%s", strings.TrimSpace(fmt.Sprintf("end %s %s", action.Status, action.Limit)))
			m.record(state.Ended{Status: action.Status, Limit: action.Limit})
		case core.Clone:
			m.say("clone")
			m.record(state.Cloned{})
		case core.SetUp:
			m.say("setup")
			m.record(state.SetUp{})
		case core.Commit:
			m.say("commit checkpoint %d", m.state.Checkpoints.Current.N)
			m.record(state.Committed{Commit: "of " + m.tree, Checkpoint: m.state.Checkpoints.Current})
		case core.Fetch:
			m.say("fetch")
			m.record(state.Fetched{Commit: m.state.Head()})
		case core.EnsureServices:
			m.tend(action.For)
		case core.CaptureScreen:
			m.say("screenshot")
			m.record(state.Screenshot{Episode: m.state.Episodes.Count})
		case core.FireStop:
			m.fireStop(action)
		case core.FireCompact:
			m.say("PreCompact hooks")
			m.record(state.HooksFired{Event: settings.PreCompactHook})
		case core.RunEpisode:
			m.launch(action)
			return true
		default:
			m.waitingOn = action
			return true
		}
	}
	return false
}

func (m *sim) tend(occasion state.Purpose) {
	m.say("tend for %s", occasion)
	status := state.ServiceStatus{Name: "web"}
	if m.serviceDown {
		status.Problem = "it ended"
	}
	if m.serviceWrites {
		m.edit()
	}
	m.record(state.ServicesEnsured{For: occasion, Services: []state.ServiceStatus{status}})
}

func (m *sim) fireStop(action core.FireStop) {
	m.say("Stop hooks, for %s", action.Status)
	fired := state.HooksFired{Event: settings.StopHook}
	if m.objects && action.MayObject {
		fired.Objection = "not yet"
	}
	m.record(fired)
}

func (m *sim) look() state.Checkpointed {
	if m.tree == m.state.Checkpoints.Current.Tree {
		return state.Checkpointed{Checkpoint: m.state.Checkpoints.Current}
	}
	m.say("checkpoint %d", m.state.Checkpoints.Count)
	return state.Checkpointed{Checkpoint: state.Checkpoint{N: m.state.Checkpoints.Count, Tree: m.tree}, Paths: []string{"file"}}
}

func (m *sim) snapshot() {
	if m.switched && m.state.Checkpoints.Refs.Branch != "other" {
		m.record(state.Switched{Kept: m.state.Checkpoints.Current, From: state.Refs{Branch: "main"}, To: state.Refs{Branch: "other"}})
		return
	}
	if m.secret != m.state.Survey.Secrets.Any() {
		m.record(state.Surveyed{Survey: state.Survey{Secrets: state.NamesOf(map[bool][]string{true: {"file"}}[m.secret])}})
	}
	if m.scansFail > 0 && m.state.Guard.Audit != nil {
		m.scansFail--
		m.say("scan failed")
		m.record(state.ScanFailed{})
		return
	}
	found := m.look()
	if m.state.OnlyPeopleWrote() && m.state.Diverged() && found.Paths != nil {
		found.Base = m.state.Accepted.Base.Tree + "+edit"
		m.numbers[found.Base] = m.numbers[m.state.Accepted.Base.Tree]
	}
	found.Void = m.state.Guard.Due != nil && !m.state.Guard.Due.ReadOnly && found.Tree != m.state.Checkpoints.Current.Tree
	m.record(found)
}

func (m *sim) runChecks() {
	m.record(state.ChecksStarted{})
	var results []state.CheckResult
	for i, command := range m.state.Settings.Checks {
		var result state.CheckResult
		if i >= m.checksSpared {
			result = m.checkResult
		}
		if m.failsOn[m.tree] {
			result.ExitCode = 1
		}
		result.Command, result.ServiceDown = command, m.state.Services.Down()
		result = m.state.Checks.Red.Excuse(result)
		if m.runsFail != nil {
			result, _ = m.state.Checks.Flakes.Settle(m.tree, command, func() (state.CheckResult, error) { return m.runOnce(result), nil })
		}
		results = append(results, result)
	}
	m.say("checks %s", results[0].Verdict())
	if m.checksEdit > 0 {
		m.checksEdit--
		m.edit()
	}
	m.record(state.Checked{Results: results, Aftermath: state.Aftermath{After: m.look()}})
}

func (m *sim) launch(action core.RunEpisode) {
	m.waitingOn = action
	line := "launch " + string(action.Role)
	for _, flag := range []struct {
		set  bool
		word string
	}{
		{action.Agent != "main", "on " + action.Agent}, {action.Closing, "closing"}, {m.state.Episodes.Attempts.Flaw != "", "repair"},
		{m.state.Episodes.Attempts.Disturbed, "inspect-first"}, {m.state.Episodes.Attempts.Overflows > 0, "smaller"},
		{action.Role == episode.Manager && core.NearStall(m.state), "warned"},
		{action.Role == episode.Manager && m.state.Contract.Unanswered != "", "unanswered"},
	} {
		if flag.set {
			line += " " + flag.word
		}
	}
	m.say("%s", line)
	m.record(state.EpisodeStarted{
		N: m.state.Episodes.Count + 1, Role: action.Role, Choice: action.Choice, Closing: action.Closing, Payer: settings.APIKey,
		Guarded: action.Role == episode.Auditor, Revision: m.state.Contract.Revision,
		ReadOnly: action.Role == episode.Auditor && m.state.Settings.Sandbox.AuditReadOnly,
	})
}

// finish ends the open episode, reading its text as the driver does.
func (m *sim) finish(ended state.EpisodeEnded) {
	ended.N, ended.Role = m.state.Episodes.Open.N, m.state.Episodes.Open.Role
	var flaw error
	switch {
	case ended.Cut || ended.Failure != nil:
	case ended.Role == episode.Manager:
		ended.Plan, flaw = reply.Plan(ended.Text, len(m.state.Contract.Requirements) > 0, m.state.MaySplit())
	case ended.Role == episode.Auditor:
		ended.Audit, flaw = reply.Audit(ended.Text, m.state.Contract, state.Review{})
	}
	if flaw != nil {
		ended.Flaw = flaw.Error()
	}
	m.record(ended)
}

func (m *sim) describe(event state.Event) {
	switch e := event.(type) {
	case state.RoundStarted:
		m.say("round %d%s", e.Round, map[bool]string{true: ", as planned"}[e.Step != nil])
	case state.Rejected:
		m.say("rejected: %s", e.Why)
	case state.ChaseEnded:
		m.say("no more trials: %s", e.Why)
	case state.RoundEnded:
		if e.Problem != "" {
			m.say("round failed")
		}
	case state.Escalated:
		m.say("escalate to %s", e.Agent)
	case state.Deescalated:
		m.say("back to %s", e.Agent)
	case state.GaveUp:
		m.say("give up on %s", e.Role)
	case state.WaitStarted:
		m.say("wait %s for %s, attempt %d", e.Until.Sub(m.world.Now), e.Agent, e.Attempt)
	case state.GateLapsed:
		m.say("gate lapsed")
	case state.GateOpened:
		line := "gate " + string(e.Kind)
		if e.Failure != nil {
			line += " " + string(e.Failure.Kind)
		}
		if !e.Deadline.IsZero() {
			line += " for " + e.Deadline.Sub(m.world.Now).String()
		}
		m.say("%s", line)
	}
}

func withKeys(reply, keys string) string { return strings.Replace(reply, "{", "{"+keys, 1) }

// planText and auditText write replies as a model would.
func planText(next string, requirements ...string) string {
	var items []string
	for _, requirement := range requirements {
		id, _, _ := strings.Cut(requirement, "=")
		items = append(items, fmt.Sprintf(`{"id": %q, "text": %q}`, id, requirement))
	}
	return fmt.Sprintf("```json\n"+`{"next": %q, "task": "a step", "question": "which?", "requirements": [%s]}`+"\n```", next, strings.Join(items, ","))
}

func auditText(step, integrity, contract string, findings ...string) string {
	var items []string
	for _, finding := range findings {
		id, status, _ := strings.Cut(finding, "=")
		items = append(items, fmt.Sprintf(`{"id": %q, "status": %q}`, id, status))
	}
	return fmt.Sprintf(`{"step": %q, "integrity": %q, "contract": %q, "requirements": [%s]}`, step, integrity, contract, strings.Join(items, ","))
}

func (m *sim) runOnce(result state.CheckResult) state.CheckResult {
	if result.Passed() && m.runsFail() {
		result.ExitCode = 1
	}
	if m.runs == nil {
		m.runs = map[[2]string]string{}
	}
	if result.ServiceDown == "" {
		m.runs[[2]string{m.tree, result.Command}] += map[bool]string{true: "P", false: "F"}[result.Counts()]
	}
	return result
}

func (m *sim) prove() {
	proof := state.ClosingProof{Checkpoint: m.state.Checkpoints.Current}
	failed := []state.CheckResult{{Command: "slow", Kind: state.FinalCheck, ExitCode: 1, AsBefore: m.closing == "old"}}
	switch m.closing {
	case "fails", "old":
		proof.Results = failed
	case "originals":
		proof.WithOriginals = failed
	}
	if m.closing != "" {
		m.say("closing proof: %s", m.closing)
		m.record(state.ClosingStarted{})
	}
	m.record(proof)
}
