package runtree

import (
	"time"

	"github.com/vigil/vigil/internal/model/state"
)

// spendingDir is apart from the runs, so that removing one gives nothing back.
const spendingDir = serveDir + "/spending"

// ShareSpending replaces what other runs know of this one's last day.
func (r *Run) ShareSpending(charges []state.Charge) error {
	if err := r.home.dir.MkdirAll(spendingDir); err != nil {
		return err
	}
	return writeJSONCache(r.home.dir, spendingDir+"/"+r.spendingFile(), charges)
}

// SpentElsewhere sums the last day of every other run, and forgets those that have none.
func (r *Run) SpentElsewhere(now time.Time) float64 { return r.home.spentExcept(r.spendingFile(), now) }

// SpentInADay sums the last day of every run.
func (h *Home) SpentInADay(now time.Time) float64 { return h.spentExcept("", now) }

func (h *Home) spentExcept(own string, now time.Time) (usd float64) {
	names, _ := h.dir.List(spendingDir) // Nothing may have been spent yet.
	for _, name := range names {
		var charges []state.Charge
		if name == own || readJSON(h.dir, spendingDir+"/"+name, &charges) != nil {
			continue
		}
		spent := state.SpentInADay(charges, now)
		if usd += spent; spent == 0 {
			_ = h.dir.Remove(spendingDir + "/" + name) // The next call tries again.
		}
	}
	return usd
}

// spendingFile differs for a later run with the same id.
func (r *Run) spendingFile() string {
	return pathKey(r.id+r.Spec().CreatedAt.UTC().Format(time.RFC3339Nano)) + ".json"
}
