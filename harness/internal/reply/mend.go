package reply

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/vigil/vigil/internal/text/clip"
	"github.com/vigil/vigil/internal/text/match"
)

// Libraries that repair JSON also close whatever is left open, which would complete a verdict that was cut off.
// A mender adds no bracket and no value, and gives up where a slip could be read in two ways.

var errCutOff = errors.New("its last JSON object is broken: it stops before its closing brace, or a quotation mark is missing or stray")

const maxDepth = 100

// mender rewrites the value at the start of a text as strict JSON.
type mender struct {
	text string
	at   int
	out  []byte
}

// mend reads an object that may have stray or missing commas, comments, other quotes or none,
// and strings with line breaks, unknown escapes or quotes in them. Length is how much of the text it takes.
func mend(text string) (object json.RawMessage, length int, err error) {
	m := mender{text: text}
	err = m.value(0, 0)
	return m.out, m.at, err
}

func (m *mender) rest() string { return m.text[m.at:] }

var (
	blank    = match.Regexp(`^(?:[\s\x{a0}]|//[^\n]*|(?s:/\*.*?\*/))*`)
	bareWord = match.Regexp(`^[\w.+-]+`)
	// closers gives the quote that ends a string, by the one that begins it.
	closers  = map[rune]rune{'"': '"', '\'': '\'', '“': '”'}
	literals = map[string]string{"True": "true", "False": "false", "None": "null"}
)

// peek skips what is blank, and gives the next character. That is 0 at the end.
func (m *mender) peek() rune {
	m.at += len(blank().FindString(m.rest()))
	if m.rest() == "" {
		return 0
	}
	next, _ := utf8.DecodeRuneInString(m.rest())
	return next
}

func (m *mender) expected(what string) error {
	if m.rest() == "" {
		return errCutOff
	}
	line, _, _ := strings.Cut(m.rest(), "\n")
	return fmt.Errorf("its last JSON object is broken: its line %d has `%s` where %s should be", strings.Count(m.text[:m.at], "\n")+1, clip.Line(line, 60), what)
}

// value reads one in a list or an object, which end will close.
func (m *mender) value(depth int, end rune) error {
	switch next := m.peek(); {
	case depth > maxDepth:
		return m.expected("less nesting")
	case next == '{':
		return m.members(depth, '{', '}')
	case next == '[':
		return m.members(depth, '[', ']')
	case closers[next] != 0:
		return m.quoted(next, end)
	}
	word := bareWord().FindString(m.rest())
	if word == "" {
		return m.expected("a value")
	}
	m.at += len(word)
	if word = cmp.Or(literals[word], word); !json.Valid([]byte(word)) {
		word = `"` + word + `"`
	}
	m.out = append(m.out, word...)
	return nil
}

var key = match.Regexp(`^(?:"((?:[^"\\\n]|\\.)*)"|'([^'\n]*)'|“([^”\n]*)”|(\w+))\s*:`)

// cutKey is the start of a key, with nothing after it.
var cutKey = match.Regexp(`^["'“]?[\w ]*["'”]?\s*\z`)

func (m *mender) members(depth int, start, end rune) error {
	m.at++
	m.out = append(m.out, byte(start))
	for first := true; m.peek() != end; first = false {
		if !first {
			m.out = append(m.out, ',')
		}
		if start == '{' {
			if err := m.key(); err != nil {
				return err
			}
		}
		if err := m.value(depth+1, end); err != nil {
			return err
		}
		ended := m.at
		switch next := m.peek(); {
		case next == ',':
			m.at++
		case next != end && !strings.Contains(m.text[ended:m.at], "\n"):
			return m.expected("a comma or `" + string(end) + "`")
		}
	}
	m.at++
	m.out = append(m.out, byte(end))
	return nil
}

