package checks

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/vigil/vigil/internal/sys/proc"
)

// Passed reports whether the check ran and succeeded.
func (r Result) Passed() bool { return r.ExitCode == 0 && !r.TimedOut && r.NotStarted == "" }

// Verdict says in a few words how the check went.
func (r Result) Verdict() string {
	switch {
	case r.NotStarted != "":
		return "could not start (" + r.NotStarted + ")"
	case r.TimedOut:
		return "timed out after " + r.Took.Round(time.Second).String()
	case r.Exception != "":
		return "failed (exception " + r.Exception + ")"
	case r.ExitCode < 0:
		return "failed (killed by a signal)"
	case r.ExitCode > 0:
		return fmt.Sprintf("failed (exit %d)", r.ExitCode)
	}
	return "passed"
}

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
