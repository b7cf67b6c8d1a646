package tooluse

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/vigil/vigil/internal/model/episode"
)

// Arguments is a tool's input, as the model wrote it. Keys match exactly: a
// struct would also take "COMMAND" for "command", and so judge one command
// while the CLI ran another.
type Arguments struct {
	raw    json.RawMessage
	fields map[string]json.RawMessage
	err    error
}

// Parse reads a JSON object. No input at all is an empty one.
func Parse(input json.RawMessage) *Arguments {
	if len(input) == 0 || string(input) == "null" {
		input = json.RawMessage("{}")
	}
	a := &Arguments{raw: input}
	if json.Unmarshal(input, &a.fields) != nil {
		a.err = errors.New("the tool's input is not a JSON object")
	}
	return a
}

// Raw is the whole input.
func (a *Arguments) Raw() json.RawMessage { return a.raw }

// Text is a string that may be left out.
func (a *Arguments) Text(key string) (text string) {
	if raw, given := a.fields[key]; given && json.Unmarshal(raw, &text) != nil && a.err == nil {
		a.err = fmt.Errorf("the tool's %s is not a string", key)
	}
	return text
}

// Need is a string without which the call cannot be judged.
func (a *Arguments) Need(key string) string {
	text := a.Text(key)
	if text == "" && a.err == nil {
		a.err = fmt.Errorf("the tool's input has no %s", key)
	}
	return text
}

// Finish gives a use its id and directory, or reports the first argument that
// could not be read. The use's own Dir, if any, is taken from cwd.
func (a *Arguments) Finish(use episode.ToolUse, callID, cwd string) (episode.ToolUse, error) {
	if a.err != nil {
		return episode.ToolUse{}, a.err
	}
	use.CallID, use.Dir = callID, below(cwd, use.Dir)
	if use.Kind != episode.MCPTool && use.Kind != episode.UnknownTool {
		use.Input = withAbsolutePath(use.Input, use.Dir)
	}
	for i, part := range use.Parts {
		use.Parts[i].Dir, use.Parts[i].Input = use.Dir, withAbsolutePath(part.Input, use.Dir)
	}
	return use, nil
}

// withAbsolutePath spares hook scripts a relative file_path, which Claude Code never gives them.
func withAbsolutePath(input json.RawMessage, dir string) json.RawMessage {
	a := Parse(input)
	if path := a.Text("file_path"); path != "" && below(dir, path) != path {
		a.fields["file_path"] = encode(below(dir, path))
		return encode(a.fields)
	}
	return input
}
