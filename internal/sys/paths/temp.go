package paths

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"runtime"
)

// ShortTemp names the directory that stands for a long temporary one in TMPDIR, since programs put sockets there and a socket's path is short.
// Windows has no such limit, and there it is the same.
func ShortTemp(temp string) string {
	if runtime.GOOS == "windows" {
		return temp
	}
	return filepath.Join(Resolved("/tmp"), fmt.Sprintf("vigil-%x", sha256.Sum256([]byte(temp)))[:14])
}
