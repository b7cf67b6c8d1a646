package harness

import (
	"errors"
	"path/filepath"
	"strings"
	"time"

	"github.com/vigil/vigil/harness/job"
	"github.com/vigil/vigil/harness/job/checks"
	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/text/clip"
	"github.com/vigil/vigil/runtree"
)

// captureTimeout covers a tool that waits for someone to give it leave.
const captureTimeout = 20 * time.Second

// captureScreen tries each tool until one works. That none does is recorded, and fails nothing.
func (w *worker) captureScreen() error {
	shot := state.Screenshot{Episode: w.state.Episodes.Count}
	tools, unable := w.site().ScreenTools()
	var problems []string
	if unable != nil {
		problems = append(problems, unable.Error())
	}
	for _, tool := range tools {
		image, problem, err := w.capture(tool)
		switch {
		case errors.Is(err, checks.ErrStopped):
			return nil
		case err != nil:
			return err
		case problem != "":
			problems = append(problems, tool.Name+" "+problem)
			continue
		}
		if err := w.run.KeepImage(shot.Episode, runtree.ScreenshotName, image); err != nil {
			return err
		}
		shot.Tool = tool.Name
		return w.journal.Append(shot)
	}
	shot.Error = strings.Join(problems, "; ")
	return w.journal.Append(shot)
}

// capture runs the tool as a check is run, since an agent may have had a hand in what is on PATH.
func (w *worker) capture(tool job.ScreenTool) (image []byte, problem string, err error) {
	temp, err := w.run.FreshTemp()
	if err != nil {
		return nil, "", err
	}
	job, err := w.site().Confined(temp)
	if err != nil {
		return nil, "", err
	}
	job.Argv, job.Timeout = tool.Argv(filepath.Join(temp, runtree.ScreenshotName)), captureTimeout
	job.Marker, job.Started = w.run.Marker(), w.noteProcess
	var result state.CheckResult
	var runErr error
	err = w.attend(func(l leash) {
		job.Stop, job.Abort = l.stop, l.abort
		result, runErr = checks.Run(job, nil)
	})
	switch {
	case err != nil:
		return nil, "", err
	case runErr != nil:
		return nil, "", runErr
	case !result.Passed():
		return nil, strings.TrimSuffix(result.Verdict()+": "+clip.Line(result.Output, 200), ": "), nil
	}
	if image, err := w.run.TempScreenshot(); err == nil && runtree.ImageExtension(image) == ".png" {
		return image, "", nil
	}
	return nil, "left no PNG file of at most 32 MB", nil
}

// lendScreenshot gives an auditor the round's screenshot and returns its path, or "" with none.
func (w *worker) lendScreenshot(call *job.Episode) string {
	shot := w.state.Round.Screenshot
	if call.Role != episode.Auditor || shot == nil || shot.Error != "" {
		return ""
	}
	path, err := w.run.ShareScreenshot(shot.Episode)
	if err != nil {
		return ""
	}
	call.AttachmentDir = filepath.Dir(path)
	return path
}
