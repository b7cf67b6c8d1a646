package nofollow

import (
	"errors"
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// setLock uses open file description locks: unlike flock they can be queried without being taken, and unlike
// classic record locks they belong to one open, not to the whole process.
func setLock(file *os.File, state lockState) error {
	types := [...]int16{lockFree: unix.F_UNLCK, lockTaken: unix.F_WRLCK, lockNoted: unix.F_RDLCK}
	err := withFD(file, func(fd int) error {
		return unix.FcntlFlock(uintptr(fd), unix.F_OFD_SETLK, &unix.Flock_t{Type: types[state]})
	})
	if errors.Is(err, unix.EAGAIN) || errors.Is(err, unix.EACCES) {
		return ErrLocked
	}
	return err
}

func getLock(file *os.File) (lockState, error) { return queryLock(file, unix.F_OFD_GETLK) }

// chmodDirAt gives the owner access to a directory that cannot be opened. Before Linux 6.6 fchmodat always follows
// links, so the directory is pinned first.
func chmodDirAt(parent *os.File, name string) error {
	fd, err := openAt(parent, name, unix.O_PATH|unix.O_DIRECTORY)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	return unix.Chmod("/proc/self/fd/"+strconv.Itoa(fd), dirMode)
}
