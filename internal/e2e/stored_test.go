//go:build unix

package e2e

import (
	"crypto/sha256"
	"encoding/hex"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vigil/vigil/internal/model/state"
)

// unpackFormat1 lays out a stored run as if it had been made here. Only the
// workspace's path changes: the journal and the checkpoints stay byte for byte.
func (r *rig) unpackFormat1() {
	const madeIn = "/tmp/fixture"
	must(r.t, os.CopyFS(r.root, os.DirFS("testdata/format-1")))
	must(r.t, os.Chmod(r.state, 0o700))
	// Git keeps no empty directory.
	r.mkdir("state/runs/night/inbox")

	storeOf := func(workspace string) string {
		sum := sha256.Sum256([]byte(workspace))
		return filepath.Join(r.state, "workspaces", hex.EncodeToString(sum[:10]))
	}
	must(r.t, os.Rename(storeOf(madeIn+"/workspace"), storeOf(r.workspace)))
	for _, name := range []string{r.runFile("run.json"), filepath.Join(storeOf(r.workspace), "owner.json")} {
		r.write(name, strings.ReplaceAll(r.read(name), madeIn, r.root))
	}
}

// Users have run trees like this one, so the fixture is never rewritten: a new format adds its own.
func TestARunStoredInFormat1OpensAndResumes(t *testing.T) {
	r := newRig(t)
	r.unpackFormat1()
	stored := r.read(r.runFile("journal.jsonl"))

	equal(t, "the question", r.reachesGate("question").Gate.Message, "Which colour?")
	equal(t, "the list", r.list()[0].Status, "waiting")
	contains(t, r.vigil(exitOK, "logs", runID), "the executor claims: Wrote a.txt.", "Write colours in lower case.")
	contains(t, r.vigil(exitOK, "report", runID), "a.txt says one", "read a.txt", "b.txt names a colour")
	contains(t, r.vigil(exitOK, "diff", runID, "--round", "1"), "-draft\n+one\r\n")

	r.vigil(exitOK, "answer", runID, "2")
	done := r.reaches("completed")
	equal(t, "the reply", done.Reply, "Both files are written.")
	equal(t, "what the stored instruction and choice led to", r.read("b.txt"), "teal\n")
	equal(t, "episodes, four of them stored", len(events[state.EpisodeStarted](r)), 8)
	equal(t, "the journal only grew", strings.HasPrefix(r.read(r.runFile("journal.jsonl")), stored), true)

	r.requireNoProcess()
	r.vigil(exitOK, "restore", runID, "--round", "0")
	equal(t, "the work from before the run", r.read("a.txt"), "draft\n")
}
