package main

import (
	"context"
	"errors"
	"maps"
	"time"

	"github.com/spf13/pflag"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/vigil/vigil/supervisor/fleet"
)

type workerOptions struct {
	connection
	store, queue         string
	slots                int
	poll, timeout, drain time.Duration
}

func (o *workerOptions) register(flags *pflag.FlagSet) {
	flags.StringVar(&o.queue, "task-queue", defaultQueue, "take the runs of the task queue `NAME`")
	flags.IntVar(&o.slots, "slots", 1, "work on up to `N` runs at a time")
	flags.DurationVar(&o.poll, "poll", 2*time.Second, "ask the store this often which runs want a machine; 0 leaves that to other workers")
	flags.DurationVar(&o.timeout, "timeout", 2*time.Minute, "give a run to another machine when its own has been silent for this long")
	flags.DurationVar(&o.drain, "drain", 2*time.Hour, "after Ctrl-C or SIGTERM, wait this long for the episodes under way")
}

func workerCommand(flags *pflag.FlagSet) func(context.Context) error {
	var o workerOptions
	flags.StringVar(&o.store, "store", "", "the git remote at `GIT_URL` that keeps the runs (required)")
	o.register(flags)
	o.connection.register(flags)
	return o.run
}

// run works until ctx ends, and then hands its runs on.
func (o *workerOptions) run(ctx context.Context) error {
	if o.store == "" {
		return usageError("name the store with --store GIT_URL")
	} else if o.slots < 1 || o.poll < 0 || o.timeout < time.Second || o.drain < 0 {
		return usageError("--slots takes 1 or more, --timeout 1s or more, and no duration is negative")
	}
	program, err := findVigil()
	if err != nil {
		return err
	}
	vigil := fleet.Vigil{Program: program, Store: o.store, TaskQueue: o.queue}
	if _, err := vigil.Calls(ctx); err != nil {
		return err
	}
	temporal, err := o.dial(ctx)
	if err != nil {
		return err
	}
	defer temporal.Close()
	failed := make(chan error, 1)
	engine := worker.New(temporal, o.queue, worker.Options{
		MaxConcurrentActivityExecutionSize: o.slots, WorkerStopTimeout: o.drain, DisableEagerActivities: true,
		MaxHeartbeatThrottleInterval: o.timeout / 4, StickyScheduleToStartTimeout: min(o.timeout/2, 5*time.Second),
		OnFatalError: func(err error) { failed <- err },
	})
	engine.RegisterWorkflowWithOptions(followRun, workflow.RegisterOptions{Name: workflowName})
	engine.RegisterActivityWithOptions(shifts{vigil: vigil, say: say}.work, activity.RegisterOptions{Name: activityName})
	if err := engine.Start(); err != nil {
		return err
	}
	say("Taking runs from the task queue %s, up to %d at a time.", o.queue, o.slots)
	if o.poll > 0 {
		go o.relayCalls(ctx, vigil, temporal)
	}
	select {
	case err = <-failed:
	case <-ctx.Done():
	}
	say("Draining: each run is handed on once its episode is over.")
	engine.Stop()
	return err
}

// relayCalls tells Temporal of each run that asks for a machine in the store. Any number of workers may.
func (o *workerOptions) relayCalls(ctx context.Context, vigil fleet.Vigil, temporal client.Client) {
	relayed, lastProblem := map[string]string{}, ""
	for {
		calls, err := vigil.Calls(ctx)
		if err == nil {
			maps.DeleteFunc(relayed, func(id, hash string) bool { return calls[id] != hash })
		}
		for id, hash := range calls {
			if relayed[id] == "" {
				options := client.StartWorkflowOptions{ID: o.queue + "/" + id, TaskQueue: o.queue}
				_, signalErr := temporal.SignalWithStartWorkflow(ctx, options.ID, callSignal, hash, options, workflowName, assignment{Run: id, Timeout: o.timeout})
				if err = errors.Join(err, signalErr); signalErr != nil {
					break
				}
				relayed[id] = hash
			}
		}
		if err == nil {
			lastProblem = ""
		} else if err.Error() != lastProblem && ctx.Err() == nil {
			lastProblem = err.Error()
			say("New runs wait: %v", err)
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(o.poll):
		}
	}
}
