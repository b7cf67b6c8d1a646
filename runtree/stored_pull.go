package runtree

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/vigil/vigil/internal/git"
	"github.com/vigil/vigil/internal/git/checkpoint"
	"github.com/vigil/vigil/internal/git/runstore"
	"github.com/vigil/vigil/internal/model/state"
)

// sourceDir stands in for the user's repository where there is no checkout. supersededFile is a journal that lost to another machine's.
const sourceDir, supersededFile = "source", "superseded.jsonl"

// Sync brings this directory's copy of a run level with a head that has been fetched, and makes one if there is none.
// A new copy belongs to the checkout, if that is given and has the run's base. A run that is at work here is left alone.
func (s *RunStore) Sync(ctx context.Context, id, head, checkout string) error {
	run, err := s.home.Open(id)
	if errors.Is(err, ErrNotFound) && head != "" {
		run, err = s.reserve(ctx, id, head, checkout)
	}
	if err != nil {
		return err
	}
	defer run.Close()
	if run.spec.Store == nil || run.spec.Store.URL != s.URL() {
		return fmt.Errorf("%w %s, which a run here has too", ErrClash, id)
	}
	lock, err := run.LockStore(ctx)
	if err != nil {
		return err
	}
	defer func() { _ = lock.Release() }()
	if live, err := run.Liveness(); err != nil || live.Attended() {
		return err
	}
	if err = s.CatchUp(ctx, run, head); errors.Is(err, ErrRemoved) || errors.Is(err, ErrClash) {
		return errors.Join(err, run.noteRemoval(ctx))
	} else if err != nil {
		return err
	}
	return s.PushAtRest(ctx, run)
}

// noteRemoval ends a run that the store had, and has no longer. Should it come back there, the store's journal replaces this one.
func (r *Run) noteRemoval(ctx context.Context) error {
	c, err := r.cursor()
	if err != nil || c.Stored == "" {
		return err
	}
	c.Removed = true
	if err := r.setCursor(c); err != nil {
		return err
	}
	journal, err := r.OpenWriter(ctx)
	if err != nil {
		return err
	} else if !journal.State().Holder.Removed {
		err = journal.Append(state.Removed{})
	}
	return errors.Join(err, journal.Close())
}

// PushAtRest is Push for all of a run that no process is writing to.
func (s *RunStore) PushAtRest(ctx context.Context, run *Run) error {
	c, err := run.cursor()
	if err != nil || c.Removed || (c.Built != "" && c.Built == c.Stored && c.Journal == run.Stamp().Size) {
		return err
	}
	reader := run.NewReader()
	if err := reader.catchUp(nil); err != nil || !reader.state.Portable() {
		return err
	}
	parcel := reader.Parcel()
	parcel.Secrets = s.Secrets(run, reader.state)
	return s.Push(ctx, run, parcel)
}

// readSpec gives a stored run's start, with nothing in it that a store may not decide.
func (s *RunStore) readSpec(ctx context.Context, id, head string) (spec state.Spec, _ error) {
	data, err := s.remote.ReadFile(ctx, head, specFile)
	if err == nil {
		err = json.Unmarshal(data, &spec)
	}
	if err := (&Run{id: id}).checkFormat(spec.Format); err != nil {
		return spec, err
	}
	if err == nil {
		_, err = objectsIn(spec)
	}
	switch {
	case err != nil:
	case spec.Source == nil || spec.Store == nil || spec.Source.Base == "" || spec.Task == "":
		err = errors.New("its source or its task is missing")
	case !filepath.IsLocal(cmp.Or(spec.Source.Prefix, ".")), spec.Parent != nil && (CheckID(spec.Parent.Run) != nil || !strings.HasPrefix(id, spec.Parent.Run+".")):
		err = errors.New("it names a path outside its repository, or a parent that is not its own")
	case spec.InFleet():
		err = CheckID(spec.Store.TaskQueue)
	}
	if err != nil {
		return spec, s.damaged(id, err)
	}
	spec.ID, spec.Source.Branch = id, "vigil/"+id
	return portable(spec), nil
}

