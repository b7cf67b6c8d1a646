package claude

import (
	"slices"

	"github.com/vigil/vigil/adapters/internal/reach"
)

type sandboxSettings struct {
	Enabled *bool `json:"enabled"`
	*confinement
}

// confinement has no setting that lets a command out or past the hook.
type confinement struct {
	MayLeave   bool `json:"allowUnsandboxedCommands"`
	SkipsAsk   bool `json:"autoAllowBashIfSandboxed"`
	Filesystem struct {
		Writable []string `json:"allowWrite"`
		Hidden   []string `json:"denyRead,omitempty"`
	} `json:"filesystem"`
	Network struct {
		Domains []string `json:"allowedDomains"`
		Listens bool     `json:"allowLocalBinding"`
		Sockets bool     `json:"allowAllUnixSockets"`
	} `json:"network"`
	// ReachesTrust opens the macOS service without which Go programs can verify no certificate.
	ReachesTrust bool `json:"enableWeakerNetworkIsolation"`
}

// confine has the CLI's own sandbox stand in for vigil's on macOS, the one system
// where it needs nothing installed. Like vigil's, it leaves the network open.
func (p *plan) confine() {
	switch {
	case p.req.Sandboxed:
		p.settings.Sandbox.Enabled = new(false) // it needs to mount, which Landlock forbids
	case p.req.System == "darwin" && !p.req.Unconfined && !p.req.NoSandbox:
		c := &confinement{ReachesTrust: true}
		c.Filesystem.Writable = reach.Spellings(slices.Concat([]string{p.req.Temp}, reach.WorkDirs(p.req))...)
		c.Filesystem.Hidden = reach.Spellings(p.req.Private...)
		c.Network.Domains, c.Network.Listens, c.Network.Sockets = []string{"*"}, true, true
		p.settings.Sandbox = sandboxSettings{new(true), c}
	}
}
