// Package agentenv decides which environment variables reach agents and checks.
// A variable gets through only if a list admits it, and a secret's value never
// enters a settings.Environment, which is stored: only its name does.
package agentenv

import (
	"maps"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/vigil/vigil/adapters"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/sys/proc"
	"github.com/vigil/vigil/internal/text/match"
)

// Shared picks what every agent and check gets: the toolchain variables, those
// that the user's pass list names, and the stand-in token that Harden renames.
func Shared(env map[string]string, pass []string) settings.Environment {
	var picked settings.Environment
	for _, name := range slices.Sorted(maps.Keys(env)) {
		switch {
		case isToolchain(name):
			add(&picked, name, env[name], false)
		case admits(pass, name) || name == agentTokenVariable:
			// Nothing is known of such a variable, so it may be a secret.
			add(&picked, name, env[name], true)
		}
	}
	return picked
}

// Provider picks one CLI's own variables. A subscription gets no API keys.
func Provider(env map[string]string, traits adapters.Traits, billing settings.Payer) settings.Environment {
	var picked settings.Environment
	for _, name := range slices.Sorted(maps.Keys(env)) {
		isKey := Matches(traits.Keys, name)
		if admits(traits.Variables, name) && (!isKey || billing != settings.Subscription) {
			add(&picked, name, env[name], isKey || SecretName(name))
		}
	}
	return picked
}

func add(to *settings.Environment, name, value string, secret bool) {
	// JSON would alter a value that is not UTF-8, so that too is kept by name.
	if secret || SecretValue(value) || !utf8.ValidString(value) {
		if value != "" {
			to.Secrets = append(to.Secrets, name)
		}
		return
	}
	if to.Values == nil {
		to.Values = map[string]string{}
	}
	to.Values[name] = value
}

// Resolve rebuilds an environment from stored parts, of which the later wins,
// and the secrets in the current one. Missing lists, in order, the secrets that
// are now unset or empty.
func Resolve(current map[string]string, parts ...settings.Environment) (env map[string]string, missing []string) {
	env = map[string]string{}
	for _, part := range parts {
		maps.Copy(env, part.Values)
		for _, name := range part.Secrets {
			if value := current[name]; value != "" {
				env[name] = value
			} else {
				missing = append(missing, name)
			}
		}
	}
	slices.Sort(missing)
	return env, slices.Compact(missing)
}

// System picks what no program can do without: PATH and, on Windows, where the system's own parts are.
func System(env map[string]string) map[string]string {
	picked := maps.Clone(env)
	maps.DeleteFunc(picked, func(name, _ string) bool { return name != "PATH" && !Matches(windowsSystem, name) })
	return picked
}

// WithPath is env with the run's PATH ahead of its own, so that the operator's
// commands find their programs even if a service manager started the run.
func WithPath(run settings.Environment, env map[string]string) map[string]string {
	stored, separator := run.Values["PATH"], string(os.PathListSeparator)
	if stored == "" || stored == env["PATH"] {
		return env
	}
	joined := map[string]string{}
	maps.Copy(joined, env)
	// An empty entry would stand for the current directory.
	joined["PATH"] = strings.TrimSuffix(stored+separator+env["PATH"], separator)
	return joined
}

var reference = match.Regexp(`\$\$|\$\w+|\$\{\w+\}`)

// Expand gives the variables that the user sets, with $NAME or ${NAME} for one in env, and $$ for a dollar sign. Any other name stays as it is written.
func Expand(set, env map[string]string) map[string]string {
	expanded := map[string]string{}
	for name, value := range set {
		expanded[proc.VariableName(name)] = reference().ReplaceAllStringFunc(value, func(written string) string {
			if known, has := env[strings.Trim(written, "${}")]; has {
				return known
			}
			return strings.Replace(written, "$$", "$", 1)
		})
	}
	return expanded
}
