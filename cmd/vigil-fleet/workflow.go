package main

import (
	"context"
	"errors"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/vigil/vigil/supervisor/fleet"
)

// These names are in Temporal's histories, so they never change.
const (
	workflowName = "vigil-run"
	activityName = "vigil-shift"
	callSignal   = "call"
)

// longestRest ends the workflow of a run that was removed before any worker saw its last call.
const longestRest = 24 * time.Hour

// assignment is all that Temporal is told of a run. The rest is in the store.
type assignment struct {
	Run string `json:"run"`
	// Timeout is how long a machine may be silent before another takes the run.
	Timeout time.Duration `json:"timeout_ns"`
}

// followRun is a run's workflow. It gives the run a shift on some machine whenever its time has come or it has called, until it is over.
func followRun(ctx workflow.Context, job assignment) error {
	shifts := workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		StartToCloseTimeout: 365 * 24 * time.Hour, HeartbeatTimeout: job.Timeout,
		RetryPolicy: &temporal.RetryPolicy{InitialInterval: time.Second, MaximumInterval: time.Minute},
	})
	calls := workflow.GetSignalChannel(ctx, callSignal)
	for {
		// The shift that follows answers every call so far.
		for calls.ReceiveAsync(nil) {
			continue
		}
		if workflow.GetInfo(ctx).GetContinueAsNewSuggested() {
			return workflow.NewContinueAsNewError(ctx, workflowName, job)
		}
		var end fleet.ShiftEnd
		if err := workflow.ExecuteActivity(shifts, activityName, job.Run).Get(ctx, &end); err != nil {
			return err
		}
		called := func() bool { return calls.Len() > 0 }
		if end.Over && !called() {
			return nil
		}
		rest := longestRest
		if !end.WakeAt.IsZero() {
			// A machine whose clock is behind finds nothing due yet, and must not be asked again at once.
			rest = min(max(end.WakeAt.Sub(workflow.Now(ctx)), time.Second), longestRest)
		}
		if _, err := workflow.AwaitWithTimeout(ctx, rest, called); err != nil {
			return err
		}
	}
}

// errShiftFailed stands for what went wrong, which may quote the task or the store. Temporal is to have neither.
var errShiftFailed = errors.New("the shift failed; the worker's log says why")

// shifts does a machine's activities.
type shifts struct {
	vigil fleet.Vigil
	say   func(format string, args ...any)
}

func (s shifts) work(ctx context.Context, id string) (fleet.ShiftEnd, error) {
	// The run is asked to leave when the worker drains, or when Temporal has given up on this machine.
	leave, askToLeave := context.WithCancel(ctx)
	defer askToLeave()
	done := make(chan struct{})
	defer close(done)
	go func() {
		beat, draining := time.NewTicker(activity.GetInfo(ctx).HeartbeatTimeout/4), activity.GetWorkerStopChannel(ctx)
		defer beat.Stop()
		for {
			select {
			case <-done:
				return
			case <-draining:
				draining = nil
				askToLeave()
			case <-beat.C:
				activity.RecordHeartbeat(ctx)
			}
		}
	}()
	s.say("Run %s: a shift begins.", id)
	end, err := s.vigil.Shift(leave, id)
	if err != nil {
		s.say("Run %s: the shift failed, and is tried again: %v", id, err)
		return end, errShiftFailed
	}
	s.say("Run %s: the shift is over.", id)
	return end, nil
}
