package harness

import (
	"os"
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

// captureTimeout ends a screenshot tool that is waiting for someone's permission.
const captureTimeout = 20 * time.Second

// captureScreen tries each tool until one works. If none does, that is recorded, and the round goes on.
// A tool runs in the sandbox, since an agent may have changed what is on PATH.
func (w *worker) captureScreen() error {
	shot := state.Screenshot{Episode: w.state.Episodes.Count}
	tools, unable := w.site().ScreenTools()
	if unable != nil {
		shot.Error = unable.Error()
		return w.journal.Append(shot)
	}
	job, temp, err := w.confinedJob(job.Shared)
	if err != nil {
		return err
	}
	return w.runStoppable(func(c controls) ([]state.Event, error) {
		var problems []string
		for _, tool := range tools {
			file := filepath.Join(temp, runtree.ScreenshotName)
			_ = os.Remove(file) // An earlier tool may have left half a picture.
			job.Argv, job.Timeout, job.Stop, job.Abort = tool.Argv(file), captureTimeout, c.stop, c.abort
			result, err := checks.Run(job, nil)
			if err != nil {
				return nil, err
			}
			image, err := w.run.TempScreenshot()
			switch {
			case !result.Passed():
				problems = append(problems, tool.Name+" "+strings.TrimSuffix(result.Verdict()+": "+clip.Line(result.Output, 200), ": "))
			case err != nil || runtree.ImageExtension(image) != ".png":
				problems = append(problems, tool.Name+" left no PNG file of at most 32 MB")
			default:
				shot.Tool = tool.Name
				if err := w.run.KeepImage(shot.Episode, runtree.ScreenshotName, image); err != nil {
					return nil, err
				}
				return []state.Event{shot}, nil
			}
		}
		shot.Error = strings.Join(problems, "; ")
		return []state.Event{shot}, nil
	})
}

// shareScreenshot gives an auditor the round's screenshot and returns its path, or "" with none.
func (w *worker) shareScreenshot(spec *job.Episode) string {
	shot := w.state.Round.Screenshot
	if spec.Role != episode.Auditor || shot == nil || shot.Error != "" {
		return ""
	}
	path, err := w.run.ShareScreenshot(shot.Episode)
	if err != nil {
		return ""
	}
	spec.AttachmentDir = filepath.Dir(path)
	return path
}
