package settings

import "github.com/vigil/vigil/internal/model/episode"

// Payer is whose money an agent spends.
type Payer string

// The payers. The empty Payer is "not known".
const (
	APIKey       Payer = "api_key"
	Subscription Payer = "subscription"
	// Local is a model on the user's own hardware.
	Local Payer = "local"
)

// Metered reports a payer that is not known to be free of a charge for each use.
func (p Payer) Metered() bool { return p != Subscription && p != Local }

// Agent is one CLI as the user configured it and as vigil found it.
type Agent struct {
	// Kind names the adapter.
	Kind string `json:"kind"`
	// Argv is the program and the arguments that go before the adapter's own.
	// In a stored run the program is an absolute path.
	Argv    []string `json:"argv,omitempty"`
	BaseURL string   `json:"base_url,omitempty"`
	// Billing is the payer the user insists on. Subscription withholds API keys.
	Billing Payer `json:"billing,omitempty"`
	// Price stands in for vigil's own table where the CLI reports tokens but no cost.
	Price     *episode.Price `json:"price,omitempty"`
	Isolation Isolation      `json:"isolation,omitzero"`

	// Version, Payer and Env, the agent's own provider variables, are found at the start of a run.
	Version string      `json:"version,omitempty"`
	Payer   Payer       `json:"payer,omitempty"`
	Env     Environment `json:"env,omitzero"`
}

// Isolation keeps the account's plugins, skills, hooks and memory out of a run,
// apart from those it names.
type Isolation struct {
	On      bool     `json:"on,omitempty"`
	Plugins []string `json:"plugins,omitempty"`
	Skills  []string `json:"skills,omitempty"`
}
