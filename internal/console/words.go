package console

import (
	"fmt"
	"strings"
	"time"

	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/text/clip"
)

// Cost never shows an unknown cost as zero, nor a partial one as whole.
func Cost(usage episode.Usage, unpriced int) string {
	switch {
	case usage.CostUSD == nil:
		return "cost unknown"
	case unpriced > 0:
		return dollars(*usage.CostUSD) + " and an unknown part"
	case usage.Estimated:
		return "about " + dollars(*usage.CostUSD)
	}
	return dollars(*usage.CostUSD)
}

func dollars(amount float64) string {
	if amount > 0 && amount < 0.01 {
		return fmt.Sprintf("$%.4f", amount)
	}
	return fmt.Sprintf("$%.2f", amount)
}

// Span is a duration at the precision that a person wants.
func Span(d time.Duration) string {
	switch d = max(d, 0); {
	case d < 10*time.Second:
		return fmt.Sprintf("%.1fs", d.Seconds())
	case d < time.Hour:
		return d.Round(time.Second).String()
	}
	return strings.TrimSuffix(d.Round(time.Minute).String(), "0s")
}

// moment gives the date only when it is not the same day as from.
func moment(at, from time.Time) string {
	if at = at.Local(); at.Format(time.DateOnly) == from.Local().Format(time.DateOnly) {
		return at.Format(time.TimeOnly)
	}
	return at.Format("Jan 2 15:04")
}

// Count is a number with its noun.
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

func player(choice settings.Choice) string {
	return strings.TrimSpace(choice.Agent + " " + choice.Model + " " + choice.Effort)
}

func brief(text string) string { return clip.Line(text, 300) }

func lastLines(text string, n int) string {
	lines := strings.Split(strings.TrimSpace(text), "\n")
	return clip.Middle(strings.Join(lines[max(len(lines)-n, 0):], "\n"), 1500)
}

func indent(text string) string { return "  " + strings.ReplaceAll(text, "\n", "\n  ") }
