package operator

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/vigil/vigil/harness/job"
	"github.com/vigil/vigil/internal/git/branch"
	"github.com/vigil/vigil/internal/git/checkpoint"
	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/sys/proc"
	"github.com/vigil/vigil/runtree"
	"github.com/vigil/vigil/runtree/view"
)

// Publishing asks for a run's work to be pushed.
type Publishing struct {
	PullRequest bool
	// Force accepts work that is not proven. It never forces a push.
	Force bool
	// Checkpoint, if set, is what to publish in place of the run's best.
	Checkpoint *int
	// Checking, if set, is called before the checks are run on the commit.
	Checking func()
}

// Publication is what Publish will do.
type Publication struct {
	*state.Source
	branch.Contents
	state.Proposal
	// Checkpoint is what is published, and BestNote why, for a run that is not proven.
	Checkpoint state.Checkpoint
	BestNote   string
	Commit     state.Committed
	// Proven is said of the commit. Doubt is why it is not, though the run is, and Rechecked means that its checks have just passed.
	Proven, Rechecked bool
	Doubt             string
	// Push and Open are the steps that are still to be done, and Done what has been.
	Push, Open bool
	Done       state.Published

	seq  int64
	gh   string
	repo *branch.Repo
}

// PlanPublication records nothing, and reaches no remote.
func (o Operator) PlanPublication(ctx context.Context, run *runtree.Run, request Publishing) (plan Publication, _ error) {
	seen, err := run.Observe()
	if err := errors.Join(err, o.refuseFromInside(run)); err != nil {
		return plan, err
	}
	s := seen.State
	switch {
	case seen.Attended() && s.NeedsWorker():
		return plan, &runtree.LiveError{Run: s.ID, Status: seen.Status}
	case s.Source == nil:
		return plan, invalidf("run %s did not begin in a git repository with a commit, so it has no branch; vigil diff %s gives its changes", s.ID, s.ID)
	case s.Checkpoints.Count == 0:
		return plan, invalidf("run %s has done no work yet", s.ID)
	}
	if err := branch.ValidateRemote(s.Source); err != nil {
		return plan, invalid(err)
	}
	plan = Publication{Source: s.Source, Proven: seen.Standing.Proven, Done: s.Branch.Published, Proposal: view.Propose(s, seen.Status, ""), seq: s.Seq}
	if plan.Checkpoint = s.Best(); request.Checkpoint != nil {
		if _, plan.Checkpoint, err = (Point{Checkpoint: request.Checkpoint}).span(run); err != nil {
			return plan, err
		}
		if plan.Checkpoint.Tree != s.Checkpoints.Current.Tree || !plan.Proven {
			plan.Proven, plan.Doubt = false, fmt.Sprintf("It is checkpoint %d, which the operator chose.", plan.Checkpoint.N)
			plan.Proposal = view.Propose(s, seen.Status, plan.Doubt)
		}
	} else if !plan.Proven {
		plan.BestNote = view.BestNote(s)
	}
	if recorded := s.Branch.Proposal; recorded != nil && plan.Proven {
		plan.Proposal = *recorded
	}
	if err := o.build(ctx, run, s, request, &plan); err != nil {
		return plan, invalid(err)
	}
	plan.Push, plan.Open = plan.Done.Commit != plan.Commit.Commit, request.PullRequest && !plan.Done.Opened
	switch {
	case !plan.Push && !plan.Open:
	case plan.Doubt != "" && !request.Force:
		return plan, invalidf("the commit of run %s is not proven. %s To publish it as unproven, add --force", s.ID, plan.Doubt)
	case !plan.Proven && !request.Force:
		return plan, invalidf("run %s is %s, so its work is not proven; resume it, or publish its best, checkpoint %d, with --force", s.ID, seen.Standing.Label, plan.Checkpoint.N)
	case plan.Done.Commit == "" && len(plan.Commits) == 0:
		return plan, invalidf("run %s changed no file, so there is nothing to publish", s.ID)
	case plan.Open:
		if plan.gh, err = proc.LookPath("gh", o.Env["PATH"]); err != nil {
			return plan, invalidf("--pr needs GitHub's gh, which is not on PATH; install it and run gh auth login, or leave --pr out")
		}
	}
	return plan, nil
}

