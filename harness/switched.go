package harness

import (
	"context"
	"encoding/json"
	"iter"
	"strings"

	"github.com/vigil/vigil/harness/internal/core"
	"github.com/vigil/vigil/internal/git/inspect"
	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/text/match"
	"github.com/vigil/vigil/runtree"
)

// mayHaveSwitched reports an action that needs the run's own files, when the user's HEAD has changed since the last checkpoint.
func (w *worker) mayHaveSwitched(action core.Action) bool {
	switch action.(type) {
	case core.RunEpisode, core.RunChecks, core.Prove, core.AddChecks, core.Measure, core.Revert:
		return !w.state.InWorktree() && inspect.Head(w.state.Workspace) != w.headFile
	default:
		return false
	}
}

// followBranch marks a scan of another branch than the run's, unless the executor has just made that branch from the run's.
func (w *worker) followBranch(found *scan) {
	was, now := w.state.Checkpoints.Refs, found.refs
	if w.state.InWorktree() || was.Head == "" || now == nil || now.Place() == "" || now.Place() == was.Place() {
		return
	}
	// A detached HEAD may move on, as a branch does.
	goesOn := w.store.IsAncestor(context.Background(), was.Head, now.Head)
	switch {
	case goesOn && was.Branch == "" && now.Branch == "":
	case goesOn && w.state.StepUnseen() && w.executorCheckedOut(now.Branch):
		was.Branch = now.Branch
		found.NewRefs = &was
	default:
		found.switched = &state.Switched{
			Kept: found.Checkpoint, From: state.Refs{Head: was.Head, Branch: was.Branch}, To: state.Refs{Head: now.Head, Branch: now.Branch},
		}
	}
}

var changesBranch = match.Regexp(`\bgit\b.*\b(checkout|switch|branch)\b`)

// executorCheckedOut reports whether the last episode's transcript has a git command that names a branch.
func (w *worker) executorCheckedOut(branch string) bool {
	for step := range w.transcript(w.state.Episodes.Count) {
		if step.Kind == episode.ToolCall && branch != "" && changesBranch().MatchString(step.Text) && strings.Contains(step.Text, branch) {
			return true
		}
	}
	return false
}

// transcript is as much of an episode's steps as can be read.
func (w *worker) transcript(n int) iter.Seq[episode.Step] {
	return func(yield func(episode.Step) bool) {
		file, err := w.run.OpenEpisodeFile(n, runtree.StepsFile)
		if err != nil {
			return
		}
		defer file.Close()
		for steps := json.NewDecoder(file); ; {
			var step episode.Step
			if steps.Decode(&step) != nil || !yield(step) {
				return
			}
		}
	}
}
