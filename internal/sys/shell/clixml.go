package shell

import (
	"bytes"
	"html"
	"io"
	"strconv"
	"unicode/utf16"

	"github.com/vigil/vigil/internal/text/match"
)

var (
	clixmlHeader = match.Regexp(`#< CLIXML\r?\n`)
	// clixmlPart is a message, a tag that opens or closes a record, or one of the envelope.
	clixmlPart = match.Regexp(`<S S="(\w+)">([^<]*)</S>|<Obj [^>]*>|</Obj>|<Objs [^>]*>|</Objs>`)
	// escapedUnits are UTF-16 units, taken together as two may make one character.
	escapedUnits = match.Regexp(`(?:_x[0-9A-Fa-f]{4}_)+`)
)

// newCLIXMLFilter takes the messages out of the XML in which PowerShell writes to
// a pipe. It parses no XML, and passes on all that lies outside that envelope.
func newCLIXMLFilter(next io.WriteCloser) *lineFilter {
	return &lineFilter{next: next, convert: new(clixmlState).extract, ready: func(unfinished []byte) int {
		const endOfMessage = "</S>"
		excess := len(unfinished) - longestHeld
		if excess <= 0 {
			return 0
		}
		if end := bytes.LastIndex(unfinished, []byte(endOfMessage)); end >= excess {
			return end + len(endOfMessage)
		}
		return len(unfinished)
	}}
}

type clixmlState struct {
	sawHeader, inside bool
	// depth counts the open records. They tell of progress, or repeat what was printed.
	depth int
}

func (s *clixmlState) extract(line []byte) (plain []byte) {
	if clixmlHeader().Match(line) {
		line, s.sawHeader = clixmlHeader().ReplaceAll(line, nil), true
	}
	if !s.sawHeader {
		return line
	}
	done := 0
	for _, at := range clixmlPart().FindAllSubmatchIndex(line, -1) {
		if s.depth == 0 {
			plain = append(plain, line[done:at[0]]...)
		}
		done = at[1]
		switch part := line[at[0]:at[1]]; {
		case bytes.HasPrefix(part, []byte("<Objs ")):
			s.inside = true
		case !s.inside:
			plain = append(plain, part...)
		case string(part) == "</Objs>":
			s.inside, s.depth = false, 0
		case string(part) == "</Obj>":
			s.depth = max(s.depth-1, 0)
		case at[2] < 0:
			s.depth++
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
		s.depth = 0
	}
	if s.depth > 0 {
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
