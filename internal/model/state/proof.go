package state

import "slices"

// Proven reports a run that has completed, and whose proof still holds. It is the
// only meaning of the word: exit codes, queues, reports and publishing all ask here.
func (s *State) Proven() bool { return s.Status == Completed && s.ProofHolds() }

// ProofHolds reports whether one audit of the current checkpoint and contract
// finds nothing wanting, and every check counts on that checkpoint.
func (s *State) ProofHolds() bool { return s.AuditProves() && s.ChecksPass() }

// MayComplete is the completion rule. Whatever voids its further parts afterwards voids the audit too.
func (s *State) MayComplete() bool {
	proof := s.ClosingProof()
	return s.ProofHolds() && s.NumberHolds() && s.Deliverable() && !s.ClosingDue() && (proof == nil || proof.Passed()) && !s.JustificationDue()
}

// Deliverable reports that no service is down, and that no file holds a secret or a conflict marker.
func (s *State) Deliverable() bool {
	return s.Services.Down() == "" && !s.Survey.Secrets.Any() && !s.Survey.Markers.Any()
}

// AuditProves is the auditor's half of the proof.
func (s *State) AuditProves() bool { return s.proves(s.Round.Latest()) }

func (s *State) proves(audit *Audited) bool {
	return audit != nil && audit.Passed && s.Trusts(audit) && s.MeetsAll(audit)
}

// Trusts reports whether an audit is clean, and of requirements that cover the task as it now stands.
func (s *State) Trusts(audit *Audited) bool {
	return audit.Integrity == Clean && audit.Aligned && audit.Revision == s.Contract.Revision
}

// MeetsAll reports whether an audit finds every requirement met on the current checkpoint.
func (s *State) MeetsAll(audit *Audited) bool {
	requirements := s.Contract.Requirements
	open := slices.ContainsFunc(requirements, func(r Requirement) bool { return audit.Finding(r.ID).Status != Met })
	return len(requirements) > 0 && !open && audit.Checkpoint.Tree == s.Checkpoints.Current.Tree
}

// ChecksPass is the checks' half of the proof. It holds for a run that has none.
func (s *State) ChecksPass() bool { return !s.ChecksDue() && len(s.Checks.Failing()) == 0 }
