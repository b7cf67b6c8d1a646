package operator

import (
	"crypto/rand"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/vigil/vigil/harness/config/agentenv"
	"github.com/vigil/vigil/harness/job/process"
	"github.com/vigil/vigil/harness/job/version"
	"github.com/vigil/vigil/internal/model/settings"
)

// withVersions notes the version of each agent that has none yet, and refuses one that is too old before anything is paid.
func (o Operator) withVersions(s settings.Settings) (settings.Settings, error) {
	s.Agents = maps.Clone(s.Agents)
	for _, name := range slices.Sorted(maps.Keys(s.Agents)) {
		agent := s.Agents[name]
		adapter, known := o.Registry.Find(agent.Kind)
		if !known || agent.Version != "" || adapter.Traits().OldestVersion == "" {
			continue
		}
		traits := adapter.Traits()
		env, _ := agentenv.Resolve(o.Env, s.Env, agent.Env)
		scratch, err := os.MkdirTemp("", "vigil-version-")
		if err != nil {
			return s, err
		}
		if traits.HomeVariable != "" {
			env[traits.HomeVariable] = scratch
		}
		agent.Version = version.Ask(process.Job{Argv: agent.Argv, Dir: scratch, Env: env, Marker: "VIGIL_VERSION_PROBE=" + rand.Text()}).Version
		_ = os.RemoveAll(scratch) // It is temporary in any case.
		if version.TooOld(traits, agent.Version) {
			return s, fmt.Errorf("agent %s is version %s, and vigil works with %s or later; upgrade it with `%s`", name, agent.Version, traits.OldestVersion, traits.Install)
		}
		s.Agents[name] = agent
	}
	return s, nil
}