// build finds the commit that holds the plan's checkpoint, and makes it if there is none.
func (o Operator) build(ctx context.Context, run *runtree.Run, s *state.State, request Publishing, plan *Publication) error {
	git, err := o.branchGit()
	if err != nil {
		return err
	}
	if plan.repo, err = run.OpenBranch(git); err != nil {
		return err
	}
	work, isLatest := branch.WorkOf(s), plan.Checkpoint.Tree == s.Checkpoints.Current.Tree
	if !isLatest {
		work.To, work.Lockfiles = plan.Checkpoint.Tree, s.Accepted.Lockfiles
	}
	tree, err := plan.repo.Tree(ctx, work)
	if err != nil {
		return err
	}
	store, err := checkpoint.Inspect(run.StoreOptions(git.Path, s.Settings))
	if err != nil {
		return err
	}
	site := job.SiteOf(s.Spec, run.Home(), o.Registry, o.Env)
	site.FileSecrets = job.FileSecrets(s.Spec, store)
	allDone := s.Branch.Published.Commit != "" && !s.PublicationBehind() && (!request.PullRequest || s.Branch.Published.Opened)
	if plan.Proven && !s.InWorktree() && !allDone {
		if err := (recheck{run: run, state: s, site: site, store: store, tree: tree}).judge(ctx, request, plan); err != nil {
			return err
		}
	}
	plan.Commit = s.Branch.Tip
	if plan.Commit.Checkpoint.Tree != plan.Checkpoint.Tree {
		message := fmt.Sprintf("%s\n\nVigil-Run: %s\n", plan.Title, s.ID)
		if !plan.Proven {
			message = "Unproven: " + message
		}
		// With the journal's time, a dry run shows the very commit that is later pushed.
		plan.Commit.Checkpoint = plan.Checkpoint
		if plan.Commit.Commit, err = plan.repo.Commit(ctx, tree, []string{s.Head()}, message, s.UpdatedAt); err != nil {
			return err
		}
	}
	holders, err := plan.repo.SecretsInCommits(ctx, site.Secrets(), cmp.Or(plan.Done.Commit, s.Source.Base), plan.Commit.Commit)
	if isLatest && holders == nil {
		holders = s.Survey.Secrets.First
	}
	if names := state.NamesOf(holders).String(); names != "" || err != nil {
		return cmp.Or(err, fmt.Errorf("the value of a secret is in %s, and vigil pushes none; have it removed with: vigil resume %s \"remove the secret\"", names, s.ID))
	}
	plan.Contents, err = plan.repo.Contents(ctx, plan.Commit.Commit, s.Checkpoints.Origin.Tree, plan.Done.Commit)
	return err
}

// Publish carries out a plan, if the run still stands as it did. Each step is
// recorded, and is safe to repeat if the record was lost.
func (o Operator) Publish(ctx context.Context, run *runtree.Run, plan Publication) (done state.Published, _ error) {
	err := run.WhileDown(ctx, func(journal *runtree.Writer) error {
		s := journal.State()
		defer func() { done = s.Branch.Published }()
		if s.Seq != plan.seq {
			return invalidf("run %s has changed since that plan was made; publish again", s.ID)
		}
		if plan.Push {
			if err := push(ctx, journal, plan); err != nil {
				return err
			}
		}
		if plan.Open {
			return openPullRequest(ctx, journal, plan)
		}
		return nil
	})
	return done, err
}

func push(ctx context.Context, journal *runtree.Writer, plan Publication) error {
	s, commit := journal.State(), plan.Commit.Commit
	if s.Branch.Tip != plan.Commit {
		if err := journal.Append(plan.Commit); err != nil {
			return err
		}
	}
	if s.InWorktree() && s.Branch.Delivered != commit {
		fetched := state.Fetched{Commit: commit}
		if err := plan.repo.Deliver(ctx, commit, s.Branch.Delivered); err != nil {
			fetched.Error = err.Error()
		}
		if err := journal.Append(fetched); err != nil {
			return err
		}
	}
	if err := plan.repo.Push(ctx, commit); err != nil {
		return fmt.Errorf("%w\nNothing was pushed, and vigil never forces a push; fix that and publish again", err)
	}
	pushed := s.Branch.Published
	pushed.Commit, pushed.Remote = commit, plan.Remote
	return journal.Append(pushed)
}

func openPullRequest(ctx context.Context, journal *runtree.Writer, plan Publication) (err error) {
	record, found, created := journal.State().Branch.Published, "", ""
	if record.Opening {
		// An earlier attempt may have got through.
		found, err = plan.repo.FindPullRequest(ctx, plan.gh)
	} else {
		record.Opening = true
		err = journal.Append(record)
	}
	if err == nil && found == "" {
		created, err = plan.repo.OpenPullRequest(ctx, plan.gh, plan.Title, plan.Body)
	}
	if err != nil {
		return fmt.Errorf("%w\nThe branch is pushed, but has no pull request; fix that and publish again", err)
	}
	record.Opening, record.Opened, record.PullRequest = false, true, cmp.Or(found, created)
	return journal.Append(record)
}
