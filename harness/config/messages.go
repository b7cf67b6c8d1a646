package config

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/BurntSushi/toml"

	"github.com/vigil/vigil/internal/text/match"
)

// oneLine makes text from an untrusted file safe to print.
func oneLine(text string) string {
	const most = 1000
	var line strings.Builder
	for _, r := range text {
		switch {
		case line.Len() > most:
			return line.String() + "..."
		case unicode.IsPrint(r):
			line.WriteRune(r)
		default:
			line.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return line.String()
}

func oneLineError(format string, args ...any) error {
	return errors.New(oneLine(fmt.Sprintf(format, args...)))
}

func quote(value string) string { return fmt.Sprintf("%.60q", value) }

func orList(names []string) string {
	if len(names) < 2 {
		return strings.Join(names, "")
	}
	return strings.Join(names[:len(names)-1], ", ") + " or " + names[len(names)-1]
}

func syntaxError(path, text string, err error) error {
	failure, ok := errors.AsType[toml.ParseError](err)
	if !ok {
		return fileError(path, err)
	}
	// The decoder's own count is one too high when the fault is a line's end.
	start := min(max(failure.Position.Start, 0), len(text))
	number := strings.Count(text[:start], "\n") + 1
	line := strings.Split(text, "\n")[number-1]
	fix := `write key = value, with text in quotes, such as timeout = "30m"`
	switch {
	case strings.HasPrefix(line, "```"):
		fix = "remove the lines with ```, which are Markdown"
	case strings.ContainsAny(line, "“”‘’„«»"):
		fix = `replace the curly quotes with straight ones (")`
	case strings.ContainsFunc(line, func(r rune) bool { return r != '\t' && !unicode.IsPrint(r) }):
		fix = "the line holds an invisible character or a special space; type it again"
	case strings.Contains(failure.Message, "already"):
		fix = "keep one of the two"
	case strings.Contains(line, `\`):
		fix = "put text with backslashes in 'single quotes'"
	}
	where := fmt.Sprintf("%s:%d", path, number)
	if failure.LastKey != "" {
		where += ": " + failure.LastKey
	}
	return oneLineError("%s: not valid TOML: %s; %s", where, strings.TrimSuffix(failure.Message, "."), fix)
}

func unknownKey(parent, part string) error {
	siblings := partsUnder(parent)
	var homes []string
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		if home, ok := strings.CutSuffix(key, "."+match.Normal(part)); ok {
			homes = append(homes, "["+strings.Replace(home, "*", "NAME", 1)+"]")
		}
	}
	if len(homes) > 0 {
		return fmt.Errorf("unknown key here; move it under %s", orList(homes))
	}
	if near := match.Nearest(part, siblings); near != "" {
		return fmt.Errorf("unknown key; did you mean %q?", near)
	}
	return fmt.Errorf("unknown key; remove it, or use %s", orList(siblings))
}
