package config

import (
	"cmp"

	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/settings"
)

// assignment says which agent has each role, and with which model and effort.
type assignment struct {
	agents map[episode.Role]string
	// main is the agent that the top layer's general model and effort belong to.
	main string
	// preferences runs from the lowest precedence to the highest.
	preferences []preference
}

// preference is a model and effort for the agent that was in force where they were set, so that no other agent inherits them.
type preference struct {
	settings.Choice
	// role is empty for every role.
	role episode.Role
}

func (d *draft) assignRoles() assignment {
	c := assignment{agents: map[episode.Role]string{}}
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
			c.prefer(name, *choice, "")
		}
		c.main = cmp.Or(l.general.Agent, c.soleAgent(), main)
		c.prefer(c.main, l.general, "")
		for _, role := range episode.Roles() {
			c.prefer(c.agents[role], *l.roles.at(string(role)), role)
		}
	}
	return c
}

func (c *assignment) prefer(agent string, choice settings.Choice, role episode.Role) {
	choice.Agent = agent
	c.preferences = append(c.preferences, preference{choice, role})
}

// soleAgent is the agent that plays every role, if one does.
func (c *assignment) soleAgent() string {
	sole := c.agents[episode.Manager]
	for _, agent := range c.agents {
		if agent != sole {
			return ""
		}
	}
	return sole
}

// choice gives an agent the model and effort of the highest precedence.
func (c *assignment) choice(agent string, role episode.Role) settings.Choice {
	choice := settings.Choice{Agent: agent}
	for _, o := range c.preferences {
		if o.Agent == agent && (o.role == "" || o.role == role) {
			choice.Model, choice.Effort = cmp.Or(o.Model, choice.Model), cmp.Or(o.Effort, choice.Effort)
		}
	}
	return choice
}

// role fills in a role's choices, and drops a fallback that repeats an earlier one.
func (c *assignment) role(name episode.Role, role settings.Role) settings.Role {
	choices := []settings.Choice{c.choice(c.agents[name], name)}
	for _, fallback := range role.Fallback {
		choices = append(choices, c.usual(fallback))
	}
	choices = unique(choices)
	role.Choice, role.Fallback = choices[0], append([]settings.Choice(nil), choices[1:]...)
	return role
}
