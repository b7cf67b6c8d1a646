package runtree

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"path/filepath"
	"reflect"
	"slices"
	"time"

	"github.com/vigil/vigil/internal/git/branch"
	"github.com/vigil/vigil/internal/git/runstore"
	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/text/match"
)

const manifestFile, journalDir = "manifest.json", "journal/"

// Parcel is a run as it stood at one record, ready to be pushed while it goes on.
type Parcel struct {
	Seq     int64
	Secrets []string

	upTo      manifest
	source    state.Source
	workspace string
	// holds means that this machine is the run's holder. calls is the runs that a fleet is to look at.
	holds bool
	calls []string
}

// Parcel is the run as far as the reader has got, which must be Portable.
func (r *Reader) Parcel() Parcel {
	s := r.state
	parcel := Parcel{
		Seq: s.Seq, source: *s.Source, workspace: s.Checkpoints.Current.Tree, holds: !s.Away(),
		upTo: manifest{Format: Format, Journal: r.offset, Episodes: s.Episodes.Count, Logs: s.Seq},
	}
	if s.Episodes.Open != nil {
		parcel.upTo.Episodes--
	}
	if s.Checks.Running {
		parcel.upTo.Logs = 0
	}
	// A run that was ended at rest has a workflow that still waits for it.
	if s.WantsMachine(time.Now()) || (s.InFleet() && s.Status.Ended() && s.Holder.Rest != nil && s.Holder.Machine != "") {
		parcel.calls = []string{s.ID}
	}
	if s.InFleet() && s.Parent != nil && (s.Status.Ended() || s.Gates.Open != nil) {
		parcel.calls = append(parcel.calls, s.Parent.Run)
	}
	return parcel
}

// Parcel is the run as it stands.
func (w *Writer) Parcel() Parcel { return w.reader.Parcel() }

// Push sends the store what it lacks of a parcel. It fails with ErrFenced, ErrRemoved or ErrClash if the store's run is no
// longer the one that this directory has. The caller holds LockStore.
func (s *RunStore) Push(ctx context.Context, run *Run, parcel Parcel) error {
	c, err := run.cursor()
	if err != nil {
		return err
	}
	if run.spec.InFleet() {
		parcel.upTo.Share = s.home.shareOf(run.id)
	}
	if c.Built == "" || parcel.upTo.Journal > c.Journal || (parcel.holds && !reflect.DeepEqual(parcel.upTo.Share, c.Share)) {
		if c, err = s.build(ctx, run, parcel, c); err != nil {
			return err
		}
	}
	if c.Built == c.Stored {
		return nil
	}
	updates, err := s.companions(ctx, run, parcel, c)
	if err != nil {
		return err
	}
	for {
		pushErr := s.remote.Push(ctx, run.pathOf(gitDir), append(updates, runstore.Update{Ref: runstore.Head(run.id), Commit: c.Built, Expect: &c.Stored})...)
		if pushErr == nil {
			c.Stored = c.Built
			return run.setCursor(c)
		}
		// An earlier push may have got through although its answer was lost.
		heads, err := s.Heads(ctx, run.id)
		switch head := heads[run.id]; {
		case err != nil, head == c.Stored:
			return pushErr
		case head == "":
			return ErrRemoved
		case s.remote.Precedes(ctx, run.pathOf(gitDir), head, c.Built):
			c.Stored = head
		case c.Stored == "":
			return fmt.Errorf("%w %s", ErrClash, run.id)
		default:
			return ErrFenced
		}
	}
}

// companions are the other refs that move with a run's.
func (s *RunStore) companions(ctx context.Context, run *Run, parcel Parcel, c cursor) (updates []runstore.Update, _ error) {
	if c.Stored == "" {
		updates = append(updates, runstore.Update{Ref: runstore.Base(run.id), Commit: run.spec.Source.Base})
	}
	if parcel.holds {
		if s.holderNote == "" {
			note, err := s.remote.Note(ctx, s.Here)
			if s.holderNote = note; err != nil {
				return nil, err
			}
		}
		updates = append(updates, runstore.Update{Ref: holderRef(run.id), Commit: s.holderNote})
	}
	for _, id := range parcel.calls {
		call, err := s.call(ctx, run.spec.Store.TaskQueue, id)
		if err != nil {
			return nil, err
		}
		updates = append(updates, call)
	}
	return updates, nil
}

