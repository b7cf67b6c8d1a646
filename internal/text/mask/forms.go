package mask

import (
	"encoding/json"
	"fmt"
	"net/url"
	"strings"
	"unicode/utf16"

	"github.com/vigil/vigil/internal/text/match"
)

const (
	minSecret = 8
	// minPart is for one line or field of a longer secret, most of which are labels.
	minPart  = 16
	ellipsis = "..."
)

// form is one way in which a secret can appear.
type form struct {
	text    []byte
	preview string
	numeric bool
}

var (
	login      = match.Regexp(`(?:(\w+)://|^)([^/\s:@]*)(?::([^/\s@][^\s@]*))?@`)
	jsonString = match.Regexp(`("(?:[^"\\]|\\.)*")(\s*:)?`)
	number     = match.Regexp(`^[\d.eE+,\s-]+$`)
	safeHead   = match.Regexp(`^[\w+/=-]*`)
	safeTail   = match.Regexp(`[\w+/=-]*$`)
)

func formsOf(secret string) []form {
	secret = strings.TrimSpace(secret)
	if len(secret) < minSecret {
		return nil
	}
	if strings.ContainsAny(secret[:1], `{[`) && json.Valid([]byte(secret)) {
		return formsOfFields(secret)
	}
	forms := spellings(secret, preview(secret))
	for line := range strings.Lines(secret) {
		line = strings.TrimSpace(line)
		if len(line) >= minPart && !strings.HasPrefix(line, "-----") {
			forms = append(forms, spellings(line, preview(line))...)
		}
	}
	for _, m := range login().FindAllStringSubmatch(secret, -1) {
		forms = append(forms, formsOfLogin(m[1], m[2], m[3])...)
	}
	return forms
}

// formsOfFields takes a JSON document by its values, since its punctuation may be that of the text around it.
func formsOfFields(document string) (forms []form) {
	for _, m := range jsonString().FindAllStringSubmatch(document, -1) {
		var value string
		if isKey := m[2] != ""; !isKey && json.Unmarshal([]byte(m[1]), &value) == nil {
			forms = append(forms, formsOf(value)...)
		}
	}
	return forms
}

func formsOfLogin(scheme, user, password string) (forms []form) {
	var alone []string
	if password != "" {
		// Beside its user, even a short password can be told from other text.
		forms = spellings(user+":"+password+"@", ellipsis+"@")
		if password != user && password != scheme {
			alone = append(alone, password)
		}
	}
	if len(user) >= minPart && scheme != "" {
		alone = append(alone, user) // a token
	}
	for _, value := range alone {
		decoded, _ := url.PathUnescape(value)
		for _, text := range []string{value, decoded} {
			if len(text) >= minSecret {
				forms = append(forms, spellings(text, preview(text))...)
			}
		}
	}
	return forms
}

// spellings gives a value as it is, in a JSON string, and in JSON inside a JSON string.
func spellings(value, preview string) (forms []form) {
	// At either end, these could be the text's own punctuation.
	value = strings.Trim(value, `"\`)
	if len(value) < minSecret-2 {
		return nil
	}
	texts := []string{value}
	for _, d := range dialects {
		once := d.escape(value)
		texts = append(texts, once, d.escape(once), dialects[0].escape(once))
	}
	for _, text := range texts {
		if !strings.Contains(text, "\n") {
			forms = append(forms, form{text: []byte(text), preview: preview, numeric: number().MatchString(text)})
		}
	}
	return forms
}

// dialect is what a JSON encoder escapes beyond what it must.
type dialect struct{ html, nonASCII, slash bool }

var dialects = []dialect{{}, {html: true}, {nonASCII: true}, {nonASCII: true, slash: true}}

func (d dialect) escape(text string) string {
	var out strings.Builder
	for _, r := range text {
		switch i := strings.IndexRune("\"\\\n\r\t\b\f/", r); {
		case i >= 0 && (r != '/' || d.slash):
			out.WriteString(`\` + `"\nrtbf/`[i:i+1])
		case r < ' ', d.nonASCII && r > 0x7f, d.html && strings.ContainsRune("<>&\u2028\u2029", r):
			for _, unit := range utf16.AppendRune(nil, r) {
				fmt.Fprintf(&out, `\u%04x`, unit)
			}
		default:
			out.WriteRune(r)
		}
	}
	return out.String()
}

// preview keeps enough of a long secret to tell which it is, in characters that need no escaping.
func preview(secret string) string {
	keep := 0
	switch {
	case len(secret) >= 20:
		keep = 4
	case len(secret) >= 14:
		keep = 2
	}
	return safeHead().FindString(secret[:keep]) + ellipsis + safeTail().FindString(secret[len(secret)-keep:])
}
