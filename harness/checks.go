package harness

import (
	"errors"
	"fmt"

	"github.com/vigil/vigil/harness/job/checks"
	"github.com/vigil/vigil/harness/job/process"
	"github.com/vigil/vigil/internal/model/state"
)

// confinedJob prepares a sandboxed job in the workspace, with an empty temporary directory.
func (w *worker) confinedJob() (job process.Job, temp string, err error) {
	temp, err = w.run.FreshTemp()
	if err != nil {
		return job, "", err
	}
	job, err = w.site().Confined(temp)
	job.Marker, job.Started = w.run.Marker(), w.noteProcess
	return job, temp, err
}

func (w *worker) runChecks() error {
	if err := w.journal.Append(state.ChecksStarted{}); err != nil {
		return err
	}
	batch, config := w.state.Seq, w.state.Settings
	job, _, err := w.confinedJob()
	if err != nil {
		return err
	}
	results := make([]state.CheckResult, len(config.Checks))
	var checkErr error
	err = w.runTask(func(c controls) {
		job.Stop, job.Abort = c.stop, c.abort
		for i := 0; i < len(results) && checkErr == nil; i++ {
			job.Command = config.Checks[i]
			results[i], checkErr = w.runCheck(job, batch, i)
		}
	})
	// Stopped checks stay due, and so does the checkpoint, so nothing needs recording.
	if errors.Is(checkErr, checks.ErrStopped) {
		return err
	}
	if err := errors.Join(err, checkErr); err != nil {
		return err
	}
	after, scanErr, err := w.scanWorkspace()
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
