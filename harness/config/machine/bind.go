// Package machine binds settings to this machine: where each program is, which
// variables it gets and who pays. A bound run either behaves the same from
// another environment or can say why not. No function changes its arguments.
package machine

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/vigil/vigil/adapters"
	"github.com/vigil/vigil/harness/config/agentenv"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/sys/proc"
)

// Unbound is the payer of an agent that has joined a stored run and awaits BindNew.
const Unbound settings.Payer = "unbound"

// Bind prepares the settings of a new run. CostChosen says that the cost cap,
// even one of zero, is the user's own.
func Bind(s settings.Settings, costChosen bool, registry adapters.Registry, env map[string]string) (settings.Settings, error) {
	// Set even while there is no cap, so that a key which turns up later gets one.
	s.Budget.CostByDefault = !costChosen && (s.Budget.CostUSD == 0 || s.Budget.CostByDefault)
	s.Env = SharedEnv(env, s)
	return bindEach(s, registry, env, binding.bind)
}

// BindNew binds the agents that an amendment brought in, and checks the budget
// again. The other agents keep their program and variables.
func BindNew(s settings.Settings, registry adapters.Registry, env map[string]string) (settings.Settings, error) {
	return bindEach(s, registry, env, func(b binding) (settings.Agent, error) {
		if b.agent.Payer == Unbound || len(b.agent.Argv) == 0 || !filepath.IsAbs(b.agent.Argv[0]) {
			return b.bind()
		}
		// Its roles may have changed, and with them its MCP servers.
		b.agent.Env.Secrets = b.withServerSecrets(b.agent.Env.Secrets)
		// So may its models, and with them the variables that it needs and its payer. Without its keys at hand, that is left to the worker to find.
		b.agent.Env = b.withConfiguredVariables()
		if _, missing := agentenv.Resolve(b.env, b.run.Env, b.agent.Env); missing == nil && b.payer().Metered() != b.agent.Payer.Metered() {
			b.agent.Payer = b.payer()
		}
		return b.agent, b.checkKeysWithheld()
	})
}

// Rebind accepts the present environment in place of the stored one.
func Rebind(s settings.Settings, registry adapters.Registry, env map[string]string) (settings.Settings, error) {
	s.Env = SharedEnv(env, s)
	return bindEach(s, registry, env, func(b binding) (settings.Agent, error) {
		if argv := b.agent.Argv; len(argv) > 0 && !runnable(argv[0]) {
			b.agent.Argv = slices.Concat([]string{filepath.Base(argv[0])}, argv[1:])
		}
		return b.bind()
	})
}

// binding is one agent of a run, in the present environment.
type binding struct {
	name    string
	agent   settings.Agent
	adapter adapters.Adapter
	run     settings.Settings
	env     map[string]string
}

func newBinding(name string, s settings.Settings, registry adapters.Registry, env map[string]string) (binding, error) {
	agent := s.Agents[name]
	adapter, ok := registry.Find(agent.Kind)
	if !ok {
		return binding{}, settings.Errorf("agent %s is of kind %q, which this version of vigil does not have; choose another with %s", name, agent.Kind, settings.Option("agent"))
	}
	return binding{name: name, agent: agent, adapter: adapter, run: s, env: env}, nil
}

func agentNames(s settings.Settings) []string { return slices.Sorted(maps.Keys(s.Agents)) }

func bindEach(s settings.Settings, registry adapters.Registry, env map[string]string, bind func(binding) (settings.Agent, error)) (settings.Settings, error) {
	s.Agents = maps.Clone(s.Agents)
	for _, name := range agentNames(s) {
		b, err := newBinding(name, s, registry, env)
		if err != nil {
			return settings.Settings{}, err
		}
		if s.Agents[name], err = bind(b); err != nil {
			return settings.Settings{}, err
		}
		if err := b.checkBudget(); err != nil {
			return settings.Settings{}, err
		}
		payer := s.Agents[name].Payer
		mayCost := payer.Metered() || (payer == settings.Subscription && s.Retry.AllowOverage)
		if payer == settings.APIKey || (mayCost && b.adapter.Traits().ReportsTokens) {
			s.Budget.CostUSD = s.Budget.Cap()
		}
	}
	return s, nil
}

