package runner

import (
	"bytes"
	"io"
	"slices"

	"github.com/vigil/vigil/internal/text/clip"
)

// truncatedMark is the last line of a stored stream that no longer follows the real one.
const truncatedMark = `{"vigil":"the rest of this stream was too large to store"}`

// streamStore keeps a stream within bounds, such that Replay still reaches its
// outcome. Up to its limit it stores every byte. For a further quarter of that
// it stores lines as the decoder saw them. For one more quarter it stores only
// the lines that lead up to the stream being done, or ceasing to be.
type streamStore struct {
	to             io.Writer
	limit, written int
	pastLimit      bool
	gaveUp         bool
	// recent holds the newest lines that have not been stored.
	recent []byte
}

// raw stores as much of data as is kept byte for byte, and says how much that was.
func (s *streamStore) raw(data []byte) (int, error) {
	if s.pastLimit {
		return 0, nil
	}
	// Close to the limit, stop at the end of a line if one comes in time.
	from, room := max(0, s.limit-s.limit/16-s.written), s.limit-s.written
	if from < len(data) {
		if i := bytes.IndexByte(data[from:min(len(data), room)], '\n'); i >= 0 {
			s.pastLimit = true
			return from + i + 1, s.put(data[:from+i+1])
		}
	}
	if len(data) < room {
		return len(data), s.put(data)
	}
	s.pastLimit = true
	return 0, s.put(newline)
}

var newline = []byte{'\n'}

// line takes each line that ends past the limit. It is decisive if the stream
// is done before or after it.
func (s *streamStore) line(line []byte, decisive bool) error {
	fits := s.written+len(line) < s.limit+s.limit/4 && len(s.recent) == 0
	if decisive || fits {
		return s.release(s.recent, line, newline)
	}
	if keep, size := s.limit/64, len(s.recent)+len(line); size > 2*keep {
		start := bytes.LastIndexByte(s.recent[:min(size-keep, len(s.recent))], '\n') + 1
		s.recent = append(s.recent[:0], s.recent[start:]...)
	}
	s.recent = append(append(slices.Grow(s.recent, len(line)+1), line...), '\n')
	return nil
}

func (s *streamStore) close() error {
	last := s.recent
	s.recent = nil
	return s.release(last)
}

func (s *streamStore) release(parts ...[]byte) error {
	s.recent = s.recent[:0]
	if s.gaveUp {
		return nil
	}
	size := s.written
	for _, part := range parts {
		size += len(part)
	}
	if size > s.limit+s.limit/2 {
		// Say so, or an earlier result would be replayed as the last.
		s.gaveUp = true
		return s.put([]byte(truncatedMark + "\n"))
	}
	return s.put(parts...)
}

func (s *streamStore) put(parts ...[]byte) error {
	for _, part := range parts {
		if len(part) == 0 {
			continue
		}
		s.written += len(part)
		if _, err := s.to.Write(part); err != nil {
			return err
		}
	}
	return nil
}

const stderrTail = 8 << 10

// storeStderrEnd adds the end of a standard error that outgrew its log.
func storeStderrEnd(stderr *clip.Buffer) error {
	unlogged, end := stderr.Size()-stderr.LogLimit, stderr.End()
	if unlogged <= 0 {
		return nil
	}
	if lost := unlogged - int64(len(end)); lost > 0 {
		end = "\n" + clip.LeftOut(lost) + "\n" + end
	} else {
		end = end[-lost:]
	}
	_, err := io.WriteString(stderr.Log, end)
	return err
}
