package harness

import (
	"slices"

	"github.com/vigil/vigil/harness/internal/core"
	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/runtree"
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
	s := w.state
	if s.Parent != nil {
		s = new(*s)
		s.Spending.Kin = w.shareWithKin(running)
	}
	return core.Overspent(s, world.Now, running) || core.OverDaily(w.state, world, running)
}

// shareWithKin tells a child's kin what it has used, its running episode included, and gives what they have.
func (w *worker) shareWithKin(running episode.Usage) state.Use {
	s := w.state
	own := s.UseWithout(nil).Plus(state.Use{Tokens: running.Tokens()})
	if open := s.Episodes.Open; open != nil && s.Settings.Budget.Caps(open.Payer) {
		own.USD += running.KnownCost()
	}
	// What a dead worker shared of an episode stands until that is settled.
	if s.Episodes.Open == nil || running.Tokens() > 0 || running.KnownCost() > 0 {
		_ = w.tellKin(runtree.Share{Use: own}) // The next call tries again.
	}
	return w.run.KinUse()
}

// shareWithChildren tells them what the run has used, apart from those that are running or about to start.
func (w *worker) shareWithChildren(starting ...string) error {
	running := slices.Compact(slices.Sorted(slices.Values(append(w.state.Tasks.Running(), starting...))))
	return w.tellKin(runtree.Share{Use: w.state.UseWithout(running), Running: running})
}

func (w *worker) tellKin(share runtree.Share) error {
	if share.Use == w.toldKin.Use && slices.Equal(share.Running, w.toldKin.Running) {
		return nil
	}
	err := w.run.TellKin(share)
	if err == nil {
		w.toldKin = share
	}
	return err
}

// takeKinSpending brings the budget that a parent and its children have in common up to date.
func (w *worker) takeKinSpending() error {
	s := w.state
	if s.Parent == nil {
		if len(s.Tasks.List) == 0 {
			return nil
		}
		return w.shareWithChildren()
	}
	budget := s.Settings.Budget
	if kin := w.shareWithKin(episode.Usage{}); (budget.WholeUSD > 0 && kin.USD != s.Spending.Kin.USD) || (budget.WholeTokens > 0 && kin.Tokens != s.Spending.Kin.Tokens) {
		return w.journal.Append(state.KinSpent{Use: kin})
	}
	return nil
}
