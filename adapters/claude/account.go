package claude

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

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
	}
	// The CLI, too, carries on without settings that it cannot read.
	if readJSON(a.path("settings.json"), &user) == nil {
		a.keyHelper = user.APIKeyHelper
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

func (a account) usesCloud() bool {
	return slices.ContainsFunc(cloudSwitches, func(name string) bool {
		return slices.Contains([]string{"1", "true", "yes", "on"}, strings.ToLower(a.env[name]))
	})
}

func (a account) usesKey(agent settings.Agent) bool {
	hasKey := a.env["ANTHROPIC_API_KEY"] != "" || a.env["ANTHROPIC_AUTH_TOKEN"] != "" || a.keyHelper != ""
	return a.usesCloud() || (hasKey && agent.Billing != settings.Subscription)
}

// refreshesLogin reports whether the CLI will sign in with a stored login, which expires.
func (a account) refreshesLogin(agent settings.Agent) bool {
	_, err := os.Stat(a.path(loginFile))
	return err == nil && !a.usesKey(agent) && a.env["CLAUDE_CODE_OAUTH_TOKEN"] == ""
}

// Logins includes the state file and its backups, where a Console login leaves its key.
func (adapter) Logins(env map[string]string) []string {
	a := findAccount(env)
	if a.dir == "" {
		return nil
	}
	return []string{a.path(loginFile), a.stateFile, a.path("backups")}
}

// Payer follows the CLI's own order, in which any key beats a login.
func (adapter) Payer(agent settings.Agent, env map[string]string) settings.Payer {
	a := findAccount(env)
	if a.usesKey(agent) {
		return settings.APIKey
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
