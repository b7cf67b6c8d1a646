//go:build unix

package e2e

import (
	"path/filepath"
	"strings"
)

// project makes the workspace a repository with these files committed, and returns its remote.
func (r *rig) project(files map[string]string) (remote string) {
	for name, content := range files {
		r.write(name, content)
	}
	return r.committed()
}

// does is an executor that runs a script in one round, or with 0 in all, and also does the usual task.
func (r *rig) does(round int, script string) rule {
	return rule{Role: executor, Round: round, Steps: steps{r.runs("set -e; echo done >done.txt; " + script)}, Answer: "Done."}
}

// counted wraps a check so that runsOf can count its runs.
func (r *rig) counted(name, check string) string {
	return "echo >>" + filepath.Join(r.side, name) + "; " + check
}

func (r *rig) runsOf(name string) int {
	return strings.Count(r.read(filepath.Join(r.side, name)), "\n")
}

func (r *rig) prompts() (all string) {
	for _, call := range r.calls("") {
		all += call.Prompt
	}
	return all
}

func (r *rig) report() string { return r.vigil(exitOK, "report", runID) }

// published lists the files and the whole history of the run's branch on a remote.
func (r *rig) published(remote string) string {
	return r.git("--git-dir="+remote, "log", "--patch", "--text", ownBranch)
}

func (r *rig) wantFiles(want map[string]string) {
	r.t.Helper()
	for name, content := range want {
		equal(r.t, name, r.read(name), content)
	}
}
