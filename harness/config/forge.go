package config

import (
	"fmt"
	"time"

	"github.com/vigil/vigil/internal/text/match"
)

// Forge is how vigil reads pull requests.
type Forge struct {
	Bots []string
	Poll time.Duration
}

var forgeKeys = []key{
	{name: "forge.bots",
		about: "the GitHub apps whose comments count, such as `\"copilot-pull-request-reviewer\"`",
		read:  userOnly(listOf(botName), func(d *draft, _ string) *[]string { return &d.Forge.Bots })},
	{name: "forge.poll", initial: "30s",
		about: "how soon a server reads a followed pull request again. While nothing changes, that grows to ten times as long",
		read:  userOnly(positiveDuration, func(d *draft, _ string) *time.Duration { return &d.Forge.Poll })},
}

var appName = match.Regexp(`^[\w.-]+(\[bot\])?$`)

func botName(v any) (string, error) {
	name, err := word(v)
	if err == nil && !appName().MatchString(name) {
		return "", fmt.Errorf(`%s is not an app's name; write it like "dependabot[bot]"`, quote(name))
	}
	return name, err
}

// LoadForge reads the user's [forge] table alone.
func LoadForge(in Input) (Forge, error) {
	in.Workspace = ""
	d := newDraft(in, defaults())
	d.only = "forge."
	err := d.applyFiles()
	return d.Forge, err
}