func (s *RunStore) damaged(id string, err error) error {
	return fmt.Errorf("run %s %w in the store %s: %w", id, ErrDamaged, s.URL(), err)
}

func (s *RunStore) reserve(ctx context.Context, id, head, checkout string) (*Run, error) {
	spec, err := s.readSpec(ctx, id, head)
	if err != nil {
		return nil, err
	}
	source := spec.Source
	source.Repository = filepath.Join(s.home.Path(), runsDir, id, sourceDir)
	source.GitDir = filepath.Join(source.Repository, ".git")
	if checkout != "" {
		if own, err := s.git.Describe(ctx, checkout, id, ""); err == nil && s.git.Contains(ctx, own, source.Base, source.Base) {
			source.Repository, source.GitDir, source.Remote, source.Remotes, spec.Store.Project = own.Repository, own.GitDir, own.Remote, own.Remotes, ""
		}
	}
	if source.Prefix != "" {
		source.Subdirectory = filepath.Join(source.Repository, source.Prefix)
	}
	spec.Store.URL, spec.Store.Here, spec.Repository = s.URL(), s.Here, s.home.ClonePath(id)
	spec.Workspace = filepath.Join(spec.Repository, source.Prefix)
	run, start, err := s.home.reserve(ctx, spec, cursor{})
	if errors.Is(err, ErrExists) {
		return s.home.Open(id)
	} else if err != nil {
		return nil, err
	}
	return run, start.Release()
}

// CatchUp takes in what the store has gained, up to a head that has been fetched. Records that were never pushed give way to it.
// The caller holds LockStore, and the run has no process here.
func (s *RunStore) CatchUp(ctx context.Context, run *Run, head string) error {
	c, err := run.cursor()
	switch {
	case err != nil, !c.Removed && (head == c.Stored || s.remote.Precedes(ctx, run.pathOf(gitDir), head, c.Built)):
		return err
	case head == "":
		// The list may be older than the run's first push.
		if heads, err := s.Heads(ctx, run.id); err != nil || heads[run.id] != "" {
			return err
		}
		return ErrRemoved
	}
	if theirs, err := s.readSpec(ctx, run.id, head); err != nil {
		return err
	} else if !theirs.CreatedAt.Equal(run.spec.CreatedAt) {
		return fmt.Errorf("%w %s", ErrClash, run.id)
	}
	if c.Own = false; c.Removed || c.Journal != run.Stamp().Size || !s.remote.Precedes(ctx, s.remote.Mirror, c.Built, head) {
		c = cursor{}
	}
	if err := run.setCursor(c); err != nil {
		return err
	} else if c.Built == "" {
		if err := s.startAfresh(run); err != nil {
			return err
		}
	}
	if c.Built == "" || run.CheckStore() != nil {
		_, err = checkpoint.Open(run.StoreOptions(s.git.Path, run.spec.Settings))
		if err := cmp.Or(err, s.home.dir.MkdirAll(path.Join(storeName(run.spec.Workspace), "refs/vigil", run.id))); err != nil {
			return err
		}
	}
	if c, err = s.replay(ctx, run, c, head); err != nil {
		return err
	}
	return cmp.Or(run.setCursor(c), s.deliver(ctx, run))
}

// startAfresh empties a run's directory, and makes the repository that stands in for a checkout.
func (s *RunStore) startAfresh(run *Run) error {
	var err error
	for _, name := range []string{episodesDir, checksDir, summaryFile} {
		err = cmp.Or(err, run.dir.RemoveAll(name))
	}
	if run.Stamp().Size > 0 {
		// A new run.json tells every reader to begin again.
		err = cmp.Or(err, os.Rename(run.JournalPath(), run.pathOf(supersededFile)), run.writeSpec())
	}
	if source := run.spec.Source; run.spec.Store.Project != "" {
		err = cmp.Or(err, run.dir.MkdirAll(sourceDir+"/.git"), runstore.Init(source.GitDir, false, s.remote.Mirror))
		// Checks may compare with that branch. A name that git would not take is left out.
		if name := source.BaseBranch; err == nil && name != "" && s.git.ValidBranchName(context.Background(), source, name) {
			err = git.WriteFile(source.GitDir, "refs/heads/"+name, source.Base+"\n")
		}
	}
	return err
}

