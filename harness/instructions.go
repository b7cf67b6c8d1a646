package harness

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/vigil/vigil/harness/job"
	"github.com/vigil/vigil/internal/git/checkpoint"
	"github.com/vigil/vigil/internal/git/survey"
	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/sys/nofollow"
)

// maxShared bounds the copy of one changed instruction file.
const maxShared = 256 << 10

// instructionSwaps gives what puts the instruction files as the run found them, for any role but the executor.
func (w *worker) instructionSwaps(role episode.Role) (swaps []checkpoint.Swap, _ error) {
	if role == episode.Executor || !w.state.Survey.Instructions.Any() {
		return nil, nil
	}
	request := survey.For(w.state)
	err := w.inStore(func(ctx context.Context, store *checkpoint.Store) (err error) {
		swaps, err = w.surveyor.Instructions(ctx, store, request)
		return err
	})
	return swaps, err
}

// shareInstructions gives an agent copies of the files that swaps will take away, under names that no CLI loads.
// It lists each as "path: copy". One that the user's own rules ignore stays out of sight.
func (w *worker) shareInstructions(spec *job.Episode, swaps []checkpoint.Swap) (shared []string) {
	workspace, err := nofollow.OpenRoot(w.state.Workspace)
	if err != nil {
		return nil
	}
	defer workspace.Close()
	for i, name := range w.state.Survey.Instructions.First {
		if !slices.ContainsFunc(swaps, func(s checkpoint.Swap) bool { return s.Path == name }) || w.store.StaysIgnored(name) {
			continue
		}
		text, err := workspace.ReadFile(name, maxShared)
		if err != nil {
			continue
		}
		if path, err := w.run.Share(fmt.Sprintf("changed-%d.txt", i+1), w.masker.Bytes(text)); err == nil {
			shared, spec.AttachmentDir = append(shared, name+": "+path), filepath.Dir(path)
		}
	}
	return shared
}

// withSwaps runs an episode with some files changed, and puts them back whatever becomes of it.
func (w *worker) withSwaps(swaps []checkpoint.Swap, run func() error) error {
	if len(swaps) == 0 {
		return run()
	}
	store, err := w.openStore()
	if err != nil {
		return err
	}
	staging := store.NewStaging()
	if err = staging.Apply(context.Background(), swaps); err == nil {
		err = run()
	}
	return errors.Join(err, staging.Undo())
}
