package opencode

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/vigil/vigil/adapters"
	"github.com/vigil/vigil/adapters/internal/reach"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/sys/paths"
	"github.com/vigil/vigil/internal/text/match"
)

// account is the user's own OpenCode set-up. A directory is empty when the
// environment names no home.
type account struct{ home, config, data, state, cache string }

// usualDirs gives each XDG directory's place in a home.
var usualDirs = map[string]string{
	"XDG_CONFIG_HOME": ".config", "XDG_DATA_HOME": ".local/share", "XDG_STATE_HOME": ".local/state", "XDG_CACHE_HOME": ".cache",
}

func xdgDir(env map[string]string, variable string) string {
	return cmp.Or(env[variable], paths.Below(reach.Home(env), usualDirs[variable]))
}

func findAccount(env map[string]string) account {
	dir := func(variable string) string { return paths.Below(xdgDir(env, variable), "opencode") }
	return account{
		home: reach.Home(env), config: dir("XDG_CONFIG_HOME"), data: dir("XDG_DATA_HOME"),
		state: dir("XDG_STATE_HOME"), cache: dir("XDG_CACHE_HOME"),
	}
}

const loginFile, serverLoginFile = "auth.json", "mcp-auth.json"

func (adapter) Logins(env map[string]string) []string {
	a := findAccount(env)
	files := []string{paths.Below(a.data, loginFile), paths.Below(a.data, serverLoginFile)}
	return slices.DeleteFunc(files, func(path string) bool { return path == "" })
}

// login is one provider's entry in the login file. A struct would also read "TYPE" as its type.
type login map[string]json.RawMessage

func (l login) is(kind string) bool {
	var text string
	return json.Unmarshal(l["type"], &text) == nil && text == kind
}

func (a account) stored() (logins map[string]login) {
	// To the CLI, too, a file that cannot be read holds no login.
	content, _ := os.ReadFile(paths.Below(a.data, loginFile))
	_ = json.Unmarshal(content, &logins)
	return logins
}

// logins says who pays for each provider that the user has logged in to.
func (a account) logins() map[string]settings.Payer {
	payers := map[string]settings.Payer{}
	for provider, login := range a.stored() {
		payers[provider] = settings.APIKey
		if login.is("oauth") {
			payers[provider] = settings.Subscription
		}
	}
	return payers
}

// shareLogins links the account's logins into the episode's data directory. The
// CLI refreshes one in place, so only that file need be writable, and only if it expires.
func (p *plan) shareLogins(provider string) error {
	refreshed := map[string]bool{serverLoginFile: slices.ContainsFunc(p.req.MCP, func(s settings.MCPServer) bool { return s.Command == "" })}
	for id, login := range p.account.stored() {
		if login.is("wellknown") && p.req.Hook != nil {
			return fmt.Errorf("opencode's login to %q fetches configuration, which could load plugins that get round vigil's hook; "+
				"remove it with `opencode auth logout`, or use another agent", id)
		}
		mayExpire := login.is("oauth") && (provider == "" || provider == id)
		refreshed[loginFile] = refreshed[loginFile] || mayExpire
	}
	for _, path := range existing(paths.Below(p.account.data, loginFile), paths.Below(p.account.data, serverLoginFile)) {
		name := filepath.Base(path)
		p.Files = append(p.Files, adapters.File{Path: paths.Below(p.Env["XDG_DATA_HOME"], "opencode", name), LinkTo: path})
		if refreshed[name] {
			p.Writable = append(p.Writable, path)
		}
	}
	return nil
}

// Payer does not know the model, so any key in reach is taken to pay: that errs
// towards a cost cap. Launch refuses a stored key when a subscription must pay.
func (adapter) Payer(agent settings.Agent, env map[string]string) settings.Payer {
	stored := slices.Collect(maps.Values(findAccount(env).logins()))
	hasKey := slices.Contains(stored, settings.APIKey) || slices.ContainsFunc(allKeys(), func(name string) bool { return env[name] != "" })
	switch {
	case slices.Contains(stored, settings.Subscription) && (!hasKey || agent.Billing == settings.Subscription):
		return settings.Subscription
	case hasKey:
		return settings.APIKey
	}
	return ""
}

// preferences is the part of the account's configuration that grants no power.
type preferences struct {
	Model     string                     `json:"model,omitempty"`
	Providers map[string]json.RawMessage `json:"provider,omitempty"`
}

func (a account) preferences() (preferences, error) {
	var found preferences
	for _, name := range []string{"config.json", "opencode.json", "opencode.jsonc"} {
		path := paths.Below(a.config, name)
		content, err := os.ReadFile(path)
		if content = plainJSON(content); err == nil && len(content) > 0 {
			err = json.Unmarshal(content, &found)
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return found, fmt.Errorf("cannot read OpenCode's %s: %w; correct it or move it away", path, err)
		}
	}
	return found, nil
}

// lastModel is the one last picked in the CLI's own interface.
func (a account) lastModel() string {
	var state struct {
		Recent []struct{ ProviderID, ModelID string }
	}
	content, err := os.ReadFile(paths.Below(a.state, "model.json"))
	if err != nil || json.Unmarshal(content, &state) != nil || len(state.Recent) == 0 {
		return ""
	}
	return state.Recent[0].ProviderID + "/" + state.Recent[0].ModelID
}

// Each pattern takes in whole strings as well, so as not to match inside one.
var (
	comment       = match.Regexp(`("(?:[^"\\]|\\.)*")|//.*|(?s:/\*.*?\*/)|\A\x{feff}`)
	trailingComma = match.Regexp(`("(?:[^"\\]|\\.)*")|,\s*([\]}])`)
)

func plainJSON(jsonc []byte) []byte {
	return bytes.TrimSpace(trailingComma().ReplaceAll(comment().ReplaceAll(jsonc, []byte("$1")), []byte("$1$2")))
}
