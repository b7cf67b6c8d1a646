package main

import (
	"io"
	"os"
	"strings"

	"github.com/vigil/vigil/supervisor/operator"
)

// readText takes the operator's words from the arguments, from @FILE or from standard input.
func (a *app) readText(what string, words []string) (string, error) {
	text := strings.Join(words, " ")
	var source io.Reader = strings.NewReader(text)
	name := "the " + what
	switch {
	case text == "-":
		source = a.stdin
	case len(words) == 1 && strings.HasPrefix(text, "@"):
		file, err := os.Open(text[1:])
		if err != nil {
			return "", usagef("cannot read the %s: %w; correct the path, or pass text that starts with @ on standard input with -", what, err)
		}
		defer file.Close()
		source, name = file, text[1:]
	}
	data, err := io.ReadAll(io.LimitReader(source, operator.MaxRawText+1))
	if err != nil {
		return "", usagef("cannot read the %s: %w", what, err)
	}
	text, err = operator.Text(what, name, data)
	return text, asUsage(err)
}
