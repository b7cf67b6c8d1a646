package claude

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vigil/vigil/adapters"
	"github.com/vigil/vigil/adapters/internal/reach"
	"github.com/vigil/vigil/internal/model/settings"
)

// history is the parts of the account's directory that record other work, or that the CLI must be able to write.
var history = strings.Fields(`projects sessions session-env shell-snapshots history.jsonl file-history paste-cache todos tasks plans debug backups
	statsig telemetry cache downloads ide rm-guard`)

// isolatedOut is the parts that an isolated agent is not given.
var isolatedOut = strings.Fields(`CLAUDE.md rules agents commands skills output-styles`)

func (p *plan) standIn() string { return filepath.Join(p.req.Home, "claude") }

// standInForAccount gives the CLI, in the sandbox, a directory of links in place of the account's. It lasts
// one episode. So the CLI can write what it likes there, and only a refreshed login goes back.
func (p *plan) standInForAccount() {
	if !p.req.Sandboxed || p.account.dir == "" {
		return
	}
	dir := p.standIn()
	p.Env["CLAUDE_CONFIG_DIR"] = dir
	p.Files = append(p.Files, adapters.File{Path: dir, Dir: true, Fresh: true}, adapters.File{Path: filepath.Join(dir, ".claude.json"), Content: p.account.state(p.req.Agent)})
	if p.account.refreshesLogin(p.req.Agent) {
		p.Files = append(p.Files, adapters.File{Path: filepath.Join(dir, loginFile), LoginOf: p.account.path(loginFile)})
	}
	p.linkEntries(".", func(name string) bool {
		return name[0] != '.' && name != "plugins" && !slices.Contains(history, name) && (!p.isolated() || !slices.Contains(isolatedOut, name))
	})
	// A plugin's hooks do not run unless it can make a directory in data.
	p.linkEntries("plugins", func(name string) bool { return name != "data" })
	p.linkEntries("plugins/data", func(string) bool { return true })
	p.Readable = append(p.Readable, p.account.namedFiles(reach.Home(p.req.Env))...)
}

func (p *plan) linkEntries(dir string, wanted func(name string) bool) {
	entries, _ := os.ReadDir(p.account.path(dir)) // An account need not have it.
	for _, entry := range entries {
		if name := entry.Name(); wanted(name) {
			p.Files = append(p.Files, adapters.File{Path: filepath.Join(p.standIn(), dir, name), LinkTo: p.account.path(dir, name)})
		}
	}
}

// state is the account's state file without its record of other projects, or its MCP servers and their keys.
func (a account) state(agent settings.Agent) []byte {
	fields := map[string]json.RawMessage{}
	_ = readJSON(a.stateFile, &fields) // The CLI starts afresh without it.
	delete(fields, "projects")
	delete(fields, "mcpServers")
	if a.withholdsLogin(agent) {
		delete(fields, "primaryApiKey")
	}
	content, _ := json.Marshal(fields) // It was just read.
	return content
}

// namedFiles lists the files that the account's own helpers, hooks and certificate settings name.
func (a account) namedFiles(home string) []string {
	var user struct {
		Hooks map[string][]struct{ Hooks []struct{ Command string } }
	}
	_ = readJSON(a.path("settings.json"), &user) // The CLI, too, carries on without it.
	commands := []string{
		a.keyHelper, a.provider.AWSRefresh, a.provider.AWSExport, a.provider.GoogleRefresh,
		a.env["NODE_EXTRA_CA_CERTS"], a.env["SSL_CERT_FILE"], a.env["CLAUDE_CODE_CLIENT_CERT"], a.env["CLAUDE_CODE_CLIENT_KEY"],
	}
	for _, matchers := range user.Hooks {
		for _, matcher := range matchers {
			for _, hook := range matcher.Hooks {
				commands = append(commands, hook.Command)
			}
		}
	}
	return reach.NamedFiles(home, commands...)
}

// providerHosts is where the model and the login are, given the base URL.
func (a account) providerHosts(base string) []string {
	hosts := []string{base}
	if base == defaultBaseURL {
		hosts = append(hosts, "platform.claude.com", "console.anthropic.com")
	}
	for name, value := range a.env {
		if strings.HasPrefix(name, "ANTHROPIC_") && strings.HasSuffix(name, "_BASE_URL") {
			hosts = append(hosts, value)
		}
	}
	return hosts
}
