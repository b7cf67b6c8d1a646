package core

import (
	"time"

	"github.com/vigil/vigil/internal/model/state"
)

// Rebuild makes the workspace on a machine that has taken the run over.
type Rebuild struct{}

func (Rebuild) action() {}

// longWait is the wait for a provider that is worth making the workspace again for.
const longWait = 2 * time.Minute

// Rest says whether a fleet's run gives up its machine in place of an action. Leaving means that the machine wants it to.
func Rest(s *state.State, action Action, now time.Time, leaving bool) *state.Rested {
	if !s.InFleet() || s.Episodes.Open != nil || !s.Portable() || s.Commands.Halt != nil {
		return nil
	}
	switch action.(type) {
	case Sleep:
		if wait := s.Providers.Wait; s.Gates.Open != nil {
			return &state.Rested{Until: earliest(s.Gates.Open.Deadline, restDeadline(s, now))}
		} else if wait != nil && (leaving || wait.Until.Sub(now) > longWait) {
			return &state.Rested{Until: earliest(wait.Until, restDeadline(s, now))}
		}
	case AwaitTasks:
		return &state.Rested{Until: restDeadline(s, now)}
	case RunEpisode, RunChecks, Prove, Measure, Rebuild, Clone:
	default:
		return nil
	}
	if leaving {
		return &state.Rested{Until: now}
	}
	return nil
}

// restDeadline leaves out the limit on working time, as a run that rests does not work, and its children have that limit themselves. One that has passed wakes nobody.
func restDeadline(s *state.State, now time.Time) time.Time {
	if until := s.Settings.Budget.Until; until.After(now) {
		return until
	}
	return time.Time{}
}
