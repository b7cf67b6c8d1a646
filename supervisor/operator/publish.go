package operator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/vigil/vigil/harness/job"
	"github.com/vigil/vigil/internal/git/branch"
	"github.com/vigil/vigil/internal/git/checkpoint"
	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/runtree"
	"github.com/vigil/vigil/runtree/view"
)

// Publishing asks for a run's work to be pushed.
type Publishing struct {
	// Draft and Follow each imply PullRequest. Follow leaves it with a server.
	PullRequest, Draft, Follow bool
	// Branch, if set, is the name to push to in place of the run's own.
	Branch string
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
	// Head is what is pushed: Commit, or the last of UserCommits that the user has put on top of that.
	Head        string
	UserCommits int
	// Lag is nil unless the branch is behind its base.
	Lag   *state.Lag
	Tasks view.TaskCounts
	// Proven is said of the commit. Doubt is why it is not, though the run is, and Rechecked means that its checks have just passed.
	Proven, Rechecked bool
	Doubt             string
	// Push and Open are the steps that are still to be done, and Done what has been.
	Push, Open bool
	Done       state.Published
	// RemoteBranch is the name that is pushed to. IsThere means that it is at Head already, and only the record of that is missing.
	RemoteBranch string
	IsThere      bool
	PullRequestSteps
	Warnings []string

	run  string
	seq  int64
	repo *branch.Repo
	// takesBack marks a push that leaves the branch with none of the run's work.
	takesBack bool
	// fileSecrets is those of the user's .env files.
	fileSecrets []string
}

// Idle reports a plan with nothing to do.
func (plan Publication) Idle() bool {
	return !plan.Push && !plan.Open && plan.Replies == nil && !plan.Describe && !plan.Follow && plan.CatchUp == nil && (plan.Link == "" || plan.Link == plan.Done.Link)
}

// PlanPublication records nothing, and changes nothing on the remote. It reads from there if the run has a pull request, or is to get one.
func (o Operator) PlanPublication(ctx context.Context, run *runtree.Run, request Publishing) (plan Publication, _ error) {
	seen, err := run.Observe()
	if err := errors.Join(err, o.refuseFromInside(run), refuseChild(run)); err != nil {
		return plan, err
	}
	s := seen.State
	request.PullRequest = request.PullRequest || request.Draft || request.Follow
	switch {
	case seen.Attended() && s.NeedsWorker():
		return plan, runtree.StillLive(s)
	case s.Source == nil:
		return plan, invalidf("run %s did not begin in a git repository with a commit, so it has no branch; vigil diff %s gives its changes", s.ID, s.ID)
	case s.Checkpoints.Count == 0:
		return plan, invalidf("run %s has done no work yet", s.ID)
	}
	if s.Store != nil && s.Store.Project != "" {
		return plan, invalidf("this machine fetched run %s with no checkout, so it knows no remote; publish it where it was started, or take its branch as vigil status says", s.ID)
	}
	if err := branch.ValidateRemote(s.Source); err != nil {
		return plan, invalid(err)
	}
	plan = Publication{Source: s.Source, Proven: seen.Standing.Proven, Done: s.Branch.Published, Proposal: view.Propose(s, seen.Status, ""), run: s.ID, seq: s.Seq}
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
	if err := refuseOlderBase(s, plan.Checkpoint); err != nil {
		return plan, err
	} else if s.Survey.Markers.Any() && plan.Checkpoint == s.Checkpoints.Current {
		return plan, invalidf("conflict markers are left in %s; have them resolved first: vigil resume %s", s.Survey.Markers, s.ID)
	}
	if err := o.build(ctx, run, s, request, &plan); err != nil {
		return plan, invalid(err)
	}
	if plan.RemoteBranch, err = o.remoteBranch(ctx, s, request.Branch); err != nil {
		return plan, err
	}
	plan.Push = plan.Done.Commit != plan.Head || plan.RemoteBranch != s.RemoteBranch()
	plan.takesBack = plan.Done.Commit != "" && plan.Checkpoint.Tree == s.Checkpoints.Origin.Tree
	plan.Open = request.PullRequest && !plan.Done.Opened && s.PullRequest == ""
	switch {
	case !plan.Push && !plan.Open:
	case plan.Doubt != "" && !request.Force:
		return plan, invalidf("the commit of run %s is not proven. %s To publish it as unproven, add --force", s.ID, plan.Doubt)
	case !plan.Proven && !request.Force && plan.takesBack:
		return plan, invalidf("the files of run %s are those of its start, and not proven; to take the published work back, add --force", s.ID)
	case !plan.Proven && !request.Force:
		return plan, invalidf("the work of run %s is not proven (it is %s); resume it, or publish its best, checkpoint %d, with --force", s.ID, seen.Standing.Label, plan.Checkpoint.N)
	case plan.Done.Commit == "" && len(plan.Commits) == 0 && s.PullRequest == "":
		return plan, invalidf("run %s changed no file, so there is nothing to publish", s.ID)
	}
	return plan, invalid(o.planPullRequest(ctx, run, s, request, &plan))
}

