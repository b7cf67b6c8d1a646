package operator

import (
	"cmp"
	"context"
	"errors"
	"os"

	"github.com/vigil/vigil/harness/config"
	"github.com/vigil/vigil/harness/config/machine"
	"github.com/vigil/vigil/harness/job"
	"github.com/vigil/vigil/internal/git/branch"
	"github.com/vigil/vigil/internal/git/checkpoint"
	"github.com/vigil/vigil/internal/git/runstore"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/text/clip"
	"github.com/vigil/vigil/runtree"
	"github.com/vigil/vigil/supervisor"
)

// Storing asks for a run to be kept in a git remote.
type Storing struct {
	Store string
	// TaskQueue, if set, leaves the run there for a fleet.
	TaskQueue string
}

// OpenStore takes an address as the user gave it.
func (o Operator) OpenStore(home *runtree.Home, url string) (*runtree.RunStore, error) {
	git, err := o.branchGit()
	if err != nil {
		return nil, err
	}
	here, _ := os.Getwd() // Without it, a relative path is no store.
	if url, err = branch.Address(config.ExpandHome(url, o.Env), here); err != nil {
		return nil, invalidf("%s: %w", option("store"), err)
	}
	store, err := home.OpenStore(context.Background(), git, url)
	if err != nil {
		return nil, err
	}
	store.Secrets = func(run *runtree.Run, s *state.State) []string {
		site := job.SiteOf(s.Spec, home, o.Registry, o.Env)
		if checkpoints, err := checkpoint.Inspect(run.StoreOptions(git.Path, s.Settings)); err == nil {
			site.FileSecrets = job.FileSecrets(s.Spec, checkpoints)
		}
		return site.Secrets()
	}
	return store, nil
}

// findInStore fetches the run that a request repeats, if the store has it. It gives what a new one is to record of the store.
func (o Operator) findInStore(ctx context.Context, home *runtree.Home, spec state.Spec, request NewRun) (*state.Store, error) {
	switch {
	case request.Storing == Storing{}:
		return nil, nil
	case request.Store == "":
		return nil, invalidf("a fleet takes its runs from a store; name that with %s", option("store"))
	case request.Wanted(), request.Merge != nil, request.PullRequest != "", request.Follow:
		return nil, invalidf("%s does not go with a queued run, a merge, %s or %s, which rest on this machine", option("store"), option("pr"), option("follow"))
	case request.TaskQueue != "" && request.Publish:
		return nil, invalidf("a fleet's workers publish nothing, so %s does not apply; publish the run from here once it is proven", option("publish"))
	case request.TaskQueue != "" && runtree.CheckID(request.TaskQueue) != nil:
		return nil, invalidf("%s: write its name with up to 64 letters, digits, - and _", option("task-queue"))
	}
	store, err := o.OpenStore(home, request.Store)
	if err != nil {
		return nil, err
	}
	if err = o.fetch(ctx, home, store, spec.ID, spec.Workspace); errors.Is(err, runtree.ErrNotFound) {
		err = nil
	}
	return &state.Store{URL: store.URL(), Here: store.Here, TaskQueue: request.TaskQueue}, invalid(err)
}

func (o Operator) refuseUnportable(ctx context.Context, spec state.Spec) error {
	if spec.Store == nil {
		return nil
	}
	git, err := o.branchGit()
	if err := cmp.Or(err, git.ValidatePortable(ctx, spec.Source)); err != nil {
		return invalidf("%s cannot be used: %w", option("store"), err)
	}
	return nil
}

func storeNotes(spec state.Spec) []string {
	if spec.Store == nil {
		return nil
	}
	notes := []string{"Store: " + spec.Store.URL + ". It gets your repository's history and all that the agents say, so keep it as private as the source."}
	if spec.InFleet() {
		notes = append(notes, "A worker of the task queue "+spec.Store.TaskQueue+" takes it from there, and pays with its own logins.", spec.Settings.Budget.Note())
	}
	return notes
}

// Fetch brings a run from a store, or up to date with it. A new copy belongs to the checkout, if that has the run's base.
func (o Operator) Fetch(ctx context.Context, home *runtree.Home, url, id, checkout string) error {
	store, err := o.OpenStore(home, url)
	if err = cmp.Or(err, invalid(runtree.CheckID(id))); err == nil {
		err = o.fetch(ctx, home, store, id, checkout)
	}
	if errors.Is(err, runtree.ErrNotFound) {
		return invalidf("the store %s has no run %s; give its whole id", store.URL(), id)
	} else if _, down := errors.AsType[*runstore.UnreachableError](err); down {
		return invalid(err)
	}
	return err
}

func (Operator) fetch(ctx context.Context, home *runtree.Home, store *runtree.RunStore, id, checkout string) error {
	heads, err := store.Heads(ctx, id)
	if err == nil {
		err = store.Sync(ctx, id, heads[id], checkout)
	}
	if errors.Is(err, runtree.ErrClash) && heads[id] == "" {
		return runtree.ErrNotFound // The run here is another store's, or of none.
	} else if err != nil {
		return err
	}
	run, err := home.Open(id)
	if err != nil {
		return err
	}
	defer run.Close()
	seen, err := run.Observe()
	switch {
	case err != nil, seen.Attended():
		return err
	case seen.Parent != nil && seen.InFleet():
		return store.SyncKin(ctx, run)
	case seen.Settings.HasChildren() && seen.Status.Ended():
		// The report counts every child.
		return store.SyncChildren(ctx, run, func(string) bool { return true })
	case seen.Settings.HasChildren():
		return store.SyncChildren(ctx, run, runtree.Unfinished(seen.State))
	}
	return nil
}

