package checkpoint

import (
	"os"

	"golang.org/x/sys/unix"
)

// cloneFile makes a file that shares from's blocks, and reports whether the file system could.
func cloneFile(from *os.File, to string) bool {
	return unix.Fclonefileat(int(from.Fd()), unix.AT_FDCWD, to, unix.CLONE_NOOWNERCOPY) == nil
}
