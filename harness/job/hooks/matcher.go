package hooks

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/vigil/vigil/internal/text/match"
)

var listOfNames = match.Regexp(`^[\w\s,|-]+$`)

// matches follows Claude Code: plain names must be equal, so that Edit is not
// NotebookEdit, and anything else is a regular expression that is not anchored.
func matches(matcher, subject string) (bool, error) {
	switch {
	case matcher == "" || matcher == "*":
		return true, nil
	case listOfNames().MatchString(matcher):
		names := strings.FieldsFunc(matcher, func(r rune) bool { return r == '|' || r == ',' })
		return slices.ContainsFunc(names, func(name string) bool { return strings.TrimSpace(name) == subject }), nil
	}
	matched, err := regexp.MatchString(matcher, subject)
	if err != nil {
		return false, fmt.Errorf("its matcher is neither names such as Edit|Write nor a regular expression: %w", err)
	}
	return matched, nil
}
