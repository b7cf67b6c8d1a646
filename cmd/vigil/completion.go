package main

import (
	"embed"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/vigil/vigil/harness/config"
	"github.com/vigil/vigil/internal/model/settings"
)

// completeName is what the shells' scripts call, so that they know nothing of any command.
const completeName = "__complete"

//go:embed shells
var shells embed.FS

func completionCommand(a *app, _ *pflag.FlagSet) func([]string) error {
	return func(args []string) error {
		script, err := shells.ReadFile("shells/" + strings.Join(args, " "))
		if err != nil {
			return usagef("name one shell: bash, zsh or fish; vigil completion --help shows how to load the script")
		}
		_, err = a.stdout.Write(script)
		return err
	}
}

type offer struct{ word, about string }

// completion is what may stand at the cursor: offers, or paths for the shell to find.
type completion struct {
	paths  string
	offers []offer
}

// complete takes the words up to the cursor. It prints "files", "@files", "directories",
// or "words" and then one word a line, each with a tab and a description.
func (a *app) complete(words []string) error {
	if len(words) == 0 {
		words = []string{""}
	}
	before, current := slices.Clone(words[:len(words)-1]), words[len(words)-1]
	// bash makes three words of --flag=value, and the other shells one.
	if name, value, joined := strings.Cut(current, "="); joined && (name == "" || strings.HasPrefix(name, "--")) {
		before, current = append(before, name), value
	}
	// bash may also make two words of @FILE.
	if last := len(before) - 1; last >= 0 && before[last] == "@" {
		before, current = before[:last], "@"+current
	}
	found := a.completeAfter(slices.DeleteFunc(before, func(word string) bool { return word == "=" || word == "" }), current)
	lines := []string{"words"}
	if found.paths != "" {
		lines[0] = found.paths
	}
	for _, o := range found.offers {
		if strings.HasPrefix(o.word, current) {
			lines = append(lines, o.word+"\t"+o.about)
		}
	}
	_, err := fmt.Fprintln(a.stdout, strings.Join(lines, "\n"))
	return err
}

func (a *app) completeAfter(before []string, current string) (found completion) {
	if len(before) == 0 || len(before) == 1 && before[0] == "help" {
		for _, c := range commands {
			found.offers = append(found.offers, offer{c.name, c.summary})
		}
		return found
	}
	c, ok := findCommand(before[0])
	if !ok || slices.Contains(before, "--") {
		return found
	}
	flags, _ := c.declare(a)
	if name, long := strings.CutPrefix(before[len(before)-1], "--"); long {
		if flag := flags.Lookup(name); flag != nil && flag.NoOptDefVal == "" {
			placeholder, _ := pflag.UnquoteUsage(flag)
			return a.completeValue(placeholder)
		}
	}
	if strings.HasPrefix(current, "@") {
		return completion{paths: "@files"}
	}
	if strings.HasPrefix(current, "-") {
		flags.VisitAll(func(flag *pflag.Flag) {
			_, usage := pflag.UnquoteUsage(flag)
			found.offers = append(found.offers, offer{"--" + flag.Name, usage})
		})
		found.offers = append(found.offers, offer{"--help", "show examples and the flags"})
		return found
	}
	// The values are not vetted: a half-typed line is no error.
	_ = flags.ParseAll(before[1:], func(*pflag.Flag, string) error { return nil })
	first, _, _ := strings.Cut(c.arguments, " ")
	if flags.NArg() > 0 && !strings.Contains(first, "...") {
		return found
	}
	return a.completeValue(strings.Trim(strings.TrimPrefix(first, "[flags]"), "[]."))
}

// completeValue goes by the placeholder that the help shows. One in lower case is the words themselves.
func (a *app) completeValue(placeholder string) (found completion) {
	var words []string
	switch {
	case placeholder == "FILE":
		found.paths = "files"
	case placeholder == "DIR":
		found.paths = "directories"
	case placeholder == "ID":
		found.offers = a.runOffers()
	case strings.HasPrefix(placeholder, "AGENT"):
		words = config.AgentNames(a.configInput(launchOptions{}, ""))
	case placeholder == "MODE":
		words = []string{string(settings.ReadOnly), string(settings.WorkspaceWrite), string(settings.FullAccess)}
	case placeholder != "" && placeholder == strings.ToLower(placeholder) && placeholder[0] != '-':
		words = strings.Split(placeholder, "|")
	}
	for _, word := range words {
		found.offers = append(found.offers, offer{word: word})
	}
	return found
}

// runOffers makes no state directory, and gives nothing on any error.
func (a *app) runOffers() (offers []offer) {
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
		offers = append(offers, offer{run.ID, string(run.Status)})
	}
	return offers
}
