package relay

import (
	"strconv"

	"golang.org/x/sys/unix"
)

// O_PATH needs no right to read the directory, so this works inside the sandbox.
func shortAlias(dir string) (alias string, release func(), err error) {
	fd, err := unix.Open(dir, unix.O_PATH|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
	return "/proc/self/fd/" + strconv.Itoa(fd), func() { _ = unix.Close(fd) }, err
}
