package operator

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/vigil/vigil/internal/git/branch"
	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/runtree"
)

// findBaseRun gives the run that a base names. It is nil for a ref, which comes first unless a run has that very id.
func (o Operator) findBaseRun(ctx context.Context, source *state.Source, base string, home *runtree.Home) (*runtree.Observation, error) {
	git, err := o.branchGit()
	if err != nil {
		return nil, err
	}
	_, _, noRef := git.Resolve(ctx, source, base)
	run, err := home.Find(base)
	if err != nil {
		if errors.Is(err, runtree.ErrNotFound) || noRef == nil {
			return nil, noRef
		}
		return nil, err
	}
	defer run.Close()
	if noRef == nil && run.ID() != base {
		return nil, nil
	}
	seen, err := run.Observe()
	switch {
	case err != nil:
		return nil, err
	case seen.Parent != nil:
		return nil, fmt.Errorf("run %s is a task of run %s; name that one", seen.ID, seen.Parent.Run)
	case !seen.InWorktree():
		return nil, fmt.Errorf("run %s works in its checkout, and has no commit to build on; commit its work, and name that branch", seen.ID)
	case seen.Source.GitDir != source.GitDir:
		return nil, fmt.Errorf("run %s is of another repository, %s", seen.ID, seen.Source.Repository)
	}
	return &seen, o.refuseUserCommits(ctx, run, seen.State)
}

// refuseUserCommits keeps a run's proven work from being built on without what the user has added to it.
func (o Operator) refuseUserCommits(ctx context.Context, run *runtree.Run, s *state.State) error {
	theirs, err := o.newBase(ctx, run, s, nil)
	if err == nil && theirs != nil && s.Proven() {
		return invalidf("the branch %s has commits of yours that run %s has not proven; have it take them in first: vigil resume %[2]s", s.Source.Branch, s.ID)
	}
	return err
}

// startFrom replaces a new run's base. One that is queued on another run gets its commit only when it starts.
func (o Operator) startFrom(ctx context.Context, spec *state.Spec, base string, home *runtree.Home) error {
	earlier, err := o.findBaseRun(ctx, spec.Source, base, home)
	git, gitErr := o.branchGit()
	if err := cmp.Or(err, gitErr); err != nil {
		return err
	} else if earlier == nil {
		spec.Source, err = git.Describe(ctx, spec.Workspace, spec.ID, base)
		return err
	}
	source, ticket := spec.Source, spec.Queue
	source.BaseRef, source.BaseBranch = earlier.Source.BaseRef, earlier.Source.BaseBranch
	if earlier.Source.Untrusted {
		branch.Distrust(source)
	}
	switch {
	case ticket != nil && cmp.Or(ticket.After, earlier.ID) == earlier.ID:
		ticket.After, source.BaseRun = earlier.ID, earlier.ID
	case earlier.Proven():
		source.Base = earlier.Head()
	default:
		return fmt.Errorf("run %s is %s, so it has no proven commit; to start once it has, add --after %[1]s", earlier.ID, earlier.Standing.Label)
	}
	return nil
}

// newBase is what a resume has to carry the work over to, if anything: the base that it asks for, or else the user's own commits.
func (o Operator) newBase(ctx context.Context, run *runtree.Run, s *state.State, asked *string) (*state.NewBase, error) {
	if !s.InWorktree() && asked != nil {
		return nil, invalidf("run %s works in your checkout, so %s does not apply; bring that up to date yourself, and resume", s.ID, option("base"))
	} else if !s.InWorktree() {
		return nil, nil
	}
	git, err := o.branchGit()
	if err != nil {
		return nil, err
	}
	if asked != nil {
		base, err := o.resolveBase(ctx, git, run, s, *asked)
		if err != nil {
			return nil, invalidf("%s: %w", option("base"), err)
		}
		isNew := s.Source.BaseRun != "" || (base.Commit != s.Source.Base && (s.Checkpoints.Count == 0 || !git.Contains(ctx, s.Source, s.Head(), base.Commit)))
		if isNew && holdsOthersWork(s) {
			return o.join(ctx, run, s, "", base.Commit)
		} else if isNew {
			return &base, nil
		}
	}
	// If the repository is gone, the worker says so.
	if repo, err := run.OpenBranch(git, s.Source); err == nil {
		return repo.UserCommits(ctx, s.Branch), nil
	}
	return nil, nil
}

func (o Operator) resolveBase(ctx context.Context, git branch.Git, run *runtree.Run, s *state.State, name string) (base state.NewBase, _ error) {
	var earlier *runtree.Observation
	var err error
	if name != "" {
		earlier, err = o.findBaseRun(ctx, s.Source, name, run.Home())
	}
	switch {
	case err != nil:
	case name == "":
		if base.Commit, _ = git.NewestBase(ctx, s.Source); base.Commit == "" {
			err = errors.New("the run began on no branch that is still there; name one")
		}
	case earlier == nil:
		base.Commit, base.Ref, err = git.Resolve(ctx, s.Source, name)
	case earlier.Proven():
		base.Commit = earlier.Head()
	default:
		err = fmt.Errorf("run %s is %s, so it has no proven commit", earlier.ID, earlier.Standing.Label)
	}
	// A merge would bring back what the new base has dropped, as if it were the run's work.
	if err == nil && s.Branch.Tip.Commit != "" && !holdsOthersWork(s) && !git.Contains(ctx, s.Source, base.Commit, s.Source.Base) && !git.Contains(ctx, s.Source, s.Head(), base.Commit) {
		err = fmt.Errorf("commit %.12s does not follow from the run's base, %.12s; to put its work there on a new branch: vigil merge --base %.12[1]s %[3]s", base.Commit, s.Source.Base, s.ID)
	}
	return base, err
}

// holdsOthersWork reports a branch that has more on it than its base and the run's work, so that only a merge can bring it up to date.
func holdsOthersWork(s *state.State) bool { return s.PullRequest != "" || s.Branch.Joined != nil }

// join is the move that takes in what someone has pushed to the run's branch, a commit of its base's branch, or both.
func (o Operator) join(ctx context.Context, run *runtree.Run, s *state.State, pushed, base string) (*state.NewBase, error) {
	if s.Branch.Joining || s.Branch.Rebase != nil || s.Checkpoints.Count == 0 {
		return nil, invalidf("run %s has to get further before it can take in more commits: vigil resume %[1]s", s.ID)
	}
	git, err := o.branchGit()
	if err != nil {
		return nil, err
	}
	if pushed != "" && s.Source.Untrusted {
		theirs := *s.Source
		theirs.Base = pushed
		names, _, err := git.Added(ctx, &theirs, s.Branch.OnRemote)
		if doubt := forkDoubt(s.Settings, names); doubt != "" || err != nil {
			return nil, cmp.Or(err, invalidf("the pull request has new commits that need your yes. %s Start another run on it, with %s", doubt, option("pr")))
		}
	}
	repo, err := run.OpenBranch(git, s.Source)
	if err != nil {
		return nil, err
	}
	move, err := repo.Join(ctx, s, pushed, base)
	return move, invalid(err)
}