func (m *mender) key() error {
	found := key().FindStringSubmatch(m.rest())
	switch {
	case found == nil && cutKey().MatchString(m.rest()):
		return errCutOff
	case found == nil:
		return m.expected("a key and a colon")
	}
	m.at += len(found[0])
	name, _ := json.Marshal(unescape(strings.Join(found[1:], ""))) // A string always encodes.
	m.out = append(append(m.out, name...), ':')
	return nil
}

const (
	anyKey     = `(?:["'“][\w -]+["'”]|\w+)\s*:`
	comment    = `(?:\s|//[^\n]*\n|(?s:/\*.*?\*/))*`
	verdictKey = `(?i:step|integrity|contract|requirements|id|status|next|task|text)`
)

var (
	// followsString is what may come after a string's closing quote, by the bracket that it is inside.
	followsString = map[rune]func() *regexp.Regexp{
		'}': match.Regexp(`^` + comment + `(?:\}|,` + comment + `(?:\}|` + anyKey + `))|^[ \t\r]*\n\s*` + anyKey),
		']': match.Regexp(`^` + comment + `(?:\]|,` + comment + `["'“{[\]\d])|^[ \t\r]*\n\s*["'“]`),
	}
	knownKeyFollows = match.Regexp(`^,\s*["'“]?(?:` + verdictKey + `|summary|evidence|acceptance|notes)["'”]?\s*:`)
	// decisiveKey in a string that needed mending may be one that the string has run over.
	decisiveKey = match.Regexp(`\b` + verdictKey + `(?:["'”]\s*:|\s*:\s*(?:["'“[]|(?i:fail|unmet|unknown|suspect|violation|needs)))`)
)

// quoted reads a string. A quote ends it only if what follows could follow a string.
func (m *mender) quoted(open, end rune) error {
	closer := closers[open]
	body := m.rest()[utf8.RuneLen(open):]
	inner, depth, escaped := 0, 0, false
	for i, c := range body {
		switch {
		case escaped:
			escaped = false
		case c == '\\':
			escaped = true
		case c == '{' || c == '[':
			depth++
		case c == '}' || c == ']':
			depth--
		case c == closer || c == open:
			before, after := body[:i], body[i+utf8.RuneLen(c):]
			mended := inner > 0 || strings.Contains(before, "\n")
			if mended && decisiveKey().MatchString(body[max(0, i-lookBack):len(body)-len(after)+min(len(after), 2)]) {
				return m.expected("a string whose own quotes are written as \\\"")
			}
			if c == closer && endsString(before, after, end, inner, depth) {
				if mended && decisiveKey().MatchString(before) {
					return m.expected("a string whose own quotes are written as \\\"")
				}
				text, _ := json.Marshal(unescape(before)) // A string always encodes.
				m.out, m.at = append(m.out, text...), len(m.text)-len(after)
				return nil
			}
			if !isApostrophe(before, c, after) {
				inner++
			}
		}
	}
	return errCutOff
}

// lookBack is enough to see the key that a quote belongs to.
const lookBack = 20

// endsString judges a quote, given how many others the string has held and how many of its brackets are open.
func endsString(before, after string, end rune, inner, depth int) bool {
	switch {
	case inner == 0:
		return followsString[end]().MatchString(after)
	case end == '}' && knownKeyFollows().MatchString(after):
		return true
	}
	opensQuotation := strings.ContainsAny(before[len(before)-1:], " \n([{=:")
	return inner%2 == 0 && depth == 0 && !opensQuotation && followsString[end]().MatchString(after)
}

func isApostrophe(before string, quote rune, after string) bool {
	left, _ := utf8.DecodeLastRuneInString(before)
	right, _ := utf8.DecodeRuneInString(after)
	return quote == '\'' && unicode.IsLetter(left) && unicode.IsLetter(right)
}

var escapes = match.Regexp(`(?:\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})+|\\'`)

// unescape leaves a backslash that begins no escape as it is.
func unescape(text string) string {
	return escapes().ReplaceAllStringFunc(text, func(escape string) (plain string) {
		if json.Unmarshal([]byte(`"`+escape+`"`), &plain) != nil {
			return "'"
		}
		return plain
	})
}
