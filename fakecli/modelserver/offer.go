package modelserver

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/vigil/vigil/fakecli"
)

// tool is one that a request offers.
type tool struct {
	namespace, name string
	schema          json.RawMessage
}

type offer []tool

func (o offer) find(name string) (tool, bool) {
	at := slices.IndexFunc(o, func(t tool) bool { return t.name == name })
	if at < 0 {
		return tool{}, false
	}
	return o[at], true
}

// call words a step for the CLI that made this offer. A tool that is not on
// offer is called all the same, so that a test can see the refusal.
func (o offer) call(step fakecli.Step, usual fakecli.Dialect) fakecli.ToolCall {
	// OpenCode speaks every API, so the API alone does not give the dialect.
	if read, _ := o.find("read"); strings.Contains(string(read.schema), `"filePath"`) {
		usual = fakecli.OpenCodeTools
		if _, patches := o.find("apply_patch"); patches && step.Write != nil {
			return fakecli.ToolCall{Name: "apply_patch", Input: fakecli.JSONf(`{"patchText":%s}`, step.Write.Patch())}
		}
	}
	call := usual.Call(step)
	offered, found := o.find(call.Name)
	if !found && step.Tool != nil {
		for _, t := range o {
			if strings.HasSuffix(t.name, "_"+call.Name) {
				offered, found = t, true
			}
		}
	}
	if found {
		call.Namespace, call.Name = offered.namespace, offered.name
	}
	return call
}
