package price

import (
	"testing"

	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/settings"
)

func TestAModelIsKnownHoweverItIsNamed(t *testing.T) {
	for name, listed := range map[string]string{
		"openrouter/anthropic/claude-sonnet-4.5": "claude-sonnet-4-5", "us.anthropic.claude-sonnet-4-5-20250929-v1:0": "claude-sonnet-4-5",
		"claude-haiku-4-5@20251001": "claude-haiku-4-5", "claude-opus-5[1m]": "claude-opus-5", "GPT-5.5-2026-04-23": "gpt-5.5",
		"gemini-3.1-pro-preview-customtools": "gemini-3.1-pro", "gpt-5.5-pro": "gpt-5.5-pro",
	} {
		if got, known := Of(name); !known || got != table[listed] {
			t.Errorf("%s costs %+v", name, got)
		}
	}
}

func TestRates(t *testing.T) {
	used, own := episode.Usage{InputTokens: 1e6, OutputTokens: 1e6}, settings.Agent{Price: &episode.Price{Input: 1, Output: 2}}
	reported := used
	reported.CostUSD = new(7.0)
	for name, c := range map[string]struct {
		rate      Rate
		usage     episode.Usage
		cost      float64
		estimated bool
	}{
		"listed":                      {For(settings.Agent{}, "", "gpt-5.5"), used, 35, false},
		"only like a listed one":      {For(settings.Agent{}, "", "gpt-5-nano-ultra"), used, 60, true},
		"the user's price":            {For(own, "", "gpt-5.5"), used, 3, false},
		"the CLI's own figure":        {For(settings.Agent{}, "", "new"), reported, 7, false},
		"local, whatever is reported": {For(settings.Agent{}, settings.Local, "new"), reported, 0, false},
	} {
		if got := c.rate.Fill(c.usage); got.CostUSD == nil || *got.CostUSD != c.cost || got.Estimated != c.estimated {
			t.Errorf("%s: got %v, %+v", name, got.KnownCost(), got)
		}
	}
}
