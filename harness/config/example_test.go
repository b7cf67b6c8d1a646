package config

import (
	"regexp"
	"slices"
	"testing"

	"github.com/vigil/vigil"
	"github.com/vigil/vigil/internal/model/settings"
)

var uncommented = regexp.MustCompile(`(?m)^# `).ReplaceAllString(vigil.ExampleConfig, "")

func TestTheExampleChangesNothing(t *testing.T) {
	config := sources{user: vigil.ExampleConfig, project: vigil.ExampleConfig}.load(t)
	equal(t, len(config.Files), 2)
	config.Files = nil
	equal(t, config, sources{}.load(t))
}

func TestTheExampleShowsEveryKeyAtItsDefault(t *testing.T) {
	got, want := sources{user: uncommented}.load(t).Settings, sources{}.load(t).Settings
	equal(t, len(got.MCP), 2)
	equal(t, len(got.Policy.Rules), 2)
	equal(t, len(got.Hooks), 2)
	equal(t, len(got.Notify.Targets), 2)
	want.Notify = got.Notify
	want.Policy.Rules, want.Hooks = got.Policy.Rules, got.Hooks
	equal(t, len(got.Services), 1)
	want.Services = got.Services
	want.MCP, want.Pass, want.Budget.CostUSD = got.MCP, []string{}, settings.DefaultCostUSD
	equal(t, len(*got.Sandbox.Network), 2)
	want.Sandbox.Network, want.Set = got.Sandbox.Network, map[string]string{}
	equal(t, got, want)

	entries, err := fileEntries("config.example.toml", uncommented)
	equal(t, err, nil)
	for key := range keys {
		if !slices.ContainsFunc(entries, func(e entry) bool { return e.key == key }) {
			t.Errorf("config.example.toml lacks %s", key)
		}
	}
}
