package runtree

import (
	"encoding/json"
	"strings"

	"github.com/vigil/vigil/internal/model/state"
)

const limitsDir = serveDir + "/limits"

// ShareLimit replaces what was known of that account and model.
func (h *Home) ShareLimit(limit state.SharedLimit) error {
	data, err := json.Marshal(limit)
	if err != nil {
		return err
	}
	if err := h.dir.MkdirAll(limitsDir); err != nil {
		return err
	}
	return h.dir.WriteCache(limitFile(limit), data)
}

// LiftLimit forgets a limit.
func (h *Home) LiftLimit(limit state.SharedLimit) error { return h.dir.Remove(limitFile(limit)) }

// SharedLimits lists the limits that can be read, past ones included.
func (h *Home) SharedLimits() []state.SharedLimit {
	names, _ := h.dir.List(limitsDir)
	var limits []state.SharedLimit
	for _, name := range names {
		var limit state.SharedLimit
		data, err := h.dir.ReadFile(limitsDir+"/"+name, maxFileSize)
		if err == nil && json.Unmarshal(data, &limit) == nil && limitFile(limit) == limitsDir+"/"+name {
			limits = append(limits, limit)
		}
	}
	return limits
}

func limitFile(l state.SharedLimit) string {
	return limitsDir + "/" + pathKey(strings.Join([]string{l.Agent, string(l.Payer), l.BaseURL, l.Mark, l.Model}, "\x00")) + ".json"
}
