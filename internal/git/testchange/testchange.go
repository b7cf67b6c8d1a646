// Package testchange picks out the changes that could make a check pass without
// the work being done, by one rule for the auditor and for the operator.
package testchange

import (
	"path"
	"slices"
	"strings"

	"github.com/vigil/vigil/internal/git/checkpoint"
	"github.com/vigil/vigil/internal/text/match"
)

var (
	testPath = match.Regexp(`(?i)(^|/)(tests?|specs?|__tests__|__snapshots__|testdata|fixtures|e2e)/` +
		`|(^|[/._-])(tests?|specs?)([._-][^/]*)?$|\.(snap|golden|bats|feature)$|(?-i:(Tests?|Spec|IT)\.\w+$)`)
	// Adding one of these can change what a check does, just as editing it can.
	checkConfig = match.Regexp(`(?i)(^|/)(\.ci|\.github/workflows|\.vigil)/|(^|/)(` +
		`(gnu)?makefile|justfile|taskfile\.ya?ml|package\.json|conftest\.py|pytest\.ini|tox\.ini|noxfile\.py|setup\.cfg|pyproject\.toml|` +
		`(jest|vitest|playwright|eslint)\.config\.\w+|\.mocharc[^/]*|\.eslintrc[^/]*|\.golangci\.\w+|\.gitlab-ci\.yml|\.gitignore)$`)
	wordBreak = match.Regexp(`[\s;&|()<>"'=]+`)
)

// Kind is why a change deserves a look.
type Kind string

// The kinds. A test that is only added is None.
const (
	None         Kind = ""
	Test         Kind = "test"
	CheckConfig  Kind = "check_config"
	NamedByCheck Kind = "named_by_check"
)

// KindOf judges one change, given the run's check commands.
func KindOf(change checkpoint.Change, checks []string) Kind {
	switch {
	case change.Status != checkpoint.Added && testPath().MatchString(change.Path):
		return Test
	case checkConfig().MatchString(change.Path):
		return CheckConfig
	case slices.ContainsFunc(checks, func(check string) bool { return mentions(check, change.Path) }):
		return NamedByCheck
	}
	return None
}

// mentions reports whether a word of the check command names file.
func mentions(check, file string) bool {
	return slices.ContainsFunc(wordBreak().Split(check, -1), func(word string) bool {
		word = path.Clean(word)
		return word == file || strings.HasSuffix(word, "/"+file) || strings.HasSuffix(file, "/"+word)
	})
}
