// Package runner runs one episode of any adapter. Whatever the CLI prints or
// fails to print, the episode ends, in bounded memory and disk, with a typed
// outcome and no process left.
package runner

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/vigil/vigil/adapters"
	"github.com/vigil/vigil/adapters/price"
	"github.com/vigil/vigil/harness/job/process"
	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/sys/proc"
	"github.com/vigil/vigil/internal/text/mask"
)

// Job is one episode to run.
type Job struct {
	Adapter adapters.Adapter
	Request adapters.Request
	Launch  adapters.Launch
	Rate    price.Rate
	// Marker is the "NAME=value" that the episode's processes are known by.
	Marker string
	// Stream gets the CLI's records as they arrive, and Steps one JSON
	// episode.Step per line. All three are capped, and any may be nil.
	Stream, Stderr, Steps io.Writer
	Watchdog              settings.Watchdog
	// Timeout limits the whole episode, in awake time. Zero is no limit.
	Timeout time.Duration
	// KeepImage, if set, stores an image from a tool result.
	KeepImage func(name string, data []byte) error
	// Started is optional.
	Started func(proc.Identity)
	// Usage is optional. It gets the running total, from any goroutine.
	Usage func(episode.Usage)
	// Sandbox is as in process.Job.
	Sandbox process.Sandbox
	// Mask, if set, filters the CLI's output before it is read or stored.
	Mask *mask.Masker
	// HookLoaded, if set, must hold by the first tool call, or sooner where the adapter can tell.
	HookLoaded func() bool
	// Paused, if set, stops the watchdogs while it holds.
	Paused func() bool
	// LockDir, if set, is where episodes take turns to renew a login.
	LockDir string
	// Closing Stop ends the episode with a grace; closing Abort kills it at once.
	Stop, Abort <-chan struct{}
}

// Result is an episode's outcome, with what the runner saw of it.
type Result struct {
	Outcome episode.Outcome
	// Cut means that the episode was ended from outside before its stream settled
	// it. Outcome then holds only usage, and is no success.
	Cut       bool
	UsedTools bool
	// Actions are the last tool calls, one short line each.
	Actions []string
	// FailedServers names the declared MCP servers that the CLI went on without.
	FailedServers []string
}

// StartError is a CLI that could not be started.
type StartError struct {
	Program string
	Err     error
}

func (e *StartError) Error() string { return fmt.Sprintf("cannot start %s: %v", e.Program, e.Err) }
func (e *StartError) Unwrap() error { return e.Err }

// tuning holds the waits and caps that are the same for every episode.
type tuning struct {
	// stopGrace is for a CLI that is asked to end, leftoverGrace for what a finished one left running.
	stopGrace, leftoverGrace time.Duration
	// exitWait is how long a CLI may stay alive and silent once its stream is done.
	exitWait                       time.Duration
	streamCap, stepsCap, stderrCap int
}

var standard = tuning{
	stopGrace: 5 * time.Second, leftoverGrace: time.Second, exitWait: 5 * time.Second,
	streamCap: 64 << 20, stepsCap: 64 << 20, stderrCap: 4 << 20,
}

// Run runs an episode to its end. An error is a failure of vigil's own, or a
// *StartError; the Result still holds what is known, such as the usage.
func Run(job Job) (Result, error) { return standard.run(job) }

func (t tuning) run(job Job) (_ Result, err error) {
	renewal := awaitTurnToRenew(job)
	defer renewal.end()
	if closed(job.Stop) || closed(job.Abort) {
		return Result{Cut: true}, nil
	}
	if err := makeFiles(job.Request, job.Launch.Files); err != nil {
		return Result{Cut: true}, err
	}
	defer noteLeftoverDirs(job.Launch.LeftoverDirs).remove()
	stopSyncing := keepLoginsInStep(job.Launch.Files)
	defer func() { err = errors.Join(err, stopSyncing()) }()
	if job.HookLoaded != nil && len(job.Launch.DryRun) > 0 {
		if result, err := t.dryRun(job, renewal); err != nil || !job.HookLoaded() {
			return result, err
		}
		if closed(job.Stop) || closed(job.Abort) {
			return Result{Cut: true}, nil
		}
	}
	return t.runCLI(job, renewal)
}

