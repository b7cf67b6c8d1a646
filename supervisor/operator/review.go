package operator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/vigil/vigil/harness/job/suite"
	"github.com/vigil/vigil/internal/git/checkpoint"
	"github.com/vigil/vigil/internal/git/survey"
	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/runtree"
	"github.com/vigil/vigil/runtree/view"
)

// Point names a round or a checkpoint of a run, or neither.
type Point struct{ Round, Checkpoint *int }

// span is the checkpoints before and after the point. With no point it is the whole run.
func (p Point) span(run *runtree.Run) (from, to state.Checkpoint, _ error) {
	history, seen, err := run.ReadHistory()
	switch {
	case err != nil:
		return from, to, err
	case p.Round != nil && p.Checkpoint != nil:
		return from, to, invalidf("give --round or --checkpoint, not both")
	case seen.Checkpoints.Count == 0:
		return from, to, invalidf("run %s has taken no checkpoint yet", run.ID())
	case p.Round != nil && (*p.Round < 0 || *p.Round >= len(history.Rounds)):
		return from, to, invalidf("run %s has no round %d; it has 0 (the start) to %d", run.ID(), *p.Round, len(history.Rounds)-1)
	case p.Round != nil:
		if from, to = history.Starts[*p.Round], history.Rounds[*p.Round]; *p.Round == 0 {
			from, to = seen.Checkpoints.Origin, seen.Checkpoints.Origin
		}
	case p.Checkpoint == nil:
		// On the way to a new base, the work is not in the workspace.
		if from, to = seen.Checkpoints.Origin, seen.Checkpoints.Current; seen.Branch.Rebase != nil && seen.Branch.Rebase.Work != nil {
			from.Tree, to.Tree = seen.Branch.Rebase.Work.From, seen.Branch.Rebase.Work.To
		}
	case history.Trees[*p.Checkpoint] == "":
		return from, to, invalidf("run %s has no checkpoint %d; it has 0 to %d", run.ID(), *p.Checkpoint, seen.Checkpoints.Count-1)
	default:
		from, to = history.Origins[*p.Checkpoint], state.Checkpoint{N: *p.Checkpoint, Tree: history.Trees[*p.Checkpoint]}
	}
	return from, to, run.CheckStore()
}

// refuseOlderBase refuses a checkpoint that lacks commits which the branch has, as going by it would undo those.
func refuseOlderBase(s *state.State, to state.Checkpoint) error {
	switch {
	case s.Branch.Rebase != nil:
		return invalidf("run %s is on its way to a newer base; let it get there first: vigil resume %[1]s", s.ID)
	case to.N < s.Checkpoints.Floor:
		return invalidf("that is from before run %s moved to a newer base; choose checkpoint %d or a later one", s.ID, s.Checkpoints.Floor)
	}
	return nil
}

// Restoration is what a restore did, whether or not it finished.
type Restoration struct {
	// Record is nil if the workspace was at the point already, or if the restore never began.
	Record *state.Restored
	checkpoint.RestoreResult
	// Ignored is the user's ignored files that were brought back.
	Ignored []string
}

// Steps says what was done.
func (r Restoration) Steps(run *runtree.Run) (steps []view.PlanStep) {
	list := func(tone view.Tone, heading string, items []string) {
		if len(items) > 0 {
			steps = append(steps, view.PlanStep{Tone: tone, Text: heading, Items: items})
		}
	}
	workspace, stands := run.Spec().Workspace, "%s is back at checkpoint %d. Run %s is unproven until it is resumed."
	if len(r.Stayed) > 0 {
		stands = "%s has the files of checkpoint %d again. Run %s is unproven until it is resumed."
	}
	if r.Record != nil {
		steps = append(steps, view.PlanStep{Tone: view.Plain, Text: fmt.Sprintf(stands, workspace, r.Record.To.N, run.ID())})
		list(view.Warning, "These are not in that checkpoint, but stay, as it left them out or they have just changed:", r.Stayed)
	} else if len(r.Ignored) == 0 {
		steps = append(steps, view.PlanStep{Tone: view.Plain, Text: workspace + " is in that state already."})
	}
	list(view.Plain, "Ignored files of yours that were brought back:", r.Ignored)
	list(view.Plain, "Brought back from where an earlier restore set them aside:", r.Returned)
	if len(r.SetAside) > 0 {
		steps = append(steps, view.PlanStep{Tone: view.Warning, Text: "Set aside, as they were in the way and no checkpoint holds them:"})
	}
	for _, moved := range r.SetAside {
		steps = append(steps, view.PlanStep{Tone: view.Plain, Text: "  " + moved.String()})
	}
	return steps
}

