package state

import (
	"cmp"
	"slices"
)

// RedBaseline is what a run does about checks that failed before it began, and that its work has not mended.
type RedBaseline struct {
	// Since is the first round that ended with nothing else in the way, and audit the latest audit, if its round did.
	Since int
	audit *Audited
	// accepted lists the checks that the operator lets go on failing as they did.
	accepted []string
	// inherited lists those that failed before a child run began. They may be waiting for another task.
	inherited []string
}

// OldFailures lists the failing checks, if they are all that is in the way of a proof, and all fail as they did at the baseline.
// A hidden check is meant to fail there, and so is never among them.
func (s *State) OldFailures() []CheckResult {
	if !s.proves(cmp.Or(s.Round.Latest(), s.Checks.Red.audit)) || s.ChecksDue() || s.Chasing() {
		return nil
	}
	failing := Failing(s.Checks.Latest)
	if proof := s.ClosingProof(); proof != nil && len(failing) == 0 {
		failing = Failing(proof.Results)
	}
	if slices.ContainsFunc(failing, func(r CheckResult) bool { return !r.AsBefore || r.Kind == HiddenCheck }) {
		return nil
	}
	return failing
}

func (s *State) noteOldFailures() {
	if red := &s.Checks.Red; len(s.OldFailures()) > 0 {
		red.Since, red.audit = cmp.Or(red.Since, s.Round.N), cmp.Or(s.Round.Latest(), red.audit)
	}
}

func (s *State) acceptOldFailures() {
	checks, failures := &s.Checks, s.OldFailures()
	if len(failures) == 0 {
		return
	}
	for _, failure := range failures {
		checks.Red.accepted = append(checks.Red.accepted, failure.Command)
	}
	checks.Latest, checks.Flakes.seen = checks.Red.excuse(checks.Latest), nil
	if checks.Closing != nil {
		checks.Closing.Results, checks.Closing.WithOriginals = checks.Red.excuse(checks.Closing.Results), checks.Red.excuse(checks.Closing.WithOriginals)
	}
	if s.Round.Latest() == nil {
		s.Round.Closing = checks.Red.audit
	}
	s.Round.Accepted = true
}

// Excuse marks a failure that the operator has accepted, or that a child run has inherited and shows no newly failing test.
func (r RedBaseline) Excuse(result CheckResult) CheckResult {
	result.Accepted = result.AsBefore && result.Kind != HiddenCheck && slices.Contains(r.accepted, result.Command)
	result.Inherited = !result.Passed() && result.ServiceDown == "" && slices.Contains(r.inherited, result.Command) && (result.Tests == nil || !result.Tests.Broken.Any() || result.AsBefore)
	return result
}

func (r RedBaseline) excuse(results []CheckResult) []CheckResult {
	results = slices.Clone(results)
	for i, result := range results {
		results[i] = r.Excuse(result)
	}
	return results
}
