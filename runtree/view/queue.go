package view

import (
	"fmt"
	"strings"

	"github.com/vigil/vigil/internal/model/state"
)

// QueueWait is the other runs that hold up a queued one. With none, it waits only for its time and a slot.
type QueueWait struct {
	// Proof is the run that has to be proven first. Stranded says why that will not come about by itself, if it will not.
	Proof    string `json:"proof,omitempty"`
	Stranded string `json:"stranded,omitempty"`
	// Workspace is the run that is at work in the same place.
	Workspace string `json:"workspace,omitempty"`
}

// InQueue gives a queued run's summary with what it waits for. Earlier is the run that it is queued after, if that exists.
func InQueue(run Summary, earlier *Summary, others []*Summary) Summary {
	within := func(a, b string) bool { return strings.HasPrefix(a+"/", b+"/") || strings.HasPrefix(a, b+`\`) }
	for _, other := range others {
		if other.Alive && other.Status != state.Queued && (within(other.Workspace, run.Workspace) || within(run.Workspace, other.Workspace)) {
			run.WaitsFor.Workspace = other.ID
		}
	}
	switch after := run.Ticket.After; {
	case after == "", earlier != nil && earlier.Proven:
	case earlier == nil:
		run.WaitsFor.Proof, run.WaitsFor.Stranded = after, "gone"
	case earlier.Status.Ended() && !earlier.Alive:
		run.WaitsFor.Proof, run.WaitsFor.Stranded = after, earlier.Label
	default:
		run.WaitsFor.Proof = after
	}
	if wait := run.WaitsFor; wait.Stranded != "" {
		run.Standing = Standing{NeedsAttention: true, Label: "stranded", Tone: Warning, Group: GroupAttention}
		run.Reason = fmt.Sprintf("it waits for run %s, which is %s", wait.Proof, wait.Stranded)
	}
	return run
}
