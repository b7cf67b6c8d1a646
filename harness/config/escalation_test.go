package config

import (
	"strings"
	"testing"

	"github.com/vigil/vigil/harness/config/machine"
	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/settings"
)

func TestEscalationIsCastLikeAFallback(t *testing.T) {
	stronger := func(s settings.Settings) *settings.Choice { return s.Roles[episode.Executor].EscalateTo }
	const file = "agents.beta = { model = 'b', effort = 'high' }\nroles.executor.escalate_to = 'BETA'"
	s := sources{user: file, flags: "--model cheap"}.load(t).Settings
	equal(t, stronger(s), &settings.Choice{Agent: "beta", Model: "b", Effort: "high"})
	equal(t, s.Agents["beta"].Kind, "beta")
	equal(t, stronger(sources{user: file, flags: "--escalate-to none"}.load(t).Settings), (*settings.Choice)(nil))

	same := sources{flags: "--model m --escalate-to claude:m"}.load(t)
	equal(t, stronger(same.Settings), (*settings.Choice)(nil))
	equal(t, strings.Contains(strings.Join(same.Warnings, ""), "nothing escalates"), true)

	equal(t, stronger(amend(t, s, sources{flags: "--max-rounds 3"})), stronger(s))
	s = amend(t, s, sources{flags: "--escalate-to second:x/y:8b", user: "agents.second.kind = 'claude'"})
	equal(t, stronger(s), &settings.Choice{Agent: "second", Model: "x/y:8b"})
	equal(t, s.Agents["second"].Payer, machine.Unbound)
}
