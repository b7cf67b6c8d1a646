//go:build unix

package inspect

import (
	"os"
	"syscall"
)

// open neither follows a link nor waits for a FIFO that has just taken the path's place.
func open(path string) (*os.File, error) {
	return os.OpenFile(path, os.O_RDONLY|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0)
}
