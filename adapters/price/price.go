// Package price puts a cost on the tokens of a CLI that reports none. A model
// that it does not know is priced high, so that a cap holds all the same.
package price

import (
	"strings"

	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/text/match"
)

// Unknown is the price of a model that is not in the table: that of the dearest in common use.
var Unknown = episode.Price{Input: 10, Output: 50, CacheRead: 1, CacheWrite: 12.5}

// Rate is how one episode is priced. The zero Rate leaves a usage as it is.
type Rate struct {
	Price *episode.Price
	// Guessed means that the price is Unknown.
	Guessed bool
	// Free means that whatever cost the CLI reports is not real.
	Free bool
}

// For is the rate of an agent's model, given who pays.
func For(agent settings.Agent, payer settings.Payer, model string) Rate {
	if agent.Price != nil || payer == settings.Local {
		return Rate{Price: agent.Price, Free: payer == settings.Local}
	}
	listed, known := Of(model)
	return Rate{Price: &listed, Guessed: !known}
}

// Fill gives a cost to a usage that has tokens but none.
func (r Rate) Fill(usage episode.Usage) episode.Usage {
	switch {
	case r.Free:
		usage.CostUSD = new(0.0)
	case usage.CostUSD == nil && r.Price != nil && usage.Tokens()+usage.CacheReadTokens > 0:
		usage.CostUSD, usage.Estimated = new(r.Price.Cost(usage)), usage.Estimated || r.Guessed
	}
	return usage
}

// decoration is what gateways, clouds and snapshots add to a model's name with no change of price.
var decoration = match.Regexp(`^.*/|^([a-z-]+\.)*anthropic\.|[-@]20\d\d-?\d\d-?\d\d|-v\d+(:\d+)?$|\[1m\]$|-preview(-customtools)?$`)

// Of is a model's list price, or Unknown.
func Of(model string) (_ episode.Price, known bool) {
	name := decoration().ReplaceAllString(strings.ToLower(model), "")
	if strings.HasPrefix(name, "claude-") {
		name = strings.ReplaceAll(name, ".", "-")
	}
	if listed, known := table[name]; known {
		return listed, true
	}
	return Unknown, false
}
