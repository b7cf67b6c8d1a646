package operator

import (
	"slices"
	"strings"

	"github.com/vigil/vigil/harness/config"
	"github.com/vigil/vigil/harness/config/machine"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/sys/proc"
)

// Agent is one that a run may name.
type Agent struct {
	Name      string
	Installed bool
	// Install is the command that installs it, if one is known.
	Install string
	// Efforts is empty if the agent takes any.
	Efforts []string
}

// Agents lists the built-in agents and then the user's own.
func (o Operator) Agents() []Agent {
	var names []string
	for _, adapter := range o.Registry {
		names = append(names, adapter.Traits().Name)
	}
	for _, name := range config.AgentNames(o.ConfigInput(config.Overrides{}, "")) {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	var agents []Agent
	for _, name := range names {
		loaded, err := config.Load(o.ConfigInput(config.Overrides{}.With(config.AgentKey, name), ""))
		if err != nil {
			continue // It has no program, or Defaults says what is wrong with the file.
		}
		for name, agent := range loaded.Settings.Agents {
			adapter, known := o.Registry.Find(agent.Kind)
			if !known || slices.ContainsFunc(agents, func(a Agent) bool { return a.Name == name }) {
				continue
			}
			traits := adapter.Traits()
			_, missing := proc.LookPath(append(agent.Argv, traits.Program)[0], o.Env["PATH"])
			agents = append(agents, Agent{Name: name, Installed: missing == nil, Install: traits.Install, Efforts: traits.Efforts})
		}
	}
	return agents
}

// Defaults are the settings of a run in the workspace, which may be empty, if nothing else is asked for.
func (o Operator) Defaults(workspace string) (_ settings.Settings, warnings []string, _ error) {
	loaded, err := config.Load(o.ConfigInput(config.Overrides{}, workspace))
	if err != nil {
		return settings.Settings{}, nil, err
	}
	bound, err := machine.Bind(loaded.Settings, loaded.CostChosen, o.Registry, o.Env)
	return bound, loaded.Warnings, err
}

// DailyCap is what the user's config lets all runs cost in a day, or zero.
func (o Operator) DailyCap() float64 {
	s, _, _ := config.LoadPolicy(o.ConfigInput(config.Overrides{}, "")) // Defaults says what is wrong with the file.
	return s.Budget.DailyUSD
}

// Acceptance says what would change for a run that took this operator's environment for its own.
func (o Operator) Acceptance(s settings.Settings) []string {
	changes := machine.Drift(s, o.Registry, o.Env)
	for i, change := range changes {
		changes[i] = strings.Replace(change, machine.Unset, " is not among them, so the run would do without it.", 1)
	}
	return changes
}
