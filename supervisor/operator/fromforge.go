package operator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/vigil/vigil/harness/config"
	"github.com/vigil/vigil/internal/git/branch"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/text/clip"
	"github.com/vigil/vigil/runtree"
	"github.com/vigil/vigil/supervisor/forge"
)

// Forging is what a new run has to do with a forge.
type Forging struct {
	// Issue or PullRequest is a number or an address. The task then only adds to what that asks.
	Issue, PullRequest string
	// Publish is consent to publish the run once it is proven. Follow implies it, and leaves the pull request with a server.
	Publish, Follow bool
}

// item is zero unless the task comes from the forge.
func (f Forging) item() (forge.Item, error) {
	if f.Issue != "" && f.PullRequest != "" {
		return forge.Item{}, invalidf("give %s or %s, not both", option("issue"), option("pr"))
	} else if f.Issue+f.PullRequest == "" {
		return forge.Item{}, nil
	}
	item, err := forge.ParseItem(f.Issue + f.PullRequest)
	if err != nil {
		return item, invalidf("%s: %w", f.option(), err)
	}
	return item, nil
}

func (f Forging) option() option {
	switch {
	case f.Issue != "":
		return "issue"
	case f.PullRequest != "":
		return "pr"
	}
	return "publish"
}

// repeats reports a request for the issue or pull request that a stored run began from, whatever that says by now.
func (r NewRun) repeats(stored state.Spec) bool {
	asked, _ := r.item()
	address := stored.PullRequest
	if r.Issue != "" {
		address = cmp.Or(stored.Issue, &state.Issue{}).URL
	}
	began, err := forge.ParseItem(address)
	return err == nil && began.Number == asked.Number && (asked.Host == "" || began.Is(asked.Repository)) && strings.HasSuffix(stored.Task, r.Task)
}

// intake reads what a new run is to start from.
type intake struct {
	Operator
	forge   forge.Forge
	git     branch.Git
	home    *runtree.Home
	spec    *state.Spec
	request *NewRun
	// source is the checkout as it stands, base the repository that takes its pull requests, and pushed the one that it pushes to.
	source       *state.Source
	base, pushed forge.Repository
	scrub        func(string) string
	warnings     []string
}

// fromForge fills in a new run from its issue or pull request. It refuses one that could not be published, before anything is paid.
func (o Operator) fromForge(ctx context.Context, home *runtree.Home, spec *state.Spec, request *NewRun) (warnings []string, _ error) {
	if request.Forging == (Forging{}) {
		return nil, nil
	}
	request.Publish = request.Publish || request.Follow
	spec.Publish, spec.Follow, request.Worktree = request.Publish, request.Follow, request.Worktree || request.Publish || request.PullRequest != ""
	in := &intake{Operator: o, home: home, spec: spec, request: request}
	err := in.read(ctx)
	if _, nothing := errors.AsType[NothingToDo](err); err != nil && !nothing {
		return nil, invalidf("%s: %w", request.option(), err)
	}
	if _, up := home.Server(); request.Follow && !up {
		in.warnings = append(in.warnings, noFollower)
	}
	return in.warnings, err
}

const noFollower = "no server is up, so no pull request is followed until you start one: vigil serve"

func (in *intake) read(ctx context.Context) (err error) {
	item, _ := in.request.item() // The draft has read it.
	if in.git, err = in.branchGit(); err != nil {
		return err
	} else if in.source, err = in.git.Describe(ctx, in.spec.Workspace, in.spec.ID, ""); err != nil {
		return err
	} else if in.source.Remote == "" {
		return fmt.Errorf("%s has no remote; add one with git remote add", in.source.Repository)
	}
	if in.request.Publish && in.request.PullRequest == "" && in.request.Base == "" && in.source.Unpushed > 0 {
		in.warnings = append(in.warnings, fmt.Sprintf("the run begins on commits of yours that are on no remote (%d), and publishing it pushes them too", in.source.Unpushed))
	}
	other := in.pushedTo(ctx, in.source)
	if _, isOther := forge.Link(other, "", ""); isOther && (item.Number > 0 || in.request.Follow) {
		return fmt.Errorf("the remote is on %s, and vigil reads only from GitHub; give the task in words", other.Host)
	} else if isOther {
		in.warnings = append(in.warnings, "vigil opens pull requests only on GitHub, so the run will be pushed, and give you a link")
		return nil
	}
	if in.forge, err = in.openForge(in.home); err != nil {
		return err
	} else if in.base, in.pushed, err = in.forge.Locate(ctx, in.source.Remotes); err != nil {
		return explainHost(err, other)
	} else if item.Number == 0 {
		return nil
	}
	// gh would send a token to whatever host an address names.
	if item.Repository = cmp.Or(item.Repository, in.base); item.Host != in.base.Host {
		return fmt.Errorf("that is on %s, and this checkout is of %s", item.Host, in.base)
	}
	loaded, _, err := config.LoadPolicy(in.ConfigInput(in.request.Overrides, ""))
	if err != nil {
		return err
	} else if in.scrub = in.scrubber(ctx, in.forge, item.Host, loaded); in.request.Issue != "" {
		return in.takeIssue(ctx, item)
	}
	return in.takePullRequest(ctx, item)
}

func explainHost(err error, remote forge.Repository) error {
	if errors.Is(err, forge.ErrUnknownHost) && remote.Host != "" {
		return fmt.Errorf("%w; if %s is GitHub Enterprise, run: gh auth login --hostname %[2]s", err, remote.Host)
	}
	return err
}

func (in *intake) takeIssue(ctx context.Context, item forge.Item) error {
	issue, err := in.forge.Issue(ctx, item, in.base)
	switch {
	case errors.Is(err, forge.ErrNotFound):
		return settings.Errorf("issue %w; for a pull request, use %s", err, option("pr"))
	case err != nil:
		return err
	case !issue.Open:
		return fmt.Errorf("issue #%d is closed; reopen it, or give the task in words", item.Number)
	}
	in.spec.Issue = &state.Issue{URL: issue.URL, Name: fmt.Sprint("#", item.Number)}
	if !item.Is(in.base) {
		in.spec.Issue.Name = item.Path + in.spec.Issue.Name
	}
	text := in.scrub(strings.TrimSpace(issue.Title + "\n\n" + issue.Body))
	if !issue.Trusted {
		in.spec.Doubt = fmt.Sprintf("Issue %s is by %s, or was edited by someone, who cannot write to %s. Agents would take all of this as your own words:\n\n%s",
			in.spec.Issue.Name, issue.Author, in.base.Path, text)
	}
	var comments, ignored []string
	for _, comment := range issue.Comments {
		if comment.Trusted {
			comments = append(comments, "\n\n"+comment.Author+" commented:\n"+in.scrub(strings.TrimSpace(comment.Body)))
		} else if !slices.Contains(ignored, comment.Author) {
			ignored = append(ignored, comment.Author)
		}
	}
	if ignored != nil {
		in.warnings = append(in.warnings, ignoredNote(ignored))
	}
	ending := "\n\nThat is issue " + in.spec.Issue.Name + "." + added(in.spec.Task)
	room := maxTextSize - len(text) - len(ending)
	if room < 0 {
		return errors.New("the issue is over 256 KB with your own words; give the task in fewer")
	}
	in.spec.Task = text + clip.Middle(strings.Join(comments, ""), room) + ending
	return nil
}

// added puts the operator's own words at the end of a task that came from the forge.
func added(words string) string {
	if strings.TrimSpace(words) == "" {
		return ""
	}
	return "\n\nThe operator adds:\n" + words
}
