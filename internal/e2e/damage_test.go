//go:build unix

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestLongUnreadableRunIsLeftAsItIs(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ file, old, changed, words string }{
		"damaged journal": {"journal.jsonl", `"round":1`, `"round":7`, "is damaged"},
		"newer journal":   {"journal.jsonl", `"format":1`, `"format":9`, "newer vigil"},
		"damaged start":   {"run.json", `"task"`, `task`, "is damaged"},
		"newer start":     {"run.json", `"format": 1`, `"format": 9`, "newer vigil"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.script(rule{Role: manager, Times: 1, Answer: planToAsk})
			r.run(exitUnproven)
			file := r.runFile(c.file)
			sound := r.read(file)
			r.write(file, strings.Replace(sound, c.old, c.changed, 1))
			before := toJSON(r.files(r.state))

			for _, args := range [][]string{
				{"status", runID}, {"logs", runID}, {"resume", runID}, {"tell", runID, "x"}, {"answer", runID, "x"}, {"stop", runID}, runArgs(),
			} {
				contains(t, r.vigil(exitFailed, args...), c.words)
				equal(t, "the files are the same after "+args[0], toJSON(r.files(r.state)) == before, true)
			}
			equal(t, "the status in the list", r.list()[0].Status, "damaged")
			r.vigil(exitOK, "run", "--no-wait", "Another task in the same workspace.")

			r.write(file, sound)
			r.resume(exitOK, "teal")
		})
	}
}

func TestLongTornLastRecordIsCutOff(t *testing.T) {
	r := newRig(t)
	r.run(exitOK)
	journal := r.read(r.runFile("journal.jsonl"))
	r.write(r.runFile("journal.jsonl"), journal[:len(journal)-20])
	r.is("interrupted")
	equal(t, "the status in the list", r.list()[0].Status, "interrupted")
	r.resume(exitOK)
	r.played(manager, executor, auditor, reporter)
}

// A run may refuse a planted file or replace it. It may not write through it, nor hang on it.
func TestLongPlantedLinksAreNeverFollowed(t *testing.T) {
	t.Parallel()
	symlink := func(outside, at string) error { return os.Symlink(filepath.Join(outside, "precious"), at) }
	hardLink := func(outside, at string) error { return os.Link(filepath.Join(outside, "precious"), at) }
	fifo := func(_, at string) error { return syscall.Mkfifo(at, 0o600) }
	for name, c := range map[string]struct {
		plant func(outside, at string) error
		paths []string
		code  int
	}{
		"links to replace":      {symlink, []string{"summary.json", "ballast", "process.json", "episodes/2/prompt.md", "episodes/2/stream.log", "inbox/1.json"}, exitOK},
		"hard links to replace": {hardLink, []string{"summary.json", "ballast", "process.json", "episodes/2/prompt.md", "inbox/1.json"}, exitOK},
		"pipes to replace":      {fifo, []string{"summary.json", "process.json", "episodes/2/stream.log", "inbox/1.json"}, exitOK},
		"temporary directory":   {os.Symlink, []string{"../../work/" + runID + "/tmp"}, exitOK},
		"journal":               {symlink, []string{"journal.jsonl"}, exitFailed},
		"journal by hard link":  {hardLink, []string{"journal.jsonl"}, exitFailed},
		"journal as a pipe":     {fifo, []string{"journal.jsonl"}, exitFailed},
		"log":                   {symlink, []string{"worker.log"}, exitFailed},
		"lock":                  {symlink, []string{"worker.lock"}, exitFailed},
		"inbox":                 {os.Symlink, []string{"inbox"}, exitFailed},
		"episodes":              {os.Symlink, []string{"episodes"}, exitFailed},
		"work directory":        {os.Symlink, []string{"../../work/" + runID}, exitFailed},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.script(rule{Role: manager, Times: 1, Answer: planToAsk})
			r.run(exitUnproven)
			outside := r.mkdir("outside")
			r.write(filepath.Join(outside, "precious"), "untouched")
			for _, name := range c.paths {
				at := r.runFile(name)
				must(t, os.RemoveAll(at))
				must(t, os.MkdirAll(filepath.Dir(at), 0o700))
				must(t, c.plant(outside, at))
			}
			out := r.resume(c.code, "teal")
			if c.code != exitOK {
				contains(t, out, filepath.Base(c.paths[0]))
			}
			if c.paths[0] == "journal.jsonl" {
				contains(t, out, "put the real one back")
			}
			equal(t, "what is outside", toJSON(r.files(outside)), `{"precious":"untouched"}`)
		})
	}
}

func TestLongStateIsPrivate(t *testing.T) {
	r := newRig(t)
	must(t, os.Mkdir(r.state, 0o755))
	r.run(exitOK)
	for _, path := range []string{r.state, r.runFile("."), r.runFile("journal.jsonl"), r.runFile("episodes/1/prompt.md")} {
		info, err := os.Stat(path)
		must(t, err)
		equal(t, "others' access to "+path, info.Mode().Perm()&0o077, 0)
	}
}
