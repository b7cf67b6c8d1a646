package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/text/clip"
	"github.com/vigil/vigil/internal/text/match"
)

// Caveats reach the reporter and pull requests, so these never name a hidden check or its tests.

// proofCaveats lists what the proof rests on, or lacks, beyond a plain pass.
func proofCaveats(s *state.State) (caveats []string) {
	note := func(format string, args ...any) { caveats = append(caveats, fmt.Sprintf(format, args...)) }
	for _, result := range latestResults(s) {
		switch tests := cmp.Or(result.Tests, &state.Tests{}); {
		case result.Kind == state.HiddenCheck:
			continue
		case result.Known:
			note("Known failures: %s still fails in %s that failed before the run: %s", result.Name(), Count(tests.Failed, "test"), tests.StillFailing)
		case result.Accepted:
			note("The operator accepted that %s still fails as it did before the run (exit %d): %s",
				result.Name(), result.ExitCode, cmp.Or(tests.StillFailing.String(), clip.Line(lastLines(result.Output, 6), 400), "it prints nothing"))
		}
		if tests := result.Tests; tests != nil && tests.Missing.Any() {
			note("Tests that ran before the run are now gone or skipped in %s: %s%s", result.Name(), tests.Missing, justification(s))
		}
		if tests := result.Tests; tests != nil && tests.Problem != "" {
			note("A JUnit report of %s could not be read: %s", result.Name(), tests.Problem)
		}
	}
	if s.Round.N > 0 && len(s.Settings.Proof.JUnit) > 0 && !slices.ContainsFunc(latestResults(s), func(r state.CheckResult) bool { return r.Tests != nil }) {
		note("No check has written a JUnit report to %s, so single tests are not followed.", strings.Join(s.Settings.Proof.JUnit, " or "))
	}
	if proof := s.ClosingProof(); proof != nil {
		switch {
		case proof.Error != "":
			note("The closing proof could not be made: %s", clip.Line(proof.Error, 300))
		case !proof.Passed() && proof.LeftOut.Any():
			note("The closing proof fails. It leaves out these files, as git ignores them: %s", proof.LeftOut)
		case !proof.Passed() && proof.FreshHome:
			note("The closing proof fails. It does without what the run wrote in the home and in /tmp, which does not last.")
		}
		for _, result := range state.Failing(proof.WithOriginals) {
			which := ""
			if result.Tests != nil && result.Tests.Failed > 0 {
				which = " in " + state.NamesOf(slices.Concat(result.Tests.Broken.First, result.Tests.StillFailing.First)).String()
			}
			note("With the original %s, %s fails%s%s", proof.Originals, result.Name(), which, justification(s))
		}
	}
	for _, flaky := range s.Checks.Flakes.Found {
		note("Flaky: %s has both passed and failed on the same files, so it counts only after three passes in a row.", flaky.Name())
	}
	for _, breach := range s.Checkpoints.Breaches {
		note("Protected paths were changed in round %d, and put back: %s. Checkpoint %d has the change.", breach.Round, breach.Paths, breach.Kept.N)
	}
	for _, round := range append(slices.Clone(s.Progress.History), s.Round) {
		if said := fmt.Sprintf("In round %d the executor said that a test contradicts the task: %s", round.N, Brief(round.Conflict)); round.Conflict != "" && !slices.Contains(caveats, said) {
			caveats = append(caveats, said)
		}
	}
	return caveats
}

// justification is the auditor's reason for accepting changed tests, as the end of a sentence.
func justification(s *state.State) string {
	if audit := s.Round.Latest(); s.AuditProves() && !s.JustificationDue() {
		if audit.Justification == "" {
			return ". The auditor passed it with no justification, and said: " + clip.Line(audit.Summary, 600)
		}
		return ". The auditor's justification: " + clip.Line(audit.Justification, 600)
	}
	return "."
}

func secretCaveats(s *state.State) []string {
	if !s.Survey.Secrets.Any() {
		return nil
	}
	return []string{"These files hold the value of a secret, so nothing is committed or proven until it is removed: " + s.Survey.Secrets.String()}
}

