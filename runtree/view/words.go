package view

import (
	"fmt"
	"strings"
	"time"

	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/text/clip"
	"github.com/vigil/vigil/internal/text/when"
)

// Tone is how a line is coloured.
type Tone string

// The tones.
const (
	Plain   Tone = "plain"
	Faint   Tone = "faint"
	Strong  Tone = "strong"
	Good    Tone = "good"
	Warning Tone = "warning"
	Bad     Tone = "bad"
)

// Cost never shows an unknown cost as zero, nor a partial one as whole.
func Cost(usage episode.Usage, unpriced int) string {
	if usage.CostUSD == nil {
		return "cost unknown"
	}
	return state.Spending{Usage: usage, Unpriced: unpriced}.Qualify(Dollars(*usage.CostUSD))
}

// Dollars never rounds a small amount to nothing.
func Dollars(amount float64) string {
	if amount > 0 && amount < 0.01 {
		return fmt.Sprintf("$%.4f", amount)
	}
	return fmt.Sprintf("$%.2f", amount)
}

// Span is a duration at the precision that a person wants.
func Span(d time.Duration) string {
	d = max(d, 0)
	switch {
	case d < 10*time.Second:
		return fmt.Sprintf("%.1fs", d.Seconds())
	case d < time.Hour:
		return d.Round(time.Second).String()
	}
	return strings.TrimSuffix(d.Round(time.Minute).String(), "0s")
}

// clockTime gives the date only when it is not the same day as from.
func clockTime(at, from time.Time) string {
	at = at.Local()
	if at.Format(time.DateOnly) == from.Local().Format(time.DateOnly) {
		return at.Format("15:04:05 MST")
	}
	return when.Moment(at)
}

// Count is a number with its noun.
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Brief is text on one short line.
func Brief(text string) string { return clip.Line(text, 300) }

func lastLines(text string, n int) string {
	lines := strings.Split(strings.TrimSpace(text), "\n")
	return clip.Middle(strings.Join(lines[max(len(lines)-n, 0):], "\n"), 1500)
}

// Indent moves every line two spaces in.
func Indent(text string) string { return "  " + strings.ReplaceAll(text, "\n", "\n  ") }

// Published says where a run's work has gone.
func Published(s *state.State) string {
	p := s.Branch.Published
	text := fmt.Sprintf("Published %.12s as %s on %s.", p.Commit, s.RemoteBranch(), p.Remote)
	if address := s.PullRequestURL(); address != "" {
		text += " Pull request: " + address
	} else if p.Link != "" {
		text += " To open a pull request: " + p.Link
	}
	return text
}
