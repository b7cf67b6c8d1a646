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
)

const readSize = 8 << 10

// Reader folds a journal as it grows, never reading a record twice.
type Reader struct {
	run    *Run
	state  *State
	offset int64
}

// NewReader starts at the beginning of the journal.
func (r *Run) NewReader() *Reader { return &Reader{run: r, state: NewState(r.spec)} }

// Run is the run that is being read.
func (r *Reader) Run() *Run { return r.run }

// State is the fold of the records read so far. Later reads change it in place.
func (r *Reader) State() *State { return r.state }

// Offset is where in the journal the records read so far end.
func (r *Reader) Offset() int64 { return r.offset }

// Reread calls each with the records between two of a Reader's offsets, and folds nothing.
func (r *Run) Reread(from, to int64, each func(Record) error) error {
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

// Type is the record's type as the journal spells it.
func (r Record) Type() string { return r.Event.name() }

// View is a run's state together with what its locks say.
type View struct {
	*State
	Liveness
	// Status and Reason are the state's, unless the run's processes are gone.
	Status Status
	Reason string
	// Reader can go on from here, which saves folding the journal again and changes State.
	Reader *Reader
}

// Observe reads the whole run.
func (r *Run) Observe() (View, error) { return r.NewReader().Observe(nil) }

// Observe catches up, calling each (if set) after every record is folded in.
func (r *Reader) Observe(each func(Record)) (View, error) {
	// Locks first: whatever a dead process wrote is then sure to be read.
	live, err := r.run.Liveness()
	if err != nil {
		return View{}, err
	}
	for {
		before := r.offset
		if err := r.catchUp(each); err != nil {
			return View{}, err
		}
		if live.Alive() {
			break
		}
		// The run may have been started again between the probe and the read.
		if live, err = r.run.Liveness(); err != nil {
			return View{}, err
		}
		if r.offset == before {
			break
		}
	}
	return r.View(live), nil
}

// View is how the records read so far look with these locks held.
func (r *Reader) View(live Liveness) View {
	view := View{State: r.state, Liveness: live, Reader: r}
	view.Status, view.Reason = observed(r.state, live.Alive())
	return view
}

func (r *Reader) catchUp(each func(Record)) error {
	fromStart := r.offset == 0
	err := r.readOn(each)
	if errors.Is(err, ErrDamaged) {
		// A writer may have replaced a torn record in the middle of the read.
		err = r.readOn(each)
	}
	if err == nil && fromStart {
		return r.requireWhole(each)
	}
	return err
}

func (r *Reader) readOn(each func(Record)) error {
	file, err := r.run.dir.Open(journalFile)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer file.Close()
	lines := bufio.NewReaderSize(io.NewSectionReader(file, r.offset, math.MaxInt64-r.offset), readSize)
	for {
		batch, err := readBatch(lines)
		if err != nil || len(batch.lines) == 0 {
			return err
		}
		for i, line := range batch.lines {
			if err := r.admit(line); err != nil {
				// A power cut can keep a write's last block and leave zeros before it.
				if batch.last && i == len(batch.lines)-1 && bytes.IndexByte(line.text, 0) >= 0 {
					return nil
				}
				return err
			}
			r.offset += int64(len(line.text))
			r.state.Apply(line.record)
			if each != nil {
				each(line.record)
			}
		}
		if batch.last || batch.torn {
			return nil
		}
	}
}

// admit says why a line cannot be the journal's next record.
func (r *Reader) admit(line line) error {
	want := r.state.Seq + 1
	if want == 1 {
		// A newer format may seal its records differently.
		var first struct{ Data Opened }
		if json.Unmarshal(line.text, &first) == nil {
			if err := r.run.checkFormat(first.Data.Format); err != nil {
				return err
			}
		}
	}
	err := line.err
	switch {
	case errors.Is(err, errUnknownEvent):
		return fmt.Errorf("run %s %w (%w); upgrade vigil to open it", r.run.id, ErrNewerFormat, err)
	case err == nil && line.record.Seq != want:
		err = fmt.Errorf("record %d stands where record %d belongs", line.record.Seq, want)
	}
	if err != nil {
		return r.run.damaged(journalFile+":"+strconv.FormatInt(want, 10), err.Error())
	}
	return nil
}
