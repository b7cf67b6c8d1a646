package operator

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/vigil/vigil/harness/job"
	"github.com/vigil/vigil/harness/job/services"
	"github.com/vigil/vigil/harness/job/suite"
	"github.com/vigil/vigil/internal/git/branch"
	"github.com/vigil/vigil/internal/git/checkpoint"
	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/text/clip"
	"github.com/vigil/vigil/runtree"
	"github.com/vigil/vigil/runtree/view"
)

// recheck decides whether the commit of a run in the user's checkout is proven. The proof was of the whole
// checkout, while the commit has only what the run changed.
type recheck struct {
	run   *runtree.Run
	state *state.State
	site  job.Site
	store *checkpoint.Store
	tree  string
}

func (r recheck) judge(ctx context.Context, request Publishing, plan *Publication) error {
	s := r.state
	differing, err := plan.repo.Deviations(ctx, r.tree, s.Checkpoints.Current.Tree)
	hasChecks := len(s.Settings.AllChecks()) > 0
	// No checkpoint says what was outside the workspace.
	if err != nil || (differing == nil && (s.Source.Prefix == "" || !hasChecks)) {
		return err
	}
	without := "the uncommitted changes that the proof had"
	if differing != nil {
		without += " (" + clip.Line(state.NamesOf(differing).String(), 300) + ")"
	}
	if !hasChecks {
		plan.Doubt = "It lacks " + without + ", and there is no check to run on it."
	} else {
		if request.Checking != nil {
			request.Checking()
		}
		var results []state.CheckResult
		err := r.run.WhileDown(ctx, func(*runtree.Writer) (err error) {
			results, err = r.check(ctx, plan.repo, differing)
			return err
		})
		if err != nil {
			return fmt.Errorf("run the checks on the commit: %w", err)
		}
		if failing := state.Failing(results); len(failing) > 0 {
			plan.Doubt = fmt.Sprintf("Without %s, %s %s; see %s.", without, failing[0].Name(), failing[0].Verdict(), failing[0].Log)
		}
	}
	plan.Proven, plan.Rechecked = plan.Doubt == "", plan.Doubt == ""
	if !plan.Proven {
		plan.Proposal = view.Propose(s, s.Status, plan.Doubt)
	}
	return nil
}

// check runs every check in a copy that has the commit's files. It cannot read the checkout's versions of those that
// differ, or a package that is installed from the checkout would pass in the commit's place.
func (r recheck) check(ctx context.Context, repo *branch.Repo, differing []string) (results []state.CheckResult, _ error) {
	for _, name := range differing {
		r.site.Secluded = append(r.site.Secluded, filepath.Join(r.state.Workspace, name))
		if filepath.Ext(name) == ".py" { // Python would load its compiled copy.
			r.site.Secluded = append(r.site.Secluded, filepath.Join(r.state.Workspace, filepath.Dir(name), "__pycache__"))
		}
	}
	port, release, err := r.run.LeasePorts()
	if err != nil {
		return nil, err
	}
	defer release()
	r.site.Port, r.site.Dirs = port, r.site.Dirs.Fresh()
	if r.site.Network, err = r.site.OpenNetwork(func(string) {}); err != nil {
		return nil, err
	}
	defer r.site.Network.Close()
	u, err := suite.New(r.site, r.run, r.state)
	if err := errors.Join(err, r.site.Dirs.RemoveFresh()); err != nil {
		return nil, err
	}
	u.Stop = ctx.Done()
	defer func() {
		_ = errors.Join(r.run.RemoveTemp(), r.site.Dirs.RemoveServiceTemps(), r.site.Dirs.RemoveFresh())
	}() // The next worker tries again.
	extract := func(top, _ string) error { return repo.Extract(ctx, r.tree, top) }
	err = u.InCopy(ctx, suite.Copy{Store: r.store, Extract: extract, Whole: true, ForSetup: r.site.Settings.Setup != ""}, func(u suite.Suite) (err error) {
		if u.Site.Settings.Setup != "" {
			if results, err = u.SetUp(); err != nil || len(results) > 0 {
				return err
			}
		}
		if u.Services, err = services.NewGroup(u.Site, r.run); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, u.Services.End(nil)) }()
		if _, err := u.Services.EnsureUp(0, u.Stop, nil, nil); err != nil {
			return err
		}
		if results, err = u.Run(r.tree, state.StepCheck, state.FinalCheck); err != nil {
			return err
		}
		hidden, err := u.HiddenHere(r.tree)
		results = append(results, hidden...)
		return err
	})
	return results, err
}
