// Package validate refuses the settings that a CLI would read as a flag, pass on
// unchecked or store with a secret in them. Its errors name the fix.
package validate

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"github.com/vigil/vigil/adapters"
)

// Model refuses a name that could be read as a flag. No name at all is fine.
func Model(name, example string) error {
	if strings.HasPrefix(name, "-") || strings.ContainsFunc(name, unicode.IsControl) {
		return fmt.Errorf("model %q is not a model name; write it like %q", name, example)
	}
	return nil
}

// Effort refuses a level that the CLI would pass on unchecked. No level at all is fine.
func Effort(level, cli string, known []string) error {
	if level != "" && !slices.Contains(known, level) {
		return fmt.Errorf("effort %q is unknown to %s; use one of %s", level, cli, strings.Join(known, ", "))
	}
	return nil
}

// BaseURL vets the endpoint that the setting called source gives, if any. Its
// error never quotes the URL, which may hold a secret.
func BaseURL(base, source string) error {
	switch parsed, err := url.Parse(base); {
	case base == "":
	case err != nil || parsed.Host == "" || (parsed.Scheme != "http" && parsed.Scheme != "https"):
		return fmt.Errorf("%s is not an http or https URL; write it like https://gateway.example.com", source)
	case parsed.User != nil:
		return fmt.Errorf("%s holds a credential, which would be written to disk; export that as the agent's API key instead", source)
	}
	return nil
}

// Hook refuses one that a CLI would drop in silence. No hook at all is fine.
func Hook(hook *adapters.Hook) error {
	if hook != nil && (len(hook.Argv) == 0 || len(hook.Loaded) == 0 || hook.Timeout <= 0) {
		return errors.New("the tool-call hook needs a program to ask, one to report that it has loaded, and a timeout")
	}
	return nil
}
