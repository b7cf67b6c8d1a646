package fakecli

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/vigil/vigil/internal/text/match"
)

// Dialect is one CLI's names for the tools that steps use.
type Dialect struct{ shell, write, read, pathKey string }

// The dialects.
var (
	ClaudeTools   = Dialect{"Bash", "Write", "Read", "file_path"}
	OpenCodeTools = Dialect{"bash", "write", "read", "filePath"}
	DshTools      = Dialect{"bash", "write", "read", "file_path"}
	GeminiTools   = Dialect{"run_shell_command", "write_file", "read_file", "file_path"}
	CodexTools    = Dialect{shell: "exec_command", write: "apply_patch"}
)

// ToolCall is a step as one CLI would have its model ask for it.
type ToolCall struct {
	ID, Namespace, Name string
	Input               json.RawMessage
}

// Call words a step as a tool call.
func (d Dialect) Call(step Step) ToolCall {
	switch {
	case step.Tool != nil && step.Tool.Input == nil:
		return ToolCall{Name: step.Tool.Name, Input: JSONf(`{}`)}
	case step.Tool != nil:
		return ToolCall{Name: step.Tool.Name, Input: JSONf(`%s`, step.Tool.Input)}
	case step.Write != nil && d == CodexTools:
		return ToolCall{Name: d.write, Input: JSONf(`%s`, step.Write.Patch())}
	case step.Write != nil:
		return ToolCall{Name: d.write, Input: JSONf(`{%s:%s,"content":%s}`, d.pathKey, step.Write.Path, step.Write.Content)}
	case d == CodexTools:
		// Codex hands back a command that outlasts the yield time, unfinished.
		return ToolCall{Name: d.shell, Input: JSONf(`{"cmd":%s,"yield_time_ms":30000}`, step.command())}
	case step.Read != "":
		return ToolCall{Name: d.read, Input: JSONf(`{%s:%s}`, d.pathKey, step.Read)}
	default:
		return ToolCall{Name: d.shell, Input: JSONf(`{"command":%s,"description":"Run a command"}`, step.command())}
	}
}

// command is the step as a line for a POSIX shell.
func (s Step) command() string {
	switch {
	case s.Read != "":
		return shellJoin("cat", s.Read)
	case s.Shell != "":
		return s.Shell
	default:
		return shellJoin(s.Run...)
	}
}

var plainWord = match.Regexp(`^[\w./:,+@%-]+$`)

func shellJoin(words ...string) string {
	quoted := slices.Clone(words)
	for i, word := range words {
		if !plainWord().MatchString(word) {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}

// Patch is the write in apply_patch's language, which always ends a file with a newline.
func (f File) Patch() string {
	var added strings.Builder
	for line := range strings.Lines(f.Content) {
		added.WriteString("+" + strings.TrimSuffix(line, "\n") + "\n")
	}
	return "*** Begin Patch\n*** Add File: " + f.Path + "\n" + added.String() + "*** End Patch\n"
}
