package operator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/vigil/vigil/harness/config"
	"github.com/vigil/vigil/harness/config/machine"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/sys/proc"
	"github.com/vigil/vigil/runtree"
)

// NewRun asks for a run.
type NewRun struct {
	// ID is made up if it is empty.
	ID, Task string
	// Worktree gives the run a clone and a branch of its own.
	Worktree bool
	// Base is a ref or a run to start from, in place of HEAD. It implies Worktree.
	Base string
	// Merge is the runs whose work this one is to combine, in place of a task.
	Merge []string
	// Workspace is the current directory if it is empty.
	Workspace string
	NoWait    bool
	Overrides config.Overrides
	Queueing
	Forging
	Storing

	// head is the source of a run on a pull request. For a fork, forkChanges is the files that it changes,
	// and projectText the project's config, if that in the checkout may be the fork's.
	head        *state.Source
	forkChanges []string
	projectText *string
}

// Action is what a request to start or resume a run did.
type Action int

// The actions.
const (
	// Found means that the run was left as it is.
	Found Action = iota
	Created
	Resumed
)

// Started is the result of a request to start or resume a run.
type Started struct {
	Action Action
	// After is the last record from before the request.
	After int64
	// Notes are what the operator should know before money is spent.
	Notes, Warnings []string
}

// notes is everything that is said when a run starts or resumes, on a terminal and through the API.
func (o Operator) notes(spec state.Spec, home *runtree.Home) []string {
	return slices.Concat(machine.Notes(spec.Settings, o.Registry, o.Env), []string{spec.Settings.Budget.Note()}, o.sandboxNotes(spec, home))
}

// Validate refuses a request that is wrong whatever the state directory holds.
func (o Operator) Validate(request NewRun) error {
	_, err := o.draft(request)
	return err
}

func (o Operator) draft(request NewRun) (spec state.Spec, err error) {
	spec = state.Spec{ID: cmp.Or(request.ID, runtree.NewID(time.Now())), CreatedAt: time.Now().UTC(), Task: request.Task, NoWait: request.NoWait}
	if item, err := request.item(); err != nil {
		return spec, err
	} else if strings.TrimSpace(spec.Task) == "" && item.Number == 0 {
		return spec, invalidf(`the task is empty; say what to do, as in: vigil run "fix the failing tests"`)
	}
	if err := runtree.CheckID(spec.ID); err != nil {
		return spec, invalidf("%s: %w", option("id"), err)
	}
	spec.Workspace, err = o.Workspace(request.Workspace)
	return spec, err
}

// Begin starts a run, which the caller closes. A request with an id is safe to
// repeat: it resumes that run if it is interrupted, and otherwise only finds it.
func (o Operator) Begin(ctx context.Context, home *runtree.Home, request NewRun) (*runtree.Run, Started, error) {
	parts, err := o.findParts(ctx, home, &request)
	if err != nil {
		return nil, Started{}, err
	}
	spec, err := o.draft(request)
	if err != nil {
		return nil, Started{}, err
	}
	if spec.Store, err = o.findInStore(ctx, home, spec, request); err != nil {
		return nil, Started{}, err
	}
	if run, started, err := o.repeat(ctx, home, spec, request); !errors.Is(err, runtree.ErrNotFound) {
		return run, started, err
	}
	if spec.Queue, err = request.ticket(home); err != nil {
		return nil, Started{}, err
	}
	started := Started{Action: Created}
	fromForge, err := o.fromForge(ctx, home, &spec, &request)
	if err != nil {
		return nil, Started{Warnings: fromForge}, err
	}
	if spec.Settings, started.Warnings, err = o.newSettings(request, spec.Workspace, home, earliestStart(spec)); err != nil {
		return nil, Started{}, invalid(err)
	}
	if err := o.combineSettings(&spec, parts, home); err != nil {
		return nil, Started{}, err
	}
	request.Worktree = request.Worktree || request.Base != "" || parts != nil || spec.Settings.HasChildren() || spec.Store != nil
	leftBehind, err := o.locate(ctx, &spec, request, home)
	if err != nil {
		return nil, Started{}, err
	}
	if err := cmp.Or(o.planMerge(ctx, &spec, parts), refuseChildren(spec), o.refuseUnportable(ctx, spec)); err != nil {
		return nil, Started{}, err
	}
	uncovered, err := o.checkSize(ctx, spec, home)
	if err != nil {
		return nil, Started{}, err
	}
	if spec.Source != nil && spec.Source.Untrusted {
		spec.Doubt = cmp.Or(spec.Doubt, forkDoubt(spec.Settings, request.forkChanges))
	}
	started.Warnings = slices.Concat(started.Warnings, fromForge, leftBehind, uncovered)
	spec.Task = o.masked(spec.Settings, spec.Task)
	started.Warnings = append(started.Warnings, o.safetyWarnings(spec, home)...)
	run, start, err := home.Reserve(ctx, spec)
	switch {
	case errors.Is(err, runtree.ErrExists):
		return o.repeat(ctx, home, spec, request)
	case errors.Is(err, runtree.ErrOtherCase):
		return nil, Started{}, invalid(err)
	case err != nil:
		return nil, Started{}, err
	}
	if spec.Queue == nil {
		err = o.Spawner.Start(run)
	} else {
		started.Warnings = slices.Concat(started.Warnings, justMissed(*spec.Queue, spec.CreatedAt), o.queueObstacles(run))
	}
	if err := errors.Join(err, start.Release()); err != nil {
		return nil, Started{}, errors.Join(err, run.Close())
	}
	if started.Notes = storeNotes(spec); !spec.InFleet() {
		started.Notes = append(started.Notes, o.notes(spec, home)...)
	}
	return run, started, nil
}

