package report

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/vigil/vigil/internal/git/checkpoint"
	"github.com/vigil/vigil/internal/git/testchange"
	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/runtree/view"
)

// A section is a part of a report in words, for the text and the Markdown alike.
type section struct {
	title string
	lines []line
	// long marks a list that may be shortened, and whole one whose lines may end in a command, and so are not.
	long, whole bool
}

// A line keeps vigil's own words, lead and tail, apart from text and detail, which may be anyone's.
type line struct {
	tone                     view.Tone
	lead, text, tail, detail string
}

func list[T any](title string, items []T, each func(T) line) section {
	s := section{title: title, long: true}
	for _, item := range items {
		s.lines = append(s.lines, each(item))
	}
	return s
}

// sections runs from the proof, through what might undermine it, to what it took.
func (r Report) sections() []section {
	if r.Status == state.Damaged || r.Status == state.Queued {
		return nil
	}
	sections := append(r.tasks(), r.requirements(), r.checks())
	sections = append(sections, r.judgements()...)
	if len(r.Warnings) > 0 {
		warnings := list("Warnings", r.Warnings, func(text string) line { return line{tone: view.Bad, detail: text} })
		warnings.long, warnings.whole = false, true
		sections = append(sections, warnings)
	}
	var none []string
	for _, s := range r.doubts() {
		if len(s.lines) > 0 {
			sections = append(sections, s)
		} else {
			none = append(none, strings.ToLower(s.title))
		}
	}
	if none != nil {
		sections = append(sections, section{title: "No " + strings.Join(none, "; no ")})
	}
	if len(r.Instructions) > 0 {
		sections = append(sections, list("Instructions since the task", r.Instructions, func(i Instruction) line { return line{text: i.Text, detail: i.Question} }))
	}
	sections = append(sections, r.files())
	if len(r.Escalations) > 0 {
		sections = append(sections, list("Escalated after two failed steps", r.Escalations, Escalation.line))
	}
	return append(sections, r.times(), r.costs())
}

func (r Report) requirements() section {
	if len(r.Requirements) == 0 {
		return section{title: "No requirements were stated"}
	}
	open := slices.DeleteFunc(slices.Clone(r.Requirements), func(q view.RequirementDetail) bool { return q.Status == state.Met })
	met := slices.DeleteFunc(slices.Clone(r.Requirements), func(q view.RequirementDetail) bool { return q.Status != state.Met })
	s := list(fmt.Sprintf("Requirements: %d of %d met", len(met), len(r.Requirements)), append(open, met...), func(q view.RequirementDetail) line {
		l := line{tone: q.Tone, lead: fmt.Sprintf("%-8s", q.Status), text: q.ID + ": " + q.Text, detail: q.Evidence}
		if q.Stale {
			l.tail = view.OutOfDate
		}
		return l
	})
	s.long = false
	return s
}

func (r Report) checks() section {
	if len(r.Checks) == 0 {
		return section{title: "No checks were set, so the audit alone is the proof"}
	}
	s := list("Checks", r.Checks, func(c Check) line {
		l := line{lead: "not run ", text: c.Command}
		switch {
		case c.Passed == nil:
			l.tail = strings.TrimSpace(view.AuthorNote(c.By))
			return l
		case *c.Passed:
			l.tone, l.lead = c.Tone, "passed  "
			if c.Flaky {
				l.detail = c.Verdict
			}
		default:
			l.tone, l.lead, l.detail = c.Tone, "failed  ", strings.TrimSuffix(c.Verdict+"; see "+c.Log, "; see ")
		}
		l.detail = strings.Trim(view.TestCounts(c.Tests)+"; "+l.detail, "; ")
		if c.Stale {
			l.tail = view.OutOfDate
		} else if c.PassedBefore != nil {
			l.tail = map[bool]string{true: "(passed before the run)", false: "(failed before the run)"}[*c.PassedBefore]
		}
		l.tail = join(strings.TrimSpace(view.AuthorNote(c.By)), l.tail)
		if c.Kind != state.StepCheck {
			l.tail = join("("+view.KindOfCheck(c.Kind)+")", l.tail)
		}
		return l
	})
	if proof := r.ClosingProof; proof != nil && proof.Passed && proof.LeftOut.Any() {
		s.lines = append(s.lines, line{tone: view.Faint, lead: "Proven without the run's ignored files:", text: proof.LeftOut.String()})
	}
	if proof := r.ClosingProof; proof != nil && proof.Passed && proof.Originals.Any() && proof.OriginalsFailing == nil {
		s.lines = append(s.lines, line{tone: view.Faint, lead: "They also pass with the original", text: proof.Originals.String()})
	}
	s.long = false
	return s
}

