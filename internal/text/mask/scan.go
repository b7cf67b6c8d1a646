package mask

import (
	"bytes"
	"strings"
)

// scanner keeps all its state between bytes, so where a stream is cut makes no difference.
type scanner struct {
	masker *Masker
	json   position
	// toHide is how many bytes of a secret are still to come, and replacement what is yet to be shown for it.
	toHide      int
	replacement string
	found       bool
}

// scan appends the masked text to out. Unless text is the last, rest is an ending that cannot be judged yet.
func (s *scanner) scan(out, text []byte, last bool) (masked, rest []byte) {
	for i, c := range text {
		for j := range s.masker.byFirstByte[c] {
			f, ahead := &s.masker.byFirstByte[c][j], text[i:]
			if (len(ahead) > 1 && ahead[1] != f.text[1]) || (f.numeric && s.json.betweenStrings()) {
				continue
			}
			if !last && len(ahead) < len(f.text) && bytes.HasPrefix(f.text, ahead) {
				return out, ahead
			}
			if bytes.HasPrefix(ahead, f.text) {
				if s.toHide == 0 {
					s.replacement, s.found = f.preview, true
				}
				s.toHide = max(s.toHide, len(f.text)) // secrets that overlap are hidden as one
				break
			}
		}
		switch {
		case s.toHide == 0:
			out = append(out, c)
		case s.replacement != "" && s.json.escape > 0:
			// An escape that began before the secret has to be finished.
			out = append(out, c)
			s.toHide--
		default:
			out, s.replacement = append(out, s.replacement...), ""
			s.toHide--
		}
		s.json.advance(c)
	}
	return out, nil
}

// position is where the next byte stands, if the text is JSON.
type position struct {
	depth    int
	inString bool
	// escape counts the bytes that an escape still needs.
	escape int
	// prose means that this line is not JSON.
	prose bool
}

// betweenStrings is where digits are a number, which no mask could stand in for.
func (p *position) betweenStrings() bool { return p.depth > 0 && !p.inString && !p.prose }

func (p *position) advance(c byte) {
	switch {
	case c == '\n':
		if p.prose || p.inString {
			*p = position{}
		}
	case p.prose:
	case p.escape == 1 && c == 'u':
		p.escape = 4
	case p.escape > 0:
		p.escape--
	case c == '"':
		p.inString = !p.inString
	case p.inString:
		if c == '\\' {
			p.escape = 1
		}
	case c == '{' || c == '[':
		p.depth++
	case c == '}' || c == ']':
		p.depth = max(p.depth-1, 0)
	default:
		p.prose = strings.IndexByte(",: \t\r0123456789+-.eEtrufalsn", c) < 0
	}
}
