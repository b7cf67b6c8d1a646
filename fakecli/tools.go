package fakecli

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/vigil/vigil/internal/text/match"
)

// dialect is one CLI's names for the tools that steps use.
type dialect struct{ shell, write, read, pathKey string }

var (
	claudeTools   = dialect{"Bash", "Write", "Read", "file_path"}
	opencodeTools = dialect{"bash", "write", "read", "filePath"}
	dshTools      = dialect{"bash", "write", "read", "file_path"}
	geminiTools   = dialect{"run_shell_command", "write_file", "read_file", "file_path"}
	codexTools    = dialect{shell: "exec_command", write: "apply_patch"}
)

// toolCall is a step as one CLI would have its model ask for it.
type toolCall struct {
	id, namespace, name string
	input               json.RawMessage
}

func (d dialect) call(step Step) toolCall {
	switch {
	case step.Tool != nil && step.Tool.Input == nil:
		return toolCall{name: step.Tool.Name, input: jsonf(`{}`)}
	case step.Tool != nil:
		return toolCall{name: step.Tool.Name, input: jsonf(`%s`, step.Tool.Input)}
	case step.Write != nil && d == codexTools:
		return toolCall{name: d.write, input: jsonf(`%s`, step.Write.patch())}
	case step.Write != nil:
		return toolCall{name: d.write, input: jsonf(`{%s:%s,"content":%s}`, d.pathKey, step.Write.Path, step.Write.Content)}
	case d == codexTools:
		// Codex hands back a command that outlasts the yield time, unfinished.
		return toolCall{name: d.shell, input: jsonf(`{"cmd":%s,"yield_time_ms":30000}`, step.command())}
	case step.Read != "":
		return toolCall{name: d.read, input: jsonf(`{%s:%s}`, d.pathKey, step.Read)}
	default:
		return toolCall{name: d.shell, input: jsonf(`{"command":%s,"description":"Run a command"}`, step.command())}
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

// patch is the write in apply_patch's language, which always ends a file with a newline.
func (f File) patch() string {
	var added strings.Builder
	for line := range strings.Lines(f.Content) {
		added.WriteString("+" + strings.TrimSuffix(line, "\n") + "\n")
	}
	return "*** Begin Patch\n*** Add File: " + f.Path + "\n" + added.String() + "*** End Patch\n"
}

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
func (o offer) call(step Step, usual dialect) toolCall {
	// OpenCode speaks every API, so the API alone does not give the dialect.
	if read, _ := o.find("read"); strings.Contains(string(read.schema), `"filePath"`) {
		usual = opencodeTools
		if _, patches := o.find("apply_patch"); patches && step.Write != nil {
			return toolCall{name: "apply_patch", input: jsonf(`{"patchText":%s}`, step.Write.patch())}
		}
	}
	call := usual.call(step)
	offered, found := o.find(call.name)
	if !found && step.Tool != nil {
		for _, t := range o {
			if strings.HasSuffix(t.name, "_"+call.name) {
				offered, found = t, true
			}
		}
	}
	if found {
		call.namespace, call.name = offered.namespace, offered.name
	}
	return call
}
