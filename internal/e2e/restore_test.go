//go:build unix

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/runtree"
)

func TestRestoreNamesWhatItSetsAsideAndItsUndoIsExact(t *testing.T) {
	r := newRig(t)
	r.write(".env", "KEY=old\n")
	r.write("out", "a file\n")
	r.script(rule{Role: executor, Answer: "Done.", Steps: steps{
		writes(".gitignore", ".env\nout/\n"), r.runs("mv out done.txt; mkdir out"), writes("out/built", "built\n"),
	}})
	r.run(exitOK)
	contains(t, r.vigil(exitOK, "report", runID), "ignored  .env", "deleted  out")
	diff := r.vigil(exitOK, "diff", runID)
	contains(t, diff, "became ignored", "done.txt")
	lacks(t, diff, "KEY=old")
	r.write(".env", "KEY=new\n")
	before := toJSON(r.files(r.workspace))

	said := r.vigil(exitOK, "restore", runID, "--round", "0")
	equal(t, "the restored files", r.read(".env")+r.read("out"), "KEY=old\na file\n")
	contains(t, said, ".env is now .vigil-displaced-", "out is now .vigil-displaced-")
	for _, command := range []string{"logs", "report"} {
		contains(t, r.vigil(exitOK, command, runID), "They are now in .vigil-displaced-", ": out, .env")
	}
	contains(t, r.vigil(exitOK, "restore", runID, "--checkpoint", "1"), "is back at checkpoint 1", "Brought back")
	equal(t, "the workspace", toJSON(r.files(r.workspace)), before)
	lacks(t, r.vigil(exitOK, "report", runID), "in the way")
}

func TestGuardSetsAsideAnEditThatANewRuleHides(t *testing.T) {
	r := newRigWithoutView(t)
	r.write(".env", "KEY=old\n")
	r.script(rule{Role: auditor, Times: 1, Steps: steps{r.runs("echo .env > .gitignore; echo KEY=precious > .env")}, Answer: verdict("pass", "met")})
	log := r.run(exitOK)
	moved := events[state.SetAside](r)[0].Moved[0]
	equal(t, "the file and its copy", r.read(".env")+r.read(moved.Now), "KEY=old\nKEY=precious\n")
	for _, text := range []string{log, r.vigil(exitOK, "report", runID)} {
		contains(t, text, "They are now in "+filepath.Dir(moved.Now)+": .env")
	}
}

func TestRestoreSaysTheWayOnFromEachMishap(t *testing.T) {
	r := newRig(t)
	r.write("notes.txt", "mine\n")
	r.run(exitOK)
	var store string
	r.withRun(func(run *runtree.Run) { store = run.StorePath() })

	for _, lost := range []string{store, filepath.Join(store, "objects")} {
		must(t, os.Rename(lost, r.root+"/backup"))
		for _, said := range []string{
			r.vigil(exitFailed, "diff", runID), r.vigil(exitOK, "report", runID), r.vigil(exitFailed, "restore", runID, "--round", "0"),
		} {
			contains(t, said, "checkpoints are lost", "deleted or damaged")
			lacks(t, said, "fatal", "epeat the command")
		}
		equal(t, "the proof stands", r.observe(nil).Standing.Proven, true)
		must(t, os.RemoveAll(lost))
		must(t, os.Rename(r.root+"/backup", lost))
	}

	must(t, os.Rename(r.workspace, r.workspace+"-moved"))
	gone := r.prepare("restore", runID, "--round", "1")
	gone.Dir = r.home
	contains(t, gone.begin().exits(exitFailed), "is gone", "make that directory again")
	must(t, os.Mkdir(r.workspace, 0o755))

	stalled := filepath.Join(r.side, "stalled")
	r.beforeGit(fmt.Sprintf("if [ $1 = cat-file ] && [ ! -f '%[1]s' ]; then : >'%[1]s'; exec /bin/sleep 60; fi", stalled))
	restore := r.start("restore", runID, "--round", "1")
	r.waitForFile(stalled)
	restore.signal(syscall.SIGINT)
	contains(t, restore.exits(exitFailed), "interrupted", "Repeat the command to finish", "vigil restore night --checkpoint 2")
	r.vigil(exitOK, "restore", runID, "--round", "1")
	equal(t, "the workspace", toJSON(r.files(r.workspace)), `{"done.txt":"done\n","notes.txt":"mine\n"}`)
}

func TestGuardSaysThatHeadMovedAndHowToGetTheFilesBack(t *testing.T) {
	r := newRigWithoutView(t)
	r.git("init", "--quiet", "--initial-branch=other")
	for _, branch := range []string{"other", "main"} {
		r.git("checkout", "--quiet", "-B", branch)
		r.write("notes.txt", branch)
		r.git("add", ".")
		r.git("commit", "--quiet", "--message="+branch)
	}
	r.script(rule{Role: auditor, Steps: steps{r.untilReleased()}, Answer: verdict("pass", "met")})
	run := r.startRun("--no-wait")
	r.call(auditor, 1)
	r.git("reset", "--quiet", "--hard", "other")
	r.release()
	for _, said := range []string{run.exits(exitOK), r.vigil(exitOK, "report", runID)} {
		contains(t, said, "HEAD also moved, from main at ", " to main at ", "vigil restore night --checkpoint 2")
	}
	r.vigil(exitOK, "restore", runID, "--checkpoint", "2")
	equal(t, "the status", r.git("status", "--porcelain"), "?? done.txt\n")
}
