package opencode

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/vigil/vigil/adapters"
	"github.com/vigil/vigil/adapters/internal/reach"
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

// Expiry is zero for a login whose token does not expire, such as Copilot's.
func (adapter) Expiry(content []byte, provider string) (first time.Time) {
	var logins map[string]struct{ Expires int64 }
	_ = json.Unmarshal(content, &logins) // What cannot be read is not renewed.
	for id, login := range logins {
		if at := time.UnixMilli(login.Expires); login.Expires != 0 && (provider == "" || provider == id) && (first.IsZero() || at.Before(first)) {
			first = at
		}
	}
	return first
}

// shareLogins puts the account's logins in the episode's data directory, unless one could then reach base_url.
func (p *plan) shareLogins(provider string) error {
	stored := p.account.stored()
	for id, login := range stored {
		if login.is("wellknown") && p.req.Hook != nil {
			return fmt.Errorf("opencode's login to %q fetches configuration, which could load plugins that get round vigil's hook; "+
				"remove it with `opencode auth logout`, or use another agent", id)
		}
	}
	for _, path := range existing(paths.Below(p.account.data, loginFile), paths.Below(p.account.data, serverLoginFile)) {
		name := filepath.Base(path)
		switch {
		case name == loginFile && p.req.Agent.BaseURL != "" && stored[provider].is("oauth"):
			continue
		case name == loginFile:
			p.Login, p.LoginEntry = path, provider
		}
		// The CLI writes a login in place, so a kill could leave the account's cut short. A hard link, as on Windows, cannot follow a copy.
		if !p.req.OnWindows() {
			copied := filepath.Join(p.req.Home, "opencode", name)
			p.Files, path = append(p.Files, adapters.File{Path: copied, LoginOf: path}), copied
		}
		p.Files = append(p.Files, adapters.File{Path: paths.Below(p.Env["XDG_DATA_HOME"], "opencode", name), LinkTo: path})
	}
	return nil
}

// preferences is the part of a configuration that says where the work goes.
type preferences struct {
	Model     string                     `json:"model,omitempty"`
	Providers map[string]json.RawMessage `json:"provider,omitempty"`
	Disabled  []string                   `json:"disabled_providers,omitempty"`
	Enabled   *[]string                  `json:"enabled_providers,omitempty"`
}

func (p preferences) allows(provider string) bool {
	return !slices.Contains(p.Disabled, provider) && (p.Enabled == nil || slices.Contains(*p.Enabled, provider))
}

// readPreferences merges files as the CLI does: the later wins.
func readPreferences(files ...string) (found preferences, _ error) {
	for _, path := range files {
		content, err := os.ReadFile(path)
		if err == nil {
			err = found.merge(content)
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return found, fmt.Errorf("cannot read OpenCode's %s: %w; correct it or move it away", path, err)
		}
	}
	return found, nil
}

func (p *preferences) merge(jsonc []byte) error {
	if content := plainJSON(jsonc); len(content) > 0 {
		return json.Unmarshal(content, p)
	}
	return nil
}

func configFiles(dir string) []string {
	return []string{paths.Below(dir, "opencode.json"), paths.Below(dir, "opencode.jsonc")}
}

func (a account) preferences(env map[string]string) (preferences, error) {
	found, err := readPreferences(slices.Concat([]string{paths.Below(a.config, "config.json")}, configFiles(a.config), []string{env["OPENCODE_CONFIG"]},
		configFiles(paths.Below(a.home, ".opencode")), configFiles(env["OPENCODE_CONFIG_DIR"]))...)
	if err == nil && found.merge([]byte(env[providersVariable])) != nil {
		err = errors.New(providersVariable + " is not JSON; correct it or unset it")
	}
	return found, err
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
