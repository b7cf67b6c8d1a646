package config

import (
	"fmt"

	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/settings"
)

// Adopt works out this machine's settings for a run that came from a store, and the limits that its config sets on any such run.
// The settings are not yet bound.
func Adopt(stored settings.Settings, in Input) (_ settings.Settings, limits settings.Budget, _ error) {
	d := newDraft(in, defaults())
	if err := d.applySources(); err != nil {
		return stored, limits, err
	}
	own := d.Settings.Budget
	if limits = (settings.Budget{CostUSD: own.CostUSD, Tokens: own.Tokens, Duration: own.Duration}); own.Rounds != defaults().Settings.Budget.Rounds {
		limits.Rounds = own.Rounds
	}
	chosen := &layer{}
	for _, name := range episode.Roles() {
		role := stored.Roles[name]
		for _, choice := range role.Choices() {
			if d.agents[choice.Agent] == nil {
				return stored, limits, fmt.Errorf("the run's %s is agent %s, which is unknown here; define it under [agents] in this machine's config file", name, quote(choice.Agent))
			}
		}
		*chosen.roles.at(string(name)), *d.roles.at(string(name)) = role.Choice, role
	}
	if d.layers = append(d.layers, chosen); stored.Proof.HiddenFiles != "" && d.Settings.Proof.HiddenFiles == "" {
		return stored, limits, settings.Errorf("the run has hidden files, which no store keeps; name a copy with %s, or as hidden_files under [run] in this machine's config file", option("hidden-files"))
	}
	if d.Settings.Proof.HiddenChecks == nil {
		d.Settings.Proof.HiddenChecks = stored.Proof.HiddenChecks
	}
	if err := d.finish(); err != nil {
		return stored, limits, err
	}
	adopted := d.Settings.Adopt(stored, limits)
	// Where the run names no model or effort, this machine's usual ones apply.
	adopted.Roles = d.Settings.Roles
	return adopted, limits, nil
}
