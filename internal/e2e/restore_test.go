//go:build unix

package e2e

import (
	"testing"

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
	for _, text := range []string{said, r.vigil(exitOK, "logs", runID), r.vigil(exitOK, "report", runID)} {
		contains(t, text, ".env is now .vigil-displaced-", "out is now .vigil-displaced-")
	}
	contains(t, r.vigil(exitOK, "restore", runID, "--checkpoint", "1"), "is back at checkpoint 1", "Brought back")
	equal(t, "the workspace", toJSON(r.files(r.workspace)), before)
	lacks(t, r.vigil(exitOK, "report", runID), "set aside")
}

func TestGuardSetsAsideAnEditThatANewRuleHides(t *testing.T) {
	r := newRig(t)
	r.write(".env", "KEY=old\n")
	r.script(rule{Role: auditor, Times: 1, Steps: steps{r.runs("echo .env > .gitignore; echo KEY=precious > .env")}, Answer: verdict("pass", "met")})
	log := r.run(exitOK)
	moved := events[runtree.SetAside](r)[0].Moved[0]
	equal(t, "the file and its copy", r.read(".env")+r.read(moved.Now), "KEY=old\nKEY=precious\n")
	contains(t, log, moved.String())
	contains(t, r.vigil(exitOK, "report", runID), moved.String())
}