// ErrDifferent is wrapped when the id of a request belongs to a run with another task or workspace.
var ErrDifferent = errors.New("exists")

func (o Operator) repeat(ctx context.Context, home *runtree.Home, spec state.Spec, request NewRun) (*runtree.Run, Started, error) {
	run, err := home.Open(spec.ID)
	if err != nil {
		return nil, Started{}, err
	}
	seen, err := run.Observe()
	var started Started
	switch stored := run.Spec(); {
	case stored.Parent != nil:
		err = invalidf("run %s %w, as a task of run %s; choose another %s", spec.ID, ErrDifferent, stored.Parent.Run, option("id"))
	case !request.repeats(stored) && stored.Task != spec.Task && stored.Task != o.masked(stored.Settings, spec.Task):
		err = invalidf("run %s %w with a different task; choose another %s, or follow it up with: vigil resume %[1]s TEXT", spec.ID, ErrDifferent, option("id"))
	case spec.Store != nil && stored.Store == nil:
		err = invalidf("run %s %w without %s; choose another %s", spec.ID, ErrDifferent, option("store"), option("id"))
	case request.Workspace != "" && stored.Project() != spec.Workspace && stored.Store == nil:
		err = invalidf("run %s %w in %s; choose another %s", spec.ID, ErrDifferent, stored.Project(), option("id"))
	case request.Worktree && !stored.InWorktree():
		err = invalidf("run %s %w without %s; choose another %s", spec.ID, ErrDifferent, option("worktree"), option("id"))
	case err != nil:
	case seen.Status == state.Interrupted, spec.Store != nil && seen.HeldElsewhere() && !seen.InFleet():
		started, err = o.goOn(ctx, run, seen, request)
	case seen.Status == state.Queued:
		started.After, started.Warnings = seen.Seq, o.queueObstacles(run)
	default:
		started.After = seen.Seq
	}
	if err != nil {
		_ = run.Close()
		return nil, Started{}, err
	}
	// Otherwise the exit code would seem to vouch for a check that never ran.
	for _, check := range request.Overrides.Checks() {
		if !slices.Contains(seen.Settings.AllChecks(), check) {
			started.Warnings = append(started.Warnings, fmt.Sprintf("run %s keeps its own settings, and `%s` is not among its checks; to replace them: vigil resume %[1]s --check COMMAND",
				spec.ID, o.masked(seen.Settings, check)))
		}
	}
	return run, started, nil
}

func (o Operator) newSettings(request NewRun, workspace string, home *runtree.Home, start time.Time) (_ settings.Settings, warnings []string, _ error) {
	input := o.ConfigInput(request.Overrides, workspace)
	input.Now, input.ProjectText = start, request.projectText
	loaded, err := config.Load(input)
	if err != nil {
		return settings.Settings{}, nil, err
	}
	if request.TaskQueue != "" {
		// Each machine binds the agents for itself.
		budget := &loaded.Settings.Budget
		budget.CostByDefault = !loaded.CostChosen
		return loaded.Settings, loaded.Warnings, nil
	}
	bound, err := machine.Bind(loaded.Settings, loaded.CostChosen, o.Registry, o.Env)
	if err != nil {
		return bound, nil, err
	}
	if _, err := o.Git(); err != nil {
		return bound, nil, err
	}
	if bound, err = o.withVersions(bound); err != nil {
		return bound, nil, err
	}
	return bound, loaded.Warnings, o.validateSettings(bound, workspace, home)
}

// Git finds the program that checkpoints need.
func (o Operator) Git() (string, error) {
	git, err := proc.LookPath("git", o.Env["PATH"])
	if err != nil {
		return "", errors.New("git is not on PATH, and checkpoints need it; install git")
	}
	return git, nil
}
