package main

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/spf13/pflag"

	"github.com/vigil/vigil/dashboard"
	"github.com/vigil/vigil/harness/config"
	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/sys/paths"
	"github.com/vigil/vigil/runtree"
	"github.com/vigil/vigil/runtree/view"
	"github.com/vigil/vigil/supervisor/operator"
)

const configUsage = "read `FILE` in place of the user's config file"

// startOptions are the flags that run and resume share.
type startOptions struct {
	overrides      config.Overrides
	configFile     string
	noWait, detach bool
}

func (o *startOptions) register(flags *pflag.FlagSet, isNew bool) {
	flags.BoolVar(&o.noWait, "no-wait", false, "exit with 3 at a gate instead of waiting for an answer")
	flags.BoolVar(&o.detach, "detach", false, "print the run's id and return, leaving it to work")
	flags.StringVar(&o.configFile, "config", "", configUsage)
	o.overrides.Register(flags, config.RunOptions(), isNew)
}

func (a *app) configInput(o startOptions, workspace string) config.Input {
	return operator.Operator{Registry: registry, Env: a.env, ConfigFile: o.configFile}.ConfigInput(o.overrides, workspace)
}

type runOptions struct {
	startOptions
	workspace, id, base string
	merge               []string
	worktree            bool
	dashboard           bool
	queueing            operator.Queueing
	forging             operator.Forging
	storing             operator.Storing
}

func (o *runOptions) register(flags *pflag.FlagSet) {
	flags.StringVar(&o.workspace, "workspace", "", "work in `DIR` (default: the current directory)")
	flags.BoolVar(&o.worktree, "worktree", false, "work in a private clone, on the branch vigil/ID, and leave this checkout alone")
	flags.StringVar(&o.base, "base", "", "start from this `REF`, or from this run's proven commit; it implies --worktree")
	flags.StringVar(&o.id, "id", "", "name the run `ID`; the same command then resumes or reports it, never repeats it")
	flags.BoolVar(&o.dashboard, "dashboard", false, "also serve a web page for this run, on a free local port")
	flags.BoolVar(&o.queueing.Queue, "queue", false, "print the run's id and leave it for vigil serve to start")
	flags.StringVar(&o.queueing.At, "at", "", "queue the run, to start no sooner than `TIME`, such as 23:00")
	flags.StringVar(&o.queueing.After, "after", "", "queue the run, to start once run `ID` is proven")
	flags.BoolVar(&o.forging.Publish, "publish", false, "once the run is proven, push it and open a draft pull request; it implies --worktree")
	flags.BoolVar(&o.forging.Follow, "follow", false, "as --publish, and then leave the pull request with vigil serve")
	o.startOptions.register(flags, true)
}

func (o *runOptions) validate(flags *pflag.FlagSet) error {
	// An unset shell variable must not start the run ahead of its turn, or from the wrong commit.
	switch {
	case (flags.Changed("at") && o.queueing.At == "") || (flags.Changed("after") && o.queueing.After == ""):
		return usagef("--at needs a time and --after a run's id, and one of them is empty")
	case (flags.Changed("store") && o.storing.Store == "") || (flags.Changed("task-queue") && o.storing.TaskQueue == ""):
		return usagef("--store needs an address and --task-queue a name, and one of them is empty")
	case flags.Changed("base") && o.base == "":
		return usagef("--base needs a ref or a run's id, and is empty")
	case (flags.Changed("issue") || flags.Changed("pr")) && o.forging.Issue+o.forging.PullRequest == "":
		return usagef("--issue and --pr need a number or an address, and one of them is empty")
	case o.dashboard && o.queueing.Wanted():
		return usagef("--dashboard does not go with a queued run; vigil serve shows it")
	case o.dashboard && o.detach:
		return usagef("--dashboard needs this command to stay, so it does not go with --detach; use vigil serve")
	}
	o.detach = o.detach || o.queueing.Wanted() || o.storing.TaskQueue != ""
	return nil
}

func runCommand(a *app, flags *pflag.FlagSet) func([]string) error {
	var o runOptions
	flags.StringVar(&o.forging.Issue, "issue", "", "take GitHub issue `N`, by number or address, as the task; its pull request closes it")
	flags.StringVar(&o.forging.PullRequest, "pr", "", "deal with the open threads and failed CI of pull request `N`, on its head")
	flags.StringVar(&o.storing.Store, "store", "", "also keep the run in the git remote at `GIT_URL`, so that another machine can go on with it; it implies --worktree")
	flags.StringVar(&o.storing.TaskQueue, "task-queue", "", "leave the run in its store for the vigil-fleet workers of queue `NAME`")
	o.register(flags)
	return func(args []string) error {
		if err := cmp.Or(o.validate(flags), bareFile(args)); err != nil {
			return err
		}
		task, err := a.readText("task", args)
		if err != nil {
			return err
		}
		return asUsage(a.startRun(o, task))
	}
}

func mergeCommand(a *app, flags *pflag.FlagSet) func([]string) error {
	var o runOptions
	o.register(flags)
	flags.Lookup("workspace").Usage = "merge in `DIR` (default: where the first run began)"
	flags.Lookup("check").Usage = "a shell command that must pass, besides the checks of all the runs (repeatable)"
	return func(args []string) error {
		if err := o.validate(flags); err != nil {
			return err
		} else if o.merge = args; len(args) == 0 {
			return usagef("give the ids of the runs to merge; vigil list shows them")
		}
		return asUsage(a.startRun(o, ""))
	}
}

