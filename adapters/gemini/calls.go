package gemini

import (
	"cmp"
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/vigil/vigil/adapters"
	"github.com/vigil/vigil/adapters/internal/tooluse"
	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/text/match"
)

type toolCall struct {
	tooluse.Call
	MCP *struct {
		Server string `json:"server_name"`
		Tool   string `json:"tool_name"`
	} `json:"mcp_context"`
}

func (adapter) ReadCall(req adapters.Request, payload []byte) (episode.ToolUse, error) {
	call, err := tooluse.Decode[toolCall](payload)
	if err != nil {
		return episode.ToolUse{}, err
	}
	args, cwd := tooluse.Parse(call.Input), cmp.Or(call.Cwd, req.Workspace)
	if call.MCP != nil {
		return args.Finish(tooluse.MCP(declaredName(req, call.MCP.Server), call.MCP.Tool, args.Raw()), "", cwd)
	}
	use, err := args.Finish(tooluse.InPowerShell(classify(call.Tool, args), req.OnWindows()), "", cwd)
	switch {
	case err != nil:
	case use.Kind == episode.ShellTool && !runsAsWritten(use.Command):
		err = errors.New("gemini would drop the shell at the start of this command and run the rest differently; give the command without it")
	case call.Tool == "replace" && args.Text("old_string") != "" && wouldBeSearchedFor(use.Paths[0], cwd):
		err = errors.New("there is no such file, and gemini would edit another of that name; give the file's full path")
	}
	if err != nil {
		return episode.ToolUse{}, err
	}
	use.Paths = possiblePaths(use.Paths, cwd)
	return use, nil
}

func classify(tool string, args *tooluse.Arguments) episode.ToolUse {
	kind := episode.UnknownTool
	switch tool {
	case shellTool:
		return tooluse.Shell(trim(args.Need("command")), args.Text("dir_path"))
	case "read_file":
		return tooluse.Read(args.Need("file_path"))
	case "list_directory":
		return tooluse.Read(cmp.Or(args.Text("dir_path"), "."))
	case "glob":
		return tooluse.Glob(args.Need("pattern"), args.Text("dir_path"))
	case "grep_search":
		return tooluse.Grep(args.Text("pattern"), args.Text("dir_path"), args.Text("include_pattern"))
	case "write_file":
		return tooluse.Write(args.Need("file_path"), args.Text("content"))
	case "replace":
		return tooluse.Edit(args.Need("file_path"), args.Text("old_string"), args.Text("new_string"))
	case "web_fetch":
		// It fetches every address in its prompt.
		words := strings.FieldsFunc(cmp.Or(args.Text("prompt"), args.Text("url")), isSpace)
		return tooluse.WebFetch(strings.Join(slices.DeleteFunc(words, func(word string) bool { return !strings.Contains(word, "://") }), " "))
	case "google_web_search":
		return tooluse.WebSearch(args.Need("query"))
	case "invoke_agent":
		kind = episode.AgentTool
	case "activate_skill", "list_background_processes", "read_background_output", "write_todos", "update_topic":
		kind = episode.HarmlessTool
	}
	return tooluse.Other(kind, tool, args.Raw())
}

// isSpace is JavaScript's, which counts a byte order mark.
func isSpace(r rune) bool { return r == '\uFEFF' || (unicode.IsSpace(r) && r != '\u0085') }

func trim(text string) string { return strings.TrimFunc(text, isSpace) }

const space = `[\s\v\p{Z}\x{FEFF}]+`

var (
	posixWrapper   = match.Regexp(`(?is)^(?:[^\s'"]*/)?(?:sh|bash|zsh)` + space + `-c` + space + `(.*)`)
	windowsWrapper = match.Regexp(`(?is)^(?:(?:["'][^"']*|\S*)[/\\]|["'])?(?:cmd|powershell|pwsh)(?:\.exe)?["']?` + space + `.*[/-]c(?:ommand)?` + space)
	plainlyQuoted  = match.Regexp(`^(?:'[^']*'|"[^"\\$` + "`" + `]*")$`)
)

// runsAsWritten is false where the CLI, which strips a leading "sh -c" by rules of
// its own, could run something other than a shell would: "sh -c git push" pushes.
func runsAsWritten(command string) bool {
	match := posixWrapper().FindStringSubmatch(command)
	if match == nil {
		return !windowsWrapper().MatchString(command)
	}
	script := match[1]
	switch {
	case plainlyQuoted().MatchString(script):
		inner := script[1 : len(script)-1]
		return strings.TrimSpace(inner) == trim(inner) && runsAsWritten(trim(inner))
	case strings.HasPrefix(script, "'"):
		return true // with more after its quote, nothing is stripped
	}
	return strings.HasPrefix(script, `"`) && !strings.HasSuffix(script, `"`)
}

// wouldBeSearchedFor reports that the CLI would search the workspace for a file with this ending.
func wouldBeSearchedFor(path, cwd string) bool {
	if filepath.IsAbs(path) {
		return false
	}
	return slices.ContainsFunc(possiblePaths([]string{path}, cwd), func(reading string) bool {
		_, err := os.Stat(reading)
		return err != nil
	})
}

// possiblePaths lists every file that the CLI may take these paths for. It drops NULs
// and a leading at-sign, and decodes percent signs up to twice.
func possiblePaths(paths []string, cwd string) (all []string) {
	add := func(path string) {
		if !filepath.IsAbs(path) {
			path = filepath.Join(cwd, path)
		}
		for range 3 {
			path = filepath.Clean(path)
			if !slices.Contains(all, path) {
				all = append(all, path)
			}
			if decoded, err := url.PathUnescape(path); err == nil {
				path = decoded
			}
		}
	}
	for _, path := range paths {
		path = strings.ReplaceAll(path, "\x00", "")
		add(path)
		if rest, found := strings.CutPrefix(path, "@"); found {
			add(strings.TrimLeft(rest, `/\`))
		}
	}
	return all
}