// Refresh brings a stored run that is not at work here up to date.
func (o Operator) Refresh(ctx context.Context, run *runtree.Run) error {
	if live, err := run.Liveness(); run.Spec().Store == nil || err != nil || live.Attended() {
		return err
	}
	err := o.Fetch(ctx, run.Home(), run.Spec().Store.URL, run.ID(), "")
	if errors.Is(err, runtree.ErrRemoved) || errors.Is(err, runtree.ErrClash) {
		if seen, readErr := run.Observe(); readErr == nil && seen.Holder.Removed {
			return nil // The run itself now says so.
		}
	}
	return err
}

// refreshFamily is Refresh for the run and every one of its children. Whatever then needs the store reports the error.
func (o Operator) refreshFamily(ctx context.Context, run *runtree.Run) {
	if run.Spec().Store == nil || o.Refresh(ctx, run) != nil {
		return
	} else if store, err := o.Spawner.OpenStore(run); err == nil {
		_ = store.SyncChildren(ctx, run, func(string) bool { return true })
	}
}

// claim takes a stored run for this machine, with the access that the command gives, and reads it again.
func (o Operator) claim(ctx context.Context, run *runtree.Run, seen runtree.Observation, given config.Overrides) (runtree.Observation, error) {
	if seen.InFleet() || !run.Foreign() {
		return seen, nil
	}
	o.granted = given.Only(config.ModeKey, config.HiddenFilesKey)
	o.Spawner.Machine = o
	if err := o.Spawner.Claim(ctx, run); err != nil {
		return seen, invalid(err)
	}
	return run.Observe()
}

// goOn resumes the run that a request repeats.
func (o Operator) goOn(ctx context.Context, run *runtree.Run, seen runtree.Observation, request NewRun) (Started, error) {
	seen, err := o.claim(ctx, run, seen, request.Overrides)
	if err != nil {
		return Started{}, err
	}
	// A resume would pass the gate, which is for the operator to do.
	if seen.Status == state.Waiting {
		return Started{After: seen.Seq}, o.Spawner.Revive(ctx, run)
	}
	return o.resume(ctx, run, seen, state.Command{Verb: state.Resume, NoWait: request.NoWait})
}

// Arrival is for supervisor.Machine.
func (o Operator) Arrival(ctx context.Context, run *runtree.Run, s *state.State, foreign bool) (moved state.Moved, err error) {
	host, _ := os.Hostname() // The name is only for people.
	if moved.Machine = clip.Line(cmp.Or(o.Env["VIGIL_MACHINE"], host, "unnamed"), 64); !foreign {
		return moved, nil
	}
	var adopted settings.Settings
	if s.Parent != nil && !s.InFleet() {
		adopted, moved.Limits, err = adoptAsChild(run, s)
	} else {
		adopted, moved.Limits, err = o.adopt(ctx, run, s)
	}
	if err != nil {
		return moved, &supervisor.UnfitError{Machine: moved.Machine, Err: err}
	} else if s.Parent != nil {
		adopted = adopted.ForChild()
	}
	moved.Settings = &adopted
	return moved, nil
}

func (o Operator) adopt(ctx context.Context, run *runtree.Run, s *state.State) (adopted settings.Settings, limits settings.Budget, _ error) {
	git, err := o.branchGit()
	if err != nil {
		return adopted, limits, err
	}
	input := o.ConfigInput(o.granted, s.Project())
	input.ProjectText = new(git.ReadText(ctx, s.Source, run.Spec().Source.Base, s.Source.Prefix+".vigil/config.toml"))
	if adopted, limits, err = config.Adopt(s.AskedSettings(), input); err == nil {
		adopted, err = machine.Bind(adopted, !adopted.Budget.CostByDefault, o.Registry, o.Env)
	}
	if err == nil {
		adopted, err = o.withVersions(adopted)
	}
	if err == nil {
		err = o.validateSettings(adopted, s.Workspace, run.Home())
	}
	return adopted, limits, err
}

// adoptAsChild goes by the parent, which this machine has taken already.
func adoptAsChild(run *runtree.Run, s *state.State) (adopted settings.Settings, limits settings.Budget, _ error) {
	parent, err := run.Home().Open(s.Parent.Run)
	if err != nil {
		return adopted, limits, err
	}
	defer parent.Close()
	seen, err := parent.Observe()
	if err != nil || parent.Foreign() {
		return adopted, limits, cmp.Or(err, errors.New("another machine has its parent"))
	}
	return seen.Settings.Adopt(s.AskedSettings(), seen.Holder.Limits), seen.Holder.Limits, nil
}

// whileDown is Run.WhileDown, after which a store gets what was written.
func (o Operator) whileDown(ctx context.Context, run *runtree.Run, use func(*runtree.Writer) error) error {
	return errors.Join(run.WhileDown(ctx, use), o.Spawner.Settle(ctx, run))
}

func (o Operator) deleteFromStore(ctx context.Context, run *runtree.Run) error {
	if run.Spec().Store == nil {
		return nil
	}
	store, err := o.OpenStore(run.Home(), run.Spec().Store.URL)
	if err != nil {
		return err
	}
	return store.Delete(ctx, run)
}
