package operator

import (
	"cmp"
	"context"
	"errors"
	"reflect"
	"strings"
	"time"

	"github.com/vigil/vigil/harness/config"
	"github.com/vigil/vigil/harness/config/machine"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/text/inert"
	"github.com/vigil/vigil/runtree"
	"github.com/vigil/vigil/runtree/view"
)

// Resumption asks a run to go on.
type Resumption struct {
	// ID is the command's id, if the caller needs to choose it.
	ID, FollowUp string
	// Rounds is how many more rounds may start, whatever the limit was.
	Rounds *int
	NoWait bool
	// Base, if set, is a ref or a run to carry the work over to. If it is empty, that is the branch which the run began on.
	Base *string
	// TakeOver takes a stored run even from a machine that is at work on it.
	TakeOver  bool
	Overrides config.Overrides
}

// Resume goes on with a run. A completed run with nothing new to do is only Found.
func (o Operator) Resume(ctx context.Context, run *runtree.Run, request Resumption) (Started, error) {
	seen, err := run.Observe()
	if err := cmp.Or(err, refuseChild(run)); err != nil {
		return Started{}, err
	}
	before := seen.Seq
	hasWork := !seen.Standing.Proven || request.FollowUp != "" || request.Base != nil || request.Overrides.Given()
	if hasWork && (request.TakeOver || !seen.HeldElsewhere()) {
		if seen, err = o.claim(ctx, run, seen, request.Overrides); err != nil {
			return Started{}, err
		}
	}
	if request.Rounds != nil {
		if *request.Rounds < 1 || *request.Rounds > 1_000_000 || request.Overrides.Has(config.RoundsKey) {
			return Started{}, invalidf("%s takes a number from 1 to a million, and does not go with %s", option("rounds"), option("max-rounds"))
		}
		request.Overrides = request.Overrides.With(config.RoundsKey, seen.Round.N+*request.Rounds)
	}
	command := state.Command{ID: request.ID, Verb: state.Resume, Text: request.FollowUp, NoWait: request.NoWait}
	if command.Settings, err = o.amendedSettings(run, seen, request.Overrides); err != nil {
		return Started{}, invalid(err)
	}
	if command.Base, err = o.newBase(ctx, run, seen.State, request.Base); err != nil {
		return Started{}, err
	}
	// Only a bare resume cuts a wait short. One with text or settings may be meant just to deliver them.
	command.TryNow = seen.Status == state.Retrying && command.Text == "" && command.Settings == nil
	newChecks := command.Settings != nil && !command.Settings.ChecksAlike(seen.Settings)
	if seen.Standing.Proven && request.FollowUp == "" && !newChecks && command.Base == nil {
		return o.amendProven(ctx, run, seen, command, request.Base != nil)
	}
	reopens := seen.Status == state.Completed || (seen.Status.Ended() && request.FollowUp != "")
	if newBudget := command.Settings != nil && command.Settings.Budget != seen.Settings.Budget; reopens || newBudget || (request.FollowUp != "" && holdsProof(seen.State)) {
		if err := refuseSpent(*seen.State, command.Settings); err != nil {
			return Started{}, err
		}
	}
	started, err := o.resume(ctx, run, seen, command)
	started.After = before
	return started, err
}

// amendProven keeps new settings for any later work, such as a followed pull request's, and leaves the proof alone.
func (o Operator) amendProven(ctx context.Context, run *runtree.Run, seen runtree.Observation, command state.Command, sameBase bool) (Started, error) {
	found := Started{After: seen.Seq}
	if sameBase {
		found.Warnings = []string{"the branch has that base already"}
	}
	if command.Settings == nil {
		return found, nil
	}
	found.Warnings = append(found.Warnings, "the run is proven, so the new settings are kept for when it has more to do")
	if err := o.refuseFromInside(run); err != nil {
		return Started{}, err
	}
	return found, o.Spawner.Send(ctx, run, state.Command{ID: command.ID, Verb: state.Amend, Settings: command.Settings})
}

var errSpent = errors.New("could do no more work")

// refuseSpent keeps a run from giving up its proof and its reply for work that its budget would not let begin.
func refuseSpent(s state.State, amended *settings.Settings) error {
	if amended != nil {
		s.Settings = *amended
	}
	spent := s.Spent(time.Now())
	if len(spent) == 0 {
		return nil
	}
	var reasons []string
	var options settings.Options
	for _, overrun := range spent {
		raise, _ := s.Raise(overrun.Limit)
		reasons, options = append(reasons, overrun.Reason), append(options, raise)
	}
	return invalidf("run %s %w, so it is left as it was: %s; ask again with more for %s, as in: %s",
		s.ID, errSpent, strings.Join(reasons, ", and "), options, view.Resume(&s, spent))
}

// amendedSettings is nil when the flags change nothing.
func (o Operator) amendedSettings(run *runtree.Run, seen runtree.Observation, given config.Overrides) (*settings.Settings, error) {
	if !given.Given() {
		return nil, nil
	}
	amended, err := config.Amend(seen.Settings, o.ConfigInput(given, seen.Project()))
	if err == nil && (run.Foreign() || seen.InFleet()) {
		return &amended, nil // The machine that runs it binds them.
	} else if err == nil {
		amended, err = machine.BindNew(amended, o.Registry, o.Env)
	}
	if err != nil || reflect.DeepEqual(amended, seen.Settings) {
		return nil, err
	}
	if amended, err = o.withVersions(amended); err != nil {
		return nil, err
	}
	spec := seen.Spec
	spec.Settings = amended
	return &amended, cmp.Or(refuseChildren(spec), o.validateSettings(amended, seen.Workspace, run.Home()))
}

