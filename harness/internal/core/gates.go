package core

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/text/clip"
)

const slotPoll = 2 * time.Second

func atGate(s *state.State, w World) Action {
	gate := s.Gates.Open
	switch {
	case gate.Kind == state.BaselineGate && len(s.OldFailures()) == 0, gate.Kind == state.BranchGate && s.Checkpoints.Switched == nil:
		return Record{state.GateLapsed{ID: gate.ID, Kind: gate.Kind}}
	case gate.Kind == state.ConfirmGate, gate.Kind == state.BaselineGate:
		return Sleep{}
	}
	if end, spent := budgetEnd(s, w.Now).(End); spent {
		lead, _, _ := strings.Cut(gate.Message, "\n")
		end.Reason += fmt.Sprintf(", while the run waited at a %s gate: %s", gate.Kind, clip.Line(lead, 500))
		return end
	}
	if w.Crowded {
		return Sleep{Until: w.Now.Add(slotPoll)}
	}
	due := !gate.Deadline.IsZero() && !w.Now.Before(gate.Deadline)
	fixed := gate.Kind == state.EnvironmentGate && len(w.Drift) == 0
	if due || fixed {
		return Record{state.GateLapsed{ID: gate.ID, Kind: gate.Kind}}
	}
	wake := earliest(gate.Deadline, Deadline(s, w.Now))
	if gate.Kind == state.ProviderGate {
		if lift, ok := lifted(s, w); ok {
			return Record{lift}
		}
		wake = earliest(wake, nextPoll(s.Providers.Holds, w))
	}
	return Sleep{Until: wake}
}

func open(s *state.State, gate state.Gate) Action {
	if gate.ID = s.NextGateID(); gate.Kind == s.Gates.Retried.Kind {
		gate.ID = s.Gates.Retried.ID
	}
	return Record{state.GateOpened{Gate: gate}}
}

// openToRetry opens a gate that a machine caused, whose cause may go away with nobody's help.
func openToRetry(s *state.State, w World, kind state.GateKind, lines []string) Action {
	return open(s, state.Gate{Kind: kind, Message: strings.Join(lines, "\n"), Deadline: w.Now.Add(s.Settings.Retry.Cap)})
}

// trustGate has no deadline, and no budget ends it, as nothing has been spent.
func trustGate(s *state.State) Action {
	if s.AtGate(state.TrustGate) {
		return Sleep{}
	}
	return open(s, state.Gate{Kind: state.TrustGate, Message: s.Doubt})
}

func managerGate(s *state.State, w World) Action {
	plan := s.Round.Plan
	if plan.Next == state.Blocked {
		return open(s, state.Gate{Kind: state.BlockedGate, Message: cmp.Or(plan.Reason, plan.Question, "The manager is blocked, and gave no reason.")})
	}
	return questionGate(s, w, cmp.Or(plan.Question, plan.Reason, "The manager wants guidance, and did not say on what."), plan.Choices)
}

func conflictGate(s *state.State, w World) Action {
	return questionGate(s, w, "The executor says that a test contradicts the task: "+s.Round.Conflict+"\nWhich is right?",
		[]string{"The task is right, so change the test", "The test is right, so keep it passing as it is"})
}

func questionGate(s *state.State, w World, question string, choices []string) Action {
	gate := state.Gate{Kind: state.QuestionGate, Message: question, Choices: choices}
	if timeout := s.Settings.QuestionTimeout; timeout > 0 {
		gate.Deadline = w.Now.Add(timeout)
	}
	return open(s, gate)
}

