package shell

import (
	"bytes"
	"errors"
	"html"
	"io"
	"strconv"
	"unicode/utf16"

	"github.com/vigil/vigil/internal/text/match"
)

// longestHeld bounds what is kept back while the end of a line is awaited.
const longestHeld = 256 << 10

var (
	clixmlHeader = match.Regexp(`#< CLIXML\r?\n`)
	// clixmlPart is a message, a tag that opens or closes a record, or one of the envelope.
	clixmlPart = match.Regexp(`<S S="(\w+)">([^<]*)</S>|<Obj [^>]*>|</Obj>|<Objs [^>]*>|</Objs>`)
	// escapedUnits are UTF-16 units, taken together as two may make one character.
	escapedUnits = match.Regexp(`(?:_x[0-9A-Fa-f]{4}_)+`)
)

// unwrapper takes the messages out of the XML in which PowerShell writes to a
// pipe. It parses no XML, and passes on all that lies outside that envelope.
type unwrapper struct {
	next              io.WriteCloser
	held              []byte
	announced, inside bool
	// depth counts the open records. They tell of progress, or repeat what was printed.
	depth int
}

func (u *unwrapper) Write(data []byte) (int, error) {
	ready := 0
	if end := bytes.LastIndexByte(data, '\n'); end >= 0 {
		ready = len(u.held) + end + 1
	}
	if u.held = append(u.held, data...); len(u.held)-ready > longestHeld {
		const ending = "</S>"
		if end := bytes.LastIndex(u.held, []byte(ending)); end >= len(u.held)-longestHeld {
			ready = end + len(ending)
		} else {
			ready = len(u.held)
		}
	}
	return len(data), u.pass(ready)
}

func (u *unwrapper) Close() error { return errors.Join(u.pass(len(u.held)), u.next.Close()) }

func (u *unwrapper) pass(size int) error {
	if size == 0 {
		return nil
	}
	var plain []byte
	for line := range bytes.Lines(u.held[:size]) {
		if clixmlHeader().Match(line) {
			line, u.announced = clixmlHeader().ReplaceAll(line, nil), true
		}
		if u.announced {
			line = u.extract(line)
		}
		plain = append(plain, line...)
	}
	u.held = append(u.held[:0], u.held[size:]...)
	_, err := u.next.Write(plain)
	return err
}

func (u *unwrapper) extract(line []byte) (plain []byte) {
	done := 0
	for _, at := range clixmlPart().FindAllSubmatchIndex(line, -1) {
		if u.depth == 0 {
			plain = append(plain, line[done:at[0]]...)
		}
		done = at[1]
		switch part := line[at[0]:at[1]]; {
		case bytes.HasPrefix(part, []byte("<Objs ")):
			u.inside = true
		case !u.inside:
			plain = append(plain, part...)
		case string(part) == "</Objs>":
			u.inside, u.depth = false, 0
		case string(part) == "</Obj>":
			u.depth = max(u.depth-1, 0)
		case at[2] < 0:
			u.depth++
		default:
			plain = append(plain, unescape(line[at[4]:at[5]])...)
			// Only errors bring their own line endings.
			if !bytes.EqualFold(line[at[2]:at[3]], []byte("error")) {
				plain = append(plain, '\n')
			}
		}
	}
	// No record holds a line break, so one that is open there was cut short.
	if bytes.HasSuffix(line, []byte("\n")) {
		u.depth = 0
	}
	if u.depth > 0 {
		return plain
	}
	return append(plain, line[done:]...)
}

func unescape(text []byte) string {
	return escapedUnits().ReplaceAllStringFunc(html.UnescapeString(string(text)), func(run string) string {
		var units []uint16
		for ; run != ""; run = run[len("_x0000_"):] {
			unit, _ := strconv.ParseUint(run[2:6], 16, 16) // the pattern admits only four digits
			units = append(units, uint16(unit))
		}
		return string(utf16.Decode(units))
	})
}
