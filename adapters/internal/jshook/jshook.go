// Package jshook connects a CLI's JavaScript plugin to the hook. A call runs
// only if the hook exits with 0 in time and prints Permit.
package jshook

import (
	_ "embed"
	"encoding/json"
	"math"
	"path/filepath"

	"github.com/vigil/vigil/adapters"
	"github.com/vigil/vigil/adapters/internal/tooluse"
	"github.com/vigil/vigil/internal/model/episode"
)

// Permit is what the hook prints to let a call through.
const Permit = "allow"

//go:embed ask.mjs
var source []byte

// Module is the file that a plugin in dir imports as "./ask.mjs".
func Module(dir string) adapters.File {
	return adapters.File{Path: filepath.Join(dir, "ask.mjs"), Content: source}
}

// Options is the first argument of the module's functions.
type Options struct {
	Argv      []string `json:"argv"`
	Loaded    []string `json:"loaded"`
	TimeoutMs int64    `json:"timeoutMs"`
	Permit    string   `json:"permit"`
}

// For returns nil if there is no hook.
func For(hook *adapters.Hook) *Options {
	if hook == nil {
		return nil
	}
	// A longer JavaScript timer fires at once, and one of zero never does.
	return &Options{hook.Argv, hook.Loaded, min(max(hook.Timeout.Milliseconds(), 1), math.MaxInt32), Permit}
}

// ReadCall understands the call that a plugin passed to ask, by the CLI's own classify.
func ReadCall(req adapters.Request, payload []byte, classify func(adapters.Request, string, *tooluse.Arguments) episode.ToolUse) (episode.ToolUse, error) {
	call, err := tooluse.Decode[struct {
		Tool, CallID string
		Args         json.RawMessage
	}](payload)
	if err != nil {
		return episode.ToolUse{}, err
	}
	args := tooluse.Parse(call.Args)
	return args.Finish(classify(req, call.Tool, args), call.CallID, req.Workspace)
}
