package runner

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"runtime"
	"slices"
	"unicode/utf8"

	"github.com/vigil/vigil/internal/text/clip"
)

// shrinkLimits says how text is shrunk. Sizes are in bytes as encoded.
type shrinkLimits struct {
	// whole is the longest text that is left alone. It is well above head+tail.
	whole, head, tail int
	// line is the longest line that is kept, after shrinking.
	line int
}

// streamLimits keeps more tail than head, as verdicts come last.
var streamLimits = shrinkLimits{whole: 2 << 20, head: 128 << 10, tail: 384 << 10, line: 7 << 20}

// shrinker gathers one line in bounded memory. A long JSON line stays valid
// JSON, with the middle of each over-long string left out. Any other long line
// loses its own middle. The result does not depend on how the bytes arrive.
type shrinker struct {
	shrinkLimits
	buf  []byte
	form form

	// scanned is how much of a JSON line has been searched for quotes.
	scanned           int
	inString, escaped bool
	// The open text, a JSON string or a whole plain line, begins at start. Once
	// it is too long, omitted bytes are missing at gap.
	start, gap, omitted int
}

type form int

const (
	shortLine form = iota
	jsonLine
	plainLine
	droppedLine
)

// chunkSize bounds how far the buffer can pass a limit before that is noticed.
const chunkSize = 64 << 10

func (s *shrinker) add(data []byte) {
	for piece := range slices.Chunk(data, chunkSize) {
		if s.form == droppedLine {
			return
		}
		if need := len(s.buf) + len(piece); need > cap(s.buf) && need > s.whole/4 {
			// One allocation for the worst case: pages that are never touched cost nothing.
			s.buf = slices.Grow(s.buf, max(need, s.line+s.whole+2*chunkSize)-len(s.buf))
		}
		s.buf = append(s.buf, piece...)
		s.shrink()
	}
}

// finish ends the line. The result is valid until the next add.
func (s *shrinker) finish() (line []byte, kept bool) {
	if s.form == plainLine || (s.form == jsonLine && s.inString) {
		s.closeText(len(s.buf))
	}
	line, kept = s.buf, s.form != droppedLine && len(s.buf) <= s.line
	*s = shrinker{shrinkLimits: s.shrinkLimits, buf: s.buf[:0]}
	return line, kept
}

func (s *shrinker) pending() bool { return len(s.buf) > 0 || s.form != shortLine }

func (s *shrinker) shrink() {
	if s.form == shortLine {
		if len(s.buf) <= s.whole {
			return
		}
		s.form = plainLine
		if opensJSON(s.buf[:min(s.whole, 4096)]) {
			s.form = jsonLine
		}
	}
	settled := 0
	if s.form == jsonLine {
		s.scan()
		settled = len(s.buf)
		if s.inString {
			settled = s.start
		}
	}
	switch {
	case settled > s.line:
		s.form, s.buf = droppedLine, s.buf[:0]
	case (s.form == plainLine || s.inString) && len(s.buf)-s.start > s.whole:
		s.scanned = s.omit(len(s.buf))
	}
}

// opensJSON reports whether prefix is the unfinished start of a JSON value.
func opensJSON(prefix []byte) bool {
	err := json.NewDecoder(bytes.NewReader(prefix)).Decode(new(json.RawMessage))
	return errors.Is(err, io.ErrUnexpectedEOF)
}

func (s *shrinker) scan() {
	for i := s.scanned; i < len(s.buf); i++ {
		switch c := s.buf[i]; {
		case s.escaped:
			s.escaped = false
		case c == '\\':
			s.escaped = s.inString
		case c == '"' && s.inString:
			i, s.inString = s.closeText(i), false
		case c == '"':
			s.start, s.inString = i+1, true
		}
	}
	s.scanned = len(s.buf)
}

// omit takes out the middle of the open text, and returns where its end now is.
func (s *shrinker) omit(end int) int {
	if s.omitted == 0 {
		s.gap = s.boundary(s.start, s.start+s.head)
	}
	resume := s.boundary(s.gap, end-s.tail)
	s.buf = append(s.buf[:s.gap], s.buf[resume:]...)
	s.omitted += resume - s.gap
	return end - (resume - s.gap)
}

// closeText marks the gap in the open text, and returns where its end now is.
func (s *shrinker) closeText(end int) int {
	if s.omitted == 0 && end-s.start <= s.whole {
		return end
	}
	end = s.omit(end)
	mark := " " + clip.LeftOut(int64(s.omitted)) + " "
	if s.form == jsonLine {
		mark = `\n` + clip.LeftOut(int64(s.omitted)) + `\n`
	}
	s.buf = slices.Insert(s.buf, s.gap, []byte(mark)...)
	s.omitted = 0
	return end + len(mark)
}

// boundary walks from one place between characters to the first at or after target.
func (s *shrinker) boundary(at, target int) int {
	for at < target {
		switch c := s.buf[at]; {
		case c == '\\' && s.form == jsonLine:
			at += escapeLength(s.buf[at:])
		case c < utf8.RuneSelf:
			at++
		default:
			_, size := utf8.DecodeRune(s.buf[at:])
			at += size
		}
	}
	return at
}

// escapeLength counts a surrogate pair as one escape.
func escapeLength(text []byte) int {
	switch {
	case len(text) < 6 || text[1] != 'u':
		return min(2, len(text))
	case len(text) >= 12 && isSurrogate(text, "89abAB") && isSurrogate(text[6:], "cdefCDEF"):
		return 12
	default:
		return 6
	}
}

func isSurrogate(escape []byte, secondDigits string) bool {
	return escape[0] == '\\' && escape[1] == 'u' && (escape[2] == 'd' || escape[2] == 'D') &&
		bytes.ContainsAny(escape[3:4], secondDigits)
}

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
