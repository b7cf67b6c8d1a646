package config

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vigil/vigil/internal/git/inspect"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/sys/paths"
	"github.com/vigil/vigil/internal/text/glob"
)

var proofKeys = []key{
	{name: "run.final_checks", flag: "final-check CMD",
		about: "a check that runs only at the baseline and in the closing proof, for a slow suite",
		read:  add(check, func(d *draft) *[]string { return &d.Settings.Proof.FinalChecks })},
	{name: "run.hidden_checks", flag: "hidden-check CMD",
		about: "a final check of which agents learn only that it failed",
		read:  hidden(add(check, func(d *draft) *[]string { return &d.Settings.Proof.HiddenChecks }))},
	{name: HiddenFilesKey, flag: "hidden-files DIR",
		about: "a directory outside the workspace that no agent can read. Its files are laid over the work for the hidden checks",
		read:  hidden(optionalPath(func(d *draft) *string { return &d.Settings.Proof.HiddenFiles }))},
	{name: "run.protect", flag: "protect GLOB",
		about: "paths that are put back as you gave them before any check or commit",
		read:  patterns(true, func(d *draft) *[]string { return &d.Settings.Proof.Protect })},
	{name: "run.junit", flag: "junit GLOB",
		about: "the JUnit XML reports that the checks write, by which vigil follows each test",
		read:  patterns(false, func(d *draft) *[]string { return &d.Settings.Proof.JUnit })},
	{name: "run.known_failures", flag: "known-failures", initial: "false",
		about: "let the tests that fail at the baseline go on failing; needs `junit`",
		read:  tighten(boolean, onlyTo(false), func(d *draft, _ string) *bool { return &d.Settings.Proof.KnownFailures })},
	{name: "run.keep_ignored_mb", initial: "256",
		about: "how many MB of your ignored files a run keeps a copy of",
		read:  userOnly(megabytes, func(d *draft, _ string) *int64 { return &d.Settings.Ignored.KeepBytes })},
	{name: "run.include_ignored", flag: "include-ignored GLOB",
		about: "files that were ignored at the start, and may be committed once git no longer ignores them",
		read:  custom[[]string](mayNot, patterns(true, func(d *draft) *[]string { return &d.Settings.Ignored.Include }).set)},
}

// hidden is for a key that agents must not see. They can read a project's file, and are kept from any other that sets it.
func hidden(read reader) reader {
	set := read.set
	read.project, read.set = mayNot, func(d *draft, e entry) error {
		list, _ := e.value.([]any)
		if text, _ := e.value.(string); d.top().file != "" && (text != "" || len(list) > 0) {
			d.Settings.Proof.HiddenIn = paths.Resolved(d.top().file)
		}
		return set(d, e)
	}
	return read
}

// patterns is for a list of globs, which is kept relative to the workspace.
func patterns(inWorkspace bool, place func(*draft) *[]string) reader {
	return custom[[]string](mayAdd, func(d *draft, e entry) error {
		return add(func(v any) (string, error) {
			pattern, err := text(v)
			if err != nil {
				return "", err
			}
			pattern = strings.TrimSpace(pattern)
			rel, err := filepath.Rel(d.in.Workspace, pattern)
			switch {
			case err == nil && filepath.IsAbs(pattern) && filepath.IsLocal(rel):
				pattern = "./" + rel
			case !inWorkspace && !d.top().untrusted:
				pattern = filepath.ToSlash(ExpandHome(pattern, d.in.Env))
				return pattern, glob.Validate(strings.TrimLeft(pattern, "./"))
			case !inWorkspace && filepath.IsAbs(pattern):
				return "", errors.New("a project's file may name only reports in the workspace; write a path that starts there")
			}
			return filepath.ToSlash(pattern), glob.Validate(filepath.ToSlash(pattern))
		}, place).set(d, e)
	})
}

func megabytes(v any) (int64, error) {
	n, err := whole[int64](v, 0, 1<<30, "a whole number of MB, or 0 to keep none")
	return n << 20, err
}

// validateProof refuses settings that cannot do what they were meant to.
func (d *draft) validateProof() error {
	proof := d.Settings.Proof
	info, err := os.Stat(proof.HiddenFiles)
	switch {
	case proof.KnownFailures && len(proof.JUnit) == 0:
		return settings.Errorf("%s has to know which tests fail; have a check write JUnit XML, and name it with %s", option("known-failures"), option("junit"))
	case proof.HiddenFiles != "" && len(proof.HiddenChecks) == 0:
		return settings.Errorf("%s is for hidden checks, and there is none; add one with %s", option("hidden-files"), option("hidden-check"))
	case proof.HiddenFiles != "" && (err != nil || !info.IsDir()):
		return settings.Errorf("%s: %s is not a directory; name the one that holds the hidden tests", option("hidden-files"), oneLine(proof.HiddenFiles))
	}
	for _, path := range proof.Secluded() {
		project := inspect.Root(paths.Resolved(d.in.Workspace))
		if path = paths.Resolved(path); d.in.Workspace != "" && (paths.Within(path, project) || paths.Within(project, path)) {
			return settings.Errorf("%s: %s overlaps %s, which agents can read; move it somewhere else", option("hidden-check"), oneLine(path), oneLine(project))
		}
	}
	for i, command := range d.Settings.AllChecks() {
		if slices.Index(d.Settings.AllChecks(), command) < i {
			return settings.Errorf("%s is given as two kinds of check; keep it under only one of %s, %s and %s",
				quote(command), option("check"), option("final-check"), option("hidden-check"))
		}
	}
	return nil
}
