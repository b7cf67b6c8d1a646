package operator

import (
	"cmp"
	"context"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/vigil/vigil/internal/console"
	"github.com/vigil/vigil/harness/config"
	"github.com/vigil/vigil/harness/config/machine"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/runtree"
	"github.com/vigil/vigil/supervisor"
)

// Resumption asks a run to go on.
type Resumption struct {
	// ID is the command's id, if the caller needs to choose it.
	ID, FollowUp string
	// Rounds is how many more rounds may start, whatever the limit was.
	Rounds *int
	NoWait bool
	Flags  config.Flags
}

// Resume goes on with a run. A completed run with nothing new to do is only Found.
func (o Operator) Resume(ctx context.Context, run *runtree.Run, request Resumption) (Launch, error) {
	view, err := run.Observe()
	if err != nil {
		return Launch{}, err
	}
	if request.Rounds != nil {
		if *request.Rounds < 1 || *request.Rounds > 1_000_000 || request.Flags.MaxRounds != nil {
			return Launch{}, invalidf("--rounds takes a number from 1 to a million, and does not go with --max-rounds")
		}
		request.Flags.MaxRounds = new(view.Round.N + *request.Rounds)
	}
	command := runtree.Command{ID: request.ID, Verb: runtree.Resume, Text: request.FollowUp, NoWait: request.NoWait}
	if command.Settings, err = o.amendedSettings(run, view, request.Flags); err != nil {
		return Launch{}, invalid(err)
	}
	// A resume that brings something else may be meant only to bring that.
	command.TryNow = view.Status == runtree.Retrying && command.Text == "" && command.Settings == nil
	newChecks := command.Settings != nil && !command.Settings.ChecksAlike(view.Settings)
	if view.Status == runtree.Completed && request.FollowUp == "" && !newChecks && !view.Amended() {
		return Launch{After: view.Seq}, nil
	}
	if view.Status == runtree.Completed || view.Status.Ended() && request.FollowUp != "" {
		if err := refuseSpent(*view.State, command.Settings); err != nil {
			return Launch{}, err
		}
	}
	return o.resume(ctx, run, view, command)
}

var limitFlags = map[runtree.Limit]string{
	runtree.RoundLimit: "--max-rounds", runtree.CostLimit: "--max-cost", runtree.TokenLimit: "--max-tokens",
	runtree.DurationLimit: "--max-duration", runtree.UntilLimit: "--until",
}

// refuseSpent keeps a run from giving up its proof and its reply for work that its budget would not let begin.
func refuseSpent(s runtree.State, amended *settings.Settings) error {
	if amended != nil {
		s.Settings = *amended
	}
	spent := s.Spent(time.Now())
	if len(spent) == 0 {
		return nil
	}
	var reasons, flags []string
	for _, overrun := range spent {
		reasons, flags = append(reasons, overrun.Reason), append(flags, limitFlags[overrun.Limit])
	}
	return invalidf("run %s could do no more work, so it is left as it was: %s; ask again with more for %s, as in: %s",
		s.ID, strings.Join(reasons, ", and "), strings.Join(flags, " and "), console.Resume(&s, spent))
}

// amendedSettings is nil when the flags change nothing.
func (o Operator) amendedSettings(run *runtree.Run, view runtree.View, flags config.Flags) (*settings.Settings, error) {
	if !flags.Given() {
		return nil, nil
	}
	amended, err := config.Amend(view.Settings, o.ConfigInput(flags, view.Project()))
	if err == nil {
		amended, err = machine.BindNew(amended, o.Registry, o.Env)
	}
	if err != nil || reflect.DeepEqual(amended, view.Settings) {
		return nil, err
	}
	return &amended, o.vetSettings(amended, view.Workspace, run.Home())
}

func (o Operator) resume(ctx context.Context, run *runtree.Run, view runtree.View, command runtree.Command) (Launch, error) {
	spec, launch := view.Spec, Launch{Outcome: Resumed, After: view.Seq, Reader: view.Reader, Offset: view.Reader.Offset()}
	command, err := o.sendable(run, view.Settings, command)
	if err == nil {
		err = o.proceed(ctx, view, command)
	}
	if err != nil {
		return Launch{}, err
	}
	if command.Settings != nil {
		spec.Settings = *command.Settings
	}
	launch.Notes = o.notes(spec, run.Home())
	return launch, nil
}

// proceed delivers a resume or an answer. Where the run's own environment
// may be what holds it and this one is fit, the run goes on in this one.
func (o Operator) proceed(ctx context.Context, view runtree.View, command runtree.Command) error {
	next, suspect := view.Settings, view.Gate != nil && (view.Gate.Kind == runtree.ProviderGate || view.Gate.Kind == runtree.EnvironmentGate)
	if command.Settings != nil {
		next, suspect = *command.Settings, true
	}
	return o.Launcher.Continue(ctx, view.Reader, command, suspect && len(machine.Drift(next, o.Registry, o.Env)) == 0)
}

// Answer answers the gate that is open in the view, and says what kind it was. The
// text may be the number of a choice. Only a tool gate has to be named.
func (o Operator) Answer(ctx context.Context, view runtree.View, command runtree.Command) (kind runtree.GateKind, err error) {
	run := view.Reader.Run()
	command.Verb = runtree.Answer
	if command, err = o.sendable(run, view.Settings, command); err != nil {
		return "", err
	}
	if gate := view.Gate; gate != nil {
		if kind = gate.Kind; kind != runtree.ToolGate {
			command.Gate = cmp.Or(command.Gate, gate.ID)
		}
		if command.Text, err = chosen(gate.Choices, command.Text); err != nil && !command.Deny && command.Gate == gate.ID {
			return kind, err
		}
		if kind == runtree.EnvironmentGate && !command.Deny {
			accepted, err := machine.Rebind(view.Settings, o.Registry, o.Env)
			if err != nil {
				return kind, invalid(err)
			}
			command.Settings = &accepted
		}
	}
	// An approval is for the agent that asked, so it never starts a run that is down.
	if command.Deny || kind == runtree.ToolGate {
		return kind, supervisor.Send(ctx, run, command)
	}
	return kind, o.proceed(ctx, view, command)
}

// chosen is the choice that text gives the number of, and otherwise text itself.
func chosen(choices []string, text string) (string, error) {
	n, err := strconv.Atoi(strings.TrimSpace(text))
	switch {
	case err != nil || len(choices) == 0 || numbered(choices):
		return text, nil //nolint:nilerr // Text that is no number is an answer in itself.
	case n < 1 || n > len(choices):
		return text, invalidf("there is no choice %d; give a number from 1 to %d, or answer in words, as in \"use %[1]d\"", n, len(choices))
	}
	return choices[n-1], nil
}

// numbered reports choices among which a bare number may be meant as itself.
func numbered(choices []string) bool {
	return slices.ContainsFunc(choices, func(choice string) bool { return strings.IndexAny(choice, "0123456789") == 0 })
}

// Tell gives a run a standing instruction.
func (o Operator) Tell(ctx context.Context, run *runtree.Run, command runtree.Command) error {
	if command.Text == "" {
		return invalidf(`the instruction is empty; give it as in: vigil tell %s "keep the old API too"`, run.ID())
	}
	command.Verb = runtree.Tell
	command, err := o.sendable(run, run.Spec().Settings, command)
	if err != nil {
		return err
	}
	return supervisor.Send(ctx, run, command)
}

// AtRest reports a run that a stop or an abort would not change.
func AtRest(view runtree.View) bool {
	status := view.State.Status
	return status.Ended() && status != runtree.Interrupted && !view.Alive()
}
