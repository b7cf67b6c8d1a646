// Package tooluse words any CLI's tool call as Claude Code would, with every
// path that it touches, so that one policy and one hook script serve them all.
// A call that cannot be read exactly is an error, never a guess.
package tooluse

import (
	"bytes"
	"cmp"
	"encoding/json"
	"path/filepath"
	"strings"

	"github.com/vigil/vigil/internal/model/episode"
)

// input holds the fields of Claude Code's own tools.
type input struct {
	Command   string  `json:"command,omitempty"`
	FilePath  string  `json:"file_path,omitempty"`
	Content   *string `json:"content,omitempty"`
	OldString *string `json:"old_string,omitempty"`
	NewString *string `json:"new_string,omitempty"`
	Pattern   string  `json:"pattern,omitempty"`
	Path      string  `json:"path,omitempty"`
	Glob      string  `json:"glob,omitempty"`
	URL       string  `json:"url,omitempty"`
	Query     string  `json:"query,omitempty"`
	Skill     string  `json:"skill,omitempty"`
}

// Shell runs a command in dir, which may be relative or empty.
func Shell(command, dir string) episode.ToolUse {
	return episode.ToolUse{Kind: episode.ShellTool, Name: "Bash", Input: encode(input{Command: command}), Command: command, Dir: dir}
}

// Read reads a file or lists a directory.
func Read(path string) episode.ToolUse {
	return onFiles(episode.ReadTool, "Read", input{FilePath: path}, path)
}

// Write replaces a file.
func Write(path, content string) episode.ToolUse {
	return onFiles(episode.WriteTool, "Write", input{FilePath: path, Content: &content}, path)
}

// Edit replaces text in a file.
func Edit(path, before, after string) episode.ToolUse {
	return onFiles(episode.WriteTool, "Edit", input{FilePath: path, OldString: &before, NewString: &after}, path)
}

// Patch applies text in apply_patch's language. It reads as an Edit of the first
// file with the whole patch as the new text. One that names no file is unknown.
func Patch(text string) episode.ToolUse {
	var files []patchedFile
	for line := range strings.Lines(text) {
		header, path, _ := strings.Cut(strings.TrimFunc(line, isPadding), ":")
		switch header {
		case "*** Add File", "*** Update File", "*** Delete File", "*** Move to":
			files = append(files, patchedFile{path: strings.TrimFunc(path, isPadding), added: header == "*** Add File"})
		default:
			if len(files) > 0 {
				files[len(files)-1].take(line)
			}
		}
	}
	if len(files) == 0 {
		return Other(episode.UnknownTool, "apply_patch", encode(input{NewString: &text}))
	}
	use := Edit(files[0].path, "", text)
	use.Paths = nil
	for _, file := range files {
		part := Edit(file.path, string(file.before), string(file.after))
		if file.added {
			part = Write(file.path, string(file.after))
		}
		use.Paths, use.Parts = append(use.Paths, file.path), append(use.Parts, part)
	}
	return use
}

// patchedFile is what a patch shows of one file.
type patchedFile struct {
	path          string
	added         bool
	before, after []byte
}

func (f *patchedFile) take(line string) {
	if line[0] == ' ' || line[0] == '-' {
		f.before = append(f.before, line[1:]...)
	}
	if line[0] == ' ' || line[0] == '+' {
		f.after = append(f.after, line[1:]...)
	}
}

// isPadding is what the CLIs trim from a patch's headers. JavaScript counts a byte order mark.
func isPadding(r rune) bool { return r == '\uFEFF' || strings.TrimSpace(string(r)) == "" }

// Glob finds files by name below root, which may be empty.
func Glob(pattern, root string) episode.ToolUse {
	return onFiles(episode.ReadTool, "Glob", input{Pattern: pattern, Path: root}, searched(root, pattern)...)
}

// Grep searches the files below root that match glob. Either may be empty.
func Grep(pattern, root, glob string) episode.ToolUse {
	return onFiles(episode.ReadTool, "Grep", input{Pattern: pattern, Path: root, Glob: glob}, searched(root, glob)...)
}

// searched is the root and, as a pattern can lead out of it, the pattern's fixed start.
func searched(root, pattern string) []string {
	if wild := strings.IndexAny(pattern, "*?[{"); wild >= 0 {
		pattern = pattern[:strings.LastIndexByte(pattern[:wild], '/')+1]
	}
	if pattern == "" {
		return []string{cmp.Or(root, ".")}
	}
	return []string{cmp.Or(root, "."), below(root, pattern)}
}

// WebFetch fetches a page.
func WebFetch(url string) episode.ToolUse {
	return Other(episode.WebTool, "WebFetch", encode(input{URL: url}))
}

// WebSearch searches the web.
func WebSearch(query string) episode.ToolUse {
	return Other(episode.WebTool, "WebSearch", encode(input{Query: query}))
}

// Skill loads a skill's text.
func Skill(name string) episode.ToolUse {
	return Other(episode.HarmlessTool, "Skill", encode(input{Skill: name}))
}

// MCP calls a server's tool.
func MCP(server, tool string, arguments json.RawMessage) episode.ToolUse {
	return episode.ToolUse{Kind: episode.MCPTool, Name: "mcp__" + server + "__" + tool, Input: arguments, Server: server}
}

// Other is a tool whose input is passed on as it came.
func Other(kind episode.ToolKind, name string, arguments json.RawMessage) episode.ToolUse {
	return episode.ToolUse{Kind: kind, Name: name, Input: arguments}
}

func onFiles(kind episode.ToolKind, name string, in input, paths ...string) episode.ToolUse {
	return episode.ToolUse{Kind: kind, Name: name, Input: encode(in), Paths: paths}
}

func below(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

// encode leaves & < > as they are, for scripts that match the text.
func encode(value any) json.RawMessage {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // strings and parsed JSON always encode
	return bytes.TrimSpace(out.Bytes())
}

// InPowerShell marks a shell call as PowerShell's, if it is. Any other call stays as it is.
func InPowerShell(use episode.ToolUse, is bool) episode.ToolUse {
	if is && use.Kind == episode.ShellTool {
		use.Name = "PowerShell"
	}
	return use
}
