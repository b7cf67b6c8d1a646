package harness

import (
	"context"
	"errors"
	"sync"

	"github.com/vigil/vigil/harness/internal/prompt"
	"github.com/vigil/vigil/internal/git/checkpoint"
	"github.com/vigil/vigil/internal/git/testchange"
	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/state"
)

// evidence never fails the run: an auditor can do without a diff.
func (w *worker) evidence(started state.EpisodeStarted) prompt.Evidence {
	var evidence prompt.Evidence
	if started.Role == episode.Executor {
		return evidence
	}
	ctx, limit := context.Background(), prompt.DiffLimit(w.state)
	origin, stepFrom, current := w.state.Checkpoints.Origin.Tree, w.state.Accepted.Base.Tree, w.state.Checkpoints.Current.Tree
	judge := testchange.For(w.state)
	if started.Closing {
		stepFrom = current
	}
	options, err := w.storeOptions()
	if err == nil {
		err = w.useStore(ctx, options, func(store *checkpoint.Store) error {
			var errs [3]error
			var gits sync.WaitGroup
			if origin != current {
				gits.Go(func() {
					if evidence.Changes, errs[0] = store.Changes(ctx, origin, current); errs[0] == nil && started.Role != episode.Manager {
						evidence.TestChanges, errs[0] = judge.Among(ctx, store.Reader, origin, current, evidence.Changes)
					}
				})
			}
			if started.Role == episode.Auditor {
				gits.Go(func() { evidence.StepDiff, errs[1] = diff(ctx, store, stepFrom, current, limit) })
				gits.Go(func() { evidence.EarlierDiff, errs[2] = diff(ctx, store, origin, stepFrom, limit) })
			}
			gits.Wait()
			return errors.Join(errs[:]...)
		})
	}
	if err != nil {
		return prompt.Evidence{Error: err.Error()}
	}
	return evidence
}

func diff(ctx context.Context, store *checkpoint.Store, from, to string, limit int) (string, error) {
	if from == to {
		return "", nil
	}
	patch, cut, err := store.Diff(ctx, from, to, limit)
	if cut {
		patch += "\n[This diff is shortened. Read the files for the rest.]"
	}
	return patch, err
}
