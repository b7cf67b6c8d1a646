package services

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/vigil/vigil/internal/sys/nofollow"
	"github.com/vigil/vigil/internal/text/clip"
)

const (
	// A log that would pass logLimit is cut to its last logKept bytes, as the newest says the most.
	logLimit = 8 << 20
	logKept  = 1 << 20
	keepTail = 2 << 10
)

// log adds the output of one start of a service to that of the earlier ones.
type log struct {
	file   *os.File
	size   int64
	recent clip.Buffer
}

func openLog(open func() (*os.File, error)) (*log, error) {
	file, err := open()
	if err != nil {
		return nil, err
	}
	l := &log{file: file, recent: clip.Buffer{Tail: keepTail}}
	info, err := file.Stat()
	if err == nil {
		l.size = info.Size()
		_, err = l.store(fmt.Appendf(nil, "[vigil: started at %s]\n", time.Now().Format(time.RFC3339)))
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return l, nil
}

func (l *log) Write(data []byte) (int, error) {
	_, _ = l.recent.Write(data)
	return l.store(data)
}

func (l *log) store(data []byte) (int, error) {
	if l.size > logKept && l.size+int64(len(data)) > logLimit {
		if err := l.dropOldest(); err != nil {
			return 0, err
		}
	}
	n, err := l.file.Write(data)
	l.size += int64(n)
	return n, err
}

func (l *log) dropOldest() error {
	kept := make([]byte, logKept)
	// The read is short if the operator has emptied the file.
	n, _ := l.file.ReadAt(kept, l.size-logKept)
	if err := nofollow.Truncate(l.file, 0); err != nil {
		return err
	}
	n, err := fmt.Fprintf(l.file, "[... earlier output left out ...]\n%s", kept[:n])
	l.size = int64(n)
	return err
}

func (l *log) last() string { return strings.ToValidUTF8(strings.TrimSpace(l.recent.End()), "?") }
