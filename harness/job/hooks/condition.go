package hooks

import (
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"mvdan.cc/sh/v3/syntax"

	"github.com/vigil/vigil/internal/model/episode"
)

// meets reports whether a call matches a hook's if, which is one of Claude Code's permission rules. In doubt it does.
func (s Site) meets(rule string, use episode.ToolUse) bool {
	tool, pattern, _ := strings.Cut(strings.TrimSuffix(rule, ")"), "(")
	// Rules for Edit and Read cover every tool that writes and reads.
	ofKind := (tool == "Edit" && use.Kind == episode.WriteTool) || (tool == "Read" && use.Kind == episode.ReadTool)
	ofServer := use.Kind == episode.MCPTool && strings.HasPrefix(use.Name, tool+"__")
	switch {
	case rule == "":
		return true
	case !ofKind && !ofServer && !wildcard(tool, use.Name):
		return false
	case pattern == "":
		return true
	case use.Name == "Bash":
		return runs(pattern, use.Command)
	case len(use.Paths) > 0:
		return slices.ContainsFunc(use.Paths, func(name string) bool { return s.covers(pattern, name, use.Dir) })
	}
	return true
}

func wildcard(pattern, text string) bool {
	return regexp.MustCompile(`(?s)^` + strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, `.*`) + `$`).MatchString(text)
}

var unquoted = strings.NewReplacer(`"`, "", "'", "")

// runs reports whether any command in a script matches, apart from the variables that are set for it.
func runs(pattern, script string) (found bool) {
	if prefix, old := strings.CutSuffix(pattern, ":*"); old {
		pattern = prefix + " *"
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return true
	}
	for node := range syntax.Preorder(file) {
		if call, ok := node.(*syntax.CallExpr); ok && len(call.Args) > 0 {
			var words []string
			for _, word := range call.Args {
				words = append(words, script[word.Pos().Offset():word.End().Offset()])
			}
			command := strings.Join(words, " ")
			// What is expanded could come to anything.
			unknown := call.Args[0].Lit() == "" || (strings.ContainsAny(command, "$`") && strings.HasPrefix(pattern, words[0]+" "))
			found = found || unknown || slices.ContainsFunc([]string{command, unquoted.Replace(command)}, func(form string) bool {
				return wildcard(pattern, form) || wildcard(pattern, form+" ")
			})
		}
	}
	return found
}

// covers reads a pattern as a .gitignore in the workspace would, but for // and ~/ at its start.
func (s Site) covers(pattern, name, dir string) bool {
	if !filepath.IsAbs(name) {
		name = filepath.Join(dir, name)
	}
	root := s.Workspace
	switch {
	case strings.HasPrefix(pattern, "//"):
		root = filepath.VolumeName(name) + string(filepath.Separator)
	case strings.HasPrefix(pattern, "~/"):
		root, pattern = s.Env["HOME"], pattern[1:]
	case !strings.Contains(strings.TrimSuffix(pattern, "/"), "/"):
		pattern = "**/" + pattern
	}
	below, err := filepath.Rel(root, name)
	pattern = path.Clean("/" + pattern)[1:]
	return err != nil || slices.ContainsFunc([]string{pattern, pattern + "/**"}, func(each string) bool {
		matched, err := doublestar.Match(each, filepath.ToSlash(below))
		return matched || err != nil
	})
}
