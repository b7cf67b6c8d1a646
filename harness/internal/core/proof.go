package core

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vigil/vigil/internal/model/state"
)

// readyToFinish reports an open round that may complete the run, with no checkpoint due.
func readyToFinish(s *state.State) bool {
	return s.Round.Open && !s.CheckpointDue() && s.MayComplete()
}

// closingDue reports whether a closing proof is needed, and could pass.
func closingDue(s *state.State) bool { return s.ChecksPass() && s.Deliverable() && s.ClosingDue() }

// onlyClosingLeft reports a run that lacks only its closing proof. That costs no money, so only a limit on time
// holds it back, and not even that if the operator has just asked for it.
func onlyClosingLeft(s *state.State, w World) bool {
	inTime := !OutOfTime(s, w.Now) || s.Round.Accepted
	return s.Round.Open && s.AuditProves() && s.NumberHolds() && closingDue(s) && len(w.Drift) == 0 && inTime
}

// metAcrossAudits reports that every requirement is met, but that no single audit of this checkpoint says so.
func metAcrossAudits(s *state.State) bool {
	audit := s.Round.Audit
	return len(s.Contract.Requirements) > 0 && s.Contract.MetCount() == len(s.Contract.Requirements) &&
		s.Trusts(audit) && s.Contract.Planned == s.Contract.Revision && !s.MeetsAll(audit)
}

func proofReason(s *state.State) string {
	checks := "no checks were set"
	if len(s.Settings.AllChecks()) > 0 {
		checks = "every check passed"
	}
	results := s.Checks.Latest
	if proof := s.ClosingProof(); proof != nil {
		results = slices.Concat(results, proof.Results)
	}
	var except []string
	if slices.ContainsFunc(results, func(r state.CheckResult) bool { return r.Known }) {
		except = append(except, "known failures (tests that failed before the run)")
	}
	if slices.ContainsFunc(results, func(r state.CheckResult) bool { return r.Accepted }) {
		except = append(except, "a failure from before the run that the operator accepted")
	}
	if slices.ContainsFunc(results, func(r state.CheckResult) bool { return r.Inherited }) {
		except = append(except, "one that failed before this task began")
	}
	if except != nil {
		checks += ", but for " + strings.Join(except, " and ")
	}
	if metric := s.Metric; s.Settings.Metric.IsSet() {
		checks += fmt.Sprintf("; the number went from %s to %s", metric.Baseline, metric.Best)
	}
	return fmt.Sprintf("an audit of checkpoint %d found every requirement met, and %s", s.Checkpoints.Current.N, checks)
}
