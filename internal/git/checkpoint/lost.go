package checkpoint

import (
	"errors"
	"fmt"

	"github.com/vigil/vigil/internal/git"
	"github.com/vigil/vigil/internal/text/match"
)

// ErrLost is wrapped by the error of a call that needs something which the store no longer has.
var ErrLost = errors.New("checkpoints are lost")

// missingObject matches what git prints when the store, or an object in it, is gone.
var missingObject = match.Regexp(`(?i)bad (tree )?object|bad file|not a tree object|not a valid object|unable to read (tree|[0-9a-f]{40})|not a git repository`)

// Lost is the error for the store in dir, when it is missing or lacks part of a snapshot.
func Lost(dir string) error {
	return fmt.Errorf("%w: their store %s was deleted or damaged; only a backup of it can bring them back", ErrLost, dir)
}

// storeGit runs git in the store, and reports a missing object as Lost.
func storeGit(program, dir string) git.Runner {
	runner := git.Private(program, dir)
	runner.Diagnose = func(stderr string) error {
		if missingObject().MatchString(stderr) {
			return Lost(dir)
		}
		return nil
	}
	return runner
}