// build commits what is new since the cursor, and moves that on.
func (s *RunStore) build(ctx context.Context, run *Run, parcel Parcel, c cursor) (cursor, error) {
	upTo := parcel.upTo
	upTo.Journal, upTo.Episodes, upTo.Logs = max(upTo.Journal, c.Journal), max(upTo.Episodes, c.Episodes), max(upTo.Logs, c.Logs)
	spec := portable(run.spec)
	next := runstore.Increment{Parent: c.Built, Workspace: parcel.workspace, Sent: cmp.Or(c.Sent, parcel.source.Base+"^{tree}"), Secrets: parcel.Secrets}
	var err error
	if c.Built == "" {
		next.Objects, err = objectsIn(spec)
	}
	err = cmp.Or(err, run.Reread(c.Journal, upTo.Journal, func(record state.Record) error {
		ids, err := objectsIn(record.Event)
		next.Objects = append(next.Objects, ids...)
		return err
	}))
	if err != nil {
		return c, err
	}
	if next.Files, err = run.filesBetween(c, upTo); err != nil {
		return c, err
	}
	specData, specErr := json.Marshal(spec)
	manifestData, manifestErr := json.Marshal(upTo)
	next.Files = append(next.Files, runstore.File{Name: specFile, Data: specData}, runstore.File{Name: manifestFile, Data: manifestData})
	if _, err := run.OpenBranch(s.git, &parcel.source); cmp.Or(err, specErr, manifestErr) != nil {
		return c, cmp.Or(err, specErr, manifestErr)
	}
	if c.Built, c.Sent, err = s.remote.Commit(ctx, run.pathOf(gitDir), next); err != nil {
		return c, err
	}
	c.manifest, c.Baseline = upTo, stampOf(run.pathOf(baselineFile))
	return c, run.setCursor(c)
}

// portable is what a store keeps of how a run began. Consent to publish is not among that.
func portable(spec state.Spec) state.Spec {
	return state.Spec{
		Format: spec.Format, ID: spec.ID, CreatedAt: spec.CreatedAt, Task: spec.Task, NoWait: spec.NoWait, Settings: spec.Settings.Portable(),
		Source: branch.Portable(*spec.Source), Store: &state.Store{TaskQueue: spec.Store.TaskQueue, Project: cmp.Or(spec.Store.Project, filepath.Base(spec.Source.Repository))},
		Parent: spec.Parent, Opening: spec.Opening, Carried: spec.Carried, Issue: spec.Issue, Doubt: spec.Doubt,
	}
}

// portableRecords takes the machine's own settings out of part of a journal.
// Spaces fill their place, so that every machine's journal has the same offsets.
func portableRecords(lines []byte) (out []byte, _ error) {
	for line := range bytes.Lines(lines) {
		record, err := decodeRecord(line)
		if err != nil {
			return nil, err
		}
		if record.Event = state.PortableEvent(record.Event); record.Event != nil {
			shorter, err := encodeRecord(record, nil)
			if err != nil || len(shorter) > len(line) {
				return nil, cmp.Or(err, fmt.Errorf("record %d cannot be written without this machine's settings", record.Seq))
			}
			body := slices.Concat(shorter[:len(shorter)-checksumSize], bytes.Repeat([]byte(" "), len(line)-len(shorter)))
			line = slices.Concat(body, checksum(body))
		}
		out = append(out, line...)
	}
	return out, nil
}

// filesBetween reads the part of the journal, and the logs, that a cursor lacks.
func (r *Run) filesBetween(c cursor, upTo manifest) (files []runstore.File, _ error) {
	if upTo.Journal > c.Journal {
		journal, err := r.dir.Open(journalFile)
		if err != nil {
			return nil, err
		}
		defer journal.Close()
		data, err := io.ReadAll(io.NewSectionReader(journal, c.Journal, upTo.Journal-c.Journal))
		if err == nil {
			data, err = portableRecords(data)
		}
		if err != nil {
			return nil, err
		}
		files = append(files, runstore.File{Name: fmt.Sprintf("%s%d", journalDir, c.Journal), Data: data})
	}
	var names []string
	list := func(dir string, wanted func(name string) bool) {
		found, _ := r.dir.List(dir) // There may be none.
		for _, name := range found {
			if storedFile().MatchString(dir+"/"+name) && wanted(name) {
				names = append(names, dir+"/"+name)
			}
		}
	}
	all := func(string) bool { return true }
	for n := c.Episodes + 1; n <= upTo.Episodes; n++ {
		list(episodeDir(n), all)
		list(episodeDir(n)+"/images", all)
	}
	list(checksDir, func(name string) bool {
		var seq int64
		if _, err := fmt.Sscanf(name, "%d-", &seq); err != nil {
			return stampOf(r.pathOf(baselineFile)) != c.Baseline
		}
		return seq >= c.Logs && seq < upTo.Logs
	})
	for _, name := range names {
		data, err := r.dir.ReadFile(name, math.MaxInt32)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		files = append(files, runstore.File{Name: name, Data: data})
	}
	return files, nil
}

// storedFile matches all of a run's directory that a store keeps, beside its start and its journal.
var storedFile = match.Regexp(`^(episodes/\d+/(prompt\.md|stream\.log|stderr\.log|steps\.jsonl|images/(\d+|screen)\.[a-z]+)|checks/(\d+-\d+\.log|baseline\.json))$`)
