package runtree

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/vigil/vigil/internal/git/branch"
	"github.com/vigil/vigil/internal/git/runstore"
	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/sys/paths"
)

const (
	mirrorsDir = serveDir + "/stores"
	placeFile  = serveDir + "/place"
	cursorFile = "store.json"
	leaveFile  = "leave"
)

// Errors about a run in a store.
var (
	ErrFenced  = errors.New(state.FencedReason)
	ErrRemoved = errors.New(state.RemovedReason)
	ErrClash   = errors.New("the store has another run with the id")
)

// RunStore is a git remote that keeps runs, as one state directory uses it.
type RunStore struct {
	// Secrets gives the values that no checkpoint of a run may take to the store.
	Secrets func(*Run, *state.State) []string
	// Here is the state directory's id.
	Here string

	home   *Home
	git    branch.Git
	remote runstore.Remote
	// holderNote is the commit that names this place, once it has been made.
	holderNote string
}

func (h *Home) mirrorPath(url string) string {
	return filepath.Join(h.Path(), filepath.FromSlash(mirrorsDir), pathKey(url))
}

// OpenStore reaches no network.
func (h *Home) OpenStore(ctx context.Context, git branch.Git, url string) (*RunStore, error) {
	claim, err := h.dir.Lock(ctx, claimLock)
	if err != nil {
		return nil, err
	}
	defer func() { _ = claim.Release() }()
	seed, err := h.dir.ReadFile(placeFile, maxFileSize)
	if errors.Is(err, fs.ErrNotExist) {
		seed = []byte(rand.Text())
		err = h.dir.WriteFile(placeFile, seed)
	}
	if err := cmp.Or(err, h.dir.MkdirAll(mirrorsDir+"/"+pathKey(url))); err != nil {
		return nil, err
	}
	remote, err := runstore.Open(git, url, h.mirrorPath(url))
	// With the path in it, a copy of the directory is another place.
	return &RunStore{Here: pathKey(string(seed) + h.Path()), home: h, git: git, remote: remote}, err
}

// URL is the store's address.
func (s *RunStore) URL() string { return s.remote.URL }

// manifest says how far a chain has got. Each commit has one.
type manifest struct {
	Format int `json:"format"`
	// Journal counts its bytes, and Episodes those whose files are there. Logs is the first record whose checks' output is not.
	Journal  int64 `json:"journal"`
	Episodes int   `json:"episodes"`
	Logs     int64 `json:"logs"`
	Share    Share `json:"share,omitzero"`
}

// cursor is how a run's directory stands to its store.
type cursor struct {
	manifest
	// Built is the commit that holds all of that, and Stored the newest that is known to be in the store.
	Built  string `json:"built,omitempty"`
	Stored string `json:"stored,omitempty"`
	// Own is set while the run's settings are this machine's, and nothing has come from the store since.
	Own bool `json:"own,omitempty"`
	// Removed is set while the store is known not to have the run. Nothing is then pushed.
	Removed bool `json:"removed,omitempty"`
	// Sent is as in runstore.Increment.
	Sent     string `json:"sent,omitempty"`
	Baseline stamp  `json:"baseline,omitzero"`
}

func (r *Run) cursor() (c cursor, _ error) {
	if err := readJSON(r.dir, cursorFile, &c); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return c, r.damaged(cursorFile, err.Error())
	}
	return c, nil
}

func (r *Run) setCursor(c cursor) error {
	data, err := json.Marshal(c)
	return cmp.Or(err, r.dir.WriteFile(cursorFile, data))
}

// Foreign reports a run whose settings may have come from a store. Nothing that they name may be run.
func (r *Run) Foreign() bool {
	c, _ := r.cursor() // What cannot be read is not known to be our own.
	return r.spec.Store != nil && !c.Own
}