func (s *RunStore) replay(ctx context.Context, run *Run, c cursor, head string) (cursor, error) {
	var journal []byte
	var logs []runstore.File
	from := c.Journal
	// The journal is written first, as an episode's files with no record of it would read as damage.
	flush := func() (err error) {
		if len(journal) > 0 {
			err, from, journal = run.appendRecords(journal), from+int64(len(journal)), nil
		}
		for _, log := range logs {
			err = cmp.Or(err, run.dir.MkdirCache(path.Dir(log.Name)), run.dir.WriteCache(log.Name, log.Data))
		}
		logs = nil
		return err
	}
	standIns, err := s.remote.Replay(ctx, c.Built, head, func(file runstore.File) error {
		switch {
		case file.Name == manifestFile:
			c.manifest = manifest{}
			if err := json.Unmarshal(file.Data, &c.manifest); err != nil || run.checkFormat(c.Format) != nil {
				return cmp.Or(run.checkFormat(c.Format), s.damaged(run.id, err))
			} else if len(logs) > 100 {
				return flush()
			}
		case file.Name == fmt.Sprint(journalDir, from+int64(len(journal))):
			journal = append(journal, file.Data...)
			return s.vet(run.id, file.Data)
		case storedFile().MatchString(file.Name):
			logs = append(logs, file)
		}
		return nil
	})
	if err == nil && from+int64(len(journal)) != c.Journal {
		err = s.damaged(run.id, errors.New("part of its journal is missing"))
	}
	if err != nil {
		return c, err
	}
	for tree, standIn := range standIns {
		err = cmp.Or(err, git.WriteFile(run.StorePath(), "refs/replace/"+tree, standIn+"\n"))
	}
	err = cmp.Or(err, flush(), run.TellKin(c.Share))
	c.Built, c.Stored, c.Sent, c.Baseline = head, head, "", stampOf(run.pathOf(baselineFile))
	return c, err
}

// vet refuses records that cannot be read, or that would lead git astray.
func (s *RunStore) vet(id string, lines []byte) error {
	for line := range bytes.Lines(lines) {
		record, err := decodeRecord(line)
		if errors.Is(err, state.ErrUnknownType) {
			return fmt.Errorf("run %s %w (%w); upgrade vigil to open it", id, ErrNewerFormat, err)
		} else if err == nil {
			_, err = objectsIn(record.Event)
		}
		if err != nil {
			return s.damaged(id, err)
		}
	}
	return nil
}

func (r *Run) appendRecords(lines []byte) error {
	file, err := r.dir.OpenAppend(journalFile)
	if err != nil {
		return err
	}
	_, err = file.Write(lines)
	return errors.Join(err, file.Sync(), file.Close())
}

// deliver gives a checkout the run's commits, and its branch. What stands in for one gets them when the run has ended.
func (s *RunStore) deliver(ctx context.Context, run *Run) error {
	reader := run.NewReader()
	if err := reader.catchUp(nil); err != nil || (run.spec.Store.Project != "" && !reader.state.Status.Ended()) {
		return err
	}
	now := reader.state
	commits := []string{now.Source.Base, now.Foundation(), now.Head()}
	if move := now.Branch.Rebase; move != nil {
		commits = append(commits, move.Commit)
	}
	if err := s.git.Receive(ctx, now.Source, s.remote.Mirror, commits...); err != nil || now.Parent != nil || now.Head() == now.Source.Base {
		return err
	}
	repo, err := run.OpenBranch(s.git, now.Source)
	if err == nil {
		_ = repo.Deliver(ctx, now.Head(), "") // A branch that the user has moved or checked out is theirs.
	}
	return err
}