// dryRun checks that the CLI loads the hook, without reaching a model. Its output
// is stored only if the hook did not load, as the real run then never starts.
func (t tuning) dryRun(job Job, renewal *renewal) (Result, error) {
	var stream, stderr, steps bytes.Buffer
	trial := job
	trial.Launch.Args, trial.Stream, trial.Stderr, trial.Steps = job.Launch.DryRun, &stream, &stderr, &steps
	result, err := t.runCLI(trial, renewal)
	if job.HookLoaded() {
		return Result{Cut: true}, err
	}
	var errs [3]error
	_, errs[0] = stream.WriteTo(orDiscard(job.Stream))
	_, errs[1] = stderr.WriteTo(orDiscard(job.Stderr))
	_, errs[2] = steps.WriteTo(orDiscard(job.Steps))
	return result, errors.Join(err, errors.Join(errs[:]...))
}

func (t tuning) runCLI(job Job, renewal *renewal) (Result, error) {
	out := newCapture(job, t)
	records, stderr := job.Mask.Writer(writerFunc(out.record)), job.Mask.Writer(writerFunc(out.writeStderr))
	cli := process.Job{
		Argv: job.Launch.Argv(job.Request.Agent.Argv), Dir: job.Request.Workspace, Temp: job.Request.Temp,
		Env: job.Request.Env, ExtraEnv: job.Launch.Env, Sandbox: job.Sandbox, Marker: job.Marker,
		Stdin: job.Launch.Stdin, Stdout: records, Stderr: stderr,
	}
	finishLog := func() {}
	if job.Launch.Log != "" {
		var err error
		if finishLog, err = followLog(job.Request.Temp, job.Launch.Log, func(data []byte) { _, _ = records.Write(data) }, out.fail); err != nil {
			return Result{Cut: true}, err
		}
		cli.Stdout = writerFunc(out.noteOtherOutput)
	}
	var root proc.Identity
	cli.Started = func(id proc.Identity) {
		if root = id; job.Started != nil {
			job.Started(id)
		}
	}
	running, err := start(job, cli)
	if err != nil {
		finishLog()
		return Result{Cut: true}, err
	}

	end := t.watch(job, running, out)
	if end.why != exited {
		end.wasDone = out.transcript.freeze()
	}
	renewal.letFinish(running.Exited())
	if job.Launch.EndsItsOwn && end.why != exited && end.grace > 0 && root.Terminate() == nil {
		select {
		case <-running.Exited():
		case <-job.Abort:
		case <-time.After(end.grace):
		}
		end.grace = t.leftoverGrace
	}
	exit, endErr := running.End(end.grace, job.Abort)
	finishLog()
	writeErr := errors.Join(records.Close(), stderr.Close(), out.close())

	stderrEnd := strings.ToValidUTF8(out.stderr.End(), "")
	result := resultOf(out.transcript, end, exit, stderrEnd)
	if watcher, ok := out.transcript.decoder.(adapters.ServerWatcher); ok {
		var declared []string
		for _, server := range job.Request.MCP {
			declared = append(declared, server.Name)
		}
		result.FailedServers = watcher.FailedServers(declared, stderrEnd)
	}
	if closed(out.hookNotLoaded) {
		result.Cut, result.Outcome.Answer, result.Outcome.Failure = false, "", &episode.Failure{Kind: episode.Other, Message: hookMissing}
	}
	result.Outcome.Usage = job.Rate.Fill(result.Outcome.Usage)
	return result, errors.Join(writeErr, endErr)
}

const hookMissing = "the agent went to work without having loaded vigil's hook, so it was ended; vigil doctor shows whether its version is the tested one"

func start(job Job, cli process.Job) (*process.Running, error) {
	if len(job.Request.Agent.Argv) == 0 {
		return nil, &StartError{Program: job.Adapter.Traits().Name, Err: errors.New("no program is set")}
	}
	running, err := cli.Start()
	if err != nil {
		return nil, &StartError{Program: job.Request.Agent.Argv[0], Err: err}
	}
	return running, nil
}

func closed(signal <-chan struct{}) bool {
	select {
	case <-signal:
		return true
	default:
		return false
	}
}
