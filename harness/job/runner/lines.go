package runner

import (
	"bytes"
	"runtime"
)

// splitter cuts a stream into lines, each shrunk if need be.
type splitter struct {
	current shrinker
	emit    func(line []byte)
}

func newSplitter(emit func(line []byte)) *splitter {
	return &splitter{current: shrinker{shrinkLimits: streamLimits}, emit: emit}
}

func (s *splitter) write(data []byte) {
	for len(data) > 0 {
		part, rest, ended := bytes.Cut(data, []byte{'\n'})
		s.current.add(part)
		if ended {
			s.endLine()
		}
		data = rest
	}
}

// flush passes on a last line that has no ending.
func (s *splitter) flush() {
	if s.current.pending() {
		s.endLine()
	}
}

func (s *splitter) endLine() {
	line, kept := s.current.finish()
	if kept {
		s.emit(bytes.TrimSuffix(line, []byte{'\r'}))
	}
	if len(line) > 1<<20 {
		// Left to itself, the collector lets a decoder's copies of such lines double the heap.
		runtime.GC()
	}
}
