package checkpoint

import (
	"slices"
	"strings"

	"github.com/vigil/vigil/internal/text/match"
)

// pattern is one line of an ignore file, as gitignore(5) defines it. Like git it matches bytes, not characters.
type pattern struct {
	segments []segment
	anchored bool // matched against the path from the ignore file's directory, not against the name alone
	dirOnly  bool
	negated  bool
}

// segment is the part of a pattern between two slashes.
type segment struct {
	anyDepth bool
	tokens   []token
}

// token is a star, or else the set of bytes that one position accepts.
type token struct {
	star bool
	set  [4]uint64
}

func (t *token) has(b byte) bool { return t.set[b/64]>>(b%64)&1 == 1 }

func (t *token) add(low, high byte, foldCase bool) {
	for b := int(low); b <= int(high); b++ {
		t.set[b/64] |= 1 << (b % 64)
		if lower := b | 0x20; foldCase && 'a' <= lower && lower <= 'z' {
			t.set[b/64] |= 1 << ((b ^ 0x20) % 64)
		}
	}
}

var anyName = segment{tokens: []token{{star: true}}}

// parsePatterns reads an ignore file. Malformed patterns match nothing in git, so they are dropped.
func parsePatterns(text string, foldCase bool) []pattern {
	var patterns []pattern
	for line := range strings.SplitSeq(strings.TrimPrefix(text, "\ufeff"), "\n") {
		// Git reads a line only as far as a NUL, and a line that PowerShell appended in UTF-16 is full of them.
		line, _, _ = strings.Cut(strings.TrimSuffix(line, "\r"), "\x00")
		line = trimSpaces(line)
		if strings.HasPrefix(line, "#") {
			continue
		}
		var p pattern
		line, p.negated = strings.CutPrefix(line, "!")
		line, p.dirOnly = strings.CutSuffix(line, "/")
		p.anchored = strings.Contains(line, "/")
		p.segments = parseSegments(strings.TrimPrefix(line, "/"), foldCase)
		if p.segments != nil {
			patterns = append(patterns, p)
		}
	}
	return patterns
}

// trimSpaces drops trailing spaces, except one that is escaped.
func trimSpaces(line string) string {
	trimmed := strings.TrimRight(line, " ")
	backslashes := len(trimmed) - len(strings.TrimRight(trimmed, `\`))
	if backslashes%2 == 1 && trimmed != line {
		return trimmed + " "
	}
	return trimmed
}

func parseSegments(text string, foldCase bool) []segment {
	if text == "" {
		return nil
	}
	segments := []segment{{}}
	for text != "" {
		first := text[0]
		text = text[1:]
		escaped := first == '\\'
		if escaped {
			if text == "" {
				return nil
			}
			first, text = text[0], text[1:]
		}
		var t token
		switch {
		case first == '/':
			segments = append(segments, segment{})
			continue
		case first == '*' && !escaped:
			t.star = true
		case first == '?' && !escaped:
			t.add(0, 255, false)
		case first == '[' && !escaped:
			var ok bool
			if t, text, ok = parseSet(text, foldCase); !ok {
				return nil
			}
		default:
			t.add(first, first, foldCase)
		}
		last := &segments[len(segments)-1]
		last.tokens = append(last.tokens, t)
	}
	for i, s := range segments {
		segments[i].anyDepth = len(s.tokens) > 1 && !slices.ContainsFunc(s.tokens, func(t token) bool { return !t.star })
	}
	if segments[len(segments)-1].anyDepth { // "dir/**" is what dir holds, not dir itself.
		segments = append(segments, anyName)
	}
	return segments
}

// namedSets gives each POSIX class as pairs of range ends.
var namedSets = map[string]string{
	"alnum": "09AZaz", "alpha": "AZaz", "blank": "\t\t  ", "cntrl": "\x00\x1f\x7f\x7f", "digit": "09", "graph": "!~",
	"lower": "az", "print": " ~", "punct": "!/:@[`{~", "space": "\t\n\r\r  ", "upper": "AZ", "xdigit": "09AFaf",
}

// parseSet reads a bracket expression from just after its opening bracket.
func parseSet(text string, foldCase bool) (t token, rest string, ok bool) {
	inverted := strings.HasPrefix(text, "!") || strings.HasPrefix(text, "^")
	if inverted {
		text = text[1:]
	}
	next := func() byte {
		if text[0] == '\\' && len(text) > 1 {
			text = text[1:]
		}
		b := text[0]
		text = text[1:]
		return b
	}
	for first := true; text != "" && (first || text[0] != ']'); first = false {
		inner, after, closed := strings.Cut(text, "]")
		isNamedSet := closed && len(inner) > 2 && inner[:2] == "[:" && strings.HasSuffix(inner, ":")
		if isNamedSet {
			ranges, known := namedSets[inner[2:len(inner)-1]]
			if !known {
				return t, "", false
			}
			for ; ranges != ""; ranges = ranges[2:] {
				t.add(ranges[0], ranges[1], foldCase)
			}
			text = after
			continue
		}
		low := next()
		t.add(low, low, foldCase)
		if len(text) > 1 && text[0] == '-' && text[1] != ']' {
			text = text[1:]
			t.add(low, next(), foldCase)
		}
	}
	if inverted {
		for i := range t.set {
			t.set[i] = ^t.set[i]
		}
	}
	rest, ok = strings.CutPrefix(text, "]")
	return t, rest, ok
}

// matches takes a path relative to the ignore file's directory, and that path's last component.
func (p *pattern) matches(path, name string, isDir bool) bool {
	if (p.dirOnly && !isDir) || !p.segments[len(p.segments)-1].matches(name) {
		return false
	}
	if !p.anchored {
		return true
	}
	names := strings.Split(path, "/")
	return match.Wildcard(len(p.segments), len(names),
		func(i int) bool { return p.segments[i].anyDepth },
		func(i, j int) bool { return p.segments[i].matches(names[j]) })
}

func (s *segment) matches(name string) bool {
	if len(s.tokens) == 0 {
		return false
	}
	// Most patterns end in a fixed byte, which turns most names away at once.
	if last := &s.tokens[len(s.tokens)-1]; !last.star && !last.has(name[len(name)-1]) {
		return false
	}
	return match.Wildcard(len(s.tokens), len(name),
		func(i int) bool { return s.tokens[i].star },
		func(i, j int) bool { return s.tokens[i].has(name[j]) })
}