// doubts are the lists whose emptiness is worth saying.
func (r Report) doubts() []section {
	tests := list("Tests changed or deleted", r.TestsChanged, func(f File) line {
		l := f.line()
		l.tone = view.Warning
		l.tail += map[testchange.Kind]string{testchange.CheckConfig: " (can change what a check does)", testchange.NamedByCheck: " (a check names it)"}[f.Sensitive]
		if f.OnlyAdds {
			l.tone, l.tail = view.Plain, l.tail+" (lines were only added)"
		}
		return l
	})
	if r.FilesError != "" {
		tests.lines = []line{{tone: view.Warning, lead: "unknown"}}
	}
	return []section{
		tests,
		list("Requirements reworded or dropped", r.Dropped, func(d Dropped) line {
			return line{tone: view.Warning, lead: fmt.Sprintf("%-8s", d.How), text: d.ID + ": " + d.Text, tail: fmt.Sprintf("(round %d)", d.Round)}
		}),
		list("Assumptions", r.Assumptions, func(a Assumption) line {
			l := line{tone: view.Warning, text: a.Assumed}
			if a.Question != "" {
				l.detail = "nobody answered: " + a.Question
			}
			return l
		}),
		list("Denied commands", r.Denied, func(d Denial) line {
			return line{tone: view.Warning, lead: fmt.Sprintf("%-8s", view.Count(d.Times, "time")), text: d.Call, detail: d.Reason}
		}),
	}
}

func (r Report) files() section {
	switch {
	case r.FilesError != "":
		return section{title: "Files changed: unknown", lines: []line{{tone: view.Warning, detail: r.FilesError}}}
	case len(r.Files) == 0:
		return section{title: "No file changed"}
	}
	added, removed := 0, 0
	for _, file := range r.Files {
		added, removed = added+file.Added, removed+file.Removed
	}
	largestFirst := slices.SortedStableFunc(slices.Values(r.Files), func(a, b File) int { return b.Added + b.Removed - a.Added - a.Removed })
	return list(fmt.Sprintf("%s changed, +%d -%d", view.Count(len(r.Files), "file"), added, removed), largestFirst, File.line)
}

func (f File) line() line {
	l := line{lead: fmt.Sprintf("%-8s", f.Status), text: f.Path, tail: fmt.Sprintf("+%d -%d", f.Added, f.Removed)}
	if f.RenamedFrom != "" {
		l.lead, l.text = fmt.Sprintf("%-8s", "renamed"), f.RenamedFrom+" -> "+f.Path
	}
	switch {
	case f.Status == checkpoint.Ignored:
		l.tail = "no longer in checkpoints"
	case f.ModeOnly:
		l.tail = "mode only"
	case f.Binary:
		l.tail = "binary"
	}
	return l
}

func (e Escalation) line() line {
	rounds := fmt.Sprintf("from round %d", e.FromRound)
	if last := e.BackInRound - 1; last == e.FromRound {
		rounds = fmt.Sprintf("round %d", last)
	} else if last > 0 {
		rounds = fmt.Sprintf("rounds %d to %d", e.FromRound, last)
	}
	return line{lead: rounds + ":", text: e.Label()}
}

func span(seconds float64) string { return view.Span(time.Duration(seconds * float64(time.Second))) }

func (r Report) times() section {
	var waits []string
	for _, wait := range []struct {
		seconds float64
		where   string
	}{{r.Time.Provider, "waiting for providers"}, {r.Time.Gate, "waiting at gates"}, {r.Time.Queued, "in the queue"}} {
		if wait.seconds > 0 {
			waits = append(waits, span(wait.seconds)+" "+wait.where)
		}
	}
	if waits == nil {
		waits = []string{"no waiting"}
	}
	return section{title: fmt.Sprintf("Time: %s working in %s, %s", span(r.Time.Working), view.Count(r.Rounds, "round"), strings.Join(waits, ", "))}
}

func (r Report) costs() section {
	if len(r.Roles) == 0 {
		return section{title: "No agent has finished an episode"}
	}
	title := "Spent: " + r.Cost.words()
	// An agent that does not count its tokens still used some.
	if r.Cost.Tokens > 0 {
		title += fmt.Sprintf(", %d tokens", r.Cost.Tokens)
	}
	return list(title, r.Roles, func(role Role) line {
		var players []string
		for _, choice := range role.PlayedBy {
			players = append(players, choice.Label())
		}
		lead := fmt.Sprintf("%-8s %s, %s in %s, on", role.Role, role.Cost.words(), span(role.Seconds), view.Count(role.Episodes, "episode"))
		return line{lead: lead, text: strings.Join(players, ", ")}
	})
}

// shown is the lines that there is room for, with a count of the rest.
func (s section) shown(room int) []line {
	if !s.long || len(s.lines) <= room {
		return s.lines
	}
	more := line{tone: view.Faint, lead: fmt.Sprintf("and %d more; --json has them all", len(s.lines)-room+1)}
	return append(slices.Clone(s.lines[:room-1]), more)
}

func join(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " ")
}
