package view

import (
	"fmt"
	"strings"

	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/text/when"
)

// StoreDetail is where a run is kept, and which machine has it.
type StoreDetail struct {
	URL       string `json:"url"`
	TaskQueue string `json:"task_queue,omitempty"`
	Machine   string `json:"machine,omitempty"`
	// Elsewhere means that this is another machine, and that it is at work on the run as far as the store knows.
	Elsewhere bool `json:"elsewhere,omitempty"`
}

func (r Run) storeDetail() *StoreDetail {
	if r.Store == nil {
		return nil
	}
	return &StoreDetail{URL: r.Store.URL, TaskQueue: r.Store.TaskQueue, Machine: r.Machine(), Elsewhere: r.HeldElsewhere()}
}

// StoreLine says that in words. It is empty for a run that no store keeps.
func (r Run) StoreLine() string {
	switch {
	case r.Store == nil:
		return ""
	case r.Holder.Removed:
		return "It has been removed from " + r.Store.URL + ", so only this copy is left, and it cannot go on."
	case r.Status.Ended() && r.Processes.WorkerPID != 0 && !r.Away():
		return "Its last records are on their way to " + r.Store.URL + "."
	case r.Fenced():
		return "Kept in " + r.Store.URL + "."
	case r.HeldElsewhere():
		return fmt.Sprintf("Kept in %s. Machine %s has it, and was last heard from on %s.", r.Store.URL, r.Machine(), when.Moment(r.UpdatedAt.Local()))
	case r.Machine() != "":
		return fmt.Sprintf("Kept in %s, and last taken by machine %s.", r.Store.URL, r.Machine())
	}
	return "Kept in " + r.Store.URL + ", and on no machine."
}

func holderCaveats(s *state.State) (caveats []string) {
	if machines := s.Holder.Measurers; len(machines) > 1 {
		caveats = append(caveats, "The number was measured on more than one machine ("+state.NamesOf(machines).String()+"), so part of its gain may be the difference between them.")
	}
	if s.Holder.Limits != (settings.Budget{}) && s.Settings.Budget != s.AskedSettings().Budget && !s.Proven() {
		caveats = append(caveats, "The config of machine "+s.Holder.Machine+" allows less than the run's budget, so a higher limit has no effect there.")
	}
	return caveats
}

// logPath is where this machine has a check's output.
func (r Run) logPath(recorded string) string {
	if r.Store == nil || r.Store.Logs == "" || recorded == "" {
		return recorded
	}
	return r.Store.Logs + recorded[strings.LastIndexAny(recorded, `/\`)+1:]
}

func rested(e state.Rested) Entry {
	if e.Why != "" {
		return newEntry(Warning, "%s", e.Why)
	}
	return newEntry(Faint, "gave up its machine")
}

func storeOutage(e state.StoreOutage) Entry {
	if e.Why != "" {
		return newEntry(Warning, "the run waits, as %s", e.Why)
	}
	return newEntry(Plain, "the store is back")
}