func (o Operator) remoteBranch(ctx context.Context, s *state.State, asked string) (string, error) {
	git, err := o.branchGit()
	switch name := s.RemoteBranch(); {
	case err != nil, asked == "", asked == name:
		return name, err
	case s.PullRequestURL() != "" || s.Branch.Published.Opening:
		return "", invalidf("the pull request of run %s is from the branch %s, so %s cannot name another", s.ID, name, option("branch"))
	case !git.ValidBranchName(ctx, s.Source, asked):
		return "", invalidf("%s: git takes no branch named %q; write it like fix/login", option("branch"), asked)
	case slices.Contains([]string{s.Source.BaseBranch, "main", "master"}, asked):
		return "", invalidf("%s: pushing to %s would merge the work, and vigil never does; name a new branch", option("branch"), asked)
	}
	return asked, nil
}

// build finds the commit that holds the plan's checkpoint, and makes it if there is none.
func (o Operator) build(ctx context.Context, run *runtree.Run, s *state.State, request Publishing, plan *Publication) error {
	git, err := o.branchGit()
	if err != nil {
		return err
	}
	if plan.repo, err = run.OpenBranch(git, s.Source); err != nil {
		return err
	}
	plan.Source = new(*s.Source)
	if plan.Tasks, plan.repo.Joined = view.CountTasks(s), s.Branch.Joined; s.PullRequest == "" {
		plan.Unpushed = git.Unpushed(ctx, s.Source)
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
	plan.fileSecrets = site.FileSecrets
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
		if plan.Commit.Commit, err = plan.repo.Commit(ctx, tree, plan.repo.Parents(ctx, s.Head(), s.Branch.Others()), message, s.UpdatedAt); err != nil {
			return err
		}
	}
	if err := plan.takeUserCommits(ctx, git, s); err != nil {
		return err
	}
	if plan.Lag, err = plan.repo.Lag(ctx, plan.Head); err != nil {
		return err
	}
	holders, err := plan.repo.SecretsInCommits(ctx, site.Secrets(), plan.repo.Since(ctx, s.Branch.OnRemote), plan.Head)
	if isLatest && holders == nil {
		holders = s.Survey.Secrets.First
	}
	if names := state.NamesOf(holders).String(); names != "" || err != nil {
		return cmp.Or(err, fmt.Errorf("the value of a secret is in %s, and vigil pushes none; have it removed with: vigil resume %s \"remove the secret\"", names, s.ID))
	}
	plan.Contents, err = plan.repo.Contents(ctx, plan.Head, s.Checkpoints.Origin.Tree, s.Branch.OnRemote)
	return err
}

// takeUserCommits publishes those that follow the run's own, and says in the pull request that no proof covers them.
func (plan *Publication) takeUserCommits(ctx context.Context, git branch.Git, s *state.State) error {
	plan.Head = plan.Commit.Commit
	theirs := plan.repo.UserCommits(ctx, s.Branch)
	if theirs == nil {
		return nil
	} else if !git.Contains(ctx, s.Source, theirs.Commit, plan.Head) {
		return fmt.Errorf("the branch %s has commits of yours, and lacks the run's latest work; to take them in and prove the two together: vigil resume %s", s.Source.Branch, s.ID)
	}
	plan.Head, plan.UserCommits = theirs.Commit, plan.repo.CountCommits(ctx, plan.Head, theirs.Commit)
	plan.Body += fmt.Sprintf("\nThis speaks of commit %.12s. The %s after it came from the operator.\n", plan.Commit.Commit, view.Count(plan.UserCommits, "commit"))
	return nil
}

// Publish carries out a plan, if the run still stands as it did. Each step is recorded, and is safe to repeat if the
// record was lost. A plan to catch up only sends the run back to work.
func (o Operator) Publish(ctx context.Context, run *runtree.Run, plan Publication) error {
	changed := invalidf("run %s has changed since that plan was made; publish again", run.ID())
	if plan.CatchUp != nil {
		seen, err := run.Observe()
		if err != nil || seen.Seq != plan.seq {
			return cmp.Or(err, changed)
		}
		_, err = o.resume(ctx, run, seen, state.Command{Verb: state.Resume, Base: plan.CatchUp, NoWait: seen.NoWait})
		return err
	}
	return o.whileDown(ctx, run, func(journal *runtree.Writer) error {
		if journal.State().Seq != plan.seq {
			return changed
		} else if plan.Push {
			if err := push(ctx, journal, plan); err != nil {
				return err
			}
		}
		return plan.carryOut(ctx, journal)
	})
}

func push(ctx context.Context, journal *runtree.Writer, plan Publication) error {
	s, commit := journal.State(), plan.Commit.Commit
	if s.Branch.Tip != plan.Commit {
		if err := journal.Append(plan.Commit); err != nil {
			return err
		}
	}
	if s.InWorktree() && s.Branch.Delivered != commit && plan.Head == commit {
		fetched := state.Fetched{Commit: commit}
		if err := plan.repo.Deliver(ctx, commit, s.Branch.Delivered); err != nil {
			fetched.Error = err.Error()
		}
		if err := journal.Append(fetched); err != nil {
			return err
		}
	}
	if !plan.IsThere {
		if err := plan.repo.Push(ctx, plan.Head, plan.RemoteBranch); err != nil {
			return fmt.Errorf("%w\nNothing was pushed, and vigil never forces a push; fix that and publish again", err)
		}
	}
	pushed := s.Branch.Published
	if pushed.Commit, pushed.Remote, pushed.Holds, pushed.Branch = plan.Head, plan.Remote, "", ""; plan.Head != commit {
		pushed.Holds = commit
	}
	if plan.RemoteBranch != plan.Branch {
		pushed.Branch = plan.RemoteBranch
	}
	return journal.Append(pushed)
}
