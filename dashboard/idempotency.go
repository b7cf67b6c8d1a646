package dashboard

import (
	"crypto/sha256"
	"encoding/base32"
	"net/http"
	"strings"

	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/supervisor"
)

// A key is not stored anywhere. The ids of runs and commands are made from it,
// and the run tree already takes each id once, whoever crashes.

var errKeyReused = &problem{status: http.StatusUnprocessableEntity, Code: "key_reused",
	Message: "this Idempotency-Key was used for a different request; send a new key with each new request"}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return strings.ToLower(base32.StdEncoding.EncodeToString(sum[:]))
}

// runID is empty for a request with no key.
func runID(r *http.Request) string {
	key := r.Header.Get("Idempotency-Key")
	if key == "" {
		return ""
	}
	id := digest(key)
	return id[:6] + "-" + id[6:12]
}

// commandID is the key's digest and then the request's, or empty for a request with no key.
func commandID(r *http.Request, verb state.Verb, fields object) string {
	key := r.Header.Get("Idempotency-Key")
	if key == "" {
		return ""
	}
	return digest(key)[:16] + "." + digest(string(verb) + string(marshal(fields)))[:8]
}

// receipt reports whether the journal has the command, and if so what came of it.
func (c *runIndex) receipt(id string) (seen bool, err error) {
	key, _, keyed := strings.Cut(id, ".")
	if !keyed {
		return false, nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if refusal, seen := c.receipts[id]; refusal != "" {
		return true, &supervisor.RefusedError{Reason: refusal}
	} else if seen {
		return true, nil
	}
	for other := range c.receipts {
		if strings.HasPrefix(other, key+".") {
			return true, errKeyReused
		}
	}
	return false, nil
}