func (a *app) startRun(o runOptions, task string) error {
	op, err := a.newOperator(o.configFile)
	if err != nil {
		return err
	}
	request := operator.NewRun{ID: o.id, Task: task, Workspace: o.workspace, NoWait: o.noWait, Overrides: o.overrides, Forging: o.forging, Storing: o.storing}
	request.Worktree, request.Base, request.Merge, request.Queueing = o.worktree, o.base, o.merge, o.queueing
	// Opening the state directory makes it, perhaps inside a workspace that is then refused.
	if err := op.Validate(request); err != nil && o.merge == nil {
		return err
	}
	home, err := a.openHome()
	if err != nil {
		return err
	}
	defer home.Close()
	var page *dashboard.Site
	if o.dashboard {
		if page, err = a.listen(op, home, config.Serve{Listen: anyLocalPort}); err != nil {
			return err
		}
		defer page.Close()
	}

	signals := catchSignals()
	run, started, err := op.Begin(context.Background(), home, request)
	if nothing, idle := errors.AsType[operator.NothingToDo](err); idle {
		a.warn(started.Warnings)
		a.out.Say(view.Plain, "%s", nothing)
		return nil
	} else if err != nil {
		return err
	}
	defer run.Close()
	a.announce(run, started)
	if page == nil {
		return a.follow(run, started, o.startOptions, signals)
	}
	defer a.serveOneRun(page, run.ID())()
	ending := a.follow(run, started, o.startOptions, signals)
	// Only a person can have the page open and end this; a script needs its exit code.
	if seen, err := run.Observe(); err == nil && seen.Status != state.Interrupted && a.interactive() && !o.noWait {
		signals = catchSignals()
		a.log.Say(view.Plain, "The dashboard stays up until Ctrl-C.")
		<-signals
	}
	return ending
}

// interactive reports whether a person is there to be asked.
func (a *app) interactive() bool {
	return isTerminal(a.stdin) && isTerminal(a.stdout)
}

func (a *app) announce(run *runtree.Run, started operator.Started) {
	a.warn(started.Warnings)
	switch started.Action {
	case operator.Created:
		a.log.Opening(run.Spec(), started.Notes)
	case operator.Resumed:
		if spec := run.Spec(); spec.InFleet() {
			a.log.Say(view.Strong, "Run %s is left for a worker of the task queue %s.", spec.ID, spec.Store.TaskQueue)
		} else {
			a.log.Say(view.Strong, "Resuming run %s in %s", spec.ID, spec.Workspace)
		}
		for _, note := range started.Notes {
			a.log.Say(view.Plain, "%s", note)
		}
	}
}

func (a *app) warn(warnings []string) {
	for _, warning := range warnings {
		a.log.Say(view.Warning, "warning: %s", warning)
	}
}

func resumeCommand(a *app, flags *pflag.FlagSet) func([]string) error {
	var o startOptions
	rounds := flags.Int("rounds", 0, "allow at most `N` more rounds, whatever the limit was")
	flags.BoolVar(&o.overrides.RereadServices, "reread-services", false, "replace the run's services by those that the config files now declare")
	o.register(flags, false)
	flags.Lookup("check").Usage = "replace the run's checks by this shell command (repeatable)"
	store := flags.String("store", "", "fetch the run from the git remote at `GIT_URL`, and take it over from any machine that has it")
	base := &baseFlag{flags: flags}
	flags.VarPF(base, "base", "", "carry the work over to this `REF` or run, or with none to where its branch is now, and prove it again").NoOptDefVal = noValue
	resume := a.onRun(true, func(run *runtree.Run, words []string) error {
		followUp, err := a.readText("follow-up", words)
		if err != nil {
			return err
		}
		op, err := a.newOperator(o.configFile)
		if err != nil {
			return err
		}
		request := operator.Resumption{FollowUp: followUp, NoWait: o.noWait, Base: base.value, TakeOver: *store != "", Overrides: o.overrides}
		if flags.Changed("rounds") {
			request.Rounds = rounds
		}
		signals := catchSignals()
		started, err := op.Resume(context.Background(), run, request)
		if err != nil {
			return err
		}
		a.announce(run, started)
		o.detach = o.detach || (run.Spec().InFleet() && started.Action == operator.Resumed)
		return a.follow(run, started, o, signals)
	})
	return func(args []string) error {
		if args = base.take(args); flags.Changed("store") && len(args) > 0 {
			if err := a.fetch(*store, args[0]); err != nil {
				return asUsage(err)
			}
		}
		return resume(args)
	}
}

// fetch brings a run from a store. It belongs to the checkout that the command is given in, if that has its base.
func (a *app) fetch(store, id string) error {
	if store == "" {
		return usagef("--store needs an address, and is empty")
	}
	op, home, err := a.openOperatorAndHome()
	if err != nil {
		return err
	}
	defer home.Close()
	here, _ := paths.Resolve(".") // Without it, the run has no checkout.
	return op.Fetch(context.Background(), home, store, id, here)
}

// baseFlag is resume's --base, whose value may be left out.
type baseFlag struct {
	flags *pflag.FlagSet
	value *string
	// next is the place among the arguments of the one after a bare --base.
	next int
}

const noValue = "its branch"

func (b *baseFlag) Type() string   { return "string" }
func (b *baseFlag) String() string { return "" }
func (b *baseFlag) Set(value string) error {
	b.value, b.next = &value, b.flags.NArg()
	return nil
}

// take gives a bare --base the word after it, unless that is the run's id, and returns the other arguments.
func (b *baseFlag) take(args []string) []string {
	if b.value == nil || *b.value != noValue {
		return args
	} else if b.next == len(args) || len(args) == 1 {
		*b.value = ""
		return args
	}
	*b.value = args[b.next]
	return slices.Delete(args, b.next, b.next+1)
}
