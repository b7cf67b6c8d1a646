package machine

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vigil/vigil/harness/config/agentenv"
	"github.com/vigil/vigil/internal/model/settings"
)

// DefaultCostUSD caps a run that an API key pays for when nobody chose a cap.
const DefaultCostUSD = 50

// payer asks the adapter who pays, given the agent's variables and any extra ones.
func (b binding) payer(extra ...settings.Environment) settings.Payer {
	env, _ := agentenv.Resolve(b.env, append(extra, b.run.Env, b.agent.Env)...)
	payer := b.adapter.Payer(b.agent, env)
	if payer == "" && len(b.adapter.Traits().Keys) == 0 {
		// With no key to look for, only the billing setting can say.
		return b.agent.Billing
	}
	return payer
}

// keys lists the API keys that the agent gets, by whatever route.
func (b binding) keys() []string {
	keys := slices.DeleteFunc(slices.Concat(b.run.Env.Secrets, b.agent.Env.Secrets), func(name string) bool {
		return !agentenv.Matches(b.adapter.Traits().Keys, name)
	})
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

func (b binding) costIsKnown() bool {
	traits := b.adapter.Traits()
	return traits.ReportsCost || traits.ReportsTokens && b.agent.Price != nil
}

// costFix says how to bound an agent whose cost is not known.
func (b binding) costFix() string {
	if b.adapter.Traits().ReportsTokens {
		return fmt.Sprintf("set price = { input = ..., output = ... } under [agents.%s] in your config file", b.name)
	}
	return otherLimits
}

const otherLimits = "limit the run by its rounds, its duration or a deadline"

// checkBudget refuses a chosen cap that this agent's spending would slip past.
func (b binding) checkBudget() error {
	budget := b.run.Budget
	if budget.CostUSD > 0 && !budget.CostByDefault && !b.costIsKnown() {
		return settings.Errorf("the cost cap of %g USD cannot be enforced, because agent %s reports no cost; %s (%s 0 lifts the cap)",
			budget.CostUSD, b.name, b.costFix(), settings.Option("max-cost"))
	}
	if budget.Tokens > 0 && !b.adapter.Traits().ReportsTokens {
		return settings.Errorf("the cap of %d tokens cannot be enforced, because agent %s reports no tokens; %s (%s 0 lifts the cap)",
			budget.Tokens, b.name, otherLimits, settings.Option("max-tokens"))
	}
	return nil
}
