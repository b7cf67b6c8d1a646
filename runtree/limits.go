package runtree

import (
	"strings"

	"github.com/vigil/vigil/internal/model/state"
)

const limitsDir = serveDir + "/limits"

// ShareLimit replaces what was known of that account and model.
func (h *Home) ShareLimit(limit state.SharedLimit) error {
	if err := h.dir.MkdirAll(limitsDir); err != nil {
		return err
	}
	return writeJSONCache(h.dir, limitFile(limit), limit)
}

// LiftLimit forgets a limit.
func (h *Home) LiftLimit(limit state.SharedLimit) error { return h.dir.Remove(limitFile(limit)) }

// SharedLimits lists the limits that can be read, past ones included.
func (h *Home) SharedLimits() []state.SharedLimit {
	names, _ := h.dir.List(limitsDir)
	var limits []state.SharedLimit
	for _, name := range names {
		var limit state.SharedLimit
		if readJSON(h.dir, limitsDir+"/"+name, &limit) == nil && limitFile(limit) == limitsDir+"/"+name {
			limits = append(limits, limit)
		}
	}
	return limits
}

func limitFile(l state.SharedLimit) string {
	return limitsDir + "/" + pathKey(strings.Join([]string{l.Agent, string(l.Payer), l.BaseURL, l.Fingerprint, l.Model}, "\x00")) + ".json"
}
