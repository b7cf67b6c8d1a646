package core

import (
	"fmt"
	"slices"

	"github.com/vigil/vigil/harness/job/checks"
	"github.com/vigil/vigil/runtree"
)

// proven is the completion rule: one audit of the current checkpoint and
// contract finds nothing wanting, and every check passed on that checkpoint.
func proven(s *runtree.State) bool {
	return !s.Dirty && auditProves(s) && checksPass(s)
}

func auditProves(s *runtree.State) bool {
	audit := s.Round.Latest()
	return s.Round.Open && audit != nil && audit.Passed && trusted(s, audit) && meetsAll(s, audit)
}

func trusted(s *runtree.State, audit *runtree.Audited) bool {
	return audit.Integrity == runtree.Clean && audit.Aligned && audit.Revision == s.Revision
}

func meetsAll(s *runtree.State, audit *runtree.Audited) bool {
	for _, requirement := range s.Requirements {
		if audit.Finding(requirement.ID).Status != runtree.Met {
			return false
		}
	}
	return len(s.Requirements) > 0 && audit.Checkpoint.Tree == s.Checkpoint.Tree
}

func checksDue(s *runtree.State) bool { return len(s.Settings.Checks) > 0 && s.ChecksStale }

func checksPass(s *runtree.State) bool {
	return !checksDue(s) && !slices.ContainsFunc(s.Checks, func(result checks.Result) bool { return !result.Passed() })
}

// piecedTogether reports a ledger that is all met, but not by any one audit of this checkpoint.
func piecedTogether(s *runtree.State) bool {
	audit := s.Round.Audit
	return len(s.Requirements) > 0 && s.MetCount() == len(s.Requirements) &&
		trusted(s, audit) && s.Planned == s.Revision && !meetsAll(s, audit)
}

func proofReason(s *runtree.State) string {
	checks := "no checks were set"
	if len(s.Checks) > 0 {
		checks = "every check passed"
	}
	return fmt.Sprintf("an audit of checkpoint %d found every requirement met, and %s", s.Checkpoint.N, checks)
}