// lossCaveats lists what the user had and the workspace no longer has, each with the way to get it back.
func lossCaveats(s *state.State) (caveats []string) {
	if s.InWorktree() {
		return nil
	}
	ignored, back := s.Survey.Ignored, " To get them back: vigil restore "+s.ID+" --ignored"
	if ignored.Uncopied.Count == ignored.Changed.Count+ignored.Deleted.Count {
		back = ""
	}
	for _, part := range []struct {
		names      state.Names
		what, then string
	}{
		{ignored.Changed, "Ignored files of yours were changed", back},
		{ignored.Deleted, "Ignored files of yours were deleted", back},
		{ignored.Uncopied, "Of those, these were too large to copy and cannot be brought back", ""},
		{s.Survey.Overwritten, "Uncommitted work of yours was overwritten or deleted in", " To get it back, in place of the run's work: vigil restore " + s.ID + " --round 0"},
	} {
		if part.names.Any() {
			caveats = append(caveats, fmt.Sprintf("%s: %s.%s", part.what, clip.Line(part.names.String(), 160), part.then))
		}
	}
	for _, ref := range s.Survey.LostRefs {
		caveats = append(caveats, LostRef(ref))
	}
	return caveats
}

// LostRef says what became of a ref, and gives the command that recovers it.
func LostRef(ref state.LostRef) string {
	kind, name := "branch", strings.TrimPrefix(ref.Name, "refs/heads/")
	if tag, isTag := strings.CutPrefix(ref.Name, "refs/tags/"); isTag {
		kind, name = "tag", tag
	}
	what, command := fmt.Sprintf("The %s %s was deleted", kind, name), "git "+kind+" "+shellWord(name)
	switch {
	case ref.Name == "refs/stash":
		what, command = "A stash was dropped", "git stash store -m recovered"
	case ref.Moved:
		what, command = fmt.Sprintf("The %s %s was moved off its commits", kind, name), "git "+kind+" "+shellWord(name+"-before-vigil")
	}
	if ref.Pack != "" {
		command = "git unpack-objects -q < " + shellWord(ref.Pack) + " && " + command
	}
	return fmt.Sprintf("%s during the run. To recover it: %s %s", what, command, ref.Commit)
}

var plainWord = match.Regexp(`^[\w./:@+-]+$`)

func shellWord(text string) string {
	if plainWord().MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

// surveyCaveats lists the changes that no diff shows, or whose effect it does not.
func surveyCaveats(s *state.State) (caveats []string) {
	ignored, unproven := s.Survey.Ignored, state.Names{}
	if len(s.Settings.AllChecks()) == 0 && !ignored.Outputs.Any() && ignored.Made.Count > ignored.Duplicates.Count {
		unproven = ignored.Made
	}
	for _, part := range []struct {
		names state.Names
		what  string
	}{
		{ignored.Outputs, "These outputs are part of the result, but git ignores them, so they are only in the workspace"},
		{unproven, "The run made files that git ignores, so they are in no diff or commit"},
		{ignored.Duplicates, "These are copies of your ignored files, and are in no diff or commit. Git does not ignore them, so delete them before you add files yourself"},
		{ignored.Dependencies, "Files in dependency directories were written during the run, and are in no diff or commit"},
		{s.Survey.LockfileNames(), "Lockfiles above the workspace were changed. They are in no diff, but are committed with the work"},
		{s.Survey.Instructions, "Instruction files for agents were changed"},
		{s.Survey.SelfRunning, "Look at these before you next work here, as your shell, editor or agent may act on them by itself"},
	} {
		if part.names.Any() {
			caveats = append(caveats, part.what+": "+part.names.String())
		}
	}
	if ignored.Excludes {
		caveats = append(caveats, "What git ignores was changed in .git/info/exclude.")
	}
	if s.Status.Ended() && s.Checkpoints.Switched != nil {
		caveats = append(caveats, "The checkout was switched to "+s.Checkpoints.Switched.To.Place()+", so its files are not the run's.")
	}
	return caveats
}
