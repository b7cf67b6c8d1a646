package checks

import (
	"io"
	"strings"

	"github.com/vigil/vigil/internal/sys/proc"
	"github.com/vigil/vigil/internal/text/clip"
)

func exceptionOf(exit proc.Exit) string {
	if code, crashed := strings.CutPrefix(exit.Signal, "exception "); crashed {
		return code
	}
	return ""
}

const (
	keepHead = 3 << 10
	keepTail = 6 << 10
	logLimit = 16 << 20
)

// newOutput keeps both ends of what a check prints, and copies it to log, which may be nil.
func newOutput(log io.Writer) *clip.Buffer {
	return &clip.Buffer{Head: keepHead, Tail: keepTail, Log: log, LogLimit: logLimit}
}