func stallGate(s *state.State, why string) Action {
	lines := []string{why}
	if problem := cmp.Or(s.Round.Problem, s.Round.Rejected); problem != "" {
		lines = append(lines, "In the last round, "+problem)
	}
	for _, command := range s.Checks.Failing() {
		lines = append(lines, "Failing check: "+command)
	}
	if proof := s.ClosingProof(); proof != nil {
		for _, result := range state.Failing(proof.Results) {
			lines = append(lines, "Failing in the closing proof: "+result.Command)
		}
	}
	if s.Survey.Secrets.Any() {
		lines = append(lines, "A secret is in: "+s.Survey.Secrets.String())
	}
	for _, requirement := range s.Contract.Requirements {
		switch requirement.Status {
		case state.Unknown:
			lines = append(lines, fmt.Sprintf("Nobody could verify %s: %s", requirement.ID, clip.Line(requirement.Text, 300)))
		case state.Unmet:
			lines = append(lines, fmt.Sprintf("Still unmet, %s: %s", requirement.ID, clip.Line(requirement.Text, 300)))
		}
	}
	return open(s, state.Gate{Kind: state.StallGate, Message: strings.Join(lines, "\n")})
}

// checkGate is nil unless a check could not start for a reason that the operator
// must fix. If the agents removed a check's script, they must fix that themselves.
func checkGate(s *state.State, w World) Action {
	if !s.ChecksCurrent() {
		return nil
	}
	var lines []string
	results := s.Checks.Latest
	if s.AtBaseline() {
		results = slices.Concat(results, s.Checks.FinalBaseline)
	}
	for _, check := range results {
		if check.NotStarted != "" && !check.Inherited && (!check.InWorkspace || !s.Checks.Startable[check.Command]) {
			lines = append(lines, fmt.Sprintf("The check `%s` could not start: %s", check.Command, check.NotStarted))
		}
	}
	if lines == nil {
		return nil
	}
	return openToRetry(s, w, state.CheckGate, lines)
}

func providerGate(s *state.State, role episode.Role, holds []state.Hold, soonest state.Hold) Action {
	lines := []string{fmt.Sprintf("No agent can play the %s.", role)}
	for _, hold := range holds {
		lines = append(lines, fmt.Sprintf("%s (%s): %s", hold.Who(), hold.Failure.Kind, hold.Failure.Message))
		if hold.Until.IsZero() {
			lines = append(lines, fmt.Sprintf("It has failed %d times in a row at a cost, so it is not tried again until you say so.", maxPaidFailures))
		}
	}
	return open(s, state.Gate{
		Kind: state.ProviderGate, Message: strings.Join(lines, "\n"), Deadline: soonest.Until, Failure: &soonest.Failure,
	})
}

func environmentGate(s *state.State, w World) Action {
	return openToRetry(s, w, state.EnvironmentGate, append([]string{"The environment is not the one this run started in."}, w.Drift...))
}

func confirmGate(s *state.State) Action {
	return open(s, state.Gate{Kind: state.ConfirmGate, Message: "The task is proven: " + proofReason(s) + ". Complete the run?"})
}

// orBaselineGate asks the operator about failures from before the run, in place of another action,
// once a whole round has been spent with nothing else left to do.
func orBaselineGate(s *state.State, otherwise Action) Action {
	failures, since := s.OldFailures(), s.Checks.Red.Since
	if len(failures) == 0 || since == 0 || since == s.Round.N || s.RoundsSpent() {
		return otherwise
	}
	lines := []string{"Every requirement is met. All that still fails was failing in the same way before the run began."}
	lines = append(lines, s.ObstacleWarnings(failures)...)
	for _, check := range failures {
		lines = append(lines, fmt.Sprintf("%s %s; see %s", check.Name(), check.Verdict(), check.Log), clip.Middle(strings.TrimSpace(check.Output), 2000))
	}
	return open(s, state.Gate{Kind: state.BaselineGate, Message: strings.TrimSpace(strings.Join(lines, "\n"))})
}

func branchGate(s *state.State) Action {
	switched := s.Checkpoints.Switched
	return open(s, state.Gate{Kind: state.BranchGate, Choices: switched.Choices(), Message: fmt.Sprintf(
		"The checkout was switched from %s to %s during the run, so its files may not be the run's work. "+
			"They were not touched, and are kept as checkpoint %d. The run's work is checkpoint %d.",
		switched.From.Place(), switched.To.Place(), switched.Kept.N, s.Checkpoints.Current.N)})
}
