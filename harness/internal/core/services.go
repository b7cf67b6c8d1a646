package core

import (
	"fmt"
	"strings"

	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/text/clip"
)

type (
	// EnsureServices starts each service that is down, and restarts each that runs older work.
	EnsureServices struct{ For state.Purpose }
	// CaptureScreen takes the round's screenshot.
	CaptureScreen struct{}
)

func (EnsureServices) action() {}
func (CaptureScreen) action()  {}

// withServices puts what an action needs ahead of it. Services are started at most
// twice between episodes, as each time may change the tree and make the checks due.
func withServices(s *state.State, w World, action Action) Action {
	switch purpose := purposeOf(s, action); {
	case purpose == "":
	// The screen comes first: a restart may clear it.
	case s.Settings.Screenshot && s.Round.Open && s.Round.Executed && s.Round.Screenshot == nil:
		return CaptureScreen{}
	case len(s.Settings.Services) == 0:
	case !s.ServicesReady(purpose):
		return EnsureServices{For: purpose}
	case s.Round.N == 0:
		if gate := serviceGate(s, w); gate != nil {
			return gate
		}
	}
	return action
}

// purposeOf is "" for an action that needs no service.
func purposeOf(s *state.State, action Action) state.Purpose {
	switch action := action.(type) {
	case RunChecks, AddChecks, Measure:
		return state.ForChecks
	case RunEpisode:
		if action.Role == episode.Executor || action.Role == episode.Auditor {
			return state.ForEpisode
		}
	case Record:
		// A run with no checks has its baseline all the same.
		if _, starts := action.Event.(state.RoundStarted); starts && s.Round.N == 0 {
			return state.ForChecks
		}
	default:
	}
	return ""
}

// serviceGate is nil unless a service is down before any agent could have
// broken it. An operator who answered with an instruction has left it to them.
func serviceGate(s *state.State, w World) Action {
	var lines []string
	for _, service := range s.Services.Statuses {
		if service.Problem != "" {
			lines = append(lines, strings.TrimSpace(fmt.Sprintf("The service %s is down: %s.\n%s", service.Name, service.Problem, service.Output)))
		}
	}
	if lines == nil || s.Services.LeftToAgents {
		return nil
	}
	return openToRetry(s, w, state.ServiceGate, lines)
}

// churnProblem is "" unless two audits in a row were lost to changes that a
// service may have made. A third would be lost too, and only a step can fix that.
func churnProblem(s *state.State) string {
	if len(s.Services.SuspectFiles) == 0 || s.Round.VoidAudits+s.Round.OutdatedAudits < maxVoids {
		return ""
	}
	return fmt.Sprintf("no audit could count, as files kept changing under it (%s). If a service writes them, git must ignore them, or they must move to its $TMPDIR",
		clip.Line(strings.Join(s.Services.SuspectFiles, ", "), 200))
}
