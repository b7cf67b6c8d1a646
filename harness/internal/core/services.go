package core

import (
	"fmt"
	"strings"

	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/text/clip"
	"github.com/vigil/vigil/runtree"
)

type (
	// TendServices starts each service that is down, and restarts each that runs older work.
	TendServices struct{ For runtree.Occasion }
	// CaptureScreen takes the round's screenshot.
	CaptureScreen struct{}
)

func (TendServices) action()  {}
func (CaptureScreen) action() {}

// withServices puts what an action needs ahead of it. Services are tended at most
// twice between episodes, as each time may change the tree and make the checks due.
func withServices(s *runtree.State, action Action) Action {
	switch occasion := occasionOf(s, action); {
	case occasion == "":
	// The screen comes first: a restart may clear it.
	case s.Settings.Screenshot && s.Round.Open && s.Round.Executed && s.Round.Screenshot == nil:
		return CaptureScreen{}
	case len(s.Settings.Services) == 0:
	case s.Tended != occasion && s.Tended != runtree.ForEpisode:
		return TendServices{For: occasion}
	case s.Round.N == 0:
		if gate := serviceGate(s); gate != nil {
			return gate
		}
	}
	return action
}

// occasionOf is "" for an action that needs no service.
func occasionOf(s *runtree.State, action Action) runtree.Occasion {
	switch action := action.(type) {
	case RunChecks:
		return runtree.ForChecks
	case Launch:
		if action.Role == episode.Executor || action.Role == episode.Auditor {
			return runtree.ForEpisode
		}
	case Record:
		// A run with no checks has its baseline all the same.
		if _, starts := action.Event.(runtree.RoundStarted); starts && s.Round.N == 0 {
			return runtree.ForChecks
		}
	}
	return ""
}

// serviceGate is nil unless a service is down before any agent could have
// broken it. An operator who answered with an instruction has left it to them.
func serviceGate(s *runtree.State) Action {
	var lines []string
	for _, service := range s.Services {
		if service.Problem != "" {
			lines = append(lines, strings.TrimSpace(fmt.Sprintf("The service %s is down: %s.\n%s", service.Name, service.Problem, service.Output)))
		}
	}
	if lines == nil || s.Gates > 0 && len(s.Instructions) > 0 {
		return nil
	}
	return open(s, runtree.Gate{Kind: runtree.ServiceGate, Message: strings.Join(lines, "\n")})
}

// restlessProblem is "" unless two audits in a row were lost to changes that a
// service may have made. A third would be lost too, and only a step can mend that.
func restlessProblem(s *runtree.State) string {
	if len(s.Restless) == 0 || s.Round.Voids+s.Round.Overtaken < maxVoids {
		return ""
	}
	return fmt.Sprintf("no audit could count, as files kept changing under it (%s). If a service writes them, git must ignore them, or they must move to its $TMPDIR",
		clip.Line(strings.Join(s.Restless, ", "), 200))
}