// Own marks the settings, which the journal has just been given, as this machine's. The caller holds LockStore.
func (r *Run) Own(s *state.State) error {
	c, err := r.cursor()
	if err != nil {
		return err
	}
	// The notifier goes by run.json, and this machine's targets have no use for the run's past.
	if !reflect.DeepEqual(r.spec.Settings.Notify, s.Settings.Notify) {
		r.spec.Settings.Notify = s.Settings.Notify
		err = r.writeSpec()
	}
	for target := range s.Settings.Notify.Targets {
		err = cmp.Or(err, r.SetNotified(target, s.Seq))
	}
	c.Own = err == nil
	return cmp.Or(err, r.setCursor(c))
}

// LockStore waits for the right to exchange the run with its store, and to write to it while it is down. It comes after LockStart.
func (r *Run) LockStore(ctx context.Context) (*Lock, error) {
	return withHolder(r.dir.Lock(ctx, "store.lock"))
}

// AskToLeave has the run's worker give it up at the next point where no paid work is lost, or takes that back.
func (r *Run) AskToLeave(leave bool) error {
	if leave {
		return r.dir.WriteCache(leaveFile, nil)
	}
	return r.dir.RemoveAll(leaveFile)
}

// AskedToLeave reports a call of AskToLeave.
func (r *Run) AskedToLeave() bool { return paths.Exists(r.pathOf(leaveFile)) }

// Heads fetches some runs, and maps their ids to their newest commits. An id that ends in a dot stands for a run's children, and an empty one for every run.
func (s *RunStore) Heads(ctx context.Context, ids ...string) (map[string]string, error) {
	var prefixes []string
	for _, id := range ids {
		if id != "" && !strings.HasSuffix(id, ".") {
			id += "/"
		}
		prefixes = append(prefixes, runstore.Runs+id)
	}
	refs, err := s.remote.Fetch(ctx, prefixes...)
	heads := map[string]string{}
	for _, ref := range refs {
		if id, _, _ := strings.Cut(strings.TrimPrefix(ref.Name, runstore.Runs), "/"); CheckID(id) == nil && ref.Name == runstore.Head(id) {
			heads[id] = ref.Commit
		}
	}
	return heads, err
}

// Delete takes a run out of the store, unless that is another run of the same id, or has gone on since it was last read.
func (s *RunStore) Delete(ctx context.Context, run *Run) error {
	c, err := run.cursor()
	if err != nil || c.Stored == "" || c.Removed {
		return err
	}
	refs, err := s.remote.Fetch(ctx, runstore.Runs+run.id+"/", dueRef(run.spec.Store.TaskQueue, run.id))
	var updates []runstore.Update
	for _, ref := range refs {
		if ref.Name == runstore.Head(run.id) && ref.Commit != c.Stored {
			return fmt.Errorf("%w; look at it again first", ErrFenced)
		} else if strings.HasPrefix(ref.Name, runstore.Runs) || ref.Name == dueRef(run.spec.Store.TaskQueue, run.id) {
			updates = append(updates, runstore.Update{Ref: ref.Name, Expect: &ref.Commit})
		}
	}
	if err != nil || updates == nil {
		return err
	}
	return s.remote.Push(ctx, s.remote.Mirror, updates...)
}

// RemoveUnusedMirrors deletes what was fetched from the stores that no run here is kept in.
func (h *Home) RemoveUnusedMirrors(ctx context.Context) error {
	claim, err := h.dir.Lock(ctx, claimLock)
	if err != nil {
		return err
	}
	defer func() { _ = claim.Release() }()
	unused, _ := h.dir.List(mirrorsDir) // There may be none.
	ids, err := h.dir.List(runsDir)
	for _, id := range ids {
		if len(unused) == 0 {
			break
		}
		run, err := h.Open(id)
		if err != nil {
			return nil //nolint:nilerr // It may need any of them.
		}
		if _ = run.Close(); run.spec.Store != nil {
			unused = slices.DeleteFunc(unused, func(key string) bool { return key == pathKey(run.spec.Store.URL) })
		}
	}
	for _, key := range unused {
		err = cmp.Or(err, h.discard(mirrorsDir+"/"+key))
	}
	return err
}
