package state

import (
	"slices"
	"time"

	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/settings"
)

// Account is whose allowance an agent draws on, as far as vigil can tell without a secret.
type Account struct {
	Agent   string         `json:"agent"`
	Payer   settings.Payer `json:"payer,omitempty"`
	BaseURL string         `json:"base_url,omitempty"`
}

// Account is the one that an agent of this run uses.
func (s *State) Account(agent string) Account {
	return Account{Agent: agent, Payer: s.Settings.Agents[agent].Payer, BaseURL: s.Settings.Agents[agent].BaseURL}
}

// SharedLimit is a provider's limit that one run has met, kept for the others.
// It is a hint: losing it costs each of them one refused episode.
type SharedLimit struct {
	Account
	// Fingerprint tells apart accounts that differ only in a worker's environment.
	Fingerprint string          `json:"mark"`
	Model       string          `json:"model,omitempty"`
	Run         string          `json:"run"`
	Found       time.Time       `json:"found"`
	Until       time.Time       `json:"until"`
	Failure     episode.Failure `json:"failure"`
	// Overage means that the provider would answer, at extra cost.
	Overage bool `json:"overage,omitempty"`
}

// LimitAdopted is the run taking an agent out of use because another run met its limit.
type LimitAdopted struct{ Hold }

func (e LimitAdopted) apply(s *State, _ time.Time) { s.Providers.hold(e.Hold) }

// LimitLifted is the run taking an agent back, as the shared limit on it is gone.
type LimitLifted struct {
	Agent string `json:"agent"`
	Model string `json:"model,omitempty"`
}

func (e LimitLifted) apply(s *State, at time.Time) {
	s.Providers.Holds = slices.DeleteFunc(s.Providers.Holds, func(h Hold) bool { return h.Liftable() && h.Agent == e.Agent && h.Model == e.Model })
	// Expire the gate rather than close it, because the run may have to wait for a slot.
	if s.AtGate(ProviderGate) {
		s.Gates.Open.Deadline = at
	}
}

// overrideLimits lets the run find out for itself, whatever others have met so far.
func (s *State) overrideLimits() {
	s.Providers.Holds = slices.DeleteFunc(s.Providers.Holds, func(h Hold) bool { return h.From != "" })
	s.Providers.Overridden = s.UpdatedAt
}
