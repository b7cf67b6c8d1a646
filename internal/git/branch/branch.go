// Package branch turns a run's checkpoints into commits, and carries them to
// the user's repository and its remote. Commits are made in a bare repository
// that no agent can reach. Git is never run in an agent's clone once the agent
// has had it, and in the user's repository no hook, filter or monitor runs.
package branch

import (
	"github.com/vigil/vigil/internal/git"
)

// Git is the program, and the operator's environment to run it in.
type Git struct {
	Path string
	Env  map[string]string
}

func (g Git) in(dir string) git.Runner { return git.AsUser(g.Path, dir, g.Env) }
