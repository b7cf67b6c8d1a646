package runtree

import (
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/settings"
)

const limitsDir = serveDir + "/limits"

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
// It is a hint: losing it costs each of them one refused call.
type SharedLimit struct {
	Account
	// Mark tells apart the accounts that only a worker's environment can.
	Mark    string          `json:"mark"`
	Model   string          `json:"model,omitempty"`
	Run     string          `json:"run"`
	Found   time.Time       `json:"found"`
	Until   time.Time       `json:"until"`
	Failure episode.Failure `json:"failure"`
	// Overage means that the provider would answer, at extra cost.
	Overage bool `json:"overage,omitempty"`
}

func (l SharedLimit) file() string {
	return limitsDir + "/" + pathKey(strings.Join([]string{l.Agent, string(l.Payer), l.BaseURL, l.Mark, l.Model}, "\x00")) + ".json"
}

// ShareLimit replaces what was known of that account and model.
func (h *Home) ShareLimit(limit SharedLimit) error {
	data, err := json.Marshal(limit)
	if err != nil {
		return err
	}
	if err := h.dir.MkdirAll(limitsDir); err != nil {
		return err
	}
	return h.dir.WriteCache(limit.file(), data)
}

// LiftLimit forgets a limit.
func (h *Home) LiftLimit(limit SharedLimit) error { return h.dir.Remove(limit.file()) }

// SharedLimits lists the limits that can be read, past ones included.
func (h *Home) SharedLimits() []SharedLimit {
	names, _ := h.dir.List(limitsDir)
	var limits []SharedLimit
	for _, name := range names {
		var limit SharedLimit
		data, err := h.dir.ReadFile(limitsDir+"/"+name, maxFileSize)
		if err == nil && json.Unmarshal(data, &limit) == nil && limit.file() == limitsDir+"/"+name {
			limits = append(limits, limit)
		}
	}
	return limits
}

// LimitHeeded is the run taking an agent out of use on another run's word.
type LimitHeeded struct{ Hold }

func (LimitHeeded) name() string                  { return "limit_heeded" }
func (e LimitHeeded) apply(s *State, _ time.Time) { s.hold(e.Hold) }

// LimitLifted is the run taking an agent back, as the shared limit on it is gone.
type LimitLifted struct {
	Agent string `json:"agent"`
	Model string `json:"model,omitempty"`
}

func (LimitLifted) name() string { return "limit_lifted" }
func (e LimitLifted) apply(s *State, at time.Time) {
	s.Holds = slices.DeleteFunc(s.Holds, func(h Hold) bool { return h.Liftable() && h.Agent == e.Agent && h.Model == e.Model })
	// The gate's time is up, rather than the gate gone, because the run may have to wait for a slot.
	if s.Gate != nil && s.Gate.Kind == ProviderGate {
		s.Gate.Deadline = at
	}
}

func (e LimitLifted) String() string {
	return "the limit on " + e.Agent + " has lifted"
}

// overrideLimits lets the run find out for itself, whatever others have met so far.
func (s *State) overrideLimits() {
	s.Holds = slices.DeleteFunc(s.Holds, func(h Hold) bool { return h.From != "" })
	s.Overridden = s.UpdatedAt
}
