package dsh

import (
	"encoding/json"
	"fmt"
	"unicode/utf8"

	"github.com/vigil/vigil/internal/text/match"
)

// row changes one plugin of the CLI's profile, or inserts new ones. Its config
// replaces the plugin's whole, and an unknown id is ignored in silence.
type row struct {
	ID       string `json:"id,omitempty"`
	Name     string `json:"name,omitempty"`
	Config   any    `json:"config,omitempty"`
	Disabled bool   `json:"disabled,omitempty"`
	Insert   []row  `json:"insert,omitempty"`
}

type (
	runnerConfig struct {
		Task string `json:"task"`
	}
	logConfig struct {
		Root        string `json:"root"`
		Compression string `json:"compression"`
	}
	modelConfig struct {
		Provider string `json:"provider"`
		Model    string `json:"model"`
	}
	providerConfig struct {
		Effort string      `json:"reasoningEffort,omitempty"`
		Retry  retryPolicy `json:"retryPolicy"`
	}
	retryPolicy struct {
		Mode       string `json:"mode"`
		MaxRetries int    `json:"maxRetries"`
	}
	credentialsConfig struct {
		Home  string `json:"dshHome"`
		Watch bool   `json:"watch"`
	}
	instructionsConfig struct {
		Home     string `json:"dshHome"`
		MaxBytes int    `json:"maxBytes"`
	}
	skillsConfig struct {
		Home       string `json:"dshHome"`
		AgentsHome string `json:"agentsHome,omitempty"`
		Watch      bool   `json:"watch"`
	}
	shellConfig struct {
		TimeoutMs    int64 `json:"timeoutMs"`
		MaxTimeoutMs int64 `json:"maxTimeoutMs"`
	}
	toolsConfig struct {
		Mode string `json:"mode"`
	}
)

// notInYAML is what JSON leaves bare and YAML refuses, or reads as a line break.
var notInYAML = match.Regexp(`[\x{7f}-\x{9f}\x{feff}\x{fffe}\x{ffff}]`)

// encodePatch writes JSON, which as YAML has no syntax that a prompt could trip.
func encodePatch(rows []row) ([]byte, error) {
	encoded, err := json.Marshal(rows)
	return notInYAML().ReplaceAllFunc(encoded, func(match []byte) []byte {
		r, _ := utf8.DecodeRune(match)
		return fmt.Appendf(nil, `\u%04x`, r)
	}), err
}
