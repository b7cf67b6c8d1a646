package harness

import (
	"cmp"
	"context"

	"github.com/vigil/vigil/harness/job/metric"
	"github.com/vigil/vigil/harness/job/suite"
	"github.com/vigil/vigil/internal/git/checkpoint"
	"github.com/vigil/vigil/internal/model/state"
)

// confirmation rules out a gain that is only the machine having become faster. It measures the accepted
// files in the trial's place, and then the trial once more.
type confirmation struct {
	store      *checkpoint.Store
	base, tree string
	// builds means that the checks may make ignored files which the command runs.
	builds bool
}

// planConfirmation is nil for a run with services, which would go on running the trial.
func (w *worker) planConfirmation() (*confirmation, error) {
	s := w.state
	if len(s.Settings.Services) > 0 {
		return nil, nil
	}
	store, err := w.openStore()
	return &confirmation{store: store, base: s.Accepted.Base.Tree, tree: s.Checkpoints.Current.Tree, builds: s.Survey.Ignored.Made.Any() || s.Survey.Ignored.Changed.Any()}, err
}

func (c *confirmation) run(ctx context.Context, u suite.Suite, sampler metric.Sampler) (before, after []float64, err error) {
	measure := func(tree string) ([]float64, error) {
		if c.builds {
			if _, err := u.Run(tree, state.StepCheck); err != nil {
				return nil, err
			}
		}
		return sampler.Reference(nil)
	}
	swaps, err := c.store.SwapsTo(ctx, c.tree, c.base, func(string) bool { return true })
	if err != nil {
		return nil, nil, err
	}
	staging := c.store.NewStaging()
	if err = staging.Apply(ctx, swaps); err == nil {
		before, err = measure(c.base)
	}
	if undoErr := staging.Undo(); err != nil || undoErr != nil {
		return nil, nil, cmp.Or(undoErr, err)
	}
	after, err = measure(c.tree)
	return before, after, err
}
