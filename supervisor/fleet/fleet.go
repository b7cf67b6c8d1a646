// Package fleet is what vigil and vigil-fleet know of each other. vigil-fleet only decides which machine turns to which run,
// and when. For all else it starts vigil, which therefore needs no part of Temporal.
package fleet

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os/exec"
	"strings"
	"syscall"
	"time"
)

// The commands of vigil that are for vigil-fleet.
const (
	ShiftCommand = "_shift"
	CallsCommand = "_calls"
)

// ShiftEnd is how a run stands when a machine is through with it.
type ShiftEnd struct {
	// Over means that only a person can make it go on. Otherwise WakeAt, if set, is when it next needs a machine.
	Over   bool      `json:"over,omitempty"`
	WakeAt time.Time `json:"wake_at,omitzero"`
}

// Vigil is that program, for the runs of one store and task queue.
type Vigil struct{ Program, Store, TaskQueue string }

// Shift works on a run here until it ends or rests. When ctx ends, the run leaves as soon as that loses no paid work.
func (v Vigil) Shift(ctx context.Context, id string) (end ShiftEnd, _ error) {
	err := v.ask(ctx, &end, ShiftCommand, id)
	return end, err
}

// Calls maps each run that wants a machine to a hash, which changes whenever it asks again.
func (v Vigil) Calls(ctx context.Context) (calls map[string]string, _ error) {
	err := v.ask(ctx, &calls, CallsCommand)
	return calls, err
}

func (v Vigil) ask(ctx context.Context, answer any, command string, args ...string) error {
	var complaint bytes.Buffer
	cmd := exec.CommandContext(ctx, v.Program, append([]string{command, v.Store, v.TaskQueue}, args...)...)
	cmd.Stderr, cmd.Cancel = &complaint, func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	out, err := cmd.Output()
	if cmd.ProcessState == nil || !cmd.ProcessState.Success() {
		return fmt.Errorf("%s (%w)", strings.TrimPrefix(strings.TrimSpace(complaint.String()), "vigil: "), err)
	}
	return json.Unmarshal(out, answer)
}
