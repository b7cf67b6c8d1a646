//go:build unix

package checkpoint

import (
	"errors"
	"io/fs"
	"os"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/vigil/vigil/internal/git"
)

// readFlags open a file without blocking, should it turn out to be a FIFO.
const readFlags = unix.O_RDONLY | unix.O_NONBLOCK | unix.O_NOCTTY

// isReservedName is false, as whatever a listing gives can be written again.
func isReservedName(string) bool { return false }

func isMissing(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, unix.ENOTDIR)
}

// isOutOfResources reports an error that is due to this process, not to the file being read.
func isOutOfResources(err error) bool {
	return errors.Is(err, unix.EMFILE) || errors.Is(err, unix.ENFILE) || errors.Is(err, unix.ENOMEM)
}

func retryOnEINTR(call func() error) error {
	for {
		if err := call(); !errors.Is(err, unix.EINTR) {
			return err
		}
	}
}

func openDir(path string) (*os.File, error) {
	return os.OpenFile(path, unix.O_RDONLY|unix.O_DIRECTORY, 0)
}

// openAt opens what a listing showed to be a directory or a file. If it has become a link, it is not followed.
func openAt(dir *os.File, name string, isDir bool) (*os.File, error) {
	flags := readFlags
	if isDir {
		flags = unix.O_RDONLY | unix.O_DIRECTORY
	}
	var fd int
	err := retryOnEINTR(func() (err error) {
		fd, err = unix.Openat(int(dir.Fd()), name, flags|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
		return err
	})
	switch {
	case errors.Is(err, unix.ELOOP), errors.Is(err, unix.ENOTDIR):
		return nil, errChanged
	case err != nil:
		return nil, err
	}
	return os.NewFile(uintptr(fd), withSlash(dir.Name())+name), nil
}

// statAt returns an entry's git mode, which is ModeNone for a special file, and its fileStat.
func statAt(dir *os.File, name string) (string, fileStat, error) {
	var stat unix.Stat_t
	err := retryOnEINTR(func() error { return unix.Fstatat(int(dir.Fd()), name, &stat, unix.AT_SYMLINK_NOFOLLOW) })
	mode := git.ModeNone
	switch kind := stat.Mode & unix.S_IFMT; {
	case kind == unix.S_IFDIR:
		mode = git.ModeDir
	case kind == unix.S_IFLNK:
		mode = git.ModeLink
	case kind == unix.S_IFREG && stat.Mode&unix.S_IXUSR != 0:
		mode = git.ModeExec
	case kind == unix.S_IFREG:
		mode = git.ModeFile
	}
	return mode, fileStat{inode: stat.Ino, size: stat.Size, modified: stat.Mtim.Nano(), changed: stat.Ctim.Nano(), private: stat.Mode&othersBits == 0}, err
}

func readlinkAt(dir *os.File, name string) (string, error) {
	target := make([]byte, unix.PathMax)
	var n int
	err := retryOnEINTR(func() (err error) {
		n, err = unix.Readlinkat(int(dir.Fd()), name, target)
		return err
	})
	if errors.Is(err, unix.EINVAL) {
		err = errChanged
	}
	return string(target[:max(n, 0)]), err
}

func copyOwner(file *os.File, from fs.FileInfo) error {
	stat := from.Sys().(*syscall.Stat_t)
	return file.Chown(int(stat.Uid), int(stat.Gid))
}

func renameOut(dir *os.File, name, to string) error {
	return unix.Renameat(int(dir.Fd()), name, unix.AT_FDCWD, to)
}

func renameIn(from string, dir *os.File, name string) error {
	return unix.Renameat(unix.AT_FDCWD, from, int(dir.Fd()), name)
}

// cannotRename reports a move to another file system, which a copy can stand in for.
func cannotRename(err error) bool { return errors.Is(err, unix.EXDEV) }
