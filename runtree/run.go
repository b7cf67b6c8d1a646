package runtree

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/vigil/vigil/internal/git/checkpoint"
	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/sys/nofollow"
	"github.com/vigil/vigil/internal/sys/proc"
)

// Format is the newest version of the run tree that this build reads, and the one it writes.
const Format = 1

const (
	specFile    = "run.json"
	journalFile = "journal.jsonl"
	logFile     = "worker.log"
	processFile = "process.json"

	maxFileSize = 16 << 20
)

// Errors for a run that cannot be read. Its files are left as they are.
var (
	ErrDamaged     = errors.New("is damaged")
	ErrNewerFormat = errors.New("was written by a newer vigil")
)

// Run is one run's directory.
type Run struct {
	// services is held while the run has services up.
	services *nofollow.Lock
	home     *Home
	dir      *nofollow.Dir
	id       string
	spec     state.Spec
}

// ID is the run's full id.
func (r *Run) ID() string { return r.id }

// Spec is how the run began.
func (r *Run) Spec() state.Spec { return r.spec }

// Home is the state directory that holds the run.
func (r *Run) Home() *Home { return r.home }

// Path is the run's directory.
func (r *Run) Path() string { return r.dir.Path() }

// ErrGone ends the processes of a run whose directory has disappeared.
var ErrGone = errors.New("the run's directory was deleted or moved")

// Gone reports a run whose directory was deleted, emptied or moved since it was opened. No command can reach it.
func (r *Run) Gone() bool {
	_, err := os.Lstat(r.pathOf(specFile))
	return errors.Is(err, fs.ErrNotExist) || r.dir.Displaced()
}

// Close releases the directory.
func (r *Run) Close() error { return r.dir.Close() }

// OpenLog opens the file that takes the supervisor's and the worker's own stderr.
func (r *Run) OpenLog() (*os.File, error) { return r.dir.OpenAppend(logFile) }

// JournalPath is where the journal is.
func (r *Run) JournalPath() string { return r.pathOf(journalFile) }

// LogPath is where OpenLog writes.
func (r *Run) LogPath() string { return r.pathOf(logFile) }

// Marker is the variable that every process started for this run carries. It
// comes from the path, so a copy of a run cannot claim the original's processes.
func (r *Run) Marker() string { return "VIGIL_RUN_MARKER=" + pathKey(r.Path()) }

// NoteProcess remembers the agent or check now running, for Sweep.
func (r *Run) NoteProcess(root proc.Identity) error {
	return writeJSONCache(r.dir, processFile, root)
}

// Sweep ends every process that an earlier worker of this run left behind, and puts back any files that it had staged.
// The caller must know that no other worker of the run is alive.
func (r *Run) Sweep() error {
	if r.dir.Displaced() && r.home.has(r.id) {
		return nil // The marker is now that of a new run with the same id.
	}
	roots := make([]proc.Identity, 1)
	if readJSON(r.dir, processFile, &roots[0]) != nil {
		roots = nil
	}
	if err := proc.SweepSparing(r.childProcesses(), r.Marker(), roots...); err != nil {
		return err
	}
	return checkpoint.Unstage(r.StorePath(), r.id)
}

// readSpec takes the id from the directory, which may be a copy of another run.
func (r *Run) readSpec() error {
	err := r.decodeSpec()
	r.spec.ID = r.id
	return err
}

func (r *Run) decodeSpec() error {
	data, err := r.dir.ReadFile(specFile, maxFileSize)
	if errors.Is(err, fs.ErrNotExist) && r.Stamp().Size > 0 {
		return r.damaged(specFile, "the file is missing")
	}
	if err != nil {
		return err
	}
	// The version is read alone first: a newer format may not fit this build's types.
	var version struct{ Format int }
	if err := json.Unmarshal(data, &version); err != nil {
		return r.damaged(specFile, err.Error())
	}
	if err := r.checkFormat(version.Format); err != nil {
		return err
	}
	if err := json.Unmarshal(data, &r.spec); err != nil {
		return r.damaged(specFile, err.Error())
	}
	if r.spec.Format < 1 || r.spec.Task == "" || !filepath.IsAbs(r.spec.Workspace) {
		return r.damaged(specFile, "its format, task or workspace is missing")
	} else if r.spec.Store != nil {
		r.spec.Store.Logs = r.pathOf(checksDir) + string(filepath.Separator)
	}
	return nil
}

func (r *Run) checkFormat(format int) error {
	if format > Format {
		return fmt.Errorf("run %s %w (format %d; this one reads up to %d); upgrade vigil to open it", r.id, ErrNewerFormat, format, Format)
	}
	return nil
}

func (r *Run) damaged(where, what string) error {
	return fmt.Errorf("run %s %w: %s: %s; nothing was changed, so restore that file from a backup or start a new run",
		r.id, ErrDamaged, r.pathOf(where), what)
}

func readJSON(dir *nofollow.Dir, name string, into any) error {
	data, err := dir.ReadFile(name, maxFileSize)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, into)
}

// writeJSONCache does not sync, so it is only for what a power cut may lose.
func writeJSONCache(dir *nofollow.Dir, name string, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return dir.WriteCache(name, data)
}

func (r *Run) pathOf(name string) string { return filepath.Join(r.Path(), filepath.FromSlash(name)) }

func pathKey(path string) string {
	sum := sha256.Sum256([]byte(path))
	return hex.EncodeToString(sum[:10])
}
