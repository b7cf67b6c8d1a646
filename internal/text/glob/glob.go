// Package glob matches the patterns by which people name a workspace's files, such as tests/** or *_test.go.
package glob

import (
	"fmt"
	"path"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Patterns names files by their slash-separated paths in the workspace. As in a .gitignore file, a pattern with no
// slash before its end applies at any depth, and one that names a directory covers all that is in it.
type Patterns []string

// Match reports whether any pattern covers the path.
func (p Patterns) Match(name string) bool {
	for _, pattern := range p {
		pattern = strings.TrimSuffix(pattern, "/")
		if !strings.Contains(pattern, "/") && pattern != "." {
			pattern = "**/" + pattern
		}
		pattern = path.Clean(strings.TrimPrefix(pattern, "/"))
		if pattern == "." || doublestar.MatchUnvalidated(pattern, name) || doublestar.MatchUnvalidated(pattern+"/**", name) {
			return true
		}
	}
	return false
}

// Validate refuses a pattern that is malformed, or that could match nothing in a workspace.
func Validate(pattern string) error {
	switch clean := path.Clean(pattern); {
	case pattern == "":
		return fmt.Errorf("a pattern is empty; write one such as %q", "tests/**")
	case !doublestar.ValidatePattern(pattern):
		return fmt.Errorf("%q is not a pattern; close each [ and {, or put a backslash before it", pattern)
	case clean == ".." || strings.HasPrefix(clean, "../"), strings.HasPrefix(pattern, "~"):
		return fmt.Errorf("%q leads out of the workspace; write a path that starts in it", pattern)
	}
	return nil
}
