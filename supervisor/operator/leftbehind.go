package operator

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vigil/vigil/harness/job"
	"github.com/vigil/vigil/internal/git/inspect"
	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/sys/paths"
	"github.com/vigil/vigil/internal/sys/proc"
	"github.com/vigil/vigil/internal/sys/shell"
	"github.com/vigil/vigil/internal/text/clip"
	"github.com/vigil/vigil/internal/text/match"
)

// leftBehind says what a clone will lack of the checkout's ignored files, and refuses a run whose checks could not start without them.
func (o Operator) leftBehind(spec state.Spec, stateDir string, ignored []string) (warnings []string, _ error) {
	var toCopy, dependencies []string
	for _, name := range ignored {
		switch {
		case job.IsEnvFile(name), spec.Source.Editable != nil && strings.HasSuffix(name, ".egg-info/"):
			toCopy = append(toCopy, name)
		case path.Base(name) == "node_modules" || paths.Exists(filepath.Join(spec.Source.Repository, name, "pyvenv.cfg")):
			dependencies = append(dependencies, name)
		}
	}
	if toCopy != nil {
		warnings = append(warnings, fmt.Sprintf("git ignores %s, so the run's clone lacks that; to have it copied there, list it in .worktreeinclude", state.NamesOf(toCopy)))
	}
	// A virtualenv ignores itself, and git then lists what is in it.
	for _, name := range ignored {
		if path.Base(name) == "pyvenv.cfg" {
			dependencies = append(dependencies, path.Dir(name)+"/")
		}
	}
	if spec.Settings.Setup != "" {
		return warnings, nil
	}
	setup := fmt.Sprint(option("setup"), " ", shell.PosixWords([]string{suggestSetup(spec, dependencies)}))
	for _, check := range spec.Settings.AllChecks() {
		if program := o.programIn(spec, check, ignored); program != "" {
			return nil, invalidf("the check `%s` runs %s, which git does not track, so the run's clone would lack it; add %s", clip.Line(check, 60), program, setup)
		}
		// With no view, only that variable keeps Python from the checkout's code.
		if dropsEditable(check, spec.Source) && !(job.Site{Settings: spec.Settings, State: stateDir}).HasView() {
			return nil, invalidf("the check `%s` replaces PYTHONPATH, so it would import the checkout's editable install and not the run's code; "+
				"put $PYTHONPATH in the new value, or add %s and use that virtualenv", clip.Line(check, 60), setup)
		}
	}
	if dependencies != nil {
		warnings = append(warnings, fmt.Sprintf("the run's clone lacks %s; if the checks need that, add %s", state.NamesOf(dependencies), setup))
	}
	return warnings, nil
}

var pythonPath = match.Regexp(`\bPYTHONPATH=["']?([^\s"';&]*)`)

// dropsEditable reports a check that sets PYTHONPATH to something without the directories that vigil puts there.
func dropsEditable(check string, source *state.Source) bool {
	set := pythonPath().FindStringSubmatch(check)
	if set == nil || strings.Contains(set[1], "PYTHONPATH") {
		return false
	}
	var kept []string
	for _, entry := range filepath.SplitList(strings.ReplaceAll(set[1], "$PWD", ".")) {
		kept = append(kept, filepath.Join(source.Prefix, entry))
	}
	return slices.ContainsFunc(source.Editable, func(dir string) bool { return !slices.Contains(kept, dir) })
}

// commandWord matches the program of each simple command in a line of shell, and the script that it sources, if it does.
var commandWord = match.Regexp(`(?:^|[;&|(\n])\s*(?:\w+=\S*\s+)*(?:(?:\.|source|exec|time)\s+)?"?((?:~|\$HOME)?[\w./\\+-]+)`)

// programsOf gives the paths of the programs that commands start.
func (o Operator) programsOf(spec state.Spec, commands ...string) (files []string) {
	for _, word := range commandWord().FindAllStringSubmatch(strings.Join(commands, "\n"), -1) {
		file := inspect.Absolute(spec.Project(), word[1])
		if start, rest, _ := strings.Cut(word[1], "/"); start == "~" || start == "$HOME" {
			file = paths.Below(o.Env["HOME"], rest)
		} else if !strings.ContainsAny(word[1], `/\`) {
			file, _ = proc.LookPath(word[1], o.Env["PATH"]) // The baseline reports one that is nowhere.
		}
		files = append(files, file)
	}
	return files
}

// programIn names a program that a check starts, and that is among the files that a clone lacks.
func (o Operator) programIn(spec state.Spec, check string, ignored []string) string {
	for _, file := range o.programsOf(spec, check) {
		// Its directory counts, as a virtualenv's python is a link.
		name, err := filepath.Rel(spec.Source.Repository, filepath.Join(paths.Resolved(filepath.Dir(file)), filepath.Base(file)))
		// The check may build any other program first.
		isInstalled := filepath.Base(filepath.Dir(file)) == ".bin" || paths.Exists(filepath.Join(file, "..", "..", "pyvenv.cfg"))
		if err == nil && isInstalled && slices.ContainsFunc(ignored, func(lost string) bool { return strings.HasPrefix(filepath.ToSlash(name), lost) }) {
			return name
		}
	}
	return ""
}

// installers pairs a file with the command that installs what it describes. The first of each list that is there counts.
var installers = [][][2]string{
	{{"pnpm-lock.yaml", "pnpm install --frozen-lockfile"}, {"yarn.lock", "yarn install"}, {"bun.lock", "bun install"}, {"package-lock.json", "npm ci"}, {"package.json", "npm install"}},
	{
		{"uv.lock", "uv sync"}, {"pyproject.toml", "python3 -m venv VENV && VENV/bin/pip install -e . pytest"},
		{"setup.py", "python3 -m venv VENV && VENV/bin/pip install -e . pytest"},
		{"requirements.txt", "python3 -m venv VENV && VENV/bin/pip install -r requirements.txt"},
	},
}

func suggestSetup(spec state.Spec, dependencies []string) string {
	venv := ""
	if at := slices.IndexFunc(dependencies, func(name string) bool { return path.Base(name) != "node_modules" }); at >= 0 {
		venv, _ = filepath.Rel(spec.Project(), filepath.Join(spec.Source.Repository, dependencies[at])) // Both are absolute.
	}
	var commands []string
	for _, choices := range installers {
		for _, choice := range choices {
			if paths.Exists(filepath.Join(spec.Project(), choice[0])) || paths.Exists(filepath.Join(spec.Source.Repository, choice[0])) {
				commands = append(commands, strings.ReplaceAll(choice[1], "VENV", cmp.Or(filepath.ToSlash(venv), ".venv")))
				break
			}
		}
	}
	if commands == nil && venv != "" {
		return "python3 -m venv " + venv
	}
	return cmp.Or(strings.Join(commands, " && "), "COMMAND")
}
