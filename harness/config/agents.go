package config

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/sys/proc"
	"github.com/vigil/vigil/internal/text/match"
)

func (d *draft) canonicalAgent(name string) string {
	name = strings.ToLower(strings.TrimSpace(name))
	for _, spelling := range []string{name, match.Normal(name)} {
		if adapter, ok := d.in.Registry.Find(spelling); ok {
			return adapter.Traits().Name
		}
	}
	return name
}

// program is what an agent would run; it is empty if the user must still say.
func (d *draft) program(name string) string {
	agent := d.agents[name]
	if len(agent.Argv) > 0 {
		return agent.Argv[0]
	}
	if adapter, ok := d.in.Registry.Find(agent.Kind); ok {
		return adapter.Traits().Program
	}
	return ""
}

func (d *draft) usableAgents() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(d.agents)), func(name string) bool { return d.program(name) == "" })
}

// AgentNames lists the agents that can be named, as far as the files can be read.
func AgentNames(in Input) []string {
	d := newDraft(in, defaults())
	_ = d.applyFiles()
	return d.usableAgents()
}

// agentName reads a reference to an agent. The empty name chooses none.
func (d *draft) agentName(v any) (string, error) {
	written, err := word(v)
	if err != nil || written == "" {
		return "", err
	}
	name := d.canonicalAgent(written)
	if d.agents[name] == nil {
		usable := d.usableAgents()
		if near := match.Nearest(name, usable); near != "" {
			return "", fmt.Errorf("unknown agent %s; did you mean %q?", quote(written), near)
		}
		return "", fmt.Errorf("unknown agent %s; use %s, or define it under [agents] in your own config file", quote(written), orList(usable))
	}
	if d.program(name) == "" {
		return "", fmt.Errorf("agent %s has no program; set argv under [agents.%s] in your own config file", name, name)
	}
	return name, nil
}

func agentField(place func(*draft, string) *string) reader {
	return custom[string](maySet, func(d *draft, e entry) error { return anySource(d.agentName, place).set(d, e) })
}

func setFallback(d *draft, e entry) (err error) {
	d.roles.at(e.name).Fallback, err = listOf(func(v any) (settings.Choice, error) {
		choice, err := d.choice(v)
		if err == nil && choice.Agent == "" {
			err = errors.New(`an entry names no agent; write "agent" or "agent:model", or [] for no fallback`)
		}
		return choice, err
	})(e.value)
	return err
}

func (d *draft) kinds() []string {
	var kinds []string
	for _, adapter := range d.in.Registry {
		kinds = append(kinds, adapter.Traits().Name)
	}
	return kinds
}

func setKind(d *draft, e entry) error {
	written, err := word(e.value)
	if err != nil {
		return err
	}
	d.agents.at(e.name).Kind, err = oneOf(d.canonicalAgent(written), d.kinds())
	return err
}

func setArgv(d *draft, e entry) error {
	argv, err := listOf(storable)(e.value)
	if err != nil {
		return err
	}
	if len(argv) == 0 || strings.TrimSpace(argv[0]) == "" {
		return errors.New(`names no program; write it like ["/usr/local/bin/my-agent", "--quiet"]`)
	}
	// A relative path must not come to mean a file in whichever project is open.
	argv[0] = ExpandHome(argv[0], d.in.Env)
	if filepath.Base(argv[0]) != argv[0] && !filepath.IsAbs(argv[0]) {
		argv[0], err = filepath.Abs(filepath.Join(filepath.Dir(d.top().file), argv[0]))
	}
	d.agents.at(e.name).Argv = argv
	return err
}

func setBilling(d *draft, e entry) (err error) {
	d.ownBilling[e.name] = true
	d.agents.at(e.name).Billing, err = billing(e.value)
	return err
}

// unsetRate marks a rate that the file has not given.
const unsetRate = -1

func (d *draft) price(name string) *episode.Price {
	agent := d.agents.at(name)
	if agent.Price == nil {
		agent.Price = &episode.Price{Input: unsetRate, Output: unsetRate, CacheRead: unsetRate, CacheWrite: unsetRate}
	}
	return agent.Price
}

// checkDefinitions validates and completes the agents that the entries defined.
func (d *draft) checkDefinitions(entries []entry) error {
	if d.top().untrusted {
		return nil
	}
	for _, e := range entries {
		agent := d.agents.at(e.name)
		if agent.Kind == "" {
			if near := match.Nearest(e.name, d.kinds()); near != "" {
				return e.fail(fmt.Errorf("agent %s has no kind; add one, or did you mean [agents.%s]?", e.name, near))
			}
			return e.fail(fmt.Errorf("agent %s has no kind; set kind to %s", e.name, orList(d.kinds())))
		}
		if price := agent.Price; strings.HasPrefix(e.key, "agents.*.price.") {
			if price.Input == unsetRate || price.Output == unsetRate {
				return e.fail(errors.New("a price needs both rates; write price = { input = 1.25, output = 10 }, in USD per million tokens"))
			}
			for _, rate := range []*float64{&price.CacheRead, &price.CacheWrite} {
				if *rate == unsetRate {
					*rate = price.Input
				}
			}
		}
	}
	return nil
}

// agent is the finished form of one agent.
func (d *draft) agent(name string) settings.Agent {
	agent := *d.agents[name]
	if !d.ownBilling[name] && d.billing != "" {
		agent.Billing = d.billing
	}
	agent.Isolation = isolationOf(name, agent, d.layers)
	return agent
}

// firstInstalled is the default agent, or empty if there is none.
func (d *draft) firstInstalled() string {
	for _, name := range d.kinds() {
		if program := d.program(name); program != "" {
			if _, err := proc.LookPath(program, d.in.Env["PATH"]); err == nil {
				return name
			}
		}
	}
	return ""
}

func (d *draft) noAgentError() error {
	var programs []string
	fix := "name one"
	for _, adapter := range slices.Backward(d.in.Registry) {
		traits := adapter.Traits()
		if program := d.program(traits.Name); program != "" {
			programs = slices.Insert(programs, 0, program)
		}
		if traits.Install != "" {
			fix = fmt.Sprintf("install one, for example with `%s`, or name your own", traits.Install)
		}
	}
	return settings.Errorf("no agent CLI is installed (looked on PATH for %s); %s with %s or [run] agent", oneLine(orList(programs)), fix, settings.Option("agent"))
}
