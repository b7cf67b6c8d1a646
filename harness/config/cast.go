package config

import (
	"cmp"

	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/settings"
)

// cast says which agent plays each role, and with which model and effort.
type cast struct {
	agents map[episode.Role]string
	// main is the agent that the top layer's general model and effort belong to.
	main string
	// offers runs from the weakest to the strongest.
	offers []offer
}

// offer is a model and effort tied to the agent that was in force where they
// were set, so that no other agent inherits them.
type offer struct {
	settings.Choice
	// role is empty when the offer is to every role.
	role episode.Role
}

func (d *draft) cast() cast {
	c := cast{agents: map[episode.Role]string{}}
	main := d.firstInstalled()
	for _, role := range episode.Roles() {
		c.agents[role] = main
	}
	for _, l := range d.layers {
		main = cmp.Or(l.general.Agent, main)
		for _, role := range episode.Roles() {
			c.agents[role] = cmp.Or(l.roles.at(string(role)).Agent, l.general.Agent, c.agents[role])
		}
		for name, choice := range l.models {
			c.offer(name, *choice, "")
		}
		c.main = cmp.Or(l.general.Agent, c.soleAgent(), main)
		c.offer(c.main, l.general, "")
		for _, role := range episode.Roles() {
			c.offer(c.agents[role], *l.roles.at(string(role)), role)
		}
	}
	return c
}

func (c *cast) offer(agent string, choice settings.Choice, role episode.Role) {
	choice.Agent = agent
	c.offers = append(c.offers, offer{choice, role})
}

// soleAgent is the agent that plays every role, if one does.
func (c *cast) soleAgent() string {
	sole := c.agents[episode.Manager]
	for _, agent := range c.agents {
		if agent != sole {
			return ""
		}
	}
	return sole
}

// choice gives an agent the strongest model and effort on offer to it.
func (c *cast) choice(agent string, role episode.Role) settings.Choice {
	choice := settings.Choice{Agent: agent}
	for _, o := range c.offers {
		if o.Agent == agent && (o.role == "" || o.role == role) {
			choice.Model, choice.Effort = cmp.Or(o.Model, choice.Model), cmp.Or(o.Effort, choice.Effort)
		}
	}
	return choice
}

// role fills in a role's choices, and drops a fallback that repeats an earlier one.
func (c *cast) role(name episode.Role, role settings.Role) settings.Role {
	choices := []settings.Choice{c.choice(c.agents[name], name)}
	for _, fallback := range role.Fallback {
		choices = append(choices, c.usual(fallback))
	}
	choices = unique(choices)
	role.Choice, role.Fallback = choices[0], nil
	role.Fallback = append(role.Fallback, choices[1:]...)
	return role
}
