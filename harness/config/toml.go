package config

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/BurntSushi/toml"

	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/text/match"
)

// maxSyntaxChars bounds the characters that can open a key or a level of nesting: the
// decoder's time and memory grow with the square of their number.
const maxSyntaxChars = 5000

// Names become directories, tool names and keys in the CLIs' own settings.
var validServerName = match.Regexp(`^[a-z0-9][a-z0-9_-]{0,63}$`)

// validName allows up to 64 letters and digits, with marks and the given
// punctuation after the first. A regexp for that takes milliseconds to compile,
// which every process would pay.
func validName(name, punctuation string) bool {
	for i, r := range name {
		if !unicode.In(r, unicode.L, unicode.N) && (i == 0 || !unicode.IsMark(r) && !strings.ContainsRune(punctuation, r)) {
			return false
		}
	}
	return name != "" && utf8.RuneCountInString(name) <= 64
}

// document walks a parsed file and lists its entries.
type document struct {
	path string
	meta toml.MetaData
	// order is each key's rank in the file, with tables that are only implied.
	order   map[string]int
	entries []entry
}

func fileEntries(path, text string) ([]entry, error) {
	marks := 0
	for line := range strings.Lines(text) {
		// With a quote, it could be the end of a long string and no comment.
		if strings.HasPrefix(strings.TrimSpace(line), "#") && !strings.ContainsAny(line, `"'`) {
			continue
		}
		for _, mark := range []string{"=", ".", "[", "{"} {
			marks += strings.Count(line, mark)
		}
	}
	if marks > maxSyntaxChars {
		return nil, oneLineError("%s: has more than %d of the characters = . [ and {; move long commands into scripts", path, maxSyntaxChars)
	}
	var root map[string]toml.Primitive
	meta, err := toml.Decode(text, &root)
	if err != nil {
		return nil, syntaxError(path, text, err)
	}
	doc := &document{path: path, meta: meta, order: map[string]int{}}
	for rank, key := range slices.Backward(meta.Keys()) {
		for depth := range min(len(key), 4) {
			doc.order[key[:depth+1].String()] = rank
		}
	}
	err = doc.walk(root, nil, entry{})
	return doc.entries, err
}

func (doc *document) walk(children map[string]toml.Primitive, written toml.Key, parent entry) error {
	keyOf := func(part string) toml.Key { return append(slices.Clone(written), part) }
	parts := slices.SortedFunc(maps.Keys(children), func(a, b string) int {
		return doc.order[keyOf(a).String()] - doc.order[keyOf(b).String()]
	})
	for _, part := range parts {
		node := children[part]
		e := entry{name: parent.name, label: keyOf(part).String()}
		e.place = func() string { return fmt.Sprintf("%s:%d", doc.path, doc.line(node)) }
		if err := doc.meta.PrimitiveDecode(node, &e.value); err != nil {
			return e.fail(err)
		}
		if err := e.identify(parent.key, part); err != nil {
			return e.fail(err)
		}
		if _, known := keys[e.key]; known {
			doc.entries = append(doc.entries, e)
			continue
		}
		if _, ok := e.value.(map[string]any); !ok {
			return e.fail(wrongType(e.value, "a table, headed ["+strings.Replace(e.label+nameSuffix(e.key), "*", "NAME", 1)+"]"))
		}
		if err := doc.walk(doc.children(node), keyOf(part), e); err != nil {
			return err
		}
	}
	return nil
}

// nameSuffix is ".*" for a table of named tables, such as roles.
func nameSuffix(key string) string {
	if slices.Equal(partsUnder(key), []string{"*"}) {
		return ".*"
	}
	return ""
}

// identify sets the entry's key, and its name if part is one.
func (e *entry) identify(parent, part string) error {
	if nameSuffix(parent) == "" {
		e.key = strings.TrimPrefix(parent+"."+match.Normal(part), ".")
		if key, ok := keyAliases[e.key]; ok {
			e.key = key
		} else if !slices.Contains(partsUnder(parent), match.Normal(part)) {
			return unknownKey(parent, part)
		}
		return nil
	}
	e.key, e.name = parent+".*", strings.ToLower(part)
	switch {
	case parent == "roles":
		role, err := oneOf(part, episode.Roles())
		e.name = string(role)
		return err
	case parent == "agents" && !validName(e.name, "_.-"):
		return errors.New("is not a valid name; use up to 64 letters, digits, dots, - and _, beginning with a letter or digit")
	case parent == "mcp" && !validServerName().MatchString(e.name):
		return errors.New("is not a valid name; use up to 64 of a-z, 0-9, - and _, beginning with a letter or digit")
	}
	return nil
}

// partsUnder lists the keys and tables that a table can hold.
func partsUnder(parent string) []string {
	var parts []string
	for key := range keys {
		if rest, ok := strings.CutPrefix(key, parent+"."); ok || parent == "" {
			part, _, _ := strings.Cut(rest, ".")
			parts = append(parts, part)
		}
	}
	slices.Sort(parts)
	return slices.Compact(parts)
}

// children is empty unless node is a table.
func (doc *document) children(node toml.Primitive) map[string]toml.Primitive {
	var children map[string]toml.Primitive
	if doc.meta.PrimitiveDecode(node, &children) != nil {
		return nil
	}
	return children
}

// lineProbe always fails, because the decoder tells a key's line only in an error.
type lineProbe struct{}

func (*lineProbe) UnmarshalTOML(any) error { return errors.ErrUnsupported }

// line is where a key stands, or for a table that is only implied, one of its keys.
func (doc *document) line(node toml.Primitive) int {
	failure, _ := errors.AsType[toml.ParseError](doc.meta.PrimitiveDecode(node, &lineProbe{}))
	if children := doc.children(node); failure.Position.Line == 0 && len(children) > 0 {
		return doc.line(children[slices.Min(slices.Collect(maps.Keys(children)))])
	}
	return failure.Position.Line
}
