//go:build unix

package e2e

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

func TestASlipInTheTaskStartsNothing(t *testing.T) {
	r := newRig(t)
	r.write("task.md", task)
	r.start("run", "task.md").refuses("@task.md")
	r.start("run", "—check", "true", task).refuses("—check", "--check")
	r.start("run", "–max-rounds=3", task).refuses("--max-rounds")
	equal(t, "the runs", len(r.list()), 0)
	r.vigil(exitOK, "run", "--no-wait", "--", "—check", "is only a word here")
}

func TestAConfigFileThatIsNotReadIsNamed(t *testing.T) {
	r := newRig(t)
	r.committed()
	r.write(".vigil/config.toml", "")
	below := filepath.Join(r.workspace, "pkg")
	r.write("pkg/.Vigil/Config.toml.txt", "")
	contains(t, r.run(exitOK, "--workspace", below), "Config.toml.txt is not read", "to use it, make "+r.workspace+" the workspace")
	lacks(t, r.vigil(exitOK, "run", "--no-wait", task), "is not read")
}

func TestOutputThatIsLostIsAFailure(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("needs /dev/full")
	}
	r := newRig(t)
	r.run(exitOK)
	full, err := os.OpenFile("/dev/full", os.O_WRONLY, 0)
	must(t, err)
	defer full.Close()
	command := r.prepare("report", runID)
	command.Stdout = full
	contains(t, command.begin().exits(exitFailed), "no space left")
}
