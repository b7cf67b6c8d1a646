package operator

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/vigil/vigil/harness/config"
	"github.com/vigil/vigil/harness/config/agentenv"
	"github.com/vigil/vigil/internal/git/branch"
	"github.com/vigil/vigil/internal/git/checkpoint"
	"github.com/vigil/vigil/internal/git/inspect"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/sys/proc"
	"github.com/vigil/vigil/internal/sys/shell"
	"github.com/vigil/vigil/internal/text/clip"
	"github.com/vigil/vigil/runtree"
)

func (o Operator) branchGit() (branch.Git, error) {
	git, err := o.Git()
	user := branch.Git{Path: git, Env: o.Env}
	if gh, err := proc.LookPath("gh", o.Env["PATH"]); err == nil {
		user.CredentialHelper = "!" + shell.PosixWords([]string{filepath.ToSlash(gh)}) + " auth git-credential"
	}
	return user, err
}

// locate notes the user's repository, and moves a worktree run to where its worker will make the clone.
func (o Operator) locate(ctx context.Context, spec *state.Spec, request NewRun, home *runtree.Home) (warnings []string, _ error) {
	git, err := o.branchGit()
	if err != nil {
		return nil, err
	}
	spec.Repository = inspect.Root(spec.Workspace)
	spec.Source, err = git.Describe(ctx, spec.Workspace, spec.ID, "")
	if request.head != nil {
		spec.Source = request.head
	} else if err == nil && request.Base != "" {
		if err := o.startFrom(ctx, spec, request.Base, home); err != nil {
			return nil, invalidf("%s: %w", option("base"), err)
		}
	}
	if !request.Worktree {
		// The user's own checkout is taken to be set up, and needs no branch to be worked in.
		if !request.Overrides.Has(config.SetupKey) {
			spec.Settings.Setup = ""
		}
		if err != nil && inspect.Verified(spec.Repository).CommonDir != "" {
			return []string{"the run can have no branch to publish, because " + err.Error()}, nil
		}
		return nil, nil
	}
	if err == nil {
		err = git.ValidateClone(ctx, spec.Source)
	}
	if err != nil {
		return nil, invalidf("%s cannot be used: %w", worktreeOption(spec.Settings, request), err)
	}
	if spec.Source.Worktree = true; spec.Source.Prefix != "" {
		spec.Source.Subdirectory = spec.Workspace
	}
	spec.Source.Editable = agentenv.EditableInstalls(o.Env, o.programsOf(*spec, spec.Settings.AllChecks()...), spec.Source.Repository)
	spec.Repository = home.ClonePath(spec.ID)
	spec.Workspace = filepath.Join(spec.Repository, spec.Source.Prefix)
	// A change in a submodule could be put on no branch of this repository.
	for _, module := range git.Submodules(ctx, spec.Source) {
		spec.Settings.Proof.Protect = append(spec.Settings.Proof.Protect, module+"/**")
	}
	warnings, err = o.leftBehind(*spec, home.Path(), git.LeftBehind(ctx, spec.Source))
	if ticket := spec.Queue; ticket != nil && ticket.After != "" && request.Base == "" {
		warnings = append(warnings, fmt.Sprintf("the run waits for run %s, but starts from commit %.12s without its work; to build on that, add --base %[1]s", ticket.After, spec.Source.Base))
	}
	return append(git.CloneWarnings(ctx, spec.Source), warnings...), err
}

// checkSize refuses a workspace that checkpoints cannot hold, and warns of the files that they will skip.
// Any other trouble in reading it is left to the worker, as is a clone that has yet to be made.
func (o Operator) checkSize(ctx context.Context, spec state.Spec, home *runtree.Home) (warnings []string, _ error) {
	git, err := o.Git()
	if err != nil || spec.InWorktree() {
		return nil, err
	}
	limit := spec.Settings.Ignored.KeepBytes
	oversized, unkept, err := checkpoint.ValidateSize(ctx, checkpoint.Options{Git: git, Dir: home.Path(), Workspace: spec.Workspace, Home: spec.Settings.Env.Values}, limit)
	if errors.Is(err, checkpoint.ErrTooLarge) {
		return nil, invalid(err)
	}
	if len(oversized) > 0 {
		warnings = append(warnings, "checkpoints leave out files over 1 GB, so a change to these can be neither seen nor undone: "+
			clip.Line(strings.Join(oversized, ", "), 200))
	}
	if len(unkept) > 0 {
		warnings = append(warnings, fmt.Sprintf("the run copies up to %d MB of your ignored files (keep_ignored_mb), and these are too large or too many; "+
			"nothing could bring them back, so an agent must ask before it deletes them: %s", limit>>20, state.NamesOf(unkept)))
	}
	return warnings, nil
}

// worktreeOption is the one that made the run need a clone.
func worktreeOption(s settings.Settings, request NewRun) option {
	switch {
	case s.Parallel > 0:
		return "parallel"
	case s.HasChildren():
		return "attempts"
	case request.Base != "":
		return "base"
	case request.PullRequest != "":
		return "pr"
	case request.Publish:
		return "publish"
	case request.Store != "":
		return "store"
	}
	return "worktree"
}
