package nofollow

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// setLock uses flock, which belongs to one open. macOS keeps it in the same table as record locks, so F_GETLK sees it.
func setLock(file *os.File, state lockState) error {
	operations := [...]int{lockFree: unix.LOCK_UN, lockTaken: unix.LOCK_EX, lockNoted: unix.LOCK_SH}
	err := withFD(file, func(fd int) error { return unix.Flock(fd, operations[state]|unix.LOCK_NB) })
	if errors.Is(err, unix.EWOULDBLOCK) {
		return ErrLocked
	}
	return err
}

func getLock(file *os.File) (lockState, error) { return queryLock(file, unix.F_GETLK) }

// chmodDirAt gives the owner access to a directory that cannot be opened.
func chmodDirAt(parent *os.File, name string) error {
	return withFD(parent, func(dir int) error { return unix.Fchmodat(dir, name, dirMode, unix.AT_SYMLINK_NOFOLLOW) })
}
