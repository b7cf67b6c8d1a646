package agentenv

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"

	"github.com/vigil/vigil/internal/model/settings"
)

// fingerprintSize is too few bytes to find or confirm a key by.
const fingerprintSize = 2

// Fingerprint differs, all but once in 65,536, between agents that may draw on different
// accounts: by their program, their own variables and keys, or where a login is kept.
func Fingerprint(current map[string]string, shared settings.Environment, agent settings.Agent) string {
	own, _ := Resolve(current, agent.Env)
	if len(agent.Env.Secrets) == 0 && agent.Payer != settings.Subscription {
		// Its key, if it has one, comes through the pass list.
		own, _ = Resolve(current, settings.Environment{Secrets: shared.Secrets}, agent.Env)
	}
	for _, name := range []string{"HOME", "USERPROFILE", "XDG_CONFIG_HOME", "XDG_DATA_HOME"} {
		own[name] = shared.Values[name]
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %q", agent.Kind, agent.Argv, own))
	return hex.EncodeToString(sum[:fingerprintSize])
}
