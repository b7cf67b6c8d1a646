package harness

import (
	"errors"
	"fmt"

	"github.com/vigil/vigil/harness/job/checks"
	"github.com/vigil/vigil/harness/job/suite"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/text/clip"
)

// addChecks puts the manager's checks to the policy, and takes the baseline of those that it allows.
func (w *worker) addChecks() error {
	if err := w.journal.Append(state.ChecksStarted{}); err != nil {
		return err
	}
	s, site := w.state, w.site()
	u, suiteErr := suite.New(site, w.run, s)
	store, storeErr := w.openStore()
	if err := errors.Join(suiteErr, storeErr); err != nil {
		return err
	}
	proposed, unkept, origin, hooks := s.Checks.Proposed, s.Survey.Unkept, s.Checkpoints.Origin.Tree, w.hookSite()
	added := state.ChecksAdded{InCopy: s.WorkVersion() > 0 && s.Checkpoints.Changed()}
	var results []state.CheckResult
	var checkErr error
	err := w.runTask(func(c controls) {
		var allowed []string
		for _, command := range proposed {
			use, verdict := site.DecideCheck(command, unkept)
			if verdict = w.settle(use, verdict, hooks, c.stop); verdict.Decision == settings.Allow {
				allowed = append(allowed, command)
			} else {
				added.Refused = append(added.Refused, state.RefusedCheck{Command: command, Why: fmt.Sprintf("the policy denied it (%s): %s", verdict.Reason, clip.Line(verdict.Detail, 300))})
			}
		}
		u = u.ForAdded(allowed)
		u.Services, u.Stop, u.Abort = w.services, c.stop, c.abort
		run := func(u suite.Suite) (err error) {
			results, err = u.Run(origin, state.StepCheck)
			return err
		}
		select {
		case <-c.stop:
			checkErr = checks.ErrStopped
			return
		default:
		}
		if added.InCopy && allowed != nil {
			checkErr = u.InCopy(c.ctx, suite.Copy{Store: store, Extract: func(_, workspace string) error { return store.Extract(c.ctx, origin, workspace) }}, run)
		} else {
			checkErr = run(u)
		}
	})
	if w.approvals.queue = nil; stopped(checkErr) {
		return err
	}
	if err := errors.Join(err, checkErr, u.SaveBaseline()); err != nil {
		return err
	}
	for _, result := range results {
		// Nobody could take such a check away again before the morning. A script that the run has made is missing only at the baseline.
		if madeSince := added.InCopy && result.InWorkspace; result.TimedOut || (result.NotStarted != "" && !madeSince) {
			added.Refused = append(added.Refused, state.RefusedCheck{Command: result.Command, Why: "it " + result.Verdict()})
		} else {
			added.Baseline = append(added.Baseline, result)
		}
	}
	return w.recordAftermath(s.WorkVersion() == 0, func(left state.Aftermath) state.Event {
		added.Aftermath = left
		return added
	})
}
