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
	// FreshHome is set if they also had to do without what the run had written to the home and to /tmp.
	FreshHome bool `json:"fresh_home,omitempty"`
	// Results has the final and hidden checks, and the rest too if anything was left out.
	Results []CheckResult `json:"results,omitempty"`
	// Originals is the tests and check configuration that the run changed, and WithOriginals the checks' results with those put back.
	Originals     Names         `json:"originals,omitzero"`
	WithOriginals []CheckResult `json:"with_originals,omitempty"`
	// Number is set if the metric is far worse on those files than in the workspace.
	Number *Measurement `json:"number,omitempty"`
	// Error is why the files could not be arranged.
	Error string `json:"error,omitempty"`
}

// Files names what Results were found on, for Flakes.
func (p *ClosingProof) Files() string { return p.Checkpoint.Tree + " as delivered" }

func (p ClosingProof) apply(s *State, at time.Time) {
	checks := &s.Checks
	checks.Flakes.note(p.Files(), p.Results)
	p.Results = checks.Red.excuse(p.Results)
	p.WithOriginals = withoutLostFailures(checks.Red.excuse(p.WithOriginals), slices.Concat(p.Results, checks.Latest))
	// Passing a step is no progress for a run that keeps failing here.
	if checks.Closing != nil && !checks.Closing.Passed() && !p.Passed() {
		s.Round.stuck = true
	}
	checks.Closing, checks.Running = &p, false
	s.Round.ClosingProofs++
	if metric := &s.Metric; p.Number != nil {
		metric.Best, metric.Reference, metric.Improved, metric.Ended = *p.Number, p.Number.Samples, false, ""
	}
	if s.Guard.Due != nil {
		s.Guard.Due.Until = at
	}
}

// withoutLostFailures stops excusing an old failure that the run's own tests no longer show: the test was changed, and the code was not fixed.
func withoutLostFailures(withOriginals, own []CheckResult) []CheckResult {
	judged := slices.Clone(withOriginals)
	for i, original := range judged {
		at := slices.IndexFunc(own, func(r CheckResult) bool { return r.Command == original.Command })
		if at >= 0 && (own[at].Passed() || (own[at].Tests != nil && original.Tests != nil && own[at].Tests.Failed < original.Tests.Failed)) {
			judged[i].Known, judged[i].Accepted, judged[i].Inherited, judged[i].AsBefore = false, false, false, false
		}
	}
	return judged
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
func (s *State) ClosingDue() bool {
	return (len(s.Settings.AllChecks()) > 0 || s.Settings.Metric.IsSet()) && s.ClosingProof() == nil
}

// JustificationDue reports a closing proof with questions that no auditor has yet been shown.
func (s *State) JustificationDue() bool {
	proof, audit := s.ClosingProof(), s.Round.Latest()
	return proof != nil && proof.Passed() && proof.RaisesQuestions() && (audit == nil || audit.began < s.last.closing)
}
