package harness

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"

	"github.com/vigil/vigil/harness/job/suite"
	"github.com/vigil/vigil/internal/git"
	"github.com/vigil/vigil/internal/git/checkpoint"
	"github.com/vigil/vigil/internal/git/testchange"
	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/sys/nofollow"
	"github.com/vigil/vigil/internal/sys/paths"
)

// closing is one closing proof: the checks, run on what the user would take.
type closing struct {
	state.ClosingProof
	store *checkpoint.Store
	suite suite.Suite
	// deliverable takes the run's own ignored files away, and originals puts the old tests back. Either may be empty.
	deliverable, originals []checkpoint.Swap
	work                   int64
	metric                 state.Metric
	reportTurn             func(runs []string)
}

// differs reports that the checks last ran with something that the user would not have.
func (c *closing) differs() bool { return c.deliverable != nil || c.FreshHome }

func (w *worker) prove() error {
	c, err := w.planClosing()
	if err != nil {
		return err
	}
	site := w.site()
	if c.FreshHome, c.reportTurn = site.Rules().HomeChanged(), w.reportTurn; c.FreshHome {
		site.Dirs = site.Dirs.Fresh()
		if err := site.Dirs.RemoveFresh(); err != nil {
			return err
		}
		defer func() { _ = site.Dirs.RemoveFresh() }() // The worker tries again as it exits.
	}
	if !c.differs() && len(c.originals)+len(w.state.Settings.ClosingChecks()) == 0 {
		return w.journal.Append(c.ClosingProof)
	}
	if err := w.journal.Append(state.ClosingStarted{}); err != nil {
		return err
	}
	// A service must not go on with code that it has loaded from a file that is left out, nor afterwards with none of it.
	if c.differs() {
		err = w.endServices()
	}
	if err := cmp.Or(err, w.prepareServices(site)); err != nil {
		return err
	}
	c.suite, err = suite.New(site, w.run, w.state)
	if err != nil {
		return err
	}
	staging := c.store.NewStaging()
	staging.Reports = w.state.Settings.Proof.JUnit
	var proofErr error
	err = w.runTask(func(controls controls) {
		c.suite.Services, c.suite.Stop, c.suite.Abort = w.services, controls.stopUnpaid, controls.abort
		proofErr = c.run(controls.ctx, staging)
	})
	if c.differs() {
		err = errors.Join(err, w.endServices())
	}
	// A proof that was stopped stays due.
	if err := errors.Join(err, staging.Undo()); err != nil || stopped(proofErr) {
		return err
	}
	if nofollow.IsDiskFull(proofErr) || git.WasKilled(proofErr) {
		return proofErr
	} else if proofErr != nil {
		c.Error = proofErr.Error()
	}
	return w.journal.Append(c.ClosingProof)
}

// planClosing finds out how the workspace differs from what the user would take, and from what was to judge it.
func (w *worker) planClosing() (*closing, error) {
	s := w.state
	c := &closing{ClosingProof: state.ClosingProof{Checkpoint: s.Checkpoints.Current}, work: s.WorkVersion(), metric: s.Metric}
	judge, found, isOutput := testchange.For(s), s.Checkpoints.Found, suite.OutputsOf(s)
	// Outside a repository the user takes the directory as it is.
	inRepository, withSetup := s.Source != nil || paths.Exists(filepath.Join(s.Repository, ".git")), s.Settings.Setup != ""
	storeErr, err := w.runStoreTask(false, func(ctx context.Context, store *checkpoint.Store) (err error) {
		var leftOut, originals []string
		if inRepository {
			ignored, err := store.CompareIgnored(ctx)
			if err != nil {
				return err
			}
			c.deliverable, leftOut = ignored.Deliverable(isOutput, withSetup)
		}
		c.originals, originals, err = judge.Originals(ctx, store.Reader, found, c.Checkpoint.Tree)
		c.store, c.LeftOut, c.Originals = store, state.NamesOf(leftOut), state.NamesOf(originals)
		return err
	})
	return c, errors.Join(err, storeErr)
}

// run stops at the first part that fails, as the run goes on in any case.
func (c *closing) run(ctx context.Context, staging *checkpoint.Staging) error {
	u := c.suite
	if err := staging.Apply(ctx, c.deliverable); err != nil {
		return err
	}
	var parts []func() ([]state.CheckResult, error)
	if c.differs() && u.Site.Settings.Setup != "" {
		parts = append(parts, u.SetUp)
	}
	parts = append(parts, func() ([]state.CheckResult, error) {
		_, err := u.Services.EnsureUp(c.work, u.Stop, u.Abort, c.reportTurn)
		if err != nil {
			return nil, err
		} else if !c.differs() {
			return u.Run(c.Files(), state.FinalCheck)
		}
		return u.Run(c.Files(), state.StepCheck, state.FinalCheck)
	}, func() ([]state.CheckResult, error) { return u.Hidden(ctx, c.store, c.Checkpoint.Tree, c.Files()) })
	if c.differs() && u.Site.Settings.Metric.IsSet() {
		parts = append(parts, func() ([]state.CheckResult, error) { return c.proveNumber(u) })
	}
	for _, part := range parts {
		results, err := part()
		c.Results = append(c.Results, results...)
		// A failure from before the run may yet be accepted, and the rest must then be known.
		if err != nil || slices.ContainsFunc(c.Results, func(r state.CheckResult) bool { return !r.Counts() && !r.AsBefore }) {
			return err
		}
	}
	if c.originals == nil {
		return nil
	}
	err := staging.Apply(ctx, c.originals)
	if err == nil {
		c.WithOriginals, err = u.Run(c.Files()+" with the original tests", state.StepCheck, state.FinalCheck)
	}
	return err
}
