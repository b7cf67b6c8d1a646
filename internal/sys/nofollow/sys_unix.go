//go:build unix

package nofollow

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"
)

var (
	errIsDir   error = unix.EISDIR
	errSpecial       = fmt.Errorf("%w: not a regular file", ErrUnsafe)
)

// withFD runs a system call on file's descriptor, which a concurrent Close cannot take away meanwhile.
func withFD(file *os.File, call func(fd int) error) error {
	conn, err := file.SyscallConn()
	if err != nil {
		return err
	}
	controlErr := conn.Control(func(fd uintptr) {
		for err = call(int(fd)); errors.Is(err, unix.EINTR); {
			err = call(int(fd))
		}
	})
	if controlErr != nil {
		return os.ErrClosed
	}
	return err
}

func openRoot(path string) (*os.File, error) {
	return os.OpenFile(path, os.O_RDONLY|unix.O_DIRECTORY, 0)
}

func openAt(parent *os.File, name string, flags int) (fd int, err error) {
	err = withFD(parent, func(dir int) error {
		fd, err = unix.Openat(dir, name, flags|unix.O_NOFOLLOW|unix.O_CLOEXEC, fileMode)
		return err
	})
	return fd, err
}

// kindAt returns the file type bits of name, or 0 if it cannot be examined.
func kindAt(parent *os.File, name string) uint32 {
	var stat unix.Stat_t
	if withFD(parent, func(dir int) error { return unix.Fstatat(dir, name, &stat, unix.AT_SYMLINK_NOFOLLOW) }) != nil {
		return 0
	}
	return kindOf(&stat)
}

// refusalFor says why something of this kind is not opened as a file; nil if it may be.
func refusalFor(kind uint32) error {
	switch kind {
	case 0, unix.S_IFREG:
		return nil
	case unix.S_IFDIR:
		return errIsDir
	case unix.S_IFLNK:
		return errSymlink
	}
	return errSpecial
}

func openDirAt(parent *os.File, name string) (*os.File, error) {
	fd, err := openAt(parent, name, unix.O_RDONLY|unix.O_DIRECTORY)
	if errors.Is(err, unix.ENOTDIR) || errors.Is(err, unix.ELOOP) {
		if refused := refusalFor(kindAt(parent, name)); errors.Is(refused, ErrUnsafe) {
			return nil, refused
		}
	}
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fd), filepath.Join(parent.Name(), name)), nil
}

func openFileAt(parent *os.File, name string, flags int) (*os.File, error) {
	// Merely opening a device or a FIFO has effects, so look first. The check after the open is the one that counts.
	if flags&unix.O_EXCL == 0 {
		if err := refusalFor(kindAt(parent, name)); err != nil {
			return nil, err
		}
	}
	fd, err := openAt(parent, name, flags|unix.O_NONBLOCK|unix.O_NOCTTY)
	switch {
	case errors.Is(err, unix.ELOOP):
		return nil, errSymlink
	case err != nil:
		return nil, err
	}
	if err = checkOpened(fd); err == nil {
		_, err = unix.FcntlInt(uintptr(fd), unix.F_SETFL, flags&unix.O_APPEND) // This clears O_NONBLOCK.
	}
	if err != nil {
		unix.Close(fd)
		return nil, err
	}
	return os.NewFile(uintptr(fd), filepath.Join(parent.Name(), name)), nil
}

func checkOpened(fd int) error {
	var stat unix.Stat_t
	if err := unix.Fstat(fd, &stat); err != nil {
		return err
	}
	if err := refusalFor(kindOf(&stat)); err != nil {
		return err
	}
	if stat.Nlink > 1 { // 0 is a file that was atomically replaced just now.
		return errHardLink
	}
	return nil
}

func kindOf(stat *unix.Stat_t) uint32 {
	return uint32(stat.Mode) & unix.S_IFMT //nolint:unconvert // Mode is 16 bits wide on macOS.
}

func mkdirAt(parent *os.File, name string) error {
	return withFD(parent, func(dir int) error { return unix.Mkdirat(dir, name, dirMode) })
}

// unlinkAt removes a non-directory. For a directory it gives errIsDir, whatever the system calls that.
func unlinkAt(parent *os.File, name string) error {
	err := withFD(parent, func(dir int) error { return unix.Unlinkat(dir, name, 0) })
	if errors.Is(err, unix.EPERM) && kindAt(parent, name) == unix.S_IFDIR {
		return errIsDir
	}
	return err
}

func rmdirAt(parent *os.File, name string) error {
	return withFD(parent, func(dir int) error { return unix.Unlinkat(dir, name, unix.AT_REMOVEDIR) })
}

func renameAt(parent *os.File, from, to string) error {
	return withFD(parent, func(dir int) error { return unix.Renameat(dir, from, dir, to) })
}

// SyncDir makes a directory's entries durable. It accepts that some network and shared-folder file systems cannot.
func SyncDir(dir *os.File) error {
	err := dir.Sync()
	if errors.Is(err, unix.EINVAL) || errors.Is(err, errors.ErrUnsupported) {
		return nil
	}
	return err
}

// queryLock asks, with the given fcntl command, what would stop a write lock on the whole file.
func queryLock(file *os.File, command int) (lockState, error) {
	query := unix.Flock_t{Type: unix.F_WRLCK}
	err := withFD(file, func(fd int) error { return unix.FcntlFlock(uintptr(fd), command, &query) })
	switch {
	case err != nil || query.Type == unix.F_UNLCK:
		return lockFree, err
	case query.Type == unix.F_RDLCK:
		return lockNoted, nil
	}
	return lockTaken, nil
}

// isReservedName reports whether the system would take a name for something else than an entry of its directory.
func isReservedName(name string) bool { return strings.ContainsRune(name, 0) }

// Truncate cuts a file, even one opened for appending.
func Truncate(file *os.File, size int64) error { return file.Truncate(size) }

// Replacing runs a rename. Open files are no obstacle to one here.
func Replacing(rename func() error) error { return rename() }

// IsDiskFull reports whether err is for lack of space or quota.
func IsDiskFull(err error) bool { return errors.Is(err, unix.ENOSPC) || errors.Is(err, unix.EDQUOT) }

// MakePrivate closes the directory to other users.
func (d *Dir) MakePrivate() error { return d.file.Chmod(dirMode) }

// IsPrivate reports whether the directory is known to be closed to other users.
func (d *Dir) IsPrivate() bool {
	info, err := d.file.Stat()
	return err == nil && info.Mode().Perm()&^dirMode == 0
}
