package config

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/vigil/vigil/internal/model/settings"
)

// isolationLayer is what one source says of isolation. Nil says nothing.
type isolationLayer struct {
	all    *bool
	agents table[*bool]
	// The rest applies to the agents of allowListKind.
	kind            *bool
	plugins, skills []string
}

func isolationOf(name string, agent settings.Agent, layers []*layer) settings.Isolation {
	result := agent.Isolation
	for _, l := range layers {
		said := l.isolation
		if agent.Kind != allowListKind {
			said.kind, said.plugins, said.skills = nil, nil, nil
		}
		if on := cmp.Or(*said.agents.at(name), said.kind, said.all); on != nil {
			result.On = *on
			if !result.On {
				result = settings.Isolation{}
			}
		}
		if said.plugins != nil {
			result.Plugins = unique(said.plugins)
		}
		if said.skills != nil {
			result.Skills = unique(said.skills)
		}
		result.On = result.On || len(result.Plugins)+len(result.Skills) > 0
	}
	return result
}

// checkAllowLists drops a project's list that would let more into an agent which
// the user isolates. For any other agent a list can only keep things out.
func (d *draft) checkAllowLists(agents []string) {
	at := slices.IndexFunc(d.layers, func(l *layer) bool { return l.untrusted })
	if at < 0 {
		return
	}
	project, trusted := d.layers[at], slices.Concat(d.layers[:at], d.layers[at+1:])
	dropIfLooser := func(key string, list *[]string, allowed []string) {
		if slices.ContainsFunc(*list, func(name string) bool { return !slices.Contains(allowed, name) }) {
			*list = nil
			d.ignore(project, key, errLoosens)
		}
	}
	for _, name := range agents {
		agent := *d.agents[name]
		if own := isolationOf(name, agent, trusted); own.On && agent.Kind == allowListKind {
			dropIfLooser(pluginsKey, &project.isolation.plugins, own.Plugins)
			dropIfLooser(skillsKey, &project.isolation.skills, own.Skills)
		}
	}
}

func isolated(v any) (*bool, error) {
	on, err := boolean(v)
	return &on, err
}

// allowedName reads the name of a plugin or skill.
func allowedName(v any) (string, error) {
	name, err := word(v)
	switch {
	case err != nil:
		return "", err
	case name == "":
		return "", errors.New(`"" is not a name; to allow nothing, omit the key or write []`)
	case strings.ContainsAny(name, `/\`) || name == "." || name == "..":
		return "", fmt.Errorf("%s is a path; give only the name that it is installed under", quote(name))
	}
	return name, nil
}
