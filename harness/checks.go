package harness

import (
	"context"
	"errors"

	"github.com/vigil/vigil/harness/job"
	"github.com/vigil/vigil/harness/job/process"
	"github.com/vigil/vigil/harness/job/suite"
	"github.com/vigil/vigil/internal/git/checkpoint"
	"github.com/vigil/vigil/internal/git/testchange"
	"github.com/vigil/vigil/internal/model/state"
)

// confinedJob prepares a sandboxed job in the workspace, with an empty temporary directory.
func (w *worker) confinedJob(layer job.Layer) (job process.Job, temp string, err error) {
	temp, err = w.run.FreshTemp()
	if err != nil {
		return job, "", err
	}
	job, err = w.site().Confined(temp, layer)
	job.Marker, job.Started = w.run.Marker(), w.noteProcess
	return job, temp, err
}

func (w *worker) runChecks() error {
	if err := w.journal.Append(state.ChecksStarted{}); err != nil {
		return err
	}
	u, suiteErr := suite.New(w.site(), w.run, w.state)
	store, storeErr := w.openStore()
	if err := errors.Join(suiteErr, storeErr); err != nil {
		return err
	}
	tree, isBaseline := w.state.Checkpoints.Current.Tree, w.state.AtBaseline()
	var checked state.Checked
	var checkErr error
	err := w.runTask(func(c controls) {
		u.Services, u.Stop, u.Abort = w.services, c.stop, c.abort
		if checked.Results, checkErr = u.Run(tree, state.StepCheck); checkErr == nil && isBaseline {
			checked.Final, checkErr = finalBaseline(c.ctx, u, store, tree)
		}
	})
	// Stopped checks stay due, and so does the checkpoint, so nothing needs recording.
	if stopped(checkErr) {
		return err
	}
	if err := errors.Join(err, checkErr, u.SaveBaseline()); err != nil {
		return err
	}
	return w.recordAftermath(isBaseline, func(left state.Aftermath) state.Event {
		checked.Aftermath = left
		return checked
	})
}

// recordAftermath checkpoints what the operator's commands have left, and journals their record with that.
func (w *worker) recordAftermath(isBaseline bool, record func(state.Aftermath) state.Event) error {
	after, err := w.scanWorkspace(map[bool]occasion{true: afterBaseline, false: afterChecks}[isBaseline])
	switch {
	case err != nil:
		return err
	case after.switched != nil:
		return w.journal.Append(*after.switched)
	}
	return w.journal.Append(record(state.Aftermath{After: after.record(), Written: testchange.Outputs(after.changes)}))
}

func finalBaseline(ctx context.Context, u suite.Suite, store *checkpoint.Store, tree string) ([]state.CheckResult, error) {
	final, err := u.Run(tree, state.FinalCheck)
	if err != nil {
		return nil, err
	}
	hidden, err := u.Hidden(ctx, store, tree, tree)
	return append(final, hidden...), err
}
