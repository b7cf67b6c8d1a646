package state

import (
	"fmt"
	"slices"
)

const maxSeen = 100

// Stall counts the rounds in a row that lacked each sort of progress. It goes by facts alone, and never by what a model
// has said. A requirement met beyond the most so far, or a word from the operator, clears it.
type Stall struct {
	// Fruitless counts those in which no work was accepted, and Unchanged those that left no files which had not been seen before.
	Fruitless, Unchanged int
	// SameFailure counts those that left the checks failing in a way that had been seen before.
	SameFailure int

	mostMet int
	// seen has trees and failures.
	seen []string
}

func (c *Stall) clearStall() { c.Fruitless, c.Unchanged, c.SameFailure = 0, 0, 0 }

// isNew remembers a fact.
func (c *Stall) isNew(fact string) bool {
	if slices.Contains(c.seen, fact) {
		return false
	}
	c.seen = appendBounded(c.seen, fact, maxSeen)
	return true
}

// resetStall notes that the operator has changed the run's course, which ends any stall.
func (s *State) resetStall() {
	s.Progress.clearStall()
	s.Progress.mostMet, s.Metric.Dry, s.Round.steered = 0, 0, true
}

func (s *State) countStall() {
	stall, round, failure := &s.Progress.Stall, &s.Round, s.failureFact()
	stall.isNew(round.From.Tree)
	newFiles, newFailure := stall.isNew(s.Checkpoints.Current.Tree), failure == "" || stall.isNew(failure)
	gained := s.Contract.MetCount() > stall.mostMet && !round.stuck
	stall.mostMet = max(stall.mostMet, s.Contract.MetCount())
	accepted := (round.Kept() || round.Landed) && !round.stuck
	count := func(rounds *int, progressed bool) {
		if progressed || gained || round.steered {
			*rounds = 0
		} else if !accepted || !round.Planned {
			// A plan that is going well counts as one round, as it comes to an end by itself.
			*rounds++
		}
	}
	count(&stall.Fruitless, accepted)
	count(&stall.Unchanged, newFiles)
	count(&stall.SameFailure, newFailure)
}

// failureFact is the same for checks that fail in the same way, and empty if none fails.
func (s *State) failureFact() (fact string) {
	results := s.Checks.Latest
	if proof := s.ClosingProof(); proof != nil {
		results = slices.Concat(results, proof.Results)
	}
	for _, result := range Failing(results) {
		fact += fmt.Sprintf("%.100s %d %s\n", result.Command, result.ExitCode, result.Signature)
	}
	return fact
}
