// Package reply reads the manager's and the auditor's answers. It is tolerant
// of form and strict about meaning: it reads the whole answer, only the last
// JSON object counts, and an earlier one never stands in for a broken one.
package reply

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/vigil/vigil/internal/text/match"
)

// opening matches whatever a writer meant as the start of a JSON object, well
// formed or not, and passes over the braces of prose and code.
var opening = match.Regexp("(?im)" + strings.Join([]string{
	`\{\s*(?:["'“]|\z)`,
	`\{\s*(?:step|next|integrity|contract|requirements)\s*:`,
	`^[ \t]*\{\s*(?:\w+\s*:|//|\})`,
	"^[ \t]*(?:```|~~~)json",
}, "|"))

// fresh matches a place where a broken object has plainly been left behind.
var fresh = match.Regexp("\n[ \t]*(?:```|~~~)|\n\r?\n\\{")

func lastObject(answer string) (json.RawMessage, error) {
	var object json.RawMessage
	err := errors.New("there is no JSON object in it")
	for rest := answer; ; {
		match := opening().FindStringIndex(rest)
		if match == nil {
			return object, err
		}
		brace := strings.IndexByte(rest[match[0]:match[1]], '{')
		if brace < 0 {
			// A fence: the object that follows, if there is one, replaces this error.
			object, err = nil, errors.New("its last json block holds no JSON object")
			if rest = strings.TrimSpace(rest[match[1]:]); strings.HasPrefix(rest, "[") {
				rest = rest[brokenLength(rest):]
			}
			continue
		}
		rest = rest[match[0]+brace:]
		decoder := json.NewDecoder(strings.NewReader(rest))
		object = nil
		if err = decoder.Decode(&object); err == nil {
			rest = rest[decoder.InputOffset():]
			continue
		}
		var length int
		if object, length, err = mend(rest); err != nil {
			if object, length = nil, brokenLength(rest); mayQuote(rest[:length], rest[length:]) {
				return nil, err
			}
		}
		rest = rest[length:]
	}
}

// Join makes one answer of a model's closing messages. One that goes on with an object that was cut off follows it directly.
func Join(earlier []string, last string) (answer string) {
	for _, message := range append(slices.Clip(earlier), last) {
		if _, err := lastObject(answer); errors.Is(err, errCutOff) {
			if _, err := lastObject(answer + message); err == nil || errors.Is(err, errCutOff) {
				answer += message
				continue
			}
		}
		if answer != "" {
			answer += "\n\n"
		}
		answer += message
	}
	return answer
}

// firstMember is an object's first key with its value, if that is one word.
var firstMember = match.Regexp(`\{\s*"(\w+)"\s*:\s*"(\w+)"`)

var closingFence = match.Regexp("^\\s*(```|~~~)[ \\t]*\\r?\\n\\s*[^\\s{]")

// mayQuote reports that what follows a broken object may be text in one of its strings, such as a verdict that it cites.
// That is so if it stops in a string, unless the writer closes its block or starts it again, and then ends with an object.
func mayQuote(broken, rest string) bool {
	inString := (strings.Count(broken, `"`)-strings.Count(broken, `\"`))%2 == 1
	if !inString || !strings.Contains(broken, ":") || strings.HasSuffix(strings.TrimSpace(broken), "}") {
		return false
	}
	first, again := firstMember().FindStringSubmatch(broken), firstMember().FindStringSubmatch(rest)
	leftBehind := closingFence().MatchString(rest) || (first != nil && again != nil && slices.Equal(first[1:], again[1:]))
	return !leftBehind || !strings.HasSuffix(strings.TrimRight(rest, "`~ \t\r\n"), "}")
}

// brokenLength guesses how far a broken value runs, so that no object nested in
// it is taken for the reply.
func brokenLength(text string) int {
	depth, quoted := 0, false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\n' && startsAfresh(text[i:]):
			return i
		case c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == '{' || c == '[':
			depth++
		case c == '}' || c == ']':
			if depth--; depth == 0 {
				return i + 1
			}
		}
	}
	return len(text)
}

func startsAfresh(text string) bool {
	match := fresh().FindStringIndex(text[:min(len(text), 16)])
	return match != nil && match[0] == 0
}
