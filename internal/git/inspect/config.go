package inspect

import (
	"strings"

	"github.com/vigil/vigil/internal/text/match"
)

var configNames = []string{"config", "config.worktree"}

// entry is one setting of a git config file. Section and key are in lower case.
type entry struct{ section, subsection, key, value string }

func (e entry) is(section, key string) bool { return e.section == section && e.key == key }

var (
	header  = match.Regexp(`^\[([\w-]+)(?:\.([\w.-]*))?(?:[ \t]+"((?:[^"\\\n]|\\.)*)")?\]`)
	keyName = match.Regexp(`^([A-Za-z][\w-]*)[ \t]*=`)
)

// readConfig passes over what it cannot parse, where git would refuse the file.
func readConfig(path string) (entries []entry) {
	text := strings.ReplaceAll(strings.TrimPrefix(string(read(path)), "\uFEFF"), "\r\n", "\n")
	var current entry
	for {
		text = strings.TrimLeft(text, " \t\r\n")
		if text == "" {
			return entries
		}
		line, rest, _ := strings.Cut(text, "\n")
		if m := header().FindStringSubmatch(line); m != nil {
			current, rest = entry{section: strings.ToLower(m[1]), subsection: m[2] + m[3]}, text[len(m[0]):]
		} else if m := keyName().FindStringSubmatch(line); m != nil {
			current.key = strings.ToLower(m[1])
			current.value, rest = cutValue(text[len(m[0]):])
			entries = append(entries, current)
		}
		text = rest
	}
}

// cutValue undoes quotes, escapes and continued lines, and drops a comment.
func cutValue(text string) (value, rest string) {
	var out strings.Builder
	quoted, comment := false, false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\n':
			return strings.TrimSpace(out.String()), text[i:]
		case comment:
		case c == '"':
			quoted = !quoted
		case !quoted && (c == '#' || c == ';'):
			comment = true
		case c == '\\' && i+1 < len(text):
			i++
			out.WriteString(escapes[text[i]])
		default:
			out.WriteByte(c)
		}
	}
	return strings.TrimSpace(out.String()), ""
}

var escapes = map[byte]string{'n': "\n", 't': "\t", 'b': "\b", '"': `"`, '\\': `\`}
