package machine

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vigil/vigil/adapters"
	"github.com/vigil/vigil/harness/config/agentenv"
	"github.com/vigil/vigil/internal/model/settings"
)

// Drift says why a stored run cannot behave the same here, a sentence a reason.
func Drift(s settings.Settings, registry adapters.Registry, env map[string]string) []string {
	var reasons []string
	_, missing := agentenv.Resolve(env, environments(s)...)
	for _, name := range missing {
		reasons = append(reasons, name+" was set when the run started and is not set now.")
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
		present := agentenv.Provider(env, b.adapter.Traits(), b.agent.Billing).Secrets
		if now := b.payer(settings.Environment{Secrets: present}); now != b.agent.Payer {
			reasons = append(reasons, fmt.Sprintf("Agent %s was paid for by %s, and here it would be %s.", name, describe(b.agent.Payer), describe(now)))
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
func Notes(s settings.Settings, registry adapters.Registry) []string {
	var payers, gaps []string
	capped := s.Budget.CostUSD > 0
	keyPays := false
	for _, name := range agentNames(s) {
		b, err := newBinding(name, s, registry, nil)
		if err != nil {
			continue // Drift reports it.
		}
		payers = append(payers, b.payerNote())
		keyPays = keyPays || b.agent.Payer == settings.APIKey
		if capped && s.Budget.CostByDefault {
			switch {
			case b.agent.Payer == settings.APIKey && !b.costIsKnown():
				gaps = append(gaps, fmt.Sprintf("The cap cannot see what agent %s spends, because it reports no cost: %s.", name, b.costFix()))
			case b.agent.Payer == "":
				gaps = append(gaps, fmt.Sprintf("The cap does not count agent %s, because who pays for it is not known.", name))
			}
		}
	}
	var limit string
	switch {
	case capped && s.Budget.CostByDefault:
		limit = fmt.Sprintf("Cost cap: %g USD on what API keys pay (the default for max_cost).", s.Budget.CostUSD)
	case capped:
		limit = fmt.Sprintf("Cost cap: %g USD.", s.Budget.CostUSD)
	case keyPays:
		limit = "Cost cap: none, although an API key pays."
	default:
		limit = "Cost cap: none."
	}
	return slices.Concat(payers, []string{limit}, gaps, unsetServerSecrets(s))
}

func (b binding) payerNote() string {
	if b.agent.Payer == "" {
		return fmt.Sprintf("Who pays for agent %s is not known.", b.name)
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
