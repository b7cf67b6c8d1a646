// Package testchange picks out the changes that could make a check pass without
// the work being done, by one rule for the auditor, the closing proof and the operator.
package testchange

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/vigil/vigil/internal/git/checkpoint"
	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/text/match"
)

var (
	testPath = match.Regexp(`(?i)(^|/)(tests?|specs?|__tests__|__snapshots__|__mocks__|testdata|fixtures|e2e)/` +
		`|(^|[/._-])tests?([._-][^/]*)?$|[._]specs?\.\w+$|\.(snap|golden|bats|feature)$|(?-i:(Tests?|Spec|IT)\.\w+$)`)
	// Adding one of these can change what a check does, just as editing it can.
	checkConfig = match.Regexp(`(?i)(^|/)\.ci/|(^|/)(` +
		`(gnu)?makefile|justfile|taskfile\.ya?ml|rakefile|package\.json|conftest\.py|pytest\.ini|tox\.ini|noxfile\.py|setup\.cfg|pyproject\.toml|` +
		`(jest|vitest|playwright|eslint|karma|cypress)\.(config|conf|setup)\.\w+|\.mocharc[^/]*|\.eslint(rc|ignore)[^/]*|\.golangci\.\w+|` +
		`\.?ruff\.toml|\.flake8|\.?mypy\.ini|\.coveragerc|\.rspec|phpunit\.xml[^/]*|nextest\.toml|(check|verify|lint)[^/]*\.(sh|bash))$`)
	// These say what is checked elsewhere or later, and change no check of this run.
	otherConfig = match.Regexp(`(?i)(^|/)(\.github/workflows|\.vigil)/|(^|/)(\.gitlab-ci\.yml|\.gitignore)$`)
	report      = match.Regexp(`(?i)\.(xml|log|txt|out|json|html|tap|trx|lcov|info|csv|prof)$`)
	expectation = match.Regexp(`(?i)expect|golden|want`)
	commandEnd  = match.Regexp(`[;&|()\n]+`)
	wordBreak   = match.Regexp(`[\s<>"'=]+`)
	variable    = match.Regexp(`(^|\s)\w+=\S*`)
	runsItsFile = match.Regexp(`^(\.|source|env|exec|time|(ba|z|da)?sh|python[\d.]*|node|tsx|ruby|perl|php|pwsh|powershell|-.*)$`)
	// A line that is only added can still switch a test off.
	switchesOff = match.Regexp(`(?im)^\+.*(\bskip|\.(only|todo|fixme)\b|\bx(fail|it|describe)\b|@(Disabled|Ignore)|#\[ignore|go:build|\bexit\b|TestMain)|^\+\s*return;?\s*$`)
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

// Judge judges the changes of one run.
type Judge struct {
	checks, written []string
}

// For makes a Judge that shares nothing with the state.
func For(s *state.State) Judge {
	return Judge{checks: s.Settings.OpenChecks(), written: slices.Clone(s.Checks.Written)}
}

// IsOutput reports a file that the checks write.
func (j Judge) IsOutput(name string) bool { return slices.Contains(j.written, name) }

// Outputs picks a check's output out of the changes that it made. A file that it only reformats is none.
func Outputs(changes []checkpoint.Change) (names []string) {
	for _, c := range changes {
		isNew := c.Status == checkpoint.Added
		if (isNew || report().MatchString(c.Path)) && !checkConfig().MatchString(c.Path) && len(names) < state.MaxWritten {
			names = append(names, c.Path)
		}
	}
	return names
}

// KindOf judges one change.
func (j Judge) KindOf(change checkpoint.Change) Kind {
	named, run := j.mentions(change.Path)
	switch existed := change.Status != checkpoint.Added; {
	case j.IsOutput(change.Path):
	case existed && testPath().MatchString(change.Path):
		return Test
	case checkConfig().MatchString(change.Path) || otherConfig().MatchString(change.Path):
		return CheckConfig
	case run || (named && existed):
		return NamedByCheck
	}
	return None
}

// mentions reports whether a word of a check names a file, and whether the check runs it.
func (j Judge) mentions(file string) (named, run bool) {
	for _, check := range j.checks {
		for _, command := range commandEnd().Split(check, -1) {
			isProgram := true
			for _, word := range wordBreak().Split(strings.TrimSpace(variable().ReplaceAllString(command, "")), -1) {
				if name := path.Clean(word); name == file || strings.HasSuffix(name, "/"+file) || strings.HasSuffix(file, "/"+name) {
					named, run = true, run || isProgram
				}
				isProgram = isProgram && (word == "" || runsItsFile().MatchString(word))
			}
		}
	}
	return named, run
}

// Change is a changed file that deserves a look.
type Change struct {
	checkpoint.Change
	Kind Kind
	// OnlyAdds marks a test file that has kept every line, and gained none that switches a test off.
	OnlyAdds bool
}

// Among picks those that deserve a look out of the changes between two trees.
func (j Judge) Among(ctx context.Context, store checkpoint.Reader, from, to string, changes []checkpoint.Change) (picked []Change, _ error) {
	const mostRead = 200
	for _, c := range changes {
		change := Change{Change: c, Kind: j.KindOf(c)}
		if change.Kind == Test && c.Status == checkpoint.Modified && !c.ModeOnly && len(picked) < mostRead {
			patches, _, err := store.Patches(ctx, from, to, c.Path, checkpoint.Limits{Files: 1, BytesPerFile: 1 << 20, Bytes: 1 << 20})
			if err != nil || len(patches) == 0 {
				return nil, err
			}
			p := patches[0]
			change.OnlyAdds = p.Removed == 0 && !p.Binary && !p.Cut && !switchesOff().MatchString(p.Hunks)
		}
		if change.Kind != None {
			picked = append(picked, change)
		}
	}
	return picked, nil
}
