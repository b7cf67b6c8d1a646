package acp

import (
	"cmp"
	"encoding/json"
	"errors"
	"regexp"
	"slices"

	"github.com/vigil/vigil/adapters"
	"github.com/vigil/vigil/adapters/internal/decode"
	"github.com/vigil/vigil/adapters/internal/tooluse"
	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/sys/shell"
)

const permit = "allow"

func (adapter) Permit() string { return permit }

// input has the names that agents give to the usual arguments. The protocol names none.
type input struct {
	Command, Cmd                  json.RawMessage
	Cwd, Workdir, Directory       string
	Path, FilePath, URL, Query    string
	File                          string `json:"file_path"`
	Dir                           string `json:"dir_path"`
	Source, Destination           string
	Content, OldString, NewString string
}

func (c call) input() (in input) {
	decode.JSON(c.Input, &in)
	return in
}

// command is given as a line or as words. Some agents give it only as the call's title.
func (c call) command() string {
	in := c.input()
	for _, given := range []json.RawMessage{in.Command, in.Cmd} {
		var line string
		var words []string
		if json.Unmarshal(given, &line) == nil && line != "" {
			return line
		} else if json.Unmarshal(given, &words) == nil && len(words) > 0 {
			return shell.PosixWords(words)
		}
	}
	return c.Title
}

// paths is every file that the call names, in any of the ways.
func (c call) paths() (paths []string) {
	in := c.input()
	named := []string{in.File, in.FilePath, in.Path, in.Dir, in.Source, in.Destination}
	for _, location := range c.Locations {
		named = append(named, location.Path)
	}
	for _, item := range c.items() {
		named = append(named, item.Path)
	}
	for _, path := range named {
		if path != "" && !slices.Contains(paths, path) {
			paths = append(paths, path)
		}
	}
	return paths
}

func (adapter) ReadCall(req adapters.Request, payload []byte) (episode.ToolUse, error) {
	asked, err := tooluse.Decode[call](payload)
	if err != nil {
		return episode.ToolUse{}, err
	}
	use, err := classify(req, asked)
	if err != nil {
		return use, err
	}
	return tooluse.Parse(nil).Finish(use, asked.ID, req.Workspace)
}

func classify(req adapters.Request, c call) (use episode.ToolUse, _ error) {
	in, paths, arguments := c.input(), c.paths(), tooluse.Parse(c.Input).Raw()
	switch c.Kind {
	case "execute":
		if c.command() == "" {
			return use, errors.New("the agent did not say what it would run")
		}
		return tooluse.InPowerShell(tooluse.Shell(c.command(), cmp.Or(in.Cwd, in.Workdir, in.Directory, in.Dir)), req.OnWindows()), nil
	case "edit", "delete", "move":
		if paths == nil {
			return use, errors.New("the agent did not say which file it would change")
		}
		var parts []episode.ToolUse
		for _, path := range paths {
			parts = append(parts, change(c, path))
		}
		use = parts[0]
		use.Paths, use.Parts = paths, parts
		return use, nil
	case "read", "search":
		if paths == nil {
			paths = []string{"."}
		}
		use = tooluse.Read(paths[0])
		use.Paths = paths
		return use, nil
	case "fetch":
		return tooluse.WebFetch(cmp.Or(in.URL, in.Query, c.Title)), nil
	}
	// Each agent has its own way to put the server's name in the title.
	for _, server := range req.MCP {
		named := regexp.MustCompile(`^(?:mcp_+)?` + regexp.QuoteMeta(server.Name) + `[_/:. ]+([\w-]+)|^([\w-]+) \(` + regexp.QuoteMeta(server.Name) + `\b`)
		if found := named.FindStringSubmatch(c.Title); found != nil {
			return tooluse.MCP(server.Name, found[1]+found[2], arguments), nil
		}
	}
	// A call to think may start a sub-agent, so it is not taken for harmless.
	return tooluse.Other(episode.UnknownTool, cmp.Or(c.Title, c.Kind, "unknown"), arguments), nil
}

// change is a call as it concerns one file.
func change(c call, path string) episode.ToolUse {
	for _, item := range c.items() {
		if item.Path == path && item.OldText != nil && *item.OldText != "" {
			return tooluse.Edit(path, *item.OldText, item.NewText)
		} else if item.Path == path {
			return tooluse.Write(path, item.NewText)
		}
	}
	if in := c.input(); in.OldString != "" {
		return tooluse.Edit(path, in.OldString, in.NewString)
	}
	return tooluse.Write(path, c.input().Content)
}
