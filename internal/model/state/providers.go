package state

import (
	"slices"
	"time"

	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/settings"
)

// Providers is which agents are out of action, and for how long.
type Providers struct {
	Holds []Hold
	// Wait is the hold that the run is sitting out.
	Wait *Hold
	// Overage is a spent usage window that nothing has been done about yet.
	Overage *Overage
	// Overridden is when the operator last said to ignore the limits that other runs had met.
	Overridden time.Time

	paidFailures map[agentInRole]int
}

type agentInRole struct {
	agent, model string
	role         episode.Role
}

func seat(choice settings.Choice, role episode.Role) agentInRole {
	return agentInRole{choice.Agent, choice.Model, role}
}

// PaidFailures counts the episodes of an agent in a role that have failed at a cost since it last ended a turn.
func (p Providers) PaidFailures(choice settings.Choice, role episode.Role) int {
	return p.paidFailures[seat(choice, role)]
}

// Overage is an agent that answered at extra cost.
type Overage struct {
	settings.Choice
	ResetAt time.Time
}

// Hold keeps one agent and model out of use. It outlasts Until, to count the
// attempts, and ends with a success.
type Hold struct {
	Agent string `json:"agent"`
	Model string `json:"model,omitempty"`
	// Role is set when the trouble is that role's alone.
	Role    episode.Role    `json:"role,omitempty"`
	Failure episode.Failure `json:"failure"`
	Attempt int             `json:"attempt,omitempty"`
	// Since is when the waiting began.
	Since time.Time `json:"since,omitzero"`
	// Until is when to try again; zero is when the operator says so.
	Until time.Time `json:"until,omitzero"`
	// Exhausted means that the retries are used up: with no other agent, a gate opens.
	Exhausted bool `json:"exhausted,omitempty"`
	// From is the run that met the limit, if it was not this one.
	From string `json:"from,omitempty"`
}

// Shareable reports a provider's limit with an end, which other runs can wait for too.
func (h Hold) Shareable() bool {
	return !h.Until.IsZero() && (h.Failure.Kind == episode.RateLimit || (h.Failure.Kind == episode.Quota && !h.Failure.ResetAt.IsZero()))
}

// Liftable reports a hold that ends with its shared limit. A run's own backoff
// does not: it is short, and has to keep count of the attempts.
func (h Hold) Liftable() bool {
	return h.From != "" || (h.Shareable() && (h.Exhausted || !h.Failure.ResetAt.IsZero()))
}

// Covers reports whether the hold is on this choice in this role.
func (h Hold) Covers(choice settings.Choice, role episode.Role) bool {
	return h.Agent == choice.Agent && h.Model == choice.Model && (h.Role == "" || h.Role == role)
}

// Who names the agent, and the run that it refused if that was another.
func (h Hold) Who() string {
	if h.From == "" {
		return h.Agent
	}
	return h.Agent + " (in run " + h.From + ")"
}

func (p *Providers) markAnswered(choice settings.Choice, role episode.Role) {
	p.Holds = slices.DeleteFunc(p.Holds, func(h Hold) bool { return h.Covers(choice, role) })
	delete(p.paidFailures, seat(choice, role))
}

func (p *Providers) hold(next Hold) {
	p.Holds = append(slices.DeleteFunc(p.Holds, func(h Hold) bool {
		return h.Agent == next.Agent && h.Model == next.Model && h.Role == next.Role
	}), next)
}

// expireHolds frees every agent, but keeps count of the attempts.
func (p *Providers) expireHolds(at time.Time) {
	for i, hold := range p.Holds {
		if hold.Until.After(at) {
			p.Holds[i].Until = at
		}
	}
}

// reset gives every agent a fresh chance.
func (p *Providers) reset() {
	p.Holds, p.Wait = nil, nil
	clear(p.paidFailures)
}

// Held is the decision taken on a failure or an overage.
type Held struct{ Hold }

func (e Held) apply(s *State, _ time.Time) {
	s.Providers.hold(e.Hold)
	if s.Providers.Overage != nil {
		s.Providers.Overage = nil
		return
	}
	s.Episodes.Attempts.Failure = nil
}

// WaitStarted is the run starting to sit out a hold.
type WaitStarted struct{ Hold }

func (e WaitStarted) apply(s *State, _ time.Time) { s.Providers.Wait = &e.Hold }

// WaitEnded is the run going on after a wait.
type WaitEnded struct{}

func (WaitEnded) apply(s *State, _ time.Time) { s.Providers.Wait = nil }
