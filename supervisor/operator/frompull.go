package operator

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/vigil/vigil/harness/job"
	"github.com/vigil/vigil/internal/git/branch"
	"github.com/vigil/vigil/internal/git/survey"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/runtree/view"
	"github.com/vigil/vigil/supervisor/forge"
)

// NothingToDo says that a pull request calls for no run, so none was made.
type NothingToDo string

func (e NothingToDo) Error() string { return string(e) }

func (in *intake) takePullRequest(ctx context.Context, item forge.Item) error {
	if in.request.Base != "" {
		return settings.Errorf("the run starts from the pull request's head, so %s does not apply", option("base"))
	} else if !item.Is(in.base) && !item.Is(in.pushed) {
		return fmt.Errorf("that is a pull request of %s, and this checkout is of %s; run it in a clone of that repository", item.Path, in.base.Path)
	}
	pr, err := in.forge.PullRequest(ctx, item)
	switch {
	case errors.Is(err, forge.ErrNotFound):
		return settings.Errorf("pull request %w; for an issue, use %s", err, option("issue"))
	case err != nil:
		return err
	case pr.State != "open":
		return fmt.Errorf("pull request #%d is %s", item.Number, pr.State)
	case pr.From.Path == "":
		return fmt.Errorf("the fork that pull request #%d came from has been deleted", item.Number)
	case pr.Closed && in.request.Publish:
		return fmt.Errorf("the author of pull request #%d allows no edits by maintainers, so the run could not be published", item.Number)
	case pr.Closed:
		in.warnings = append(in.warnings, "the pull request's author allows no edits by maintainers, so the run cannot be published until they do")
	}
	ci, err := in.forge.CI(ctx, item.Repository, pr.Head)
	if err != nil {
		return err
	}
	work := forge.FindWork(pr, ci, in.spec.CreatedAt, nil)
	if work.Ignored != nil {
		in.warnings = append(in.warnings, ignoredNote(work.Ignored))
	}
	if work.Feedback == nil && strings.TrimSpace(in.spec.Task) == "" {
		return NothingToDo(fmt.Sprintf("Nothing to do on pull request #%d: %s. No run was started.", item.Number, standing(ci, work)))
	} else if ci.Running {
		in.warnings = append(in.warnings, "CI is still running on the pull request, so the run knows only of the failures so far")
	}
	if in.spec.Feedback, err = withLogs(ctx, in.forge, item.Repository, work, in.scrub); err != nil {
		return err
	}
	in.spec.PullRequest = fmt.Sprintf("%s/pull/%d", item.URL(), item.Number)
	if work.Feedback != nil {
		in.spec.Task = fmt.Sprintf("Deal with the feedback on pull request #%d.", item.Number) + added(in.spec.Task)
	}
	return in.startOnHead(ctx, pr)
}

// standing says how a pull request stands that has no new work.
func standing(ci forge.CI, work forge.Work) string {
	parts := slices.Clone(ci.Stuck)
	switch {
	case ci.Running:
		parts = append(parts, "CI is still running")
	case ci.Failures != nil:
		parts = append(parts, "CI still fails in "+ci.Failures[0].Job+", which the run has looked into")
	case !ci.Seen:
		parts = append(parts, "no CI has run")
	case parts == nil:
		parts = append(parts, "CI is green")
	}
	if work.Answered > 0 {
		return strings.Join(parts, ", ") + ", and " + view.Count(work.Answered, "open thread") + " had a reply already"
	}
	return strings.Join(parts, ", ") + ", and no thread is open"
}

func (in *intake) startOnHead(ctx context.Context, pr forge.PullRequest) error {
	url := urlOf(pr.From, in.source, in.pushed)
	tip, err := in.git.Fetch(ctx, in.source, url, pr.Branch)
	if err != nil {
		return err
	} else if tip != pr.Head {
		return fmt.Errorf("the branch %s has moved since the pull request was read; try again in a moment", pr.Branch)
	}
	head := new(*in.source)
	head.Base, head.BaseRef, head.BaseBranch, head.Remote, head.RemoteBranch, head.Unpushed, head.Template = pr.Head, "", pr.Into, url, pr.Branch, 0, ""
	if in.request.head = head; !pr.Foreign && !inConflict(in.spec.Feedback) {
		return nil
	}
	base, err := fetchBase(ctx, in.git, head, pr)
	if err == nil && pr.Foreign {
		err = in.distrust(ctx, head, base)
	}
	if err != nil || !inConflict(in.spec.Feedback) {
		return err
	}
	// The run has no repository of its own yet.
	dir, err := in.home.ForgeDir()
	if err == nil {
		dir, err = os.MkdirTemp(dir, "merge")
	}
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	repo, err := in.git.Open(head, dir, head.GitDir)
	if err == nil {
		in.spec.Join, err = repo.Join(ctx, state.New(state.Spec{Source: head, CreatedAt: in.spec.CreatedAt}), "", base)
	}
	return err
}

func inConflict(feedback []state.Feedback) bool {
	return slices.ContainsFunc(feedback, func(item state.Feedback) bool { return item.Kind == state.Conflict })
}

// fetchBase gives the newest commit of the branch that a pull request is to go into.
func fetchBase(ctx context.Context, git branch.Git, source *state.Source, pr forge.PullRequest) (string, error) {
	commit, err := git.Fetch(ctx, source, urlOf(pr.Repository, source, pr.From), pr.Into)
	if err == nil && commit == "" {
		err = fmt.Errorf("%s has no branch %s", pr.Repository, pr.Into)
	}
	return commit, err
}

// distrust keeps a fork from having a say in how its run is set up.
func (in *intake) distrust(ctx context.Context, head *state.Source, base string) error {
	branch.Distrust(head)
	names, checkedOut, err := in.git.Added(ctx, head, base)
	in.warnings = append(in.warnings, "the pull request is from a fork, so the run takes no config and no checks from it, and is given none of your ignored files")
	if checkedOut {
		in.request.projectText = new(in.git.ReadText(ctx, head, base, head.Prefix+".vigil/config.toml"))
	}
	in.request.forkChanges = names
	return err
}

// forkDoubt says what a run on a stranger's commits, which change these files, would lay open. It is empty if the sandbox covers all of it.
func forkDoubt(s settings.Settings, changed []string) string {
	var doubts []string
	if names := slices.DeleteFunc(slices.Clone(changed), func(name string) bool { return !survey.ConfiguresAgents(name) }); len(names) > 0 {
		doubts = append(doubts, "The fork changes files that agents load as instructions or settings: "+state.NamesOf(names).String()+".")
	}
	if !job.Sandboxed(s) || s.Mode == settings.FullAccess {
		doubts = append(doubts, "No sandbox would hold in the fork's code, which the checks and agents run.")
	}
	return strings.Join(doubts, " ")
}
