package checks

import (
	"fmt"
	"io"
	"strings"

	"github.com/vigil/vigil/internal/sys/proc"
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

// output keeps both ends of what a check prints, and copies it to the log.
type output struct {
	log        io.Writer
	head, tail []byte
	size       int
}

func (o *output) Write(data []byte) (int, error) {
	logged := data[:min(len(data), max(logLimit-o.size, 0))]
	o.size += len(data)
	toHead := min(len(data), keepHead-len(o.head))
	o.head = append(o.head, data[:toHead]...)
	o.tail = append(o.tail, data[toHead:]...)
	o.tail = o.tail[max(len(o.tail)-keepTail, 0):]
	if o.log == nil || len(logged) == 0 {
		return len(data), nil
	}
	_, err := o.log.Write(logged)
	return len(data), err
}

func (*output) Close() error { return nil }

func (o *output) String() string {
	gap := ""
	if lost := o.size - len(o.head) - len(o.tail); lost > 0 {
		gap = fmt.Sprintf("\n[... %d bytes left out ...]\n", lost)
	}
	return strings.ToValidUTF8(string(o.head)+gap+string(o.tail), "?")
}
