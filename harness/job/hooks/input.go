package hooks

import (
	"bytes"
	"encoding/json"
	"strings"

	"github.com/vigil/vigil/internal/model/settings"
)

type commonInput struct {
	Session    string             `json:"session_id"`
	Transcript string             `json:"transcript_path"`
	Dir        string             `json:"cwd"`
	Mode       string             `json:"permission_mode"`
	Event      settings.HookEvent `json:"hook_event_name"`
}

type stopInput struct {
	commonInput
	Active bool   `json:"stop_hook_active"`
	Reply  string `json:"last_assistant_message"`
	Status string `json:"status"`
	Reason string `json:"reason"`
}

type compactInput struct {
	commonInput
	Trigger string `json:"trigger"`
	// Instructions is always empty, but scripts expect the key.
	Instructions string `json:"custom_instructions"`
}

type toolInput struct {
	commonInput
	Name   string `json:"tool_name"`
	Input  any    `json:"tool_input"`
	CallID string `json:"tool_use_id"`
}

// permissionModes gives Claude Code's nearest mode, since scripts know no others.
var permissionModes = map[settings.Mode]string{
	settings.ReadOnly:       "plan",
	settings.WorkspaceWrite: "acceptEdits",
	settings.FullAccess:     "bypassPermissions",
}

func (s Site) commonInput(event settings.HookEvent) commonInput {
	return commonInput{Session: s.RunID, Transcript: s.Transcript, Dir: s.Workspace, Mode: permissionModes[s.Mode], Event: event}
}

// plainObject decodes a tool's input, so that encoding it again sheds any needless
// escapes: a script that greps its input for && would miss \u0026\u0026.
func plainObject(input json.RawMessage) any {
	decoder := json.NewDecoder(bytes.NewReader(input))
	decoder.UseNumber()
	var value any
	if err := decoder.Decode(&value); err != nil || value == nil {
		return struct{}{}
	}
	return value
}

func encode(input any) (string, error) {
	var line strings.Builder
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(input)
	return line.String(), err
}
