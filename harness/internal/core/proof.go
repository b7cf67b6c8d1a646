package core

import (
	"fmt"

	"github.com/vigil/vigil/internal/model/state"
)

// readyToFinish reports an open round whose proof holds, with no checkpoint due.
func readyToFinish(s *state.State) bool {
	return s.Round.Open && !s.CheckpointDue() && s.ProofHolds()
}

// metAcrossAudits reports that every requirement is met, but that no single audit of this checkpoint says so.
func metAcrossAudits(s *state.State) bool {
	audit := s.Round.Audit
	return len(s.Contract.Requirements) > 0 && s.Contract.MetCount() == len(s.Contract.Requirements) &&
		s.Trusts(audit) && s.Contract.Planned == s.Contract.Revision && !s.MeetsAll(audit)
}

func proofReason(s *state.State) string {
	checks := "no checks were set"
	if len(s.Checks.Latest) > 0 {
		checks = "every check passed"
	}
	return fmt.Sprintf("an audit of checkpoint %d found every requirement met, and %s", s.Checkpoints.Current.N, checks)
}
