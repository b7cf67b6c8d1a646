package checkpoint

import "golang.org/x/sys/unix"

// hidesLower reports a directory in a layer that was deleted and made again.
func hidesLower(dir string) bool {
	value := make([]byte, 1)
	_, err := unix.Lgetxattr(dir, "user.overlay.opaque", value)
	return err == nil && value[0] == 'y'
}
