package state

import (
	"slices"
	"time"
)

// ClosingStarted is written before a closing proof that has anything to run. Its changes to the workspace are undone like an auditor's.
type ClosingStarted struct{}

func (ClosingStarted) apply(s *State, at time.Time) {
	s.Checks.Running, s.Guard.Due = true, &GuardedEpisode{Until: at}
}

// ClosingProof is the checks run on what the user would take. All that was not needed is empty.
type ClosingProof struct {
	Checkpoint Checkpoint `json:"checkpoint"`
	// LeftOut is the ignored files that the run made or changed, and that the checks had to do without.
	LeftOut Names `json:"left_out,omitzero"`
	// Results has the final and hidden checks, and the rest too if anything was left out.
	Results []CheckResult `json:"results,omitempty"`
	// Originals is the tests and check configuration that the run changed, and WithOriginals the checks' results with those put back.
	Originals     Names         `json:"originals,omitzero"`
	WithOriginals []CheckResult `json:"with_originals,omitempty"`
	// Error is why the files could not be arranged.
	Error string `json:"error,omitempty"`
}

// Files names what Results were found on, for Flakes.
func (p *ClosingProof) Files() string { return p.Checkpoint.Tree + " as delivered" }

func (e ClosingProof) apply(s *State, at time.Time) {
	checks := &s.Checks
	checks.Flakes.note(e.Files(), e.Results)
	e.Results, e.WithOriginals = checks.Red.excuse(e.Results), checks.Red.excuse(e.WithOriginals)
	// Passing a step is no progress for a run that keeps failing here.
	if checks.Closing != nil && !checks.Closing.Passed() && !e.Passed() {
		s.Round.gained = false
	}
	checks.Closing, checks.Running = &e, false
	s.Round.ClosingProofs++
	if s.Guard.Due != nil {
		s.Guard.Due.Until = at
	}
}

// Passed reports whether every check counts on what the user would take.
func (p *ClosingProof) Passed() bool { return p.Error == "" && len(Failing(p.Results)) == 0 }

// RaisesQuestions reports what only the task can justify: original tests that now fail, and tests that have gone from a final check.
func (p *ClosingProof) RaisesQuestions() bool {
	lostTests := slices.ContainsFunc(p.Results, func(r CheckResult) bool { return r.Kind == FinalCheck && r.Tests != nil && r.Tests.Missing.Any() })
	return lostTests || len(Failing(p.WithOriginals)) > 0
}

// ClosingProof is the latest one, if it speaks for the workspace as it is.
func (s *State) ClosingProof() *ClosingProof {
	proof, ranAt := s.Checks.Closing, s.last.closing
	if proof == nil || proof.Checkpoint.Tree != s.Checkpoints.Current.Tree || ranAt < s.last.step {
		return nil
	}
	if !proof.Passed() && ranAt < max(s.last.done, s.last.interrupt) {
		return nil
	}
	return proof
}

// ClosingDue reports whether the closing proof has to run before the run can complete.
func (s *State) ClosingDue() bool { return len(s.Settings.AllChecks()) > 0 && s.ClosingProof() == nil }

// JustificationDue reports a closing proof with questions that no auditor has yet been shown.
func (s *State) JustificationDue() bool {
	proof, audit := s.ClosingProof(), s.Round.Latest()
	return proof != nil && proof.Passed() && proof.RaisesQuestions() && (audit == nil || audit.began < s.last.closing)
}
