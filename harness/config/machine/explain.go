package machine

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/vigil/vigil/adapters"
	"github.com/vigil/vigil/adapters/price"
	"github.com/vigil/vigil/harness/config/agentenv"
	"github.com/vigil/vigil/internal/model/settings"
)

// Drift says why a stored run cannot behave the same here, a sentence a reason.
func Drift(s settings.Settings, registry adapters.Registry, env map[string]string) []string {
	var reasons []string
	_, missing := agentenv.Resolve(env, environments(s)...)
	for _, name := range missing {
		reasons = append(reasons, name+Unset)
	}
	for _, name := range agentNames(s) {
		b, err := newBinding(name, s, registry, env)
		if err != nil {
			reasons = append(reasons, fmt.Sprintf("This version of vigil has no agent of kind %q.", s.Agents[name].Kind))
			continue
		}
		if argv := b.agent.Argv; len(argv) > 0 && !runnable(argv[0]) {
			reasons = append(reasons, fmt.Sprintf("The program of agent %s, %s, is gone.", name, argv[0]))
		}
		present := agentenv.Provider(env, b.traits(), b.agent.Billing).Secrets
		if now := b.payer(settings.Environment{Secrets: present}); now != b.agent.Payer {
			reasons = append(reasons, fmt.Sprintf("Agent %s is to be paid for by %s, and with these variables it would be by %s.", name, describe(b.agent.Payer), describe(now)))
		}
	}
	return reasons
}

// Withheld lists, in order, the variables that look like credentials and that no agent gets.
func Withheld(s settings.Settings, env map[string]string) []string {
	given, _ := agentenv.Resolve(env, environments(s)...)
	var names []string
	for name, value := range env {
		if _, ok := given[name]; !ok && value != "" && (agentenv.SecretName(name) || agentenv.SecretValue(value)) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// Notes is what the operator should know of bound settings before money is spent.
func Notes(s settings.Settings, registry adapters.Registry, env map[string]string) []string {
	var payers, gaps []string
	metered, keyPays := false, false
	for _, name := range agentNames(s) {
		b, err := newBinding(name, s, registry, env)
		if err != nil {
			continue // Drift reports it.
		}
		payers, gaps = append(payers, b.payerNote()), append(gaps, b.priceNotes()...)
		metered = metered || (b.agent.Payer.Metered() && b.adapter.Traits().ReportsTokens)
		keyPays = keyPays || b.agent.Payer == settings.APIKey
	}
	limit := "Cost cap: none"
	switch {
	case s.Budget.CostUSD > 0 && s.Budget.CostByDefault:
		limit = fmt.Sprintf("Cost cap: %g USD on all but subscriptions and local models (the default for max_cost)", s.Budget.CostUSD)
	case s.Budget.CostUSD > 0:
		limit = fmt.Sprintf("Cost cap: %g USD", s.Budget.CostUSD)
	case keyPays:
		limit += ", although an API key pays"
	}
	if metered && s.Budget.DailyUSD > 0 {
		limit += fmt.Sprintf("; %g USD a day for all runs together (max_daily_cost)", s.Budget.DailyUSD)
	}
	return slices.Concat(payers, []string{limit + "."}, gaps, unsetServerSecrets(s))
}

// priceNotes says where the caps rest on a guess, or cannot hold.
func (b binding) priceNotes() (notes []string) {
	switch traits := b.adapter.Traits(); {
	case !b.agent.Payer.Metered() || traits.StopsAtCost:
		return nil
	case !traits.ReportsTokens:
		return []string{fmt.Sprintf("No cap can see what agent %s spends, because it reports no usage: %s.", b.name, otherLimits)}
	}
	for _, bill := range b.bills() {
		if rate := price.For(b.agent, bill.Payer, bill.Model); rate.Guessed && bill.Payer.Metered() {
			notes = append(notes, fmt.Sprintf("vigil knows no price for %s of agent %s. Unless the agent reports its cost, that is estimated at %g and %g USD a million tokens in and out; "+
				"to correct that, set price = { input = ..., output = ... } under [agents.%[2]s].", cmp.Or(bill.Model, "the model"), b.name, rate.Price.Input, rate.Price.Output))
		}
	}
	return slices.Compact(notes)
}

func (b binding) payerNote() string {
	switch b.agent.Payer {
	case "":
		return fmt.Sprintf("Who pays for agent %s is not known.", b.name)
	case settings.Local:
		return fmt.Sprintf("Agent %s uses a local model, which costs nothing.", b.name)
	}
	payer := describe(b.agent.Payer)
	if keys := b.keys(); b.agent.Payer == settings.APIKey && len(keys) > 0 {
		payer += " (" + strings.Join(keys, ", ") + ")"
	}
	return fmt.Sprintf("Agent %s is paid for by %s.", b.name, payer)
}

func unsetServerSecrets(s settings.Settings) []string {
	var notes []string
	parts := environments(s)
	for _, server := range s.MCP {
		for _, name := range server.Pass {
			if !slices.ContainsFunc(parts, func(part settings.Environment) bool { return slices.Contains(part.Secrets, name) }) {
				notes = append(notes, fmt.Sprintf("MCP server %s needs %s, which is not set.", server.Name, name))
			}
		}
	}
	return notes
}

func describe(payer settings.Payer) string {
	switch payer {
	case settings.APIKey:
		return "an API key"
	case settings.Subscription:
		return "a subscription"
	case settings.Local:
		return "nobody, as its model is local"
	default:
		return "an unknown payer"
	}
}

func environments(s settings.Settings) []settings.Environment {
	parts := []settings.Environment{s.Env}
	for _, agent := range s.Agents {
		parts = append(parts, agent.Env)
	}
	return parts
}

// Unset follows the name of a variable that Drift finds missing.
const Unset = " was set when the run started and is not set now."
