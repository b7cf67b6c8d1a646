package testchange

import (
	"context"
	"path"
	"regexp"
	"slices"

	"github.com/vigil/vigil/internal/git/checkpoint"
	"github.com/vigil/vigil/internal/text/match"
)

var (
	benchmarkPath = match.Regexp(`(?i)(^|[/._-])(bench(es|marks?)?|measure)([/._-]|$)|(?-i:Bench(marks?)?\.\w+$)`)
	// What these run is what is measured, and not what measures.
	timer = match.Regexp(`(^|[\s/;&|({])(time|hyperfine|perf|valgrind)\s[^;&|]*`)
	// A recipe runner takes its script from a file that the command does not name.
	recipes = map[string]func() *regexp.Regexp{
		"make": match.Regexp(`(?i)(^|/)(gnu)?makefile$`), "just": match.Regexp(`(?i)(^|/)\.?justfile$`), "task": match.Regexp(`(?i)(^|/)taskfile\.ya?ml$`),
	}
	packageScript = match.Regexp(`\b(?:npm|pnpm|yarn|bun)\b(?:\s+(?:-\S+|run(?:-script)?))*\s+([\w:.-]+)`)
)

// Measures reports, by its name alone, a file that is part of how a command gets its number.
func Measures(command, file string) bool {
	_, run := Judge{checks: []string{timer().ReplaceAllString(command, "$1")}}.mentions(file)
	return run || benchmarkPath().MatchString(file) || slices.ContainsFunc(wordBreak().Split(commandEnd().ReplaceAllString(command, " "), -1), func(word string) bool {
		return recipes[word] != nil && recipes[word]().MatchString(file)
	})
}

// Measuring picks out the changes between two trees that are to the script or the benchmark behind a command.
func (j Judge) Measuring(ctx context.Context, store checkpoint.Reader, command, from, to string) (names []string, _ error) {
	changes, err := store.Changes(ctx, from, to)
	if err != nil {
		return nil, err
	}
	script := packageScript().FindStringSubmatch(command)
	for _, c := range changes {
		measures := Measures(command, c.Path)
		// A benchmark may be one function of a test file, and a script one line of package.json.
		var telling *regexp.Regexp
		if script != nil && path.Base(c.Path) == "package.json" {
			telling = regexp.MustCompile(`(?m)^[-+].*"(pre|post)?` + regexp.QuoteMeta(script[1]) + `"\s*:`)
		} else if testPath().MatchString(c.Path) {
			telling = benchmarkCode()
		}
		if telling != nil && !measures {
			patches, _, err := store.Patches(ctx, from, to, c.Path, checkpoint.Limits{Files: 1, BytesPerFile: 1 << 20, Bytes: 1 << 20})
			if err != nil {
				return nil, err
			}
			measures = len(patches) > 0 && telling.MatchString(patches[0].Hunks)
		}
		if measures && !j.IsOutput(c.Path) {
			names = append(names, c.Path)
		}
	}
	return names, nil
}

// benchmarkCode is in the heading of a hunk that lies in a benchmark, or else among its lines.
var benchmarkCode = match.Regexp(`(?i)\bbench|_bench|testing\.B\b`)
