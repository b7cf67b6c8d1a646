package codex

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/BurntSushi/toml"

	"github.com/vigil/vigil/adapters/internal/reach"
	"github.com/vigil/vigil/internal/model/settings"
)

const loginFile = "auth.json"

// account is the user's own Codex directory. Its dir is empty if there is none.
type account struct{ dir string }

func findAccount(env map[string]string) account {
	dir := env["CODEX_HOME"]
	if dir == "" {
		dir = filepath.Join(reach.Home(env), ".codex")
	}
	if !filepath.IsAbs(dir) {
		return account{} // a relative path would be looked up in the workspace
	}
	return account{dir}
}

// find returns the path of one of the account's files, if it exists.
func (a account) find(name string) (path string, ok bool) {
	path = filepath.Join(a.dir, name)
	_, err := os.Stat(path)
	return path, a.dir != "" && err == nil
}

// Logins covers the usual directory even when CODEX_HOME names another.
func (adapter) Logins(env map[string]string) (paths []string) {
	for _, a := range slices.Compact([]account{findAccount(env), findAccount(map[string]string{"HOME": reach.Home(env)})}) {
		if a.dir != "" {
			// The second holds the tokens of MCP servers, and the third may hold a key.
			paths = append(paths, filepath.Join(a.dir, loginFile), filepath.Join(a.dir, ".credentials.json"), filepath.Join(a.dir, ".env"))
		}
	}
	return paths
}

// preferences is all that is taken from the account's config.toml.
type preferences struct {
	Model        string `toml:"model"`
	Effort       string `toml:"model_reasoning_effort"`
	Instructions string `toml:"developer_instructions"`
	Provider     string `toml:"model_provider"`
	BaseURL      string `toml:"openai_base_url"`
	ChatGPTURL   string `toml:"chatgpt_base_url"`
	LoginStore   string `toml:"cli_auth_credentials_store"`
}

func (a account) preferences() (preferences, error) {
	var prefs preferences
	path, ok := a.find(configFile)
	if !ok {
		return prefs, nil
	}
	_, err := toml.DecodeFile(path, &prefs)
	if syntax, ok := errors.AsType[toml.ParseError](err); ok {
		// The parser's words can quote a secret.
		return prefs, fmt.Errorf("%s is not valid TOML at line %d; correct it", path, syntax.Position.Line)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return prefs, fmt.Errorf("cannot read %s: %w; correct it", path, err)
	}
	return prefs, nil
}

// storedLogin is what `codex login` left. A missing or damaged one is empty.
type storedLogin struct {
	Mode   string    `json:"auth_mode"`
	Key    string    `json:"OPENAI_API_KEY"`
	Tokens *struct{} `json:"tokens"`
}

func (a account) login() (login storedLogin) {
	if path, ok := a.find(loginFile); ok {
		if content, err := os.ReadFile(path); err != nil || json.Unmarshal(content, &login) != nil {
			return storedLogin{}
		}
	}
	return login
}

func (l storedLogin) payer() settings.Payer {
	switch {
	case l.Key != "" && cmp.Or(l.Mode, "apikey") == "apikey":
		return settings.APIKey
	case l.Tokens != nil:
		return settings.Subscription
	}
	return ""
}

// credential is what an episode signs in with: a variable, or else the stored login.
type credential struct {
	variable string
	payer    settings.Payer
}

// chooseCredential follows Codex in putting CODEX_API_KEY first. OPENAI_API_KEY,
// which Codex ignores and many shells export for other tools, displaces a stored
// login only when the user asked for a key or for another endpoint.
func chooseCredential(agent settings.Agent, env map[string]string) credential {
	stored := findAccount(env).login().payer()
	lacksStoredKey := agent.Billing == settings.APIKey && stored != settings.APIKey
	wantsKey := agent.BaseURL != "" || lacksStoredKey
	switch {
	case env[codexKey] != "":
		return credential{codexKey, settings.APIKey}
	case env[openAIKey] != "" && (stored == "" || wantsKey):
		return credential{openAIKey, settings.APIKey}
	}
	return credential{payer: stored}
}

func (adapter) Payer(agent settings.Agent, env map[string]string) settings.Payer {
	return chooseCredential(agent, env).payer
}
