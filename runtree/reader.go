package runtree

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"strconv"

	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/runtree/view"
)

const readSize = 8 << 10

// Reader folds a journal as it grows, never reading a record twice.
type Reader struct {
	run    *Run
	state  *state.State
	offset int64
}

// NewReader starts at the beginning of the journal.
func (r *Run) NewReader() *Reader { return &Reader{run: r, state: state.New(r.spec)} }

// Run is the run that is being read.
func (r *Reader) Run() *Run { return r.run }

// State is the fold of the records read so far. Later reads change it in place.
func (r *Reader) State() *state.State { return r.state }

// Offset is where in the journal the records read so far end.
func (r *Reader) Offset() int64 { return r.offset }

// Reread calls each with the records between two of a Reader's offsets, and folds nothing.
func (r *Run) Reread(from, to int64, each func(state.Record) error) error {
	if from >= to {
		return nil
	}
	file, err := r.dir.Open(journalFile)
	if err != nil {
		return err
	}
	defer file.Close()
	lines := bufio.NewReaderSize(io.NewSectionReader(file, from, to-from), int(min(to-from, readSize)))
	for from < to {
		line, _ := lines.ReadBytes('\n') // A short read fails the checksum.
		record, err := decodeRecord(line)
		if err != nil {
			return r.damaged(journalFile, err.Error())
		}
		if err := each(record); err != nil {
			return err
		}
		from += int64(len(line))
	}
	return nil
}

// Observation is a run as its journal and its locks show it.
type Observation struct {
	view.Run
	Liveness
}

// Observe reads the whole run.
func (r *Run) Observe() (Observation, error) { return r.NewReader().Observe(nil) }

// Observe catches up, calling each (if set) after every record is folded in.
func (r *Reader) Observe(each func(state.Record)) (Observation, error) {
	// Locks first: whatever a dead process wrote is then sure to be read.
	live, err := r.run.Liveness()
	if err != nil {
		return Observation{}, err
	}
	for {
		before := r.offset
		if err := r.catchUp(each); err != nil {
			return Observation{}, err
		}
		if live.Alive() {
			break
		}
		// The run may have been started again between the probe and the read.
		if live, err = r.run.Liveness(); err != nil {
			return Observation{}, err
		}
		if r.offset == before {
			break
		}
	}
	return Observation{Run: view.Of(r.state, live.processes()), Liveness: live}, nil
}

func (r *Reader) catchUp(each func(state.Record)) error {
	fromStart := r.offset == 0
	err := r.readNew(each)
	if errors.Is(err, ErrDamaged) {
		// A writer may have replaced a torn record in the middle of the read.
		err = r.readNew(each)
	}
	if err == nil && fromStart {
		return r.checkTruncation(each)
	}
	return err
}

func (r *Reader) readNew(each func(state.Record)) error {
	file, err := r.run.dir.Open(journalFile)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer file.Close()
	lines := bufio.NewReaderSize(io.NewSectionReader(file, r.offset, math.MaxInt64-r.offset), readSize)
	for {
		line, err := lines.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			return nil // What has no line ending yet is no record.
		} else if err != nil {
			return err
		}
		record, err := r.decodeNext(line)
		if err != nil {
			// A power cut can keep a write's last block and leave zeros before it.
			if _, atEnd := lines.Peek(1); atEnd != nil && bytes.IndexByte(line, 0) >= 0 {
				return nil
			}
			return err
		}
		r.offset += int64(len(line))
		r.state.Apply(record)
		if each != nil {
			each(record)
		}
	}
}

// decodeNext decodes a line, unless it cannot be the journal's next record.
func (r *Reader) decodeNext(line []byte) (state.Record, error) {
	want := r.state.Seq + 1
	if want == 1 {
		// A newer format may checksum its records differently.
		var first struct{ Data state.Opened }
		if json.Unmarshal(line, &first) == nil {
			if err := r.run.checkFormat(first.Data.Format); err != nil {
				return state.Record{}, err
			}
		}
	}
	record, err := decodeRecord(line)
	switch {
	case errors.Is(err, state.ErrUnknownType):
		return record, fmt.Errorf("run %s %w (%w); upgrade vigil to open it", r.run.id, ErrNewerFormat, err)
	case err == nil && record.Seq != want:
		err = fmt.Errorf("record %d stands where record %d belongs", record.Seq, want)
	}
	if err != nil {
		return record, r.run.damaged(journalFile+":"+strconv.FormatInt(want, 10), err.Error())
	}
	return record, nil
}
