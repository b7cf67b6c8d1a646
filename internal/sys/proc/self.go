package proc

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"time"
)

// keptFor is how long a copy of a program outlasts its last use. No episode is that long.
const keptFor = 14 * 24 * time.Hour

// running is this process's own program.
type running struct {
	// path is where it was installed, which an upgrade may empty or fill with another version.
	path string
	info os.FileInfo
	// file is nil on Windows, which lets nobody delete a running program, and nobody rename an open one.
	file *os.File
}

var own = sync.OnceValues(func() (self running, err error) {
	if self.path, err = os.Executable(); err != nil {
		return self, err
	}
	switch runtime.GOOS {
	case "windows":
		self.info, err = os.Stat(self.path)
		return self, err
	case "linux":
		self.file, err = os.Open("/proc/self/exe")
	default:
		self.file, err = os.Open(self.path)
	}
	if err == nil {
		self.info, err = self.file.Stat()
	}
	return self, err
})

// HoldOwnProgram lets OwnProgram and KeptProgram outlast an upgrade that comes before their first call.
func HoldOwnProgram() error {
	_, err := own()
	return err
}

// OwnProgram is a path to start this very version by now: where it is installed, or else as KeptProgram.
func OwnProgram(keepIn string) (string, error) {
	self, err := own()
	if err != nil || self.isAt(self.path) {
		return self.path, err
	}
	return KeptProgram(keepIn)
}

// KeptProgram is a path to this very version that no upgrade takes away: a hard link or a copy in keepIn.
// Where none can be made or run, it is the installed path.
func KeptProgram(keepIn string) (string, error) {
	self, err := own()
	if err != nil || self.file == nil {
		return self.path, err
	}
	dir := filepath.Join(keepIn, fmt.Sprintf("%x-%x", self.info.Size(), self.info.ModTime().Unix()))
	kept := filepath.Join(dir, filepath.Base(self.path))
	if !self.isAt(kept) {
		removeUnused(keepIn)
		err = self.keepAt(kept)
	}
	if _, notRunnable := LookPath(kept, ""); err != nil || notRunnable != nil {
		return self.path, nil //nolint:nilerr // That works until an upgrade.
	}
	_ = os.Chtimes(dir, time.Time{}, time.Now()) // At worst it is made again.
	return kept, nil
}

func (r running) isAt(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Size() == r.info.Size() && info.ModTime().Equal(r.info.ModTime())
}

func (r running) keepAt(path string) error {
	draft := fmt.Sprintf("%s.%d", path, os.Getpid())
	defer os.Remove(draft)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	if os.Link(r.path, draft) != nil || !r.isAt(draft) {
		_ = os.Remove(draft) // If it is there, it is another version, and must not be written through.
		if err := r.copyTo(draft); err != nil {
			return err
		}
	}
	return os.Rename(draft, path)
}

func (r running) copyTo(path string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o700)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, io.NewSectionReader(r.file, 0, r.info.Size()))
	return errors.Join(err, file.Sync(), file.Close(), os.Chtimes(path, time.Time{}, r.info.ModTime()))
}

func removeUnused(keepIn string) {
	entries, _ := os.ReadDir(keepIn) // There may be none yet.
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > keptFor {
			_ = os.RemoveAll(filepath.Join(keepIn, entry.Name())) // The next upgrade tries again.
		}
	}
}
