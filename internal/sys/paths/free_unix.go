//go:build unix

package paths

import "golang.org/x/sys/unix"

// FreeSpace is the number of bytes that can still be written below dir.
func FreeSpace(dir string) (uint64, error) {
	var disk unix.Statfs_t
	err := unix.Statfs(dir, &disk)
	return disk.Bavail * uint64(disk.Bsize), err
}
