package harness

import (
	"errors"
	"fmt"

	"github.com/vigil/vigil/harness/job/checks"
	"github.com/vigil/vigil/harness/job/process"
	"github.com/vigil/vigil/internal/model/state"
)

func (w *worker) runChecks() error {
	if err := w.journal.Append(state.ChecksStarted{}); err != nil {
		return err
	}
	batch, config := w.state.Seq, w.state.Settings
	temp, err := w.run.FreshTemp()
	if err != nil {
		return err
	}
	job, err := w.site().Confined(temp)
	if err != nil {
		return err
	}
	job.Marker, job.Started = w.run.Marker(), w.noteProcess
	results := make([]state.CheckResult, len(config.Checks))
	var checkErr error
	err = w.attend(func(l leash) {
		job.Stop, job.Abort = l.stop, l.abort
		for i := 0; i < len(results) && checkErr == nil; i++ {
			job.Command = config.Checks[i]
			results[i], checkErr = w.runCheck(job, batch, i)
		}
	})
	// Stopped checks stay due, and the tree stays dirty, so nothing needs recording.
	if errors.Is(checkErr, checks.ErrStopped) {
		return err
	}
	if err := errors.Join(err, checkErr); err != nil {
		return err
	}
	after, scanErr, err := w.look()
	if scanErr != nil {
		return fmt.Errorf("checkpoint the workspace: %w", scanErr)
	} else if err != nil {
		return err
	}
	return w.journal.Append(state.Checked{Results: results, After: after.record()})
}

func (w *worker) runCheck(job process.Job, batch int64, i int) (state.CheckResult, error) {
	log, err := w.run.CreateCheckLog(batch, i)
	if err != nil {
		return state.CheckResult{}, err
	}
	defer log.Close()
	result, err := checks.Run(job, log)
	result.Log = log.Name()
	if result.Passed() {
		result.Output = "" // No prompt shows it, and the log has it.
	}
	return result, err
}
