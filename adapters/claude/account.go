package claude

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/vigil/vigil/adapters"
	"github.com/vigil/vigil/adapters/internal/reach"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/sys/paths"
)

const loginFile = ".credentials.json"

// account is the user's own Claude Code set-up.
type account struct {
	// dir and stateFile are empty when the environment names no home.
	dir, stateFile string
	// env is the environment with the user's settings applied, as the CLI applies them.
	env       map[string]string
	keyHelper string
	provider  providerSettings
}

func findAccount(env map[string]string) account {
	a := account{env: map[string]string{}}
	maps.Copy(a.env, env)
	if dir := env["CLAUDE_CONFIG_DIR"]; dir != "" {
		a.dir, a.stateFile = dir, filepath.Join(dir, ".claude.json")
	} else if home := reach.Home(env); home != "" {
		a.dir, a.stateFile = filepath.Join(home, ".claude"), filepath.Join(home, ".claude.json")
	}
	var user struct {
		APIKeyHelper string                     `json:"apiKeyHelper"`
		Env          map[string]json.RawMessage `json:"env"`
		providerSettings
	}
	// The CLI, too, carries on without settings that it cannot read.
	if readJSON(a.path("settings.json"), &user) == nil {
		a.keyHelper, a.provider = user.APIKeyHelper, user.providerSettings
		for name, raw := range user.Env {
			var value string
			if json.Unmarshal(raw, &value) != nil {
				value = string(raw) // a number or a boolean
			}
			a.env[name] = value
		}
	}
	return a
}

// path is empty, and so names no file, when there is no account directory.
func (a account) path(elem ...string) string { return paths.Below(a.dir, elem...) }

func (a account) usesKey(agent settings.Agent) bool {
	hasKey := a.env["ANTHROPIC_API_KEY"] != "" || a.env["ANTHROPIC_AUTH_TOKEN"] != "" || a.keyHelper != ""
	federated := a.env["ANTHROPIC_FEDERATION_RULE_ID"] != "" || a.env["ANTHROPIC_PROFILE"] != ""
	return len(a.switches()) > 0 || federated || (hasKey && agent.Billing != settings.Subscription)
}

// ownBaseURL is where the CLI would go by itself.
func (a account) ownBaseURL() string { return cmp.Or(a.env["ANTHROPIC_BASE_URL"], defaultBaseURL) }

// withholdsLogin reports a base_url with no key, where the CLI would sign in with a login that is meant for another server.
func (a account) withholdsLogin(agent settings.Agent) bool {
	return agent.BaseURL != "" && strings.TrimRight(agent.BaseURL, "/") != strings.TrimRight(a.ownBaseURL(), "/") && !a.usesKey(agent)
}

// refreshesLogin reports whether the CLI will sign in with a stored login, which expires.
func (a account) refreshesLogin(agent settings.Agent) bool {
	_, err := os.Stat(a.path(loginFile))
	return err == nil && !a.usesKey(agent) && !a.withholdsLogin(agent) && a.env["CLAUDE_CODE_OAUTH_TOKEN"] == ""
}

func (adapter) Expiry(login []byte, _ string) time.Time {
	var stored struct {
		Login struct{ ExpiresAt int64 } `json:"claudeAiOauth"`
	}
	if json.Unmarshal(login, &stored) != nil || stored.Login.ExpiresAt == 0 {
		return time.Time{}
	}
	return time.UnixMilli(stored.Login.ExpiresAt)
}

// Logins includes the state file and its backups, where a Console login leaves its key.
func (adapter) Logins(env map[string]string) []string {
	a := findAccount(env)
	if a.dir == "" {
		return nil
	}
	return []string{a.path(loginFile), a.stateFile, a.path("backups")}
}

func (adapter) Bill(agent settings.Agent, model string, env map[string]string) adapters.Bill {
	a := findAccount(env)
	bill := a.cloudNeeds()
	bill.Payer, bill.Model = a.payer(agent), model
	if base := cmp.Or(agent.BaseURL, a.ownBaseURL()); strings.TrimRight(base, "/") != defaultBaseURL && len(a.switches()) == 0 {
		bill.Endpoint = base
		// A gateway may charge for itself, whatever login it is shown.
		if bill.Payer == settings.Subscription && agent.Billing != settings.Subscription {
			bill.Payer = ""
		}
	}
	return bill
}

// payer follows the CLI's own order, in which any key beats a login.
func (a account) payer(agent settings.Agent) settings.Payer {
	switch {
	case a.usesKey(agent):
		return settings.APIKey
	case a.withholdsLogin(agent):
		return ""
	}
	var stored struct {
		Login *struct{} `json:"claudeAiOauth"`
		// A Console login leaves a key behind, and bills it.
		ConsoleKey string `json:"primaryApiKey"`
		// On macOS the login is in the keychain, and only this is in a file.
		Account struct {
			BillingType string `json:"billingType"`
		} `json:"oauthAccount"`
	}
	// A file that cannot be read holds no login.
	_ = readJSON(a.path(loginFile), &stored)
	_ = readJSON(a.stateFile, &stored)
	switch {
	case a.env["CLAUDE_CODE_OAUTH_TOKEN"] != "":
		return settings.Subscription
	case stored.ConsoleKey != "":
		return settings.APIKey
	case stored.Login != nil || strings.Contains(stored.Account.BillingType, "subscription"):
		return settings.Subscription
	}
	return ""
}

func readJSON(path string, into any) error {
	content, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if err := json.Unmarshal([]byte(strings.TrimPrefix(string(content), "\uFEFF")), into); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}
