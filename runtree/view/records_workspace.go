package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/text/clip"
)

func checkpointed(e state.Checkpointed, s *state.State) Entry {
	paths := Brief(strings.Join(e.Paths, ", "))
	switch {
	case e.Void && s.Guard.Due != nil:
		voided := ", and any audit is void"
		if s.Guard.Due.Role == "" {
			voided = ""
		}
		entry := newEntry(Bad, "guard: the workspace changed while the %s ran (%s). That is undone%s.\n"+
			"The changed tree is kept as checkpoint %d.", guarded(s.Guard.Due.Role), paths, voided, e.N)
		entry.add(Bad, "To see it: vigil diff %s --checkpoint %d", s.ID, e.N)
		if e.HeadMoved != nil {
			entry.add(Bad, "%s", headMoved(*e.HeadMoved, s.ID, e.N))
		}
		return entry
	case e.Refs != nil:
		return newEntry(Faint, "checkpoint 0 holds the workspace as it was")
	case e.Changed > 0:
		return newEntry(Faint, "checkpoint %d: %s changed (%s)", e.N, Count(e.Changed, "file"), paths)
	}
	return routine("the workspace is at checkpoint %d", e.N)
}

// headMoved says what a moved HEAD means for a run whose guard kept the changed tree as this checkpoint.
func headMoved(move state.HeadMove, run string, kept int) string {
	return fmt.Sprintf("Git's HEAD also moved, from %s to %s. It stays there, so the files no longer match it. "+
		"If that was you, get your files back with: vigil stop %s; vigil restore %[3]s --checkpoint %d", move.From, move.To, run, kept)
}

// guarded names what the guard was watching.
func guarded(role episode.Role) string { return cmp.Or(string(role), "closing proof") }

func checked(e state.Checked, s *state.State) Entry {
	when := ""
	if s.AtBaseline() {
		when = "baseline "
	}
	entry := checkResults(when, slices.Concat(s.Checks.Latest, e.Final))
	if s.AtBaseline() {
		for _, warning := range s.ObstacleWarnings(slices.Concat(s.Checks.Latest, e.Final)) {
			entry.add(Warning, "%s", warning)
		}
	}
	if after := checkpointed(e.After, s); !after.Routine {
		entry.Details = append(entry.Details, after.Line)
	}
	return entry
}

func checkResults(when string, results []state.CheckResult) (entry Entry) {
	if len(results) == 0 {
		return routine("no checks are set")
	}
	var failed, passed []string
	for _, result := range results {
		line := fmt.Sprintf("%s%s %s: %s", when, KindOfCheck(result.Kind), result.Verdict(), result.Command)
		if result.Counts() {
			passed = append(passed, line)
			continue
		}
		failed = append(failed, line)
		if tail := lastLines(result.Output, 6); tail != "" && result.NotStarted == "" {
			entry.add(Faint, "%s", tail)
		}
	}
	entry.Line = Line{Good, strings.Join(passed, "\n")}
	if failed != nil {
		if passed != nil {
			entry.Details = append(entry.Details, entry.Line)
		}
		entry.Line = Line{Bad, strings.Join(failed, "\n")}
	}
	return entry
}

// KindOfCheck is "check", "final check", "hidden check" or "setup".
func KindOfCheck(kind state.CheckKind) string {
	if kind == state.SetupCheck {
		return "setup"
	}
	return strings.TrimSpace(string(kind) + " check")
}

func closingProof(proof *state.ClosingProof) Entry {
	entry := checkResults("closing proof: ", proof.Results)
	switch {
	case proof.Error != "":
		return newEntry(Bad, "the closing proof could not be made: %s", proof.Error)
	case len(proof.Results) == 0 && len(proof.WithOriginals) == 0:
		return routine("closing proof: the checks have already run on just what you would take")
	case len(proof.Results) == 0:
		return checkResults("closing proof: with the original tests, ", proof.WithOriginals)
	}
	if proof.LeftOut.Any() {
		entry.add(Faint, "without these ignored files: %s", Brief(proof.LeftOut.String()))
	}
	if proof.FreshHome {
		entry.add(Faint, "without what the run wrote in the home and in /tmp")
	}
	if len(proof.WithOriginals) > 0 {
		originals := checkResults("with the original tests, ", proof.WithOriginals)
		entry.Details = append(append(entry.Details, originals.Line), originals.Details...)
	}
	return entry
}

func surveyed(s *state.State) Entry {
	if lines := slices.Concat(secretCaveats(s), lossCaveats(s)); lines != nil {
		return newEntry(Warning, "%s", strings.Join(lines, "\n"))
	}
	return routine("the ignored files were surveyed")
}

func servicesEnsured(e state.ServicesEnsured) Entry {
	var said []string
	tone := Faint
	for _, service := range e.Services {
		switch {
		case service.Problem != "":
			said = append(said, fmt.Sprintf("service %s is down: %s", service.Name, service.Problem))
		case service.Started != "":
			said = append(said, fmt.Sprintf("service %s is up (%s)", service.Name, service.Started))
		}
		if service.Problem != "" || service.Started == state.AfterFailure {
			tone = Warning
		}
	}
	if said == nil {
		return routine("every service is still up")
	}
	return newEntry(tone, "%s", strings.Join(said, "; "))
}

func setAside(e state.SetAside) Entry {
	if e.Count == 0 {
		return newEntry(Faint, "nothing is set aside any more")
	}
	return newEntry(Warning, "%s", strings.Join(setAsideLines(e), "\n"))
}

// setAsideLines has one line for each place, which it names first, as a long line is cut.
func setAsideLines(e state.SetAside) (lines []string) {
	last := ""
	for _, moved := range e.Moved {
		place := strings.TrimSuffix(moved.Now, "/"+moved.Path)
		if lines != nil && place == last {
			lines[len(lines)-1] += ", " + moved.Path
			continue
		}
		lines, last = append(lines, "Some files were set aside. They are now in "+place+": "+moved.Path), place
	}
	if more := e.Count - len(e.Moved); more > 0 {
		lines = append(lines, fmt.Sprintf("%d more paths are set aside in .vigil-displaced-*", more))
	}
	return lines
}

func setupWarning(e state.SetUp) string {
	return fmt.Sprintf("Setup changed files that git does not ignore (%d). They go on the branch, but are in no diff or audit: %s",
		e.Changed, clip.Line(strings.Join(e.Paths, ", "), 200))
}

func published(e state.Published) Entry {
	switch {
	case e.Opening:
		return newEntry(Faint, "asking for a pull request")
	case e.Opened:
		return newEntry(Plain, "%.12s is in the pull request %s", e.Commit, e.PullRequest)
	}
	return newEntry(Plain, "pushed %.12s to %s", e.Commit, e.Remote)
}
