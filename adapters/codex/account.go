package codex

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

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
	// LoginMethod is "chatgpt" or "api" if only that one is allowed.
	LoginMethod string `toml:"forced_login_method"`
	// Workspace is one id or a list.
	Workspace any                     `toml:"forced_chatgpt_workspace_id"`
	Providers map[string]userProvider `toml:"model_providers"`
	Profile   string                  `toml:"profile"`
	Profiles  map[string]preferences  `toml:"profiles"`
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
	profile := prefs.Profiles[prefs.Profile]
	prefs.Model, prefs.Effort, prefs.Provider = cmp.Or(profile.Model, prefs.Model), cmp.Or(profile.Effort, prefs.Effort), cmp.Or(profile.Provider, prefs.Provider)
	return prefs, nil
}

// storedLogin is what `codex login` left. A missing or damaged one is empty.
type storedLogin struct {
	Mode   string `json:"auth_mode"`
	Key    string `json:"OPENAI_API_KEY"`
	Tokens *struct {
		Access string `json:"access_token"`
	} `json:"tokens"`
}

// Expiry is that of the access token, which is a JWT.
func (adapter) Expiry(content []byte, _ string) time.Time {
	var login storedLogin
	var claims struct{ Exp int64 }
	if json.Unmarshal(content, &login) != nil || login.Tokens == nil {
		return time.Time{}
	}
	_, rest, _ := strings.Cut(login.Tokens.Access, ".")
	payload, _, _ := strings.Cut(rest, ".")
	decoded, _ := base64.RawURLEncoding.DecodeString(payload)
	if json.Unmarshal(decoded, &claims) != nil || claims.Exp == 0 {
		return time.Time{}
	}
	return time.Unix(claims.Exp, 0)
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
