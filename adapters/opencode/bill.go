package opencode

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/vigil/vigil/adapters"
	"github.com/vigil/vigil/adapters/internal/cloud"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/text/match"
)

var (
	envReference = match.Regexp(`\{env:(\w+)\}`)
	// writtenKey is a key or a header with one, in a provider's entry.
	writtenKey = match.Regexp(`(?i)"[\w-]*(api-?key|authorization)"\s*:\s*"[^"]`)
)

// providerEntry is what vigil reads of a provider's entry in the account's configuration.
type providerEntry struct {
	Env     []string
	Options struct{ BaseURL string }
}

func entryOf(raw json.RawMessage) (entry providerEntry) {
	_ = json.Unmarshal(raw, &entry) // The CLI says what is wrong with it.
	return entry
}

// variablesOf names those that a provider's entry reads.
func variablesOf(raw json.RawMessage) []string {
	names := entryOf(raw).Env
	for _, reference := range envReference().FindAllSubmatch(raw, -1) {
		names = append(names, string(reference[1]))
	}
	return names
}

// defaultModel is the account's, unless its provider has been switched off since it was picked.
func (a account) defaultModel(preferred preferences) string {
	last := a.lastModel()
	if provider, _, _ := strings.Cut(last, "/"); !preferred.allows(provider) {
		last = ""
	}
	return cmp.Or(preferred.Model, last)
}

// cloudOf is the zero Cloud unless the provider signs in to a cloud account.
func cloudOf(provider string, env map[string]string) cloud.Cloud {
	switch {
	case provider == "amazon-bedrock" && env["AWS_BEARER_TOKEN_BEDROCK"] == "":
		return cloud.AWS
	case strings.HasPrefix(provider, "google-vertex"):
		return cloud.Google
	}
	return cloud.Cloud{}
}

func (adapter) Bill(agent settings.Agent, model string, env map[string]string) adapters.Bill {
	a := findAccount(env)
	preferred, _ := a.preferences(env) // Launch reports the error.
	bill, logins := adapters.Bill{Model: cmp.Or(model, a.defaultModel(preferred)), Endpoint: agent.BaseURL, Keys: []string{providersVariable}}, a.stored()
	provider, _, _ := strings.Cut(bill.Model, "/")
	providers := []string{provider}
	switch {
	case agent.BaseURL != "":
		providers[0], _ = endpointModel(model)
		preferred = preferences{}
		maps.DeleteFunc(logins, func(_ string, login login) bool { return login.is("oauth") })
	case provider == "":
		// The CLI may pick any.
		providers = slices.Concat(slices.Collect(maps.Keys(providerKeys)), slices.Collect(maps.Keys(logins)), slices.Collect(maps.Keys(preferred.Providers)))
	default:
		bill.Endpoint = entryOf(preferred.Providers[provider]).Options.BaseURL
		cloudOf(provider, env).AddTo(&bill)
	}
	byKey, byLogin := len(bill.Variables) > 0, false
	for _, id := range providers {
		entry, signedIn := preferred.Providers[id], logins[id].is("oauth")
		bill.Keys = append(bill.Keys, variablesOf(entry)...)
		exported := slices.ContainsFunc(slices.Concat(keysOf(id), variablesOf(entry)), func(name string) bool { return env[name] != "" })
		mustBeLogin := agent.Billing == settings.Subscription && provider == ""
		byKey = byKey || (!mustBeLogin && (exported || writtenKey().Match(entry) || (logins[id] != nil && !signedIn)))
		byLogin = byLogin || signedIn
	}
	switch {
	case byKey:
		bill.Payer = settings.APIKey
	case byLogin && (bill.Endpoint == "" || agent.Billing == settings.Subscription):
		bill.Payer = settings.Subscription
	}
	return bill
}
