package gemini

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vigil/vigil/adapters"
	"github.com/vigil/vigil/adapters/internal/cloud"
	"github.com/vigil/vigil/adapters/internal/reach"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/text/match"
)

// The ways to sign in, by the CLI's names for them.
const (
	byKey    = "gemini-api-key"
	byGoogle = "oauth-personal"
	byVertex = "vertex-ai"
	// byMachine is the identity of a Google Cloud machine.
	byMachine = "compute-default-credentials"
)

const (
	googleLogin = ".gemini/oauth_creds.json"
	// keyStore holds a key that was typed into the CLI, where there is no system keychain.
	keyStore = ".gemini/gemini-credentials.json"
)

// account is the user's own Gemini set-up.
type account struct {
	// home holds the .gemini directory. It is empty if there is none.
	home string
	env  map[string]string
	// envFile is where the account keeps variables, and stored is what it holds.
	envFile string
	stored  map[string]string
	prefs   preferences
}

// preferences is all that is taken from the account's settings.json.
type preferences struct {
	Security struct {
		Auth struct{ SelectedType, EnforcedType string }
	}
	Model   struct{ Name string }
	Context struct{ FileName json.RawMessage }
	Skills  struct {
		Enabled  *bool
		Disabled []string
	}
}

// stringOrComment finds the comments that the CLI allows in its JSON.
var stringOrComment = match.Regexp(`("(?:[^"\\]|\\.)*")|//[^\n]*|/\*(?s:.*?)\*/`)

// findAccount takes a file that it cannot read for one that is not there.
func findAccount(env map[string]string) account {
	a := account{home: cmp.Or(env["GEMINI_CLI_HOME"], reach.Home(env)), env: env}
	if !filepath.IsAbs(a.home) {
		return account{env: env} // a relative path would be looked up in the workspace
	}
	if content, err := readSmall(filepath.Join(a.home, ".gemini", "settings.json")); err == nil {
		_ = json.Unmarshal(stringOrComment().ReplaceAll(content, []byte("$1")), &a.prefs)
	}
	for _, name := range []string{".gemini/.env", ".env"} {
		if content, err := readSmall(filepath.Join(a.home, name)); err == nil {
			a.envFile, a.stored = filepath.Join(a.home, name), parseEnvFile(content)
			break
		}
	}
	return a
}

// find returns the path of one of the account's files, if it exists.
func (a account) find(name string) (path string, ok bool) {
	path = filepath.Join(a.home, name)
	_, err := os.Stat(path)
	return path, a.home != "" && err == nil
}

// Logins covers the usual directory even when GEMINI_CLI_HOME names another.
func (adapter) Logins(env map[string]string) (paths []string) {
	for _, home := range slices.Compact([]string{env["GEMINI_CLI_HOME"], reach.Home(env)}) {
		if !filepath.IsAbs(home) {
			continue
		}
		for _, name := range []string{googleLogin, keyStore, ".gemini/.env", ".gemini/mcp-oauth-tokens.json"} {
			paths = append(paths, filepath.Join(home, name))
		}
		// This file is not the CLI's own, and counts only when it holds a key of the CLI's.
		if content, err := readSmall(filepath.Join(home, ".env")); err == nil {
			if stored := parseEnvFile(content); cmp.Or(stored[geminiKey], stored[vertexKey]) != "" {
				paths = append(paths, filepath.Join(home, ".env"))
			}
		}
	}
	return paths
}

func (a account) variable(name string) string { return cmp.Or(a.env[name], a.stored[name]) }

// signIn chooses as the CLI would, by the account's setting before any variable,
// unless the user told vigil who is to pay. It is empty if there is no way in.
func (a account) signIn(agent settings.Agent) string {
	_, hasLogin := a.find(googleLogin)
	hasKey := a.variable(geminiKey) != ""
	selected := cmp.Or(a.prefs.Security.Auth.EnforcedType, a.prefs.Security.Auth.SelectedType)
	// A Google login has an endpoint of its own, and would ignore a base URL.
	mayLogIn := hasLogin && agent.BaseURL == ""
	switch {
	case a.prefs.Security.Auth.EnforcedType != "", selected == byMachine && agent.BaseURL == "":
		return selected
	case mayLogIn && agent.Billing == settings.Subscription,
		mayLogIn && selected == byGoogle && agent.Billing != settings.APIKey:
		return byGoogle
	case selected == byVertex, selected != byKey && a.variable("GOOGLE_GENAI_USE_VERTEXAI") == "true":
		return byVertex
	case hasKey, selected == byKey:
		return byKey
	case mayLogIn:
		return byGoogle
	}
	return ""
}

// cloud is the zero Cloud unless the method signs in to a cloud account.
func (a account) cloud(method string) cloud.Cloud {
	if method == byVertex && a.variable(vertexKey) == "" {
		return cloud.Google
	}
	return cloud.Cloud{}
}

// model is empty where the CLI chooses.
func (a account) model(agent settings.Agent, given string) string {
	if agent.Isolation.On {
		return cmp.Or(given, a.env["GEMINI_MODEL"])
	}
	return cmp.Or(given, a.env["GEMINI_MODEL"], a.prefs.Model.Name)
}

// aliases gives the dearest model that each may stand for.
var aliases = map[string]string{"": "gemini-pro-latest", "auto": "gemini-pro-latest", "pro": "gemini-pro-latest", "flash": "gemini-flash-latest", "flash-lite": "gemini-flash-lite-latest"}

func (adapter) Bill(agent settings.Agent, model string, env map[string]string) adapters.Bill {
	a := findAccount(env)
	method, model := a.signIn(agent), a.model(agent, model)
	family, _, _ := strings.Cut(model, "-gemini-")
	bill := adapters.Bill{Model: cmp.Or(aliases[family], model), Endpoint: agent.BaseURL}
	switch method {
	case byGoogle:
		bill.Payer = settings.Subscription
	case byKey, byVertex:
		bill.Payer = settings.APIKey
	}
	a.cloud(method).AddTo(&bill)
	return bill
}
