package config

import (
	"slices"
	"strings"

	"github.com/vigil/vigil/harness/config/machine"
	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/settings"
)

// Amend applies the flags of a resume to a run's stored settings. Files are read
// only for RereadServices, and to define an agent that is new to the run, which then needs machine.BindNew.
func Amend(stored settings.Settings, in Input) (settings.Settings, error) {
	d := newDraft(in, Config{Settings: stored})
	// A list that is given again replaces the old one.
	s := &d.Settings
	for name, list := range map[string]*[]string{
		ChecksKey: &s.Checks, "run.final_checks": &s.Proof.FinalChecks, "run.hidden_checks": &s.Proof.HiddenChecks,
		"run.protect": &s.Proof.Protect, "run.junit": &s.Proof.JUnit,
	} {
		if in.Overrides.Has(name) {
			*list = nil
		}
	}
	if in.Overrides.Has(ChecksKey) {
		s.ManagerChecks = nil
	}
	if in.Overrides.RereadServices {
		var err error
		if d.Settings.Services, err = declaredServices(in); err != nil {
			return settings.Settings{}, err
		}
	}
	base := &layer{general: settings.Choice{Agent: mainAgent(stored)}}
	for name, role := range stored.Roles {
		*base.roles.at(string(name)) = role.Choice
	}
	entries := in.Overrides.entries
	if slices.ContainsFunc(entries, func(e entry) bool { return d.namesNewAgent(e, stored) }) {
		if err := d.defineFromFiles(base, stored); err != nil {
			return settings.Settings{}, err
		}
	}
	for name, agent := range stored.Agents {
		*d.agents.at(name) = agent
	}
	d.layers = []*layer{base}
	if err := d.apply(&layer{}, entries); err != nil {
		return settings.Settings{}, err
	}
	if err := d.finish(); err != nil {
		return settings.Settings{}, err
	}
	return d.Settings, nil
}

func (d *draft) namesNewAgent(e entry, stored settings.Settings) bool {
	name, isText := e.value.(string)
	name, _, _ = strings.Cut(name, ":")
	_, known := stored.Agents[d.canonicalAgent(name)]
	return (e.key == AgentKey || e.key == "roles.*.agent" || e.key == escalationKey) && isText && !known
}

// defineFromFiles takes in the agents that the run lacks, with their usual model and effort.
func (d *draft) defineFromFiles(base *layer, stored settings.Settings) error {
	files := newDraft(d.in, defaults())
	if err := files.applyFiles(); err != nil {
		return err
	}
	var names []string
	for name := range files.agents {
		if _, known := stored.Agents[name]; !known {
			names = append(names, name)
		}
	}
	files.checkAllowLists(names)
	assigned := files.assignRoles()
	for _, name := range names {
		agent := files.agent(name)
		agent.Payer = machine.Unbound
		// The flag that isolated this kind of agent is not given again on a resume.
		for _, role := range episode.Roles() {
			if peer := stored.Agents[stored.Roles[role].Agent]; peer.Kind == agent.Kind && !agent.Isolation.On {
				agent.Isolation = peer.Isolation
			}
		}
		*d.agents.at(name) = agent
		*base.models.at(name) = assigned.choice(name, "")
	}
	return nil
}

// mainAgent is the agent with the most roles; of equals, the one a run meets first.
func mainAgent(s settings.Settings) string {
	counts := map[string]int{}
	for _, role := range s.Roles {
		counts[role.Agent]++
	}
	main := ""
	for _, role := range episode.Roles() {
		if agent := s.Roles[role].Agent; counts[agent] > counts[main] {
			main = agent
		}
	}
	return main
}
