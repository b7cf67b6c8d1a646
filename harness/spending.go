package harness

import (
	"slices"

	"github.com/vigil/vigil/harness/internal/core"
	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/state"
)

// shareSpending tells the other runs of this one's last day, with what its running episode has used so far.
// It returns a world with the time and with what they have spent.
func (w *worker) shareSpending(running episode.Usage) core.World {
	now, charges := wallClock(), w.state.Spending.Recent
	if open := w.state.Episodes.Open; open != nil && open.Payer.Metered() && running.KnownCost() > 0 {
		charges = append(slices.Clip(charges), state.Charge{At: now.UTC(), USD: running.KnownCost()})
	}
	// What a dead worker shared of an episode stands until that is settled.
	settled := w.state.Episodes.Open == nil || running.KnownCost() > 0
	if settled && !slices.Equal(charges, w.shared) && w.run.ShareSpending(charges) == nil {
		w.shared = charges
	}
	return core.World{Now: now, SpentElsewhere: w.run.SpentElsewhere(now)}
}

// overspent reports whether any budget is reached, counting what the running episode has used so far.
func (w *worker) overspent(running episode.Usage) bool {
	world := w.shareSpending(running)
	return core.Overspent(w.state, world.Now, running) || core.OverDaily(w.state, world, running)
}
