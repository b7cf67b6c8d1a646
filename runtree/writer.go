package runtree

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/sys/nofollow"
)

// The ballast is disk space held back so that a full disk can still be recorded.
const (
	ballastFile = "ballast"
	ballastSize = 64 << 10
)

// Writer is the journal's one writer. It holds the worker lock until Close.
type Writer struct {
	// Mask, if set, takes secrets out of each event's JSON.
	Mask func([]byte) []byte

	reader *Reader
	lock   *Lock
	file   *os.File
	// opened and stamp are the file and its state as this writer left them.
	opened os.FileInfo
	stamp  Stamp
	// cleanTail is set once nothing follows the last record.
	wrote, cleanTail bool
}

// OpenWriter waits for the worker lock and folds the journal.
func (r *Run) OpenWriter(ctx context.Context) (*Writer, error) { return r.NewReader().OpenWriter(ctx) }

// OpenWriter folds only what the reader has yet to read. The two then share one state.
func (r *Reader) OpenWriter(ctx context.Context) (*Writer, error) {
	lock, err := withHolder(r.run.dir.Lock(ctx, workerLock))
	if err != nil {
		return nil, err
	}
	w := &Writer{reader: r, lock: lock}
	err = r.catchUp(nil)
	if err == nil {
		err = w.openFile()
	}
	if err != nil {
		return nil, errors.Join(err, lock.Release())
	}
	return w, nil
}

// State is the fold of the whole journal. Append changes it in place.
func (w *Writer) State() *state.State { return w.reader.state }

// Append makes an event durable and then folds it in. After an error the
// state is as it was.
func (w *Writer) Append(event state.Event) error {
	if w.State().Seq == 0 {
		if err := w.append(state.Opened{Format: Format}); err != nil {
			return err
		}
	}
	return w.append(event)
}

func (w *Writer) append(event state.Event) error {
	line, err := encodeRecord(state.Record{Seq: w.State().Seq + 1, At: time.Now().UTC(), AfterGap: !w.wrote, Event: event}, w.Mask)
	if err != nil {
		return err
	}
	// Folding what was encoded, not the event itself, keeps the writer's state
	// equal to every reader's.
	record, err := decodeRecord(line)
	if err != nil {
		return err
	}
	if err := w.Intact(); err != nil {
		return err
	}
	defer func() { w.stamp = w.reader.run.Stamp() }()
	if err := w.write(line); err != nil {
		return fmt.Errorf("append to the journal: %w", errors.Join(err, w.cutTail()))
	}
	w.wrote, w.cleanTail = true, true
	w.reader.offset += int64(len(line))
	w.State().Apply(record)
	return nil
}

func (w *Writer) write(line []byte) error {
	if !w.cleanTail {
		if err := w.cutTail(); err != nil {
			return err
		}
	}
	if _, err := w.file.Write(line); err != nil {
		return err
	}
	return w.file.Sync()
}

func (w *Writer) cutTail() error { return nofollow.Truncate(w.file, w.reader.offset) }

// HoldBallast sets aside the space that Fail needs.
func (w *Writer) HoldBallast() error {
	filler := make([]byte, ballastSize)
	_, _ = rand.Read(filler) // Zeros would take no room on a compressing file system.
	return w.reader.run.dir.WriteCache(ballastFile, filler)
}

// Fail ends the run as failed, on a full disk too.
func (w *Writer) Fail(reason string) error {
	_ = w.reader.run.dir.Remove(ballastFile)
	return w.Append(state.Ended{Status: state.Failed, Reason: reason})
}

// Close refreshes the summary and gives up the lock.
func (w *Writer) Close() error {
	run := w.reader.run
	if w.wrote {
		_ = run.dir.Remove(ballastFile)
		if w.Intact() == nil {
			run.cacheSummary(w.State(), w.stamp)
		}
	}
	return errors.Join(w.file.Close(), w.lock.Release())
}

const maxDisplaced = 100

// NoteSetAside journals what is set aside, if that has changed.
func (w *Writer) NoteSetAside(all []state.Displaced) error {
	event, known := state.SetAside{Moved: all[:min(len(all), maxDisplaced)], Count: len(all)}, w.State().Checkpoints.SetAside
	if event.Count == known.Count && slices.Equal(event.Moved, known.Moved) {
		return nil
	}
	return w.Append(event)
}

// NoteSurvey journals a survey, if it differs from the last.
func (w *Writer) NoteSurvey(survey state.Survey) error {
	// The last one has been through the journal, and so through the mask.
	now, err := json.Marshal(survey)
	last, lastErr := json.Marshal(w.State().Survey)
	if w.Mask != nil {
		now = w.Mask(now)
	}
	if err := errors.Join(err, lastErr); err != nil || bytes.Equal(now, last) {
		return err
	}
	return w.Append(state.Surveyed{Survey: survey})
}
