package report

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/vigil/vigil/internal/text/clip"
	"github.com/vigil/vigil/runtree/view"
)

// What a terminal has room for: the lines of a list, and the bytes of a text and of its detail.
const (
	textLines  = 6
	textSize   = 160
	detailSize = 300
)

// Screen is a terminal that makes text inert.
type Screen interface {
	Say(tone view.Tone, format string, args ...any)
}

// Show prints the report, on one screen for an ordinary run.
func (r Report) Show(screen Screen) {
	why := strings.ReplaceAll(clip.Middle(strings.TrimSpace(r.Why), 4*detailSize), "\n", "\n  ")
	screen.Say(r.Tone, "Run %s, %s: %s", r.ID, r.Label, why)
	for _, fact := range r.facts() {
		screen.Say(fact.tone, "%s", join(fact.lead, clip.Line(fact.text, detailSize), fact.tail))
	}
	if r.Reply != "" {
		screen.Say(view.Plain, "Reply: %s", clip.Line(r.Reply, detailSize))
	}
	for _, s := range r.sections() {
		s.show(screen)
	}
	for _, advice := range r.Next {
		screen.Say(view.Strong, "%s", advice)
	}
}

// facts are the lines under the run's status.
func (r Report) facts() (facts []line) {
	if r.Failure != nil && !strings.Contains(r.Why, r.Failure.Message) {
		facts = append(facts, line{tone: view.Bad, lead: "Last failure:", text: string(r.Failure.Kind) + ": " + r.Failure.Message})
	}
	if r.Task != "" {
		facts = append(facts, line{lead: "Task:", text: r.Task}, line{lead: "Workspace:", text: r.Workspace})
	}
	if r.BestNote != "" {
		facts = append(facts, line{text: r.BestNote})
	}
	if r.Branch != "" {
		facts = append(facts, line{lead: "Branch:", text: r.Branch + " in " + r.Repository})
	}
	if p := r.Publication; p != nil {
		published := line{lead: "Published:", text: cmp.Or(p.PullRequest, fmt.Sprintf("%.12s to %s", p.Commit, p.Remote))}
		if p.Behind {
			published.tone, published.tail = view.Warning, view.OutOfDate
		}
		facts = append(facts, published)
	}
	if p := r.Publication; p != nil && p.Link != "" {
		facts = append(facts, line{lead: "To open a pull request:", text: p.Link})
	}
	if pr := r.PullRequest; pr != nil && pr.Summary != "" {
		facts = append(facts, line{text: pr.Summary})
	}
	return facts
}

func (s section) show(screen Screen) {
	screen.Say(view.Strong, "%s", s.title)
	for _, l := range s.shown(textLines) {
		detail := clip.Line(l.detail, detailSize)
		if s.whole {
			detail = clip.Line(l.detail, markdownSize)
		}
		first := join(l.lead, clip.Line(l.text, textSize), l.tail)
		screen.Say(l.tone, "  %s", cmp.Or(first, detail))
		if first != "" && detail != "" {
			screen.Say(view.Faint, "           %s", detail)
		}
	}
}

// Show prints one line for each run, with what needs attention first.
func (n Night) Show(screen Screen) {
	n.overview().show(screen)
	if len(n.Runs) > 0 {
		screen.Say(view.Faint, "For the whole of one: vigil report %s", n.Runs[0].ID)
	}
}
