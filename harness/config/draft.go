package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/settings"
)

// entry is one value from a file, a variable or a flag.
type entry struct {
	// key is a name in the keys table, and name is what stands for its *.
	key, name string
	// value has one of the types that the TOML decoder gives.
	value any
	// label is the key or variable as the user wrote it. A flag or an API field has option instead.
	label  string
	option settings.Option
	// place gives the file and line. It is nil outside a file, and costly.
	place func() string
}

func (e entry) fail(err error) error {
	if e.option != "" {
		return settings.Errorf("%s: %s", e.option, oneLine(err.Error()))
	}
	if e.place == nil {
		return oneLineError("%s: %v", e.label, err)
	}
	return oneLineError("%s: %s: %v", e.place(), e.label, err)
}

// layer is what one source says about matters that are decided only once every
// source is in. All other values go straight into the draft's settings.
type layer struct {
	file      string
	untrusted bool
	// hasMetric is set once it has named a number to improve.
	hasMetric bool

	general settings.Choice
	roles   table[settings.Choice]
	// models holds each agent's own model and effort.
	models    table[settings.Choice]
	isolation isolationLayer
	servers   table[settings.MCPServer]
	services  table[settings.Service]
}

// table makes its values on first use.
type table[T any] map[string]*T

func (t *table[T]) at(name string) *T {
	if *t == nil {
		*t = table[T]{}
	}
	if (*t)[name] == nil {
		(*t)[name] = new(T)
	}
	return (*t)[name]
}

// draft is a configuration in the making, lowest layer first.
type draft struct {
	Config
	in     Input
	layers []*layer
	roles  table[settings.Role]
	// agents holds every agent that can be named, used or not.
	agents table[settings.Agent]
	// billing is for the agents that have none of their own.
	billing    settings.Payer
	ownBilling map[string]bool
	// ownCost is the cap that the user, and not a project, gave the run.
	ownCost float64
	// addresses holds what is written in the file of each notification target's secrets.
	addresses []Address
	// only, if set, begins every key that is wanted from the files.
	only string
}

func newDraft(in Input, start Config) *draft {
	d := &draft{in: in, Config: start, ownBilling: map[string]bool{}}
	for name, role := range start.Settings.Roles {
		*d.roles.at(string(name)) = role
	}
	for _, adapter := range in.Registry {
		kind := adapter.Traits().Name
		d.agents.at(kind).Kind = kind
	}
	return d
}

// top is the layer being applied.
func (d *draft) top() *layer { return d.layers[len(d.layers)-1] }

// apply adds one layer. Agents come first, so that a file may name an agent
// above the table that defines it.
func (d *draft) apply(l *layer, entries []entry) error {
	d.layers = append(d.layers, l)
	var definitions, rest []entry
	for _, e := range entries {
		if strings.HasPrefix(e.key, "agents.") {
			e.name = d.canonicalAgent(e.name)
			definitions = append(definitions, e)
		} else {
			rest = append(rest, e)
		}
	}
	if err := d.set(definitions); err != nil {
		return err
	}
	if err := d.checkDefinitions(definitions); err != nil {
		return err
	}
	if err := d.set(rest); err != nil {
		return err
	}
	if err := d.addServices(rest); err != nil {
		return err
	}
	return d.addServers(rest)
}

func (d *draft) set(entries []entry) error {
	seen := map[[2]string]string{}
	for _, e := range entries {
		id := [2]string{e.key, e.name}
		if first, ok := seen[id]; ok {
			return e.fail(fmt.Errorf("this is the same key as %s; keep one of them", first))
		}
		seen[id] = e.label
		read, err := keys[e.key].read, error(errUserOnly)
		if !d.top().untrusted || read.project != mayNot {
			err = read.set(d, e)
		}
		if ignored, ok := errors.AsType[ignoredError](err); ok {
			d.ignore(d.top(), e.label, ignored)
		} else if err != nil {
			return e.fail(err)
		}
	}
	return nil
}

func (d *draft) ignore(l *layer, label string, why ignoredError) {
	d.Warnings = append(d.Warnings, oneLine(fmt.Sprintf("%s: %s is ignored: %s", l.file, label, why)))
}

// finish decides who plays each role, and keeps the agents that do.
func (d *draft) finish() error {
	s := &d.Settings
	s.Retry.Base = min(s.Retry.Base, s.Retry.Cap)
	if s.Budget.DailyUSD > 0 {
		s.Budget.DailyUSD = max(s.Budget.DailyUSD, d.ownCost)
	}
	assigned := d.assignRoles()
	s.Roles = map[episode.Role]settings.Role{}
	used := map[string]bool{}
	for _, name := range episode.Roles() {
		role := assigned.role(name, *d.roles.at(string(name)))
		if role.Agent == "" {
			return d.noAgentError()
		}
		role.EscalateTo = d.escalation(assigned, role)
		s.Roles[name] = role
		for _, choice := range role.Choices() {
			used[choice.Agent] = true
		}
	}
	if given := d.in.Overrides; (given.Has("run.model") || given.Has("run.effort")) && !used[assigned.main] {
		d.Warnings = append(d.Warnings, "the model and effort apply to the main agent, which plays no role; give them for a role, such as the executor")
	}
	names := slices.Sorted(maps.Keys(used))
	d.checkAllowLists(names)
	s.Agents = map[string]settings.Agent{}
	for _, name := range names {
		s.Agents[name] = d.agent(name)
	}
	return cmp.Or(d.validateProof(), d.validateMetric())
}
