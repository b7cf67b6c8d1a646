package machine

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vigil/vigil/adapters"
	"github.com/vigil/vigil/harness/config/agentenv"
	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/text/match"
)

// localServer is where Ollama and LM Studio listen. Any other address on this machine may be a gateway to a provider that charges.
var localServer = match.Regexp(`^https?://(localhost|127\.0\.0\.1|\[::1\]):(11434|1234)(/|$)`)

// BillOf asks an adapter who pays for a model, given the variables that the agent gets.
func BillOf(adapter adapters.Adapter, agent settings.Agent, model string, env map[string]string) adapters.Bill {
	bill := adapter.Bill(agent, model, env)
	if agent.Billing == settings.Local || (agent.Billing == "" && localServer().MatchString(bill.Endpoint)) {
		bill.Payer = settings.Local
	}
	return bill
}

// bills has one for each model that the agent may use in the run, given its variables and any extra ones.
func (b binding) bills(extra ...settings.Environment) []adapters.Bill {
	env, _ := agentenv.Resolve(b.env, append(extra, b.run.Env, b.agent.Env)...)
	return b.billsIn(env)
}

// traits is the adapter's, with the variables that the account's configuration calls for.
func (b binding) traits() adapters.Traits {
	traits := b.adapter.Traits()
	for _, bill := range b.billsIn(b.env) {
		traits.Keys = slices.Concat(traits.Keys, agentenv.Harmless(bill.Keys))
		traits.Variables = slices.Concat(traits.Variables, agentenv.Harmless(bill.Variables), agentenv.Harmless(bill.Keys))
	}
	return traits
}

func (b binding) billsIn(env map[string]string) (bills []adapters.Bill) {
	var models []string
	for _, role := range episode.Roles() {
		for _, choice := range b.run.Roles[role].Choices() {
			if choice.Agent == b.name && !slices.Contains(models, choice.Model) {
				models = append(models, choice.Model)
			}
		}
	}
	if models == nil {
		models = []string{""}
	}
	for _, model := range models {
		bills = append(bills, BillOf(b.adapter, b.agent, model, env))
	}
	return bills
}

// payer is the one among the agent's bills that is likeliest to cost money.
func (b binding) payer(extra ...settings.Environment) settings.Payer {
	order := []settings.Payer{settings.Local, settings.Subscription, "", settings.APIKey}
	return slices.MaxFunc(b.bills(extra...), func(x, y adapters.Bill) int { return slices.Index(order, x.Payer) - slices.Index(order, y.Payer) }).Payer
}

// keys lists the API keys that the agent gets, by whatever route.
func (b binding) keys() []string {
	known := b.traits().Keys
	keys := slices.DeleteFunc(slices.Concat(b.run.Env.Secrets, b.agent.Env.Secrets), func(name string) bool { return !agentenv.Matches(known, name) })
	slices.Sort(keys)
	return slices.Compact(keys)
}

func (b binding) checkKeysWithheld() error {
	if keys := b.keys(); b.agent.Billing == settings.Subscription && len(keys) > 0 {
		return fmt.Errorf(`agent %s has billing = "subscription", but a pass list would hand it %s; take that out of pass, or unset it`, b.name, keys[0])
	}
	return nil
}

func (b binding) checkBilling() error {
	traits := b.adapter.Traits()
	switch {
	case b.agent.Billing == settings.APIKey && b.agent.Payer != settings.APIKey:
		fix := "give it one"
		if len(traits.Keys) > 0 {
			fix = "set " + strings.Join(traits.Keys, " or ")
		}
		return fmt.Errorf(`agent %s has billing = "api_key", but no API key would pay; %s, or change billing`, b.name, fix)
	case b.agent.Billing == settings.Subscription && b.agent.Payer == settings.APIKey:
		fix := "sign in to a subscription"
		if traits.Login != "" {
			fix += " (" + traits.Login + ")"
		}
		return fmt.Errorf(`agent %s has billing = "subscription", but it would still bill an API key; %s, or change billing`, b.name, fix)
	}
	return nil
}

const otherLimits = "limit the run by its rounds, its duration or a deadline"

// checkBudget refuses a chosen cap that this agent's spending would slip past.
func (b binding) checkBudget() error {
	budget := b.run.Budget
	if budget.CostUSD > 0 && !budget.CostByDefault && !b.adapter.Traits().ReportsTokens && b.agent.Billing != settings.Local {
		return settings.Errorf("the cost cap of %g USD cannot be enforced, because agent %s reports no cost; %s (%s 0 lifts the cap)",
			budget.CostUSD, b.name, otherLimits, settings.Option("max-cost"))
	}
	if budget.Tokens > 0 && !b.adapter.Traits().ReportsTokens {
		return settings.Errorf("the cap of %d tokens cannot be enforced, because agent %s reports no tokens; %s (%s 0 lifts the cap)",
			budget.Tokens, b.name, otherLimits, settings.Option("max-tokens"))
	}
	return nil
}