func (b binding) bind() (settings.Agent, error) {
	var err error
	if b.agent.Argv, err = b.locate(); err != nil {
		return settings.Agent{}, err
	}
	b.agent.Env = agentenv.Provider(b.env, b.traits(), b.agent.Billing)
	b.agent.Env.Secrets = b.withServerSecrets(b.agent.Env.Secrets)
	if err := b.checkKeysWithheld(); err != nil {
		return settings.Agent{}, err
	}
	b.agent.Payer = b.payer()
	return b.agent, b.checkBilling()
}

// withConfiguredVariables adds to the agent's variables those that only its account's configuration calls for. Any that it has stay as they are.
func (b binding) withConfiguredVariables() settings.Environment {
	traits, usual := b.traits(), b.adapter.Traits().Variables
	traits.Variables = traits.Variables[len(usual):]
	all := agentenv.Provider(b.env, traits, b.agent.Billing)
	if all.Values == nil && all.Secrets == nil {
		return b.agent.Env
	}
	all.Values = maps.Collect(maps.All(all.Values))
	maps.Copy(all.Values, b.agent.Env.Values)
	all.Secrets = slices.Compact(slices.Sorted(slices.Values(append(all.Secrets, b.agent.Env.Secrets...))))
	return all
}

// locate returns the agent's argv with an absolute program.
func (b binding) locate() ([]string, error) {
	traits := b.adapter.Traits()
	argv := slices.Clone(b.agent.Argv)
	if len(argv) == 0 {
		argv = []string{traits.Program}
	}
	fix := fmt.Sprintf("set argv under [agents.%s] in your config file", b.name)
	if argv[0] == "" {
		return nil, fmt.Errorf("agent %s has no program; %s", b.name, fix)
	}
	path, err := proc.LookPath(argv[0], b.env["PATH"])
	if err == nil {
		argv[0] = path
		return argv, nil
	}
	if traits.Install != "" {
		fix = fmt.Sprintf("install it with `%s`, or %s", traits.Install, fix)
	}
	problem := "is not on PATH"
	if filepath.IsAbs(argv[0]) {
		problem = "is missing or not executable"
	}
	return nil, fmt.Errorf("agent %s needs %q, which %s; %s", b.name, argv[0], problem, fix)
}

func runnable(path string) bool {
	_, err := proc.LookPath(path, "")
	return err == nil
}

// withServerSecrets makes secrets hold those of the MCP servers that this agent
// loads, and none that only other servers need.
func (b binding) withServerSecrets(secrets []string) []string {
	var declared, needed []string
	for _, server := range b.run.MCP {
		declared = append(declared, server.Pass...)
		for _, name := range server.Pass {
			if b.loads(server) && (b.env[name] != "" || slices.Contains(secrets, name)) {
				needed = append(needed, name)
			}
		}
	}
	for _, name := range secrets {
		if !slices.Contains(declared, name) || agentenv.Matches(b.traits().Variables, name) {
			needed = append(needed, name)
		}
	}
	slices.Sort(needed)
	return slices.Compact(needed)
}

func (b binding) loads(server settings.MCPServer) bool {
	for _, role := range server.Roles {
		if slices.ContainsFunc(b.run.Roles[role].Choices(), func(c settings.Choice) bool { return c.Agent == b.name }) {
			return true
		}
	}
	return false
}

// SharedEnv is what every agent, check and service gets. Only a run that captures the screen is shown the way to it.
func SharedEnv(env map[string]string, s settings.Settings) settings.Environment {
	shared := agentenv.Shared(env, s.Pass)
	if s.Screenshot {
		values := agentenv.Desktop(env)
		maps.Copy(values, shared.Values)
		shared.Values = values
	}
	return shared
}
