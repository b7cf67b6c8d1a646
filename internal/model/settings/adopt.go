package settings

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"
)

// StoreInterval is how often to ask a store for news.
func (s Settings) StoreInterval() time.Duration { return cmp.Or(s.StorePoll, 5*time.Second) }

// Adopt gives a machine's own settings with the task of a run that came from a store. That may choose among the
// machine's agents, and tighten. All that grants a power stays the machine's, and limits caps the run's budget.
func (s Settings) Adopt(stored Settings, limits Budget) Settings {
	next := s
	next.Checks, next.ManagerChecks, next.CheckTimeout, next.Setup, next.Services = stored.Checks, stored.ManagerChecks, stored.CheckTimeout, stored.Setup, stored.Services
	next.Metric, next.Parallel, next.Attempts, next.ReviewPlan = stored.Metric, stored.Parallel, stored.Attempts, stored.ReviewPlan
	next.QuestionTimeout, next.ConfirmCompletion = stored.QuestionTimeout, s.ConfirmCompletion || stored.ConfirmCompletion
	next.Proof = stored.Proof
	next.Proof.HiddenFiles, next.Proof.HiddenIn = s.Proof.HiddenFiles, s.Proof.HiddenIn
	next.Proof.JUnit = keep(stored.Proof.JUnit, func(pattern string) bool { return staysInside(pattern) || slices.Contains(s.Proof.JUnit, pattern) })
	next.Budget = stored.Budget.within(limits)
	next.Budget.DailyUSD = s.Budget.DailyUSD

	if stored.Mode == ReadOnly || (stored.Mode != FullAccess && s.Mode == FullAccess) {
		next.Mode = map[bool]Mode{true: ReadOnly, false: WorkspaceWrite}[stored.Mode == ReadOnly]
	}
	next.Policy.Web, next.Policy.NoHardline = s.Policy.Web && stored.Policy.Web, s.Policy.NoHardline && stored.Policy.NoHardline
	next.Policy.Rules = slices.Concat(s.Policy.Rules, keep(stored.Policy.Rules, func(rule Rule) bool {
		return (rule.Decision == Ask || rule.Decision == Deny) && !slices.Contains(s.Policy.Rules, rule)
	}))
	next.Sandbox.AuditReadOnly = s.Sandbox.AuditReadOnly || stored.Sandbox.AuditReadOnly
	if own, theirs := s.Sandbox.Network, stored.Sandbox.Network; theirs != nil {
		next.Sandbox.Network = new(append([]string{}, keep(*theirs, func(host string) bool { return own == nil || slices.Contains(*own, host) })...))
	}

	next.Roles, next.Agents = maps.Clone(s.Roles), maps.Clone(s.Agents)
	for name := range s.Roles {
		if role := stored.Roles[name]; !slices.ContainsFunc(role.Choices(), func(c Choice) bool { return s.Agents[c.Agent].Kind == "" }) {
			next.Roles[name] = role
		}
	}
	for name, agent := range s.Agents {
		if theirs := stored.Agents[name].Isolation; theirs.On && !agent.Isolation.On {
			agent.Isolation = theirs
			next.Agents[name] = agent
		}
	}
	return next
}

func keep[T any](items []T, wanted func(T) bool) (kept []T) {
	for _, item := range items {
		if wanted(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

func staysInside(pattern string) bool {
	return !strings.HasPrefix(pattern, "/") && !strings.Contains(pattern, "..") && !strings.ContainsAny(pattern, `:\~`)
}

func (b Budget) within(limits Budget) Budget {
	if limits.CostUSD > 0 && (b.Cap() == 0 || b.Cap() > limits.CostUSD) {
		b.CostUSD, b.CostByDefault = limits.CostUSD, false
	}
	b.Rounds, b.Tokens, b.Duration = lower(b.Rounds, limits.Rounds), lower(b.Tokens, limits.Tokens), lower(b.Duration, limits.Duration)
	return b
}

// WithChanges takes over each limit that a machine may lower, if it differs between two other budgets.
func (b Budget) WithChanges(was, now Budget) Budget {
	if was.CostUSD != now.CostUSD || was.CostByDefault != now.CostByDefault {
		b.CostUSD, b.CostByDefault = now.CostUSD, now.CostByDefault
	}
	b.Rounds, b.Tokens, b.Duration = changed(b.Rounds, was.Rounds, now.Rounds), changed(b.Tokens, was.Tokens, now.Tokens), changed(b.Duration, was.Duration, now.Duration)
	return b
}

func changed[T comparable](value, was, now T) T {
	if was != now {
		return now
	}
	return value
}

// lower takes zero for no limit.
func lower[T ~int | ~int64](a, b T) T { return min(cmp.Or(a, b), cmp.Or(b, a)) }

// ForChild leaves out what only a whole run does.
func (s Settings) ForChild() Settings {
	s.Parallel, s.Attempts, s.ReviewPlan, s.ConfirmCompletion, s.KeepAwake = 0, 0, false, false, false
	s.Notify, s.Proof.FinalChecks, s.Proof.HiddenChecks = Notify{}, nil, nil
	s.Hooks = slices.DeleteFunc(slices.Clone(s.Hooks), func(hook Hook) bool { return hook.Event == StopHook })
	return s
}

// Portable leaves out what only the machine that has the settings may decide.
func (s Settings) Portable() Settings {
	s.Env, s.Pass, s.Set, s.Shell, s.Hooks, s.MCP, s.Notify = Environment{}, nil, nil, Shell{}, nil, nil, Notify{}
	s.Sandbox = Sandbox{AuditReadOnly: s.Sandbox.AuditReadOnly, Network: s.Sandbox.Network}
	s.Policy.Rules = keep(s.Policy.Rules, func(rule Rule) bool { return rule.Decision != Allow })
	s.Agents = maps.Clone(s.Agents)
	for name, agent := range s.Agents {
		s.Agents[name] = Agent{Kind: agent.Kind, Isolation: agent.Isolation, Payer: agent.Payer}
	}
	return s
}
