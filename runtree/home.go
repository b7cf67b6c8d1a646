// Package runtree is vigil's on-disk format. A run is its run.json and its
// journal, whose records and their meaning are in package state.
// Only the holder of a run's worker lock appends, each record is synced before
// anyone acts on it, and no path below the root is followed through a link.
package runtree

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/vigil/vigil/internal/sys/nofollow"
	"github.com/vigil/vigil/internal/sys/paths"
	"github.com/vigil/vigil/internal/text/match"
)

const (
	runsDir       = "runs"
	workspacesDir = "workspaces"
	workDir       = "work"
	programsDir   = "programs"
)

// Errors about which run is meant.
var (
	ErrNotFound  = errors.New("no such run")
	ErrAmbiguous = errors.New("more than one run")
	ErrExists    = errors.New("run exists")
	ErrOtherCase = errors.New("differs only in letter case from that of")
)

// Home is the state directory that holds every run.
type Home struct{ dir *nofollow.Dir }

// OpenHome opens the state directory, making it if need be.
func OpenHome(path string) (*Home, error) {
	if err := os.MkdirAll(path, 0o700); err != nil {
		return nil, fmt.Errorf("make the state directory: %w", err)
	}
	resolved, err := paths.Resolve(path)
	if err != nil {
		return nil, err
	}
	dir, err := nofollow.OpenRoot(resolved)
	if err != nil {
		return nil, err
	}
	for _, name := range []string{runsDir, workspacesDir, workDir, serveDir} {
		if err := dir.MkdirAll(name); err != nil {
			return nil, errors.Join(err, dir.Close())
		}
	}
	// Make the directory private only if it holds nothing but these four.
	if names, err := dir.List("."); err == nil && len(names) == 4 {
		_ = dir.MakePrivate()
	}
	return &Home{dir: dir}, nil
}

// Path is the directory's absolute path, with no links in it.
func (h *Home) Path() string { return h.dir.Path() }

// Close releases the directory.
func (h *Home) Close() error { return h.dir.Close() }

// Programs is where vigil keeps the versions of itself that runs are using, so that an upgrade cannot take them away.
func (h *Home) Programs() string { return filepath.Join(h.Path(), programsDir) }

// Locks is a private directory for the locks that runs share.
func (h *Home) Locks() string { return filepath.Join(h.Path(), serveDir) }

// Private lists the directories that no agent may reach.
func (h *Home) Private() []string {
	return []string{filepath.Join(h.Path(), runsDir), filepath.Join(h.Path(), workspacesDir), filepath.Join(h.Path(), serveDir)}
}

// Find opens the run that FindID names.
func (h *Home) Find(prefix string) (*Run, error) {
	id, err := h.FindID(prefix)
	if err != nil {
		return nil, err
	}
	return h.Open(id)
}

// FindID gives the run with this id, or the only one whose id starts with it. The run may be damaged.
func (h *Home) FindID(prefix string) (string, error) {
	run, err := h.Open(prefix)
	switch {
	case err == nil:
		return prefix, run.Close()
	case !errors.Is(err, ErrNotFound):
		return prefix, nil
	case prefix == "":
		return "", err
	}
	ids, listErr := h.dir.List(runsDir)
	if listErr != nil {
		return "", listErr
	}
	ids = slices.DeleteFunc(ids, func(id string) bool { return !strings.HasPrefix(id, prefix) })
	// A prefix of a run's id is one of its children's too.
	if len(ids) > 1 && !slices.ContainsFunc(ids[1:], func(id string) bool { return !strings.HasPrefix(id, ids[0]+".") }) {
		ids = ids[:1]
	}
	switch len(ids) {
	case 0:
		return "", err
	case 1:
		return ids[0], nil
	}
	return "", fmt.Errorf("%w starts with %q: %s", ErrAmbiguous, prefix, strings.Join(ids[:min(len(ids), 8)], ", "))
}

// Open opens the run with exactly this id.
func (h *Home) Open(id string) (*Run, error) {
	notFound := fmt.Errorf("%w: %q", ErrNotFound, id)
	if CheckID(id) != nil {
		return nil, notFound
	}
	run, err := h.openDir(id)
	if err == nil {
		err = run.decodeSpec()
		// Some file systems ignore case. If run.json has this very id, there is no need to list the other runs.
		if run.spec.ID != id && h.otherCase(id) != "" {
			err = fs.ErrNotExist
		}
		run.spec.ID = id
		if err == nil {
			return run, nil
		}
		_ = run.Close()
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil, notFound
	}
	return nil, err
}

// otherCase is the run that has this id in other letter case, if none has it exactly.
func (h *Home) otherCase(id string) string {
	ids, _ := h.dir.List(runsDir)
	if i := slices.IndexFunc(ids, func(other string) bool { return strings.EqualFold(other, id) }); i >= 0 && !slices.Contains(ids, id) {
		return ids[i]
	}
	return ""
}

func (h *Home) openDir(id string) (*Run, error) {
	dir, err := h.dir.Sub(runsDir + "/" + id)
	if err != nil {
		return nil, err
	}
	return &Run{home: h, dir: dir, id: id}, nil
}

// An id names a directory and a git ref.
var idPattern = match.Regexp(`^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$`)

// CheckID says what is wrong with a run id.
func CheckID(id string) error {
	if !idPattern().MatchString(id) || strings.Contains(id, "..") || strings.HasSuffix(id, ".") || strings.HasSuffix(id, ".lock") {
		return fmt.Errorf("%q cannot be a run id; use up to 64 letters, digits, - and _, starting with a letter or digit", id)
	}
	if paths.ReservedOnWindows(id) {
		return fmt.Errorf("%q cannot be a run id, as it names a device on Windows; choose another", id)
	}
	return nil
}

// NewID makes a run id. The random part leads, so that a short prefix is unique.
func NewID(now time.Time) string {
	return strings.ToLower(rand.Text()[:6]) + now.Format("-0102")
}