func (o Operator) resume(ctx context.Context, run *runtree.Run, seen runtree.Observation, command state.Command) (Started, error) {
	spec, started := seen.Spec, Started{Action: Resumed, After: seen.Seq}
	command, err := o.prepare(run, seen.Settings, command)
	if err == nil {
		err = o.proceed(ctx, run, seen, command)
	}
	if err != nil {
		return Started{}, err
	}
	if command.Settings != nil {
		spec.Settings = *command.Settings
	}
	if !run.Foreign() && !spec.InFleet() {
		started.Notes = o.notes(spec, run.Home())
	}
	return started, nil
}

// proceed delivers a resume or an answer. If the worker's environment may be what blocks the run, and ours matches the
// settings, the worker is replaced by one with ours.
func (o Operator) proceed(ctx context.Context, run *runtree.Run, seen runtree.Observation, command state.Command) error {
	next, envMayMatter := seen.Settings, seen.AtGate(state.ProviderGate) || seen.AtGate(state.EnvironmentGate)
	if command.Settings != nil {
		next, envMayMatter = *command.Settings, true
	}
	return o.Spawner.Continue(ctx, run, command, envMayMatter && len(machine.Drift(next, o.Registry, o.Env)) == 0)
}

// Tell gives a run a standing instruction. The command's id is made up if it is empty.
func (o Operator) Tell(ctx context.Context, run *runtree.Run, instruction, id string) error {
	if instruction == "" {
		return invalidf(`the instruction is empty; give it as in: vigil tell %s "keep the old API too"`, run.ID())
	}
	seen, err := run.Observe()
	if err != nil {
		return err
	} else if seen.Parent != nil && seen.Status == state.Completed {
		return invalidf("task %s is finished; to reach its manager: vigil tell %s TEXT", run.ID(), seen.Parent.Run)
	}
	command, err := o.prepare(run, seen.Settings, state.Command{ID: id, Verb: state.Tell, Text: instruction})
	if err != nil {
		return err
	}
	return o.instruct(ctx, run, seen.State, command)
}

// holdsProof reports a run that waits only for a yes to complete.
func holdsProof(s *state.State) bool {
	return s.AtOwnGate() && (s.AtGate(state.ConfirmGate) || s.AtGate(state.BaselineGate))
}

func (o Operator) instruct(ctx context.Context, run *runtree.Run, s *state.State, command state.Command) error {
	if holdsProof(s) {
		if err := refuseSpent(*s, nil); err != nil {
			return err
		}
	}
	return o.Spawner.Send(ctx, run, command)
}

// Withdraw takes back the instruction in force that has these words, as they were given or as they are shown.
func (o Operator) Withdraw(ctx context.Context, run *runtree.Run, text, id string) error {
	seen, err := run.Observe()
	if err := cmp.Or(err, refuseChild(run), o.refuseFromInside(run)); err != nil {
		return err
	}
	for _, said := range seen.Contract.Standing() {
		if inert.Text(said.Text) == text {
			text = said.Text
		}
	}
	return o.Spawner.Send(ctx, run, state.Command{ID: id, Verb: state.Withdraw, Text: text})
}

// SetBudget changes a run's limits, and nothing else: it passes no gate, and starts no run.
func (o Operator) SetBudget(ctx context.Context, run *runtree.Run, given config.Overrides, id string) error {
	seen, err := run.Observe()
	if err := cmp.Or(err, refuseChild(run), o.refuseFromInside(run)); err != nil {
		return err
	}
	amended, err := config.Amend(seen.Settings, o.ConfigInput(given, seen.Project()))
	if err != nil {
		return invalid(err)
	}
	wanted := seen.Settings
	if wanted.Budget = amended.Budget; wanted.Budget == seen.Settings.Budget {
		return invalidf("that changes no limit of run %s", run.ID())
	} else if until := wanted.Budget.Until; seen.Status == state.Queued && !until.IsZero() && !until.After(seen.Queue.At) {
		return invalidf("%s: the run would stop before its start; give a later time", option("until"))
	} else if err := refuseSpent(*seen.State, &wanted); err != nil {
		return err
	}
	return o.Spawner.Send(ctx, run, state.Command{ID: id, Verb: state.Amend, Settings: &wanted})
}

// Archive puts a run that has ended out of sight, or brings it back. Nothing of it is removed.
func (o Operator) Archive(ctx context.Context, run *runtree.Run, archived bool) error {
	if err := cmp.Or(refuseChild(run), o.refuseFromInside(run)); err != nil {
		return err
	}
	return o.whileDown(ctx, run, func(journal *runtree.Writer) error {
		switch s := journal.State(); {
		case s.Archived == archived:
			return nil
		case !view.Of(s, view.Processes{}).Status.Ended():
			return runtree.StillLive(s)
		case archived && s.Review.Following:
			return invalidf("a server follows the pull request of run %s; stop that first", s.ID)
		}
		return journal.Append(state.Archived{Archived: archived})
	})
}

// End stops, aborts or interrupts a run, and waits until it has ended. A run that is
// at rest is sent nothing, unless the command has an id: a late retry of that one
// could otherwise end the run after a resume.
func (o Operator) End(ctx context.Context, run *runtree.Run, verb state.Verb, id string) (sent bool, _ error) {
	seen, err := run.Observe()
	if err != nil {
		return false, err
	}
	recorded := seen.State.Status
	if atRest := recorded.Ended() && recorded != state.Interrupted && !seen.Alive() && !seen.Review.Following && !seen.PublishDue(); atRest && id == "" {
		return false, nil
	}
	if err := o.Spawner.Send(ctx, run, state.Command{ID: id, Verb: verb}); err != nil {
		return true, err
	}
	return true, o.EndChildren(ctx, run, verb)
}
