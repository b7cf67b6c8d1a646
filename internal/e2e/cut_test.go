//go:build unix

package e2e

import (
	"os"
	"strconv"
	"strings"
	"testing"
)

// crashAt leaves the run as a kill would that came when this much of the journal was written.
func (r *rig) crashAt(journal string) {
	r.write(r.runFile("journal.jsonl"), journal)
	begun := strings.Count(journal[:strings.LastIndex(journal, "\n")+1], `"type":"episode_started"`)
	episodes, _ := os.ReadDir(r.runFile("episodes"))
	for _, episode := range episodes {
		if n, _ := strconv.Atoi(episode.Name()); n > begun {
			must(r.t, os.RemoveAll(r.runFile("episodes/"+episode.Name())))
		}
	}
}

func TestLongAWorkerResumesFromEveryRecord(t *testing.T) {
	r := newRig(t)
	r.run(exitOK, "--check", doneCheck)
	lines := strings.SplitAfter(r.read(r.runFile("journal.jsonl")), "\n")
	for kept := len(lines) - 2; kept >= 0; kept-- {
		r.crashAt(strings.Join(lines[:kept], "") + lines[kept][:len(lines[kept])/2])
		r.is("interrupted")
		r.resume(exitOK)
	}
}

func TestAResumeTellsOnlyWhatIsNew(t *testing.T) {
	r := newRig(t)
	r.run(exitOK)
	told := r.resume(exitOK, "Also this.")
	equal(t, "the times that the follow-up is told", strings.Count(told, "operator: resume: Also this."), 1)
	contains(t, told, "round 2 of")
	lacks(t, told, "round 1 of")
}
