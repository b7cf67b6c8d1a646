package state

import (
	"time"

	"github.com/vigil/vigil/internal/model/episode"
)

// Spent is what some episodes have used.
type Spent struct {
	Usage      episode.Usage `json:"usage,omitzero"`
	MeteredUSD float64       `json:"metered_usd,omitempty"`
	Unpriced   int           `json:"unpriced,omitempty"`
}

// AllSpent is the run's own figures, as its parent counts them.
func (s *State) AllSpent() Spent {
	return Spent{Usage: s.Spending.Usage, MeteredUSD: s.Spending.MeteredUSD, Unpriced: s.Spending.Unpriced}
}

func (s *State) chargeChild(was, now Spent) {
	more := episode.Usage{
		InputTokens: now.Usage.InputTokens - was.Usage.InputTokens, OutputTokens: now.Usage.OutputTokens - was.Usage.OutputTokens,
		CacheReadTokens: now.Usage.CacheReadTokens - was.Usage.CacheReadTokens, CacheWriteTokens: now.Usage.CacheWriteTokens - was.Usage.CacheWriteTokens,
		Estimated: now.Usage.Estimated,
	}
	if now.Usage.CostUSD != nil {
		more.CostUSD = new(now.Usage.KnownCost() - was.Usage.KnownCost())
	}
	metered := max(now.MeteredUSD-was.MeteredUSD, 0)
	s.Spending.Usage, s.Tasks.Spent.Usage = s.Spending.Usage.Plus(more), s.Tasks.Spent.Usage.Plus(more)
	s.Spending.MeteredUSD, s.Tasks.Spent.MeteredUSD = s.Spending.MeteredUSD+metered, s.Tasks.Spent.MeteredUSD+metered
	s.Spending.Unpriced += max(now.Unpriced-was.Unpriced, 0)
}

// Use is what counts against the caps.
type Use struct {
	USD    float64 `json:"usd"`
	Tokens int64   `json:"tokens"`
}

// Plus adds two.
func (u Use) Plus(other Use) Use { return Use{USD: u.USD + other.USD, Tokens: u.Tokens + other.Tokens} }

// UseWithout is the run's, leaving out that of some of its children.
func (s *State) UseWithout(children []string) Use {
	use := Use{USD: s.CappedCost(), Tokens: s.Spending.Usage.Tokens()}
	for _, run := range children {
		spent := s.Tasks.OfRun(run).Child.Spent
		if use.Tokens -= spent.Usage.Tokens(); s.Settings.Budget.CostByDefault {
			use.USD -= spent.MeteredUSD
		} else {
			use.USD -= spent.Usage.KnownCost()
		}
	}
	return use
}

// KinSpent is what a child run's parent and its other children have used.
type KinSpent struct{ Use }

func (e KinSpent) apply(s *State, _ time.Time) { s.Spending.Kin = e.Use }
