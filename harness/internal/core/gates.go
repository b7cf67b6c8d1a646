package core

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/text/clip"
	"github.com/vigil/vigil/runtree"
)

const slotPoll = 2 * time.Second

func atGate(s *runtree.State, w World) Action {
	gate := s.Gate
	if gate.Kind == runtree.ConfirmGate {
		return Sleep{}
	}
	if limit, reason := overrun(s, w.Now, episode.Usage{}); limit != "" {
		return End{Status: runtree.Incomplete, Limit: limit, Reason: reason}
	}
	if w.Crowded {
		return Sleep{Until: w.Now.Add(slotPoll)}
	}
	due := !gate.Deadline.IsZero() && !w.Now.Before(gate.Deadline)
	if due || gate.Kind == runtree.EnvironmentGate && len(w.Drift) == 0 {
		return Record{runtree.GateLapsed{ID: gate.ID, Kind: gate.Kind}}
	}
	wake := earliest(gate.Deadline, Deadline(s, w.Now))
	if gate.Kind == runtree.ProviderGate {
		if lift, ok := lifted(s, w); ok {
			return Record{lift}
		}
		wake = earliest(wake, nextLook(s.Holds, w))
	}
	return Sleep{Until: wake}
}

func open(s *runtree.State, gate runtree.Gate) Action {
	gate.ID = s.NextGateID()
	return Record{runtree.GateOpened{Gate: gate}}
}

func managerGate(s *runtree.State, w World) Action {
	plan := s.Round.Plan
	if plan.Next == runtree.Blocked {
		return open(s, runtree.Gate{Kind: runtree.BlockedGate, Message: cmp.Or(plan.Reason, plan.Question, "The manager is blocked, and gave no reason.")})
	}
	gate := runtree.Gate{
		Kind: runtree.QuestionGate, Choices: plan.Choices,
		Message: cmp.Or(plan.Question, plan.Reason, "The manager wants guidance, and did not say on what."),
	}
	if timeout := s.Settings.QuestionTimeout; timeout > 0 {
		gate.Deadline = w.Now.Add(timeout)
	}
	return open(s, gate)
}

func stallGate(s *runtree.State, why string) Action {
	lines := []string{why}
	if s.Round.Problem != "" {
		lines = append(lines, "In the last round, "+s.Round.Problem)
	}
	for _, command := range s.Round.FailedChecks {
		lines = append(lines, "Failing check: "+command)
	}
	for _, requirement := range s.Requirements {
		switch requirement.Status {
		case runtree.Unknown:
			lines = append(lines, fmt.Sprintf("Nobody could verify %s: %s", requirement.ID, clip.Line(requirement.Text, 300)))
		case runtree.Unmet:
			lines = append(lines, fmt.Sprintf("Still unmet, %s: %s", requirement.ID, clip.Line(requirement.Text, 300)))
		}
	}
	return open(s, runtree.Gate{Kind: runtree.StallGate, Message: strings.Join(lines, "\n")})
}

// checkGate is nil unless a check could not start for a reason that is the
// operator's to mend. A script that the agents removed is theirs.
func checkGate(s *runtree.State) Action {
	if s.ChecksStale {
		return nil
	}
	var lines []string
	for _, check := range s.Checks {
		if check.NotStarted != "" && (!check.InWorkspace || !s.Startable[check.Command]) {
			lines = append(lines, fmt.Sprintf("The check `%s` could not start: %s", check.Command, check.NotStarted))
		}
	}
	if lines == nil {
		return nil
	}
	return open(s, runtree.Gate{Kind: runtree.CheckGate, Message: strings.Join(lines, "\n")})
}

func providerGate(s *runtree.State, role episode.Role, holds []runtree.Hold, soonest runtree.Hold) Action {
	lines := []string{fmt.Sprintf("No agent can play the %s.", role)}
	for _, hold := range holds {
		lines = append(lines, fmt.Sprintf("%s (%s): %s", hold.Who(), hold.Failure.Kind, hold.Failure.Message))
	}
	return open(s, runtree.Gate{
		Kind: runtree.ProviderGate, Message: strings.Join(lines, "\n"), Deadline: soonest.Until, Failure: &soonest.Failure,
	})
}

func environmentGate(s *runtree.State, drift []string) Action {
	message := "The environment is not the one this run started in.\n" + strings.Join(drift, "\n")
	return open(s, runtree.Gate{Kind: runtree.EnvironmentGate, Message: message})
}

func confirmGate(s *runtree.State) Action {
	return open(s, runtree.Gate{Kind: runtree.ConfirmGate, Message: "The task is proven: " + proofReason(s) + ". Complete the run?"})
}
