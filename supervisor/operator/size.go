package operator

import (
	"context"
	"errors"
	"strings"

	"github.com/vigil/vigil/internal/git/checkpoint"
	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/text/clip"
	"github.com/vigil/vigil/runtree"
)

// checkSize refuses a workspace that checkpoints cannot hold, and warns of the files that they will skip.
// Any other trouble in reading it is left to the worker, as is a clone that has yet to be made.
func (o Operator) checkSize(ctx context.Context, spec state.Spec, home *runtree.Home) (warnings []string, _ error) {
	git, err := o.Git()
	if err != nil || spec.InWorktree() {
		return nil, err
	}
	oversized, err := checkpoint.ValidateSize(ctx, checkpoint.Options{Git: git, Dir: home.Path(), Workspace: spec.Workspace, Home: spec.Settings.Env.Values})
	if errors.Is(err, checkpoint.ErrTooLarge) {
		return nil, invalid(err)
	}
	if len(oversized) > 0 {
		warnings = append(warnings, "checkpoints leave out files over 1 GB, so a change to these can be neither seen nor undone: "+
			clip.Line(strings.Join(oversized, ", "), 200))
	}
	return warnings, nil
}
