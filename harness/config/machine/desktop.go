package machine

import (
	"maps"

	"github.com/vigil/vigil/harness/config/agentenv"
	"github.com/vigil/vigil/internal/model/settings"
)

// sharedEnv is what every agent, check and service gets. Only a run that captures the screen is shown the way to it.
func sharedEnv(env map[string]string, pass []string, screenshot bool) settings.Environment {
	shared := agentenv.Shared(env, pass)
	if screenshot {
		values := agentenv.Desktop(env)
		maps.Copy(values, shared.Values)
		shared.Values = values
	}
	return shared
}
