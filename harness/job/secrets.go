package job

import (
	"fmt"
	"maps"
	"slices"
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
	look("a check", passIt, s.Settings.Checks...)
	look("the setup command", passIt, s.Settings.Setup)
	for _, service := range s.Settings.Services {
		look("service "+service.Name, passIt, service.Command, service.Ready)
	}
	for _, hook := range s.Settings.Hooks {
		look("a "+string(hook.Event)+" hook", nameIt, hook.Command)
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
