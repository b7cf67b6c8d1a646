package config

import (
	"encoding/json"
	"testing"

	"github.com/vigil/vigil/harness/config/machine"
	"github.com/vigil/vigil/internal/model/settings"
)

func storedRun(t *testing.T) settings.Settings {
	t.Helper()
	s := sources{
		user:  "roles.auditor.fallback=['gamma:g']\nmcp.x.command='x'",
		flags: "--model m --effort high --executor-agent beta --executor-model b --check old --claude-allowed-skill s --until 7am",
	}.load(t).Settings
	s.Budget.CostUSD, s.Budget.CostByDefault = 50, true
	return s
}

func amend(t *testing.T, stored settings.Settings, s sources) settings.Settings {
	t.Helper()
	before, _ := json.Marshal(stored)
	amended, err := Amend(stored, s.input(t))
	equal(t, err, nil)
	after, _ := json.Marshal(stored)
	equal(t, string(after), string(before))
	return amended
}

func TestOnlyFlagsAmendARun(t *testing.T) {
	stored := storedRun(t)
	equal(t, amend(t, stored, sources{user: "broken", project: "broken", variables: "VIGIL_MAX_ROUNDS=3 PATH=", flags: "--executor-agent BETA"}), stored)

	s := amend(t, stored, sources{flags: "--check new --max-cost 0 --max-rounds 99 --until none --claude-isolation=false"})
	equal(t, s.Checks, []string{"new"})
	equal(t, s.Budget, settings.Budget{Rounds: 99, DailyUSD: 200})
	equal(t, s.Agents["claude"].Isolation, settings.Isolation{})
}

func TestAmendingAgentsAndModels(t *testing.T) {
	for flags, want := range map[string]string{
		"--model n":             "claude:n:high beta:b claude:n:high>gamma:g claude:n:high",
		"--agent beta":          "beta beta:b beta>gamma:g beta",
		"--manager-agent gamma": "gamma beta:b claude:m:high>gamma:g claude:m:high",
	} {
		equal(t, castOf(amend(t, storedRun(t), sources{flags: flags})), want)
	}
}

func TestFilesDefineOnlyANewAgent(t *testing.T) {
	stored := storedRun(t)
	s := amend(t, stored, sources{flags: "--executor-agent second", user: `
run = { max_rounds = 3, checks = ["extra"], billing = "subscription" }
agents.claude.base_url = "http://changed.test"
agents.second = { kind = "claude", model = "own" }`})
	equal(t, castOf(s), "claude:m:high second:own claude:m:high>gamma:g claude:m:high")
	equal(t, s.Agents, map[string]settings.Agent{
		"claude": stored.Agents["claude"],
		"gamma":  stored.Agents["gamma"],
		"second": {Kind: "claude", Billing: settings.Subscription, Payer: machine.Unbound, Isolation: stored.Agents["claude"].Isolation},
	})
	equal(t, s.Budget, stored.Budget)
	equal(t, s.Checks, stored.Checks)

	_, err := Amend(stored, sources{flags: "--agent btea"}.input(t))
	fails(t, err, `--agent: unknown agent "btea"; did you mean "beta"?`)
}
