// Package statetest makes records for tests that need a run in a certain state.
package statetest

import (
	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/state"
)

// Proof is the shortest round that proves a checkpoint, in a run with these checks. A completed ending may follow it.
func Proof(at state.Checkpoint, checks ...string) []state.Event {
	plan := &state.Plan{Next: state.Done, Requirements: []state.Requirement{{ID: "R1", Text: "It works."}}}
	audit := &state.Audit{Passed: true, Integrity: state.Clean, Aligned: true, Findings: []state.Finding{{ID: "R1", Status: state.Met}}}
	checked := state.Checked{Aftermath: state.Aftermath{After: state.Checkpointed{Checkpoint: at}}}
	for _, command := range checks {
		checked.Results = append(checked.Results, state.CheckResult{Command: command})
	}
	return []state.Event{
		state.RoundStarted{Round: 1},
		state.EpisodeStarted{N: 1, Role: episode.Manager}, state.EpisodeEnded{N: 1, Role: episode.Manager, Plan: plan},
		checked,
		state.EpisodeStarted{N: 2, Role: episode.Auditor, Guarded: true, Revision: 1}, state.EpisodeEnded{N: 2, Role: episode.Auditor, Audit: audit},
		state.Checkpointed{Checkpoint: at},
	}
}
