package config

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/settings"
)

// Option is a setting that a flag or an API request can give. A role's key makes one for each role.
type Option struct {
	Flag settings.Option
	// Field is its place in a request, such as roles.auditor.model, and Type the type of its value there.
	Field string
	Type  reflect.Type

	key  key
	role string
}

// RunOptions lists the options of a run.
func RunOptions() []Option {
	return options(func(k key) bool { return !strings.HasPrefix(k.name, servePrefix) })
}

// ServeOptions lists the options of a server.
func ServeOptions() []Option {
	return options(func(k key) bool { return strings.HasPrefix(k.name, servePrefix) })
}

func options(wanted func(key) bool) (all []Option) {
	for _, k := range keyTable {
		if k.flag == "" || !wanted(k) {
			continue
		}
		flag, _, _ := strings.Cut(k.flag, " ")
		roles := []episode.Role{""}
		if strings.HasPrefix(flag, "ROLE") {
			roles = episode.Roles()
		} else if k.name == escalationKey {
			roles[0] = episode.Executor
		}
		for _, role := range roles {
			all = append(all, Option{
				Flag: settings.Option(strings.Replace(flag, "ROLE", string(role), 1)), Type: k.read.typ, key: k, role: string(role),
				Field: cmp.Or(k.field, strings.Replace(strings.TrimPrefix(k.name, "run."), "*", string(role), 1)),
			})
		}
	}
	return all
}

// Overrides is what flags, or an API request, say of the settings. Load judges the values.
type Overrides struct {
	entries []entry
	// RereadServices, on a resume, replaces the services by those that the files now declare.
	RereadServices bool
}

// Set gives an option a value, as a JSON decoder or a flag has it. Empty text and an empty list say nothing.
func (o *Overrides) Set(option Option, value any) {
	o.entries = slices.DeleteFunc(slices.Clone(o.entries), func(e entry) bool { return e.option == option.Flag })
	list, isList := value.([]any)
	if empty := (isList && len(list) == 0) || (value == "" && option.Type.Kind() == reflect.String); empty {
		return
	}
	o.entries = append(o.entries, entry{key: option.key.name, name: option.role, option: option.Flag, value: value})
}

// With is a copy in which a key that has a flag, and no role, has this value.
func (o Overrides) With(name string, value any) Overrides {
	o.Set(options(func(k key) bool { return k.name == name })[0], value)
	return o
}

// Given reports whether anything was said.
func (o Overrides) Given() bool { return o.RereadServices || len(o.entries) > 0 }

// Has reports whether a key was given.
func (o Overrides) Has(name string) bool { return o.value(name) != nil }

func (o Overrides) value(name string) any {
	for _, e := range o.entries {
		if e.key == name {
			return e.value
		}
	}
	return nil
}

// Checks lists the checks that were given, of every kind.
func (o Overrides) Checks() (all []string) {
	for _, name := range []string{ChecksKey, "run.final_checks", "run.hidden_checks"} {
		checks, _ := listOf(check)(o.value(name))
		all = append(all, checks...)
	}
	return all
}

// Register adds a flag for each option. Its help names the default if withDefaults is set.
func (o *Overrides) Register(flags *pflag.FlagSet, options []Option, withDefaults bool) {
	for _, option := range options {
		k := option.key
		usage := strings.Replace(k.about, "ROLE", option.role, 1)
		if option.Type.Kind() == reflect.Slice {
			usage += " (repeatable)"
		}
		isSwitch := option.Type.Kind() == reflect.Bool
		if initial := cmp.Or(k.initial, k.unset); withDefaults && initial != "" && !isSwitch {
			usage += " (default: " + initial + ")"
		}
		flag := flags.VarPF(flagValue{o, option}, string(option.Flag), "", strings.ReplaceAll(usage, "`", ""))
		if isSwitch {
			flag.NoOptDefVal = "true"
		}
	}
}

type flagValue struct {
	into   *Overrides
	option Option
}

func (flagValue) String() string { return "" }

// Type is what the help shows for the value.
func (f flagValue) Type() string {
	_, placeholder, _ := strings.Cut(f.option.key.flag, " ")
	return cmp.Or(placeholder, "bool")
}

func (f flagValue) Set(text string) error {
	if f.option.Type.Kind() == reflect.Slice {
		earlier, _ := f.into.value(f.option.key.name).([]any)
		f.into.Set(f.option, append(earlier, text))
	} else {
		f.into.Set(f.option, text)
	}
	return nil
}

func variableEntries(env map[string]string) (entries []entry) {
	for _, k := range keyTable {
		if value := strings.TrimSpace(env[k.variable]); k.variable != "" && value != "" {
			entries = append(entries, entry{key: k.name, label: k.variable, value: value})
		}
	}
	return entries
}

// Only is a copy with no key but these.
func (o Overrides) Only(names ...string) Overrides {
	return Overrides{entries: slices.DeleteFunc(slices.Clone(o.entries), func(e entry) bool { return !slices.Contains(names, e.key) })}
}
