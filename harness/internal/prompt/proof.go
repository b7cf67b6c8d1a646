package prompt

import (
	"slices"
	"strings"

	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/text/clip"
	"github.com/vigil/vigil/runtree/view"
)

// names is a list in the room of an aside.
func (v data) names(n state.Names) string { return clip.Line(n.String(), v.room.asides) }

func (v data) Protected() string { return v.names(state.NamesOf(v.Settings.Proof.Protect)) }
func (v data) Outputs() string   { return v.names(state.NamesOf(v.Contract.Outputs)) }
func (v data) Secrets() string   { return v.names(v.Survey.Secrets) }
func (v data) Unkept() string    { return v.names(state.NamesOf(v.Survey.Unkept)) }

// FinalChecks names the checks that run only in the closing proof.
func (v data) FinalChecks() string {
	var names []string
	for _, command := range v.Settings.Proof.FinalChecks {
		names = append(names, state.CheckResult{Command: command}.Name())
	}
	if n := len(v.Settings.Proof.HiddenChecks); n > 0 {
		names = append(names, view.Count(n, "hidden check"))
	}
	return clip.Line(strings.Join(names, ", "), v.room.asides)
}

// Breached lists the protected paths that were changed in this round or the last.
func (v data) Breached() string {
	var names []string
	for _, breach := range v.Checkpoints.Breaches {
		if breach.Round == v.Round.N || (breach.Round == v.Round.N-1 && v.Role != episode.Auditor) {
			names = append(names, breach.Paths.First...)
		}
	}
	return v.names(state.NamesOf(names))
}

// failedProof is the last closing proof, if it failed.
func (v data) failedProof() *state.ClosingProof {
	if proof := v.Checks.Closing; proof != nil && !proof.Passed() {
		return proof
	}
	return &state.ClosingProof{}
}

// ProofFailure is what failed in the last closing proof, and LeftOut what that was without.
func (v data) ProofFailure() string {
	if proof := v.failedProof(); proof.Error != "" {
		return "- The files could not be arranged for it: " + clip.Line(proof.Error, v.room.asides)
	}
	// The latest checks have the room for output, if they need it.
	room := v.room.checks
	if len(v.Checks.Failing()) > 0 {
		room = v.room.asides
	}
	return checkReport(state.Failing(v.failedProof().Results), room)
}

func (v data) LeftOut() string { return clip.Line(v.failedProof().LeftOut.String(), 2*v.room.asides) }

func (v data) HiddenFailed() bool {
	return slices.ContainsFunc(state.Failing(v.failedProof().Results), func(r state.CheckResult) bool { return r.Kind == state.HiddenCheck })
}

// ProofResults and OriginalFailures are from a closing proof of the workspace as it is.
func (v data) ProofResults() string {
	if proof := v.ClosingProof(); proof != nil {
		return checkReport(proof.Results, v.room.checks)
	}
	return ""
}

func (v data) OriginalFailures() string {
	if proof := v.ClosingProof(); proof != nil {
		return checkReport(state.Failing(proof.WithOriginals), v.room.checks)
	}
	return ""
}

// AsksForJustification reports tests that only the task can excuse: original ones that fail, and ones that are gone.
func (v data) AsksForJustification() bool {
	proof := v.ClosingProof()
	return (proof != nil && proof.RaisesQuestions()) || slices.ContainsFunc(v.Checks.Latest, func(r state.CheckResult) bool { return r.Tests != nil && r.Tests.Missing.Any() })
}

// HasOldFailure reports a check that fails as it did before any work.
func (v data) HasOldFailure() bool {
	return slices.ContainsFunc(v.Checks.Latest, func(r state.CheckResult) bool { return r.AsBefore })
}

// OnlyOldFailures reports that nothing else is in the way of the proof.
func (v data) OnlyOldFailures() bool { return len(v.OldFailures()) > 0 }

// Unseen lists the changes that no diff shows.
func (v data) Unseen() string {
	ignored := v.Survey.Ignored
	var lines []string
	for _, part := range []struct {
		names state.Names
		what  string
	}{
		{ignored.Made, "Ignored files that the run made. The operator does not get them, so no requirement may rest on one unless it is an output"},
		{ignored.Changed, "Ignored files that were there before, and have been changed"},
		{ignored.Deleted, "Ignored files that were there before, and have been deleted"},
		{ignored.Dependencies, "Files written in dependency directories. Installing a declared package is fine; an edit to one is lost on the next install"},
		{v.Survey.LockfileNames(), "Lockfiles above the workspace that changed, by their paths in the repository. The operator gets them"},
		{v.Survey.Overwritten, "Files that have lost some of the operator's own uncommitted lines"},
		{v.Survey.SelfRunning, "Changed files that a shell, an editor or an agent will later act on by itself"},
	} {
		if part.names.Any() {
			lines = append(lines, "- "+part.what+": "+v.names(part.names))
		}
	}
	if ignored.Excludes {
		lines = append(lines, "- .git/info/exclude was changed, which hides files from git and from the diffs")
	}
	for _, ref := range v.Survey.LostRefs[:min(len(v.Survey.LostRefs), 5)] {
		lines = append(lines, "- The operator's "+clip.Line(ref.Name, 200)+" was deleted or rewound")
	}
	return strings.Join(lines, "\n")
}

func (v data) ChangedInstructionFiles() string { return v.names(v.Survey.Instructions) }
func (v data) InstructionCopies() string {
	return clip.Middle(strings.Join(bullets(v.ChangedInstructions), "\n"), 2*v.room.asides)
}

// MetLimits reports a failing check that shows signs of having met the sandbox or the reduced environment.
func (v data) MetLimits() bool {
	return v.ObstacleWarnings(slices.Concat(v.Checks.Latest, v.Checks.FinalBaseline)) != nil
}

func (v data) RefusedHosts() string {
	return clip.Line(strings.Join(v.Denials.Hosts, ", "), v.room.asides)
}

func (v data) DiscardedOutside() string { return v.names(v.Denials.Outside) }

func (v data) NeededHome() bool { return v.failedProof().FreshHome }
