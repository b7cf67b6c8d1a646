package view

import (
	"fmt"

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
	case r.Fenced():
		return "Kept in " + r.Store.URL + "."
	case r.HeldElsewhere():
		return fmt.Sprintf("Kept in %s. Machine %s has it, and was last heard from on %s.", r.Store.URL, r.Machine(), when.Moment(r.UpdatedAt.Local()))
	case r.Machine() != "":
		return fmt.Sprintf("Kept in %s, and last taken by machine %s.", r.Store.URL, r.Machine())
	}
	return "Kept in " + r.Store.URL + ", and on no machine."
}

func holderCaveats(s *state.State) []string {
	if machines := s.Holder.Measurers; len(machines) > 1 {
		return []string{"The number was measured on more than one machine (" + state.NamesOf(machines).String() + "), so part of its gain may be the difference between them."}
	}
	return nil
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
