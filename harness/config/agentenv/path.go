package agentenv

import (
	"maps"
	"os"
	"strings"

	"github.com/vigil/vigil/internal/model/settings"
)

// WithPath is env with the run's PATH ahead of its own, so that the operator's
// commands find their programs even if a service manager started the run.
func WithPath(run settings.Environment, env map[string]string) map[string]string {
	stored, separator := run.Values["PATH"], string(os.PathListSeparator)
	if stored == "" || stored == env["PATH"] {
		return env
	}
	joined := map[string]string{}
	maps.Copy(joined, env)
	// An empty entry would stand for the current directory.
	joined["PATH"] = strings.TrimSuffix(stored+separator+env["PATH"], separator)
	return joined
}
