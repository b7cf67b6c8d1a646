package paths

import "os"

// MayWrite reports whether a file or directory is there and not read-only.
func MayWrite(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode()&0o200 != 0
}