// Restore checkpoints the workspace and then takes it back to a point, if one is given. The user's ignored files that are
// gone come back too. So do those that were changed, if the point is the start or ignored is set.
func (o Operator) Restore(ctx context.Context, run *runtree.Run, point Point, ignored bool) (done Restoration, _ error) {
	if point == (Point{}) && !ignored {
		return done, invalidf("say what to restore: --round N (0 is the start), --checkpoint N, or --ignored")
	}
	git, err := o.Git()
	if err := errors.Join(err, o.refuseFromInside(run), refuseChild(run)); err != nil {
		return done, err
	}
	err = o.whileDown(ctx, run, func(journal *runtree.Writer) error {
		s := journal.State()
		if run.Foreign() || s.Holder.Rebuilding {
			return invalidf("the files of run %s are on another machine; vigil diff %[1]s shows any checkpoint, and vigil publish %[1]s --checkpoint N pushes one", s.ID)
		}
		_, to, err := point.span(run)
		if err := cmp.Or(err, refuseOlderBase(s, to)); err != nil {
			return err
		}
		if err := run.ClaimWorkspace(ctx); err != nil {
			return err
		}
		if err := run.Sweep(); err != nil {
			return err
		}
		store, err := openStore(git, run, s)
		if err != nil {
			return err
		}
		present, err := store.Snapshot(ctx)
		if err != nil {
			return err
		}
		if point == (Point{}) {
			return done.restoreIgnored(ctx, store, journal, true, suite.OutputsOf(s))
		}
		// A checkpoint that is lost must not cost the run its proof.
		if _, err := store.Changes(ctx, present.Tree, to.Tree); err != nil {
			return err
		}
		if present.Tree != to.Tree || s.Checkpoints.Current.Tree != to.Tree {
			event := state.Restored{Kept: s.Checkpoints.Current, To: to}
			if present.Tree != s.Checkpoints.Current.Tree {
				event.Kept = state.Checkpoint{N: s.Checkpoints.Count, Tree: present.Tree}
				if err := store.Keep(ctx, run.ID(), event.Kept.N, present.Tree); err != nil {
					return err
				}
			}
			if err := journal.Append(event); err != nil {
				return err
			}
			done.Record = &event
		}
		done.RestoreResult, err = store.Restore(ctx, present.Tree, to.Tree)
		if err != nil {
			return errors.Join(err, journal.NoteSetAside(done.SetAside))
		}
		isStart := (point.Round != nil && *point.Round == 0) || (point.Checkpoint != nil && *point.Checkpoint == 0)
		if isStart {
			if err := store.RestoreLockfiles(ctx, journal.State().Survey.Lockfiles); err != nil {
				return err
			}
		}
		return done.restoreIgnored(ctx, store, journal, ignored || isStart, func(string) bool { return false })
	})
	return done, done.explain(ctx, run, err)
}

// restoreIgnored also journals how the workspace then stands.
func (r *Restoration) restoreIgnored(ctx context.Context, store *checkpoint.Store, journal *runtree.Writer, changedToo bool, stays func(name string) bool) error {
	if _, err := store.Snapshot(ctx); err != nil {
		return err
	}
	changes, err := store.CompareIgnored(ctx)
	if err != nil {
		return err
	}
	names := changes.Deleted
	if changedToo {
		names = append(changes.Changed, names...)
	}
	r.Ignored, err = store.RestoreIgnored(ctx, slices.DeleteFunc(names, stays))
	var listErr error
	r.SetAside, listErr = store.ListSetAside()
	if err := errors.Join(err, listErr, journal.NoteSetAside(r.SetAside)); err != nil || !store.HasInventory() {
		return err
	}
	if _, err := store.Snapshot(ctx); err != nil {
		return err
	}
	request := survey.For(journal.State())
	if r.Record != nil {
		request.Last.Secrets = state.Names{} // They were in another tree. Publishing and the next worker search this one.
	}
	surveyed, err := new(survey.Surveyor).Take(ctx, store, request)
	if err != nil {
		return err
	}
	return journal.NoteSurvey(surveyed)
}

// explain adds to a restore's error what state the workspace is in, and the way on.
func (r Restoration) explain(ctx context.Context, run *runtree.Run, err error) error {
	if err != nil && ctx.Err() != nil {
		err = errors.New("the restore was interrupted")
	}
	switch {
	case err == nil:
		return nil
	case errors.Is(err, checkpoint.ErrWorkspaceGone):
		return fmt.Errorf("%w; if it was moved, move it back, and otherwise make that directory again and repeat the command, which fills it with the checkpoint's files (but not .git)", err)
	case r.Record == nil && ctx.Err() != nil:
		return fmt.Errorf("%w before it changed any file", err)
	case r.Record == nil:
		return err
	}
	onward := "Repeat the command to finish. "
	if errors.Is(err, checkpoint.ErrLost) {
		onward = ""
	}
	return fmt.Errorf("%w\nThe workspace may be half restored. %sCheckpoint %d holds its earlier state: vigil restore %s --checkpoint %[3]d", err, onward, r.Record.Kept.N, run.ID())
}

// openStore is for a run that is down and has its workspace.
func openStore(git string, run *runtree.Run, s *state.State) (*checkpoint.Store, error) {
	return checkpoint.Open(run.StoreOptions(git, s.Settings))
}
