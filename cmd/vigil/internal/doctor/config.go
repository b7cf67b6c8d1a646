package doctor

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/vigil/vigil/harness/config"
	"github.com/vigil/vigil/internal/model/settings"
)

// configured is as much of the configuration as could be read.
type configured struct {
	settings.Settings
	agents []candidate
}

// candidate is one agent, with a configuration that has no other.
type candidate struct {
	config.Config
	name string
	// used and spare are both false while nobody can tell which agents the roles have.
	used, spare bool
}

func newCandidate(name string, loaded config.Config, used bool) candidate {
	loaded.Settings.Agents = map[string]settings.Agent{name: loaded.Settings.Agents[name]}
	return candidate{Config: loaded, name: name, used: used}
}

// withoutAgentFlag names the variable in place of a flag that doctor lacks.
func withoutAgentFlag(flag settings.Option) string {
	if flag == "agent" {
		return "VIGIL_AGENT"
	}
	return flag.String()
}

func (e *exam) loadConfig() (configured, []Finding) {
	var findings []Finding
	var agents []candidate
	loaded, err := e.load("")
	if err != nil {
		findings = append(findings, fromMessage(Problem, settings.Reword(err, withoutAgentFlag), "correct it; docs/reference/configuration.md describes every key"))
	}
	for _, name := range slices.Sorted(maps.Keys(loaded.Settings.Agents)) {
		agents = append(agents, newCandidate(name, loaded, true))
	}
	for _, other := range e.everyAgent() {
		if !slices.ContainsFunc(agents, func(c candidate) bool { return c.name == other.name }) {
			other.spare = err == nil
			agents = append(agents, other)
		}
		// Valid files fail to load when no agent is installed, but not once one is named.
		if loaded.Settings.Roles == nil && other.Settings.Roles != nil {
			loaded = other.Config
		}
	}
	if len(loaded.Files) > 0 {
		findings = append(findings, found(Fine, "read %s", strings.Join(loaded.Files, " and ")))
	} else if err == nil {
		findings = append(findings, found(Fine, "there is no file, so the defaults apply; vigil init writes one"))
	}
	for _, warning := range loaded.Warnings {
		findings = append(findings, fromMessage(Warning, warning, "remove the setting, or change it as this says"))
	}
	return configured{Settings: loaded.Settings, agents: agents}, about("config", "", findings...)
}

func (e *exam) load(agent string) (config.Config, error) {
	return config.Load(config.Input{
		Overrides: config.Overrides{}.With(config.AgentKey, agent), File: e.ConfigFile, Workspace: e.workspace, Env: e.Env, Registry: e.Registry, Now: time.Now(),
	})
}

// everyAgent gives the registry's agents and the user's, each as --agent would
// have it. If the configuration cannot be read, it gives the registry's as they come.
func (e *exam) everyAgent() []candidate {
	var agents []candidate
	if file, ok := e.UserFile(); ok || file == "" {
		for _, agent := range e.Agents() {
			if loaded, err := e.load(agent.Name); err == nil {
				agents = append(agents, newCandidate(agent.Name, loaded, false))
			}
		}
	}
	if agents != nil {
		return agents
	}
	for _, adapter := range e.Registry {
		if traits := adapter.Traits(); traits.Program != "" {
			plain := settings.Settings{Agents: map[string]settings.Agent{traits.Name: {Kind: traits.Name}}}
			agents = append(agents, newCandidate(traits.Name, config.Config{Settings: plain}, false))
		}
	}
	return agents
}
