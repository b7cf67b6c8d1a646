package settings

import "slices"

// Proof is what a run's proof takes beyond the checks that follow every step.
type Proof struct {
	// FinalChecks and HiddenChecks run only at the baseline and in the closing proof.
	FinalChecks  []string `json:"final_checks,omitempty"`
	HiddenChecks []string `json:"hidden_checks,omitempty"`
	// HiddenFiles is a directory that only the hidden checks can read, and HiddenIn the config file that names any of those.
	HiddenFiles string `json:"hidden_files,omitempty"`
	HiddenIn    string `json:"hidden_in,omitempty"`
	// Protect is patterns for the paths that the run may not change, and JUnit for the reports that the checks write.
	Protect []string `json:"protect,omitempty"`
	JUnit   []string `json:"junit,omitempty"`
	// KnownFailures lets the tests that failed at the baseline go on failing.
	KnownFailures bool `json:"known_failures,omitempty"`
}

// Secluded lists the paths that would give a hidden check away.
func (p Proof) Secluded() []string {
	return slices.DeleteFunc([]string{p.HiddenFiles, p.HiddenIn}, func(path string) bool { return path == "" })
}

// OpenChecks lists the checks that agents may know of.
func (s Settings) OpenChecks() []string { return slices.Concat(s.Checks, s.Proof.FinalChecks) }

// ClosingChecks lists the checks that do not follow every step.
func (s Settings) ClosingChecks() []string {
	return slices.Concat(s.Proof.FinalChecks, s.Proof.HiddenChecks)
}

// AllChecks lists the checks of every kind.
func (s Settings) AllChecks() []string { return slices.Concat(s.Checks, s.ClosingChecks()) }

// Ignored says what becomes of the ignored files that a run finds.
type Ignored struct {
	// KeepBytes is how much of them is copied.
	KeepBytes int64 `json:"keep_bytes,omitempty"`
	// Include is patterns for those that may enter checkpoints, once git no longer ignores them.
	Include []string `json:"include,omitempty"`
}
