package config

import (
	"cmp"
	"errors"
	"strings"

	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/settings"
)

// choice reads "agent" or "agent:model". Only the first colon divides: a model's name may hold more.
func (d *draft) choice(v any) (choice settings.Choice, err error) {
	written, err := word(v)
	if err != nil {
		return choice, err
	}
	name, model, _ := strings.Cut(written, ":")
	if choice.Agent, err = d.agentName(name); err == nil {
		choice.Model, err = word(model)
	}
	return choice, err
}

func setEscalation(d *draft, e entry) error {
	if e.name != string(episode.Executor) {
		return errors.New("only the executor escalates; move this under [roles.executor]")
	}
	role := d.roles.at(e.name)
	role.EscalateTo = nil
	if e.value == "" || e.value == "none" {
		return nil
	}
	choice, err := d.choice(e.value)
	if err == nil && choice.Agent == "" {
		return errors.New(`names no agent; write "agent" or "agent:model", or "none"`)
	}
	role.EscalateTo = &choice
	return err
}

// usual fills in what a choice leaves open with its agent's usual model and effort.
func (c *assignment) usual(choice settings.Choice) settings.Choice {
	usual := c.choice(choice.Agent, "")
	choice.Model, choice.Effort = cmp.Or(choice.Model, usual.Model), cmp.Or(choice.Effort, usual.Effort)
	return choice
}

// escalation drops, with a warning, a stronger choice that is the role's own.
func (d *draft) escalation(c assignment, role settings.Role) *settings.Choice {
	if role.EscalateTo == nil {
		return nil
	}
	if stronger := c.usual(*role.EscalateTo); stronger != role.Choice {
		return &stronger
	}
	d.Warnings = append(d.Warnings, `escalate_to is what the executor uses already, so nothing escalates; name a stronger one as "agent:model"`)
	return nil
}
