package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/vigil/vigil/harness/config"
	"github.com/vigil/vigil/internal/model/settings"
)

func completionCommand(a *app, _ *pflag.FlagSet) func([]string) error {
	return func(args []string) error {
		switch strings.Join(args, " ") {
		case "bash":
			return a.root.GenBashCompletionV2(a.stdout, true)
		case "zsh":
			return a.root.GenZshCompletion(a.stdout)
		case "fish":
			return a.root.GenFishCompletion(a.stdout, true)
		case "powershell":
			return a.root.GenPowerShellCompletionWithDesc(a.stdout)
		}
		return usagef("name one shell: bash, zsh, fish or powershell; vigil completion --help shows how to load the script")
	}
}

// addCompletion completes a command's first argument and its flags' values, each by the placeholder that the help shows.
func (a *app) addCompletion(c *cobra.Command) {
	c.Flags().VisitAll(func(flag *pflag.Flag) {
		_ = c.RegisterFlagCompletionFunc(flag.Name, func(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
			placeholder, _ := pflag.UnquoteUsage(flag)
			return a.completeValue(placeholder, typed)
		})
	})
	c.ValidArgsFunction = func(_ *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		words := strings.Fields(c.Use)
		switch {
		case strings.HasPrefix(typed, "@"):
			return completeTextFile(typed[1:])
		case len(words) > 1 && words[1] == "ID...":
			return a.completeValue("ID", typed)
		case len(args) > 0 || len(words) == 1, strings.HasPrefix(words[1], "[") && words[1] != "[ID]":
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		return a.completeValue(strings.Trim(words[1], "[]"), typed)
	}
}

// completeValue reads a placeholder in lower case, such as bash|zsh, as the list of values.
func (a *app) completeValue(placeholder, typed string) (words []string, _ cobra.ShellCompDirective) {
	switch {
	case placeholder == "FILE":
		return nil, cobra.ShellCompDirectiveDefault
	case placeholder == "DIR":
		return nil, cobra.ShellCompDirectiveFilterDirs
	case placeholder == "ID":
		words = a.runCompletions()
	case strings.HasPrefix(placeholder, "AGENT"):
		words = config.AgentNames(a.configInput(startOptions{}, ""))
	case placeholder == "MODE":
		words = []string{string(settings.ReadOnly), string(settings.WorkspaceWrite), string(settings.FullAccess)}
	case placeholder != "" && placeholder == strings.ToLower(placeholder) && placeholder[0] != '-':
		words = strings.Split(placeholder, "|")
	}
	return slices.DeleteFunc(words, func(word string) bool { return !strings.HasPrefix(word, typed) }), cobra.ShellCompDirectiveNoFileComp
}

// completeTextFile completes @FILE, which no shell takes for a path.
func completeTextFile(typed string) (words []string, directive cobra.ShellCompDirective) {
	dir, begun := filepath.Split(typed)
	entries, _ := os.ReadDir(dir + ".")
	directive = cobra.ShellCompDirectiveNoFileComp
	for _, entry := range entries {
		switch word := "@" + dir + entry.Name(); {
		case !strings.HasPrefix(entry.Name(), begun):
		case entry.IsDir():
			words, directive = append(words, word+"/"), directive|cobra.ShellCompDirectiveNoSpace
		default:
			words = append(words, word)
		}
	}
	return words, directive
}

// runCompletions does not create the state directory, and gives nothing on any error.
func (a *app) runCompletions() (completions []string) {
	dir, _ := config.StateDir(a.env)
	if _, err := os.Stat(dir); err != nil {
		return nil
	}
	home, err := a.openHome()
	if err != nil {
		return nil
	}
	defer home.Close()
	runs, _ := home.List()
	for _, run := range runs {
		completions = append(completions, cobra.CompletionWithDesc(run.ID, run.Label))
	}
	return completions
}
