package runtree

import (
	"os"
	"strconv"

	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/sys/paths"
)

// checkTruncation finds a journal that has lost its end. Going on with it, the run would forget what it has spent, and
// overwrite its episodes and checkpoints.
func (r *Reader) checkTruncation(each func(state.Record)) error {
	seq, next := r.state.Seq, r.state.Episodes.Count+1
	// An episode's files are made just before its first record, and its stream fills only after it.
	if !r.run.hasEpisode(next) {
		return nil
	}
	ran := r.run.hasOutput(next) || r.run.hasEpisode(next+1)
	if !ran && seq > 0 {
		return nil
	}
	// A live run may have got there since the journal was read.
	err := r.readNew(each)
	caughtUp := r.state.Episodes.Count >= next || (!ran && r.state.Seq > 0)
	if err != nil || caughtUp {
		return err
	}
	return r.run.damaged(journalFile, "it is missing or cut short, as it has no record of episode "+strconv.Itoa(next))
}

func (r *Run) hasEpisode(n int) bool { return paths.Exists(r.pathOf(episodeDir(n))) }

func (r *Run) hasOutput(n int) bool {
	stream, err := r.OpenEpisodeFile(n, StreamFile)
	if err != nil {
		return false
	}
	defer stream.Close()
	info, err := stream.Stat()
	return err == nil && info.Size() > 0
}

// Intact gives an error if another program has changed the run's files so that
// they no longer read as this writer's state. No command could then reach the
// run, so it must not go on. It reads nothing while the files look untouched.
func (w *Writer) Intact() error {
	run := w.reader.run
	there, err := os.Lstat(run.JournalPath())
	sameFile := err == nil && os.SameFile(w.opened, there)
	now := run.Stamp()
	if sameFile && now == w.stamp {
		return nil
	}
	if run.Gone() {
		return ErrGone
	}
	again := &Run{home: run.home, dir: run.dir, id: run.id}
	if err := again.readSpec(); err != nil {
		return err
	}
	reader := again.NewReader()
	if err := reader.catchUp(nil); err != nil {
		return err
	}
	if reader.offset != w.reader.offset {
		return run.damaged(journalFile, "another program changed its length")
	}
	// An editor or a backup tool may have put an equal file in its place, or left bytes after it.
	w.cleanTail = false
	if !sameFile {
		return w.openFile()
	}
	w.stamp = now
	return nil
}

func (w *Writer) openFile() error {
	file, err := w.reader.run.dir.OpenAppend(journalFile)
	if err != nil {
		return err
	}
	if w.file != nil {
		_ = w.file.Close()
	}
	w.file, w.stamp = file, w.reader.run.Stamp()
	w.opened, err = file.Stat()
	return err
}
