package opencode

import (
	"encoding/json"
	"os"

	"github.com/vigil/vigil/internal/sys/paths"
)

// modelFacts is the part of a catalog entry that cannot say where requests go.
type modelFacts struct {
	Reasoning  bool `json:"reasoning,omitempty"`
	Attachment bool `json:"attachment,omitempty"`
	Limit      *struct {
		Context int64 `json:"context"`
		Input   int64 `json:"input,omitempty"`
		Output  int64 `json:"output"`
	} `json:"limit,omitempty"`
	Cost *struct {
		prices
		Long *prices `json:"context_over_200k,omitempty"`
	} `json:"cost,omitempty"`
}

type prices struct {
	Input      float64 `json:"input"`
	Output     float64 `json:"output"`
	CacheRead  float64 `json:"cache_read,omitempty"`
	CacheWrite float64 `json:"cache_write,omitempty"`
}

// describeModel describes a model from the catalog that the account last fetched,
// which may be newer than the CLI's own. The CLI is not given that file: it also
// names endpoints and packages, and lies in a cache that commands can write.
func (p *plan) describeModel(provider, name string) {
	var catalog map[string]struct{ Models map[string]json.RawMessage }
	var facts modelFacts
	content, err := os.ReadFile(paths.Below(p.account.cache, "models.json"))
	if err == nil && json.Unmarshal(content, &catalog) == nil && json.Unmarshal(catalog[provider].Models[name], &facts) == nil {
		p.config.Providers = map[string]providerConfig{provider: {Models: map[string]modelConfig{name: {modelFacts: facts}}}}
	}
}
