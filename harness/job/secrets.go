package job

import (
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vigil/vigil/harness/config/machine"
	"github.com/vigil/vigil/internal/git/checkpoint"
	"github.com/vigil/vigil/internal/git/inspect"
	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/sys/paths"
	"github.com/vigil/vigil/internal/text/match"
)

// WrittenSecrets has an error for each setting with the value of a secret written
// in it. Settings are stored, and such a one would not work if it were masked.
func (s Site) WrittenSecrets() (found []error) {
	const (
		passIt = "write $NAME in its place (in single quotes on a command line), and add NAME to [env] pass"
		nameIt = "write $NAME in its place"
	)
	masker := s.Masker()
	look := func(what, fix string, texts ...string) {
		for _, text := range texts {
			if hidden := masker.String(text); hidden != text {
				found = append(found, fmt.Errorf("%s holds a secret in `%s`, and settings are stored with the run; %s", what, hidden, fix))
			}
		}
	}
	look("a check", passIt, s.Settings.AllChecks()...)
	look("[env] set", "export the variable instead, and add its name to [env] pass", slices.Sorted(maps.Values(s.Settings.Set))...)
	look("the metric's command", passIt, s.Settings.Metric.Command)
	look("the setup command", passIt, s.Settings.Setup)
	for _, service := range s.Settings.Services {
		look("service "+service.Name, passIt, service.Command, service.Ready)
	}
	for _, hook := range s.Settings.Hooks {
		look("a "+string(hook.Event)+" hook", nameIt, append([]string{hook.Command}, hook.Args...)...)
	}
	for _, target := range s.Settings.Notify.Targets {
		look("a notification's command", nameIt, target.Command)
	}
	for _, name := range slices.Sorted(maps.Keys(s.Settings.Agents)) {
		agent := s.Settings.Agents[name]
		look("agent "+name, "have the program read a variable instead, and add that to [env] pass", slices.Concat(agent.Argv, []string{agent.BaseURL})...)
	}
	for _, server := range s.Settings.MCP {
		look("MCP server "+server.Name, "have the server read a variable instead, and name that in its pass",
			slices.Concat([]string{server.Command, server.URL}, server.Args, slices.Sorted(maps.Values(server.Env)))...)
	}
	return found
}

var (
	envFile    = match.Regexp(`(^|/)\.env(rc|\.[^/]+)?$|\.env$`)
	envExample = match.Regexp(`(?i)example|sample|template|dist|default`)
)

// IsEnvFile reports a path whose name is that of a file of variables, and not of an example of one.
func IsEnvFile(name string) bool {
	return envFile().MatchString(name) && !envExample().MatchString(path.Base(name))
}

// FileSecrets lists the secrets in the user's .env files: the ignored ones that the run found, and those around the workspace.
func FileSecrets(spec state.Spec, store *checkpoint.Store) (secrets []string) {
	const most = 1 << 20
	for _, name := range store.IgnoredFiles(envFile().MatchString) {
		secrets = append(secrets, machine.SecretsIn(store.ReadKept(name, most))...)
		secrets = append(secrets, machine.SecretsIn(inspect.ReadStart(filepath.Join(spec.Workspace, name), true, most))...)
	}
	// No inventory has the files above the workspace, nor those of the checkout that a clone was made from.
	for dir := spec.Project(); spec.Source != nil && paths.Within(dir, spec.Source.Repository); dir = filepath.Dir(dir) {
		entries, _ := os.ReadDir(dir) // What cannot be listed cannot be read either.
		for _, e := range entries {
			if dir != spec.Workspace && IsEnvFile(e.Name()) {
				secrets = append(secrets, machine.SecretsIn(inspect.ReadStart(filepath.Join(dir, e.Name()), true, most))...)
			}
		}
		if dir == spec.Source.Repository {
			break
		}
	}
	// What the operator wrote into the task or a command is meant to be seen, and must not be masked in the journal.
	given := fmt.Sprint(spec)
	return slices.DeleteFunc(secrets, func(secret string) bool { return strings.Contains(given, secret) })
}
