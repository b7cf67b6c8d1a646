package view

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/state"
)

// FixOf says what would remove the cause of a gate that a machine opened, with the variable or the file. It is empty for any other.
func FixOf(s *state.State, gate *state.Gate) string {
	var fixes []string
	switch gate.Kind {
	case state.ProviderGate:
		for _, hold := range s.Providers.Holds {
			fixes = append(fixes, providerFix(s, hold))
		}
	case state.ServiceGate:
		for _, service := range s.Settings.Services {
			if strings.Contains(gate.Message, "The service "+service.Name+" is down") {
				fixes = append(fixes, strings.TrimSuffix(fmt.Sprintf("Correct command or ready under [services.%s] in %s", service.Name, service.File), " in ")+
					", and have the services read again.")
			}
		}
	case state.CheckGate:
		for _, check := range slices.Concat(s.Checks.Latest, s.Checks.FinalBaseline) {
			if check.NotStarted != "" && check.InWorkspace {
				fixes = append(fixes, fmt.Sprintf("Put the script of `%s` in %s and make it executable, or correct the check.", check.Command, s.Workspace))
			} else if check.NotStarted != "" {
				fixes = append(fixes, fmt.Sprintf("Install the program of `%s` on the PATH that the run began with, or correct the check.", check.Command))
			}
		}
	case state.EnvironmentGate:
		fixes = []string{"From a shell that has the run's variables: vigil resume " + s.ID}
	default:
	}
	return strings.TrimSpace(strings.Join(slices.Compact(fixes), "\n"))
}

func providerFix(s *state.State, hold state.Hold) string {
	keys := strings.Join(s.Settings.Agents[hold.Agent].Env.Secrets, " or ")
	switch hold.Failure.Kind {
	case episode.Authentication:
		if keys == "" {
			return fmt.Sprintf("Agent %s has no key, so it uses its stored login. Sign in to it again on the run's machine.", hold.Agent)
		}
		return fmt.Sprintf("Correct %s in your shell, and from there run: vigil resume %s. For the page to do that, restart vigil serve with the right one.", keys, s.ID)
	case episode.Quota:
		return fmt.Sprintf("Add credit to the account of agent %s, or use another agent.", hold.Agent)
	case episode.ModelUnavailable:
		return fmt.Sprintf("Choose another model for agent %s.", hold.Agent)
	default:
		return ""
	}
}
