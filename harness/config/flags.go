package config

import (
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/vigil/vigil/internal/model/episode"
)

// Flags is what the command line says. Zero or nil means not given.
type Flags struct {
	Agent, Model, Effort, Mode string
	Roles                      map[episode.Role]RoleFlags
	EscalateTo                 string
	Checks                     []string
	Setup                      string
	MaxRounds                  *int
	MaxCostUSD                 *float64
	MaxTokens                  *int64
	// Until is a time of day, such as 07:00 or 7am, or a date and time.
	MaxDuration, Until          string
	ClaudeIsolation             *bool
	ClaudePlugins, ClaudeSkills []string
	// RereadServices, on a resume, replaces the services by those that the files now declare.
	RereadServices bool
}

// RoleFlags is what the command line says of one role.
type RoleFlags struct {
	Agent, Model, Effort, Timeout string
}

// Register adds the flags to fs, which fills f when it parses.
func (f *Flags) Register(fs *pflag.FlagSet) {
	fs.StringVar(&f.Agent, "agent", "", "`AGENT` for every role (default: the first one installed)")
	fs.StringVar(&f.Model, "model", "", "`MODEL` for the roles on the main agent (default: the CLI's own)")
	fs.StringVar(&f.Effort, "effort", "", "reasoning effort `LEVEL` for the roles on the main agent, such as low or high")
	fs.StringVar(&f.Mode, "mode", "", "`MODE` of access: read-only, workspace-write (the default) or full-access")
	fs.StringArrayVar(&f.Checks, "check", nil, "shell command `CMD` that must pass before the run can complete (repeatable)")
	fs.StringVar(&f.Setup, "setup", "", "shell command `CMD` that prepares the workspace, once, before any work")
	fs.Func("max-rounds", "stop after `N` rounds (default 25)", optional(&f.MaxRounds, rounds))
	fs.Func("max-cost", "stop at this cost in `USD`; 0 is no cap (default 50 when an API key pays)", optional(&f.MaxCostUSD, dollars))
	fs.Func("max-tokens", "stop after `N` tokens, not counting cache reads; 0 is no cap", optional(&f.MaxTokens, tokens))
	fs.StringVar(&f.MaxDuration, "max-duration", "", "stop after `DURATION`, such as 90m or 8h; 0 is no limit")
	fs.StringVar(&f.Until, "until", "", "stop at `TIME`, such as 07:00, 7am or \"2030-01-31 07:00\"; none is no deadline")
	fs.StringVar(&f.EscalateTo, "escalate-to", "", "after two failed steps, `AGENT[:MODEL]` is the executor until one passes")
	for _, role := range episode.Roles() {
		add := func(suffix, usage string, set func(*RoleFlags, string)) {
			fs.Func(string(role)+suffix, usage+string(role), func(value string) error {
				if f.Roles == nil {
					f.Roles = map[episode.Role]RoleFlags{}
				}
				flags := f.Roles[role]
				set(&flags, value)
				f.Roles[role] = flags
				return nil
			})
		}
		add("-agent", "`AGENT` for the ", func(r *RoleFlags, v string) { r.Agent = v })
		add("-model", "`MODEL` for the ", func(r *RoleFlags, v string) { r.Model = v })
		add("-effort", "reasoning effort `LEVEL` for the ", func(r *RoleFlags, v string) { r.Effort = v })
		add("-timeout", "longest `DURATION` of one episode of the ", func(r *RoleFlags, v string) { r.Timeout = v })
	}
	f.registerKindFlags(fs)
}

func optional[T any](target **T, parse func(any) (T, error)) func(string) error {
	return func(text string) error {
		value, err := parse(text)
		if err == nil {
			*target = &value
		}
		return err
	}
}

// Given reports whether any flag was set.
func (f *Flags) Given() bool { return f.RereadServices || len(f.entries()) > 0 }

func (f *Flags) entries() []entry {
	entries := []entry{
		{key: "run.agent", label: "--agent", value: f.Agent},
		{key: "run.model", label: "--model", value: f.Model},
		{key: "run.effort", label: "--effort", value: f.Effort},
		{key: "run.mode", label: "--mode", value: f.Mode},
		{key: "run.checks", label: "--check", value: items(f.Checks)},
		{key: "run.setup", label: "--setup", value: f.Setup},
		{key: "run.max_rounds", label: "--max-rounds", value: pointee(f.MaxRounds)},
		{key: "run.max_cost", label: "--max-cost", value: pointee(f.MaxCostUSD)},
		{key: "run.max_tokens", label: "--max-tokens", value: pointee(f.MaxTokens)},
		{key: "run.max_duration", label: "--max-duration", value: f.MaxDuration},
		{key: "run.until", label: "--until", value: f.Until},
		{key: escalationKey, name: string(episode.Executor), label: "--escalate-to", value: f.EscalateTo},
	}
	for _, role := range episode.Roles() {
		add := func(key, value string) {
			entries = append(entries, entry{key: "roles.*." + key, name: string(role), label: "--" + string(role) + "-" + key, value: value})
		}
		flags := f.Roles[role]
		add("agent", flags.Agent)
		add("model", flags.Model)
		add("effort", flags.Effort)
		add("timeout", flags.Timeout)
	}
	return given(append(entries, f.kindEntries()...))
}

// variables lists each VIGIL_* variable with the key that it sets.
var variables = [][2]string{
	{"VIGIL_AGENT", "run.agent"},
	{"VIGIL_MODEL", "run.model"},
	{"VIGIL_EFFORT", "run.effort"},
	{"VIGIL_MODE", "run.mode"},
	{"VIGIL_MAX_ROUNDS", "run.max_rounds"},
	{"VIGIL_MAX_COST", "run.max_cost"},
	{"VIGIL_MAX_TOKENS", "run.max_tokens"},
	{"VIGIL_MAX_DURATION", "run.max_duration"},
	{"VIGIL_PROVIDER_RETRY_MAX_ATTEMPTS", "retry.max_attempts"},
	{"VIGIL_PROVIDER_RETRY_BASE_SECONDS", "retry.base"},
	{"VIGIL_PROVIDER_RETRY_CAP_SECONDS", "retry.cap"},
	{"VIGIL_PROVIDER_RETRY_MAX_TOTAL_SECONDS", "retry.max_total"},
}

func variableEntries(env map[string]string) []entry {
	var entries []entry
	for _, variable := range variables {
		name, key := variable[0], variable[1]
		entries = append(entries, entry{key: key, label: name, value: strings.TrimSpace(env[name])})
	}
	return given(entries)
}

func given(entries []entry) []entry {
	return slices.DeleteFunc(entries, func(e entry) bool { return e.value == nil || e.value == "" })
}

func pointee[T any](p *T) any {
	if p == nil {
		return nil
	}
	return *p
}

// items gives a repeated flag the form of a TOML array.
func items(values []string) any {
	if len(values) == 0 {
		return nil
	}
	var list []any
	for _, value := range values {
		list = append(list, value)
	}
	return list
}
