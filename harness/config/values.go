package config

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/vigil/vigil/harness/config/agentenv"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/text/match"
)

// modes runs from the tightest to the loosest.
var modes = []settings.Mode{settings.ReadOnly, settings.WorkspaceWrite, settings.FullAccess}

// wrongType never repeats the value, which may be a misplaced secret.
func wrongType(v any, want string) error {
	got := "a list"
	switch v.(type) {
	case string:
		got = "text"
	case int, int64, float64:
		got = "a number"
	case bool:
		got = "true or false"
	case time.Time:
		got = "a date or time"
	case map[string]any:
		got = "a table"
	}
	return fmt.Errorf("is %s; write %s", got, want)
}

func text(v any) (string, error) {
	s, ok := v.(string)
	if !ok {
		return "", wrongType(v, "text in quotes")
	}
	if strings.ContainsRune(s, 0) {
		return "", errors.New("holds a NUL character; remove it")
	}
	return s, nil
}

// word reads a name that will stand in a command line, where it must not pass for a flag.
func word(v any) (string, error) {
	s, err := text(v)
	s = strings.TrimSpace(s)
	switch {
	case err != nil:
		return "", err
	case strings.HasPrefix(s, "-"):
		return "", fmt.Errorf(`%s would be read as a flag; give a name that does not begin with "-"`, quote(s))
	case strings.ContainsFunc(s, func(r rune) bool { return !unicode.IsPrint(r) }):
		return "", fmt.Errorf("%s holds a control or invisible character; type it again", quote(s))
	}
	return s, nil
}

func effort(v any) (string, error) {
	s, err := word(v)
	return strings.ToLower(s), err
}

func check(v any) (string, error) {
	s, err := text(v)
	s = strings.TrimSpace(s)
	if err == nil && s == "" {
		return "", errors.New("an empty check would always pass; give a command, or leave it out")
	}
	return s, cmp.Or(err, fitsShell(s))
}

// fitsShell allows for a command being one argument of the shell, which Linux limits to 128 KB.
func fitsShell(command string) error {
	if len(command) > 64<<10 {
		return errors.New("the command is over 64 KB; move it into a script, and give the script's path")
	}
	return nil
}

// storable reads text that is stored with the run and shown in process lists.
func storable(v any) (string, error) {
	s, err := text(v)
	if agentenv.SecretValue(s) {
		return "", errors.New("holds credentials, and settings are stored with the run; export them in your shell and name the variable in pass")
	}
	return s, err
}

func baseURL(v any) (string, error) {
	s, err := storable(v)
	if err != nil || strings.TrimSpace(s) == "" {
		return "", err
	}
	return webAddress(s)
}

// webAddress does not repeat a bad value, which may be a secret.
func webAddress(v any) (string, error) {
	s, _ := v.(string)
	s = strings.TrimSpace(s)
	if u, err := url.Parse(s); err != nil || u.Hostname() == "" || !slices.Contains([]string{"http", "https"}, u.Scheme) {
		return "", errors.New(`is not a web address; write it like "https://host/path"`)
	}
	return s, nil
}

func listOf[T any](item func(any) (T, error)) func(any) ([]T, error) {
	return func(v any) ([]T, error) {
		values, ok := v.([]any)
		if !ok {
			return nil, wrongType(v, `a list of text in brackets, such as ["one", "two"]`)
		}
		list := make([]T, len(values))
		for i, value := range values {
			if _, ok := value.(string); !ok {
				return nil, fmt.Errorf("item %d %w", i+1, wrongType(value, "text in quotes"))
			}
			var err error
			if list[i], err = item(value); err != nil {
				return nil, err
			}
		}
		return list, nil
	}
}

// oneOf reads one of a fixed set, in any letter case and with - or _.
func oneOf[T ~string](v any, choices []T) (T, error) {
	var names []string
	for _, choice := range choices {
		names = append(names, string(choice))
	}
	s, ok := v.(string)
	if !ok {
		return "", wrongType(v, orList(names)+", in quotes")
	}
	if at := slices.IndexFunc(names, func(name string) bool { return match.Normal(name) == match.Normal(s) }); at >= 0 {
		return choices[at], nil
	}
	if near := match.Nearest(s, names); near != "" {
		return "", fmt.Errorf("%s is not known; did you mean %q?", quote(s), near)
	}
	return "", fmt.Errorf("%s is not known; use %s", quote(s), orList(names))
}

func mode(v any) (settings.Mode, error) { return oneOf(v, modes) }

// autoOr is oneOf with "auto" as a further choice, which reads as empty.
func autoOr[T ~string](v any, choices ...T) (T, error) {
	chosen, err := oneOf(v, append([]T{"auto"}, choices...))
	if chosen == "auto" {
		return "", nil
	}
	return chosen, err
}

func billing(v any) (settings.Payer, error) {
	return autoOr(v, settings.Subscription, settings.APIKey, settings.Local)
}

func boolean(v any) (bool, error) {
	switch strings.ToLower(strings.TrimSpace(fmt.Sprint(v))) {
	case "true", "yes", "on", "1":
		return true, nil
	case "false", "no", "off", "0":
		return false, nil
	}
	return false, wrongType(v, "true or false")
}

func negated(v any) (bool, error) {
	on, err := boolean(v)
	return !on, err
}

// number reads a finite number that is not negative, written bare or as text.
func number(v any, want string) (float64, error) {
	n, err := signedNumber(v, want)
	if n < 0 {
		return 0, fmt.Errorf("%s is negative; write %s", strings.TrimSpace(fmt.Sprint(v)), want)
	}
	return n, err
}

func signedNumber(v any, want string) (float64, error) {
	switch v.(type) {
	case string, int, int64, float64:
	default:
		return 0, wrongType(v, want)
	}
	s := strings.TrimSpace(fmt.Sprint(v))
	n, err := strconv.ParseFloat(s, 64)
	if err != nil || math.IsNaN(n) || math.IsInf(n, 0) {
		return 0, fmt.Errorf("%s is not a number; write %s", quote(s), want)
	}
	return n, nil
}

func whole[T int | int64](v any, least, most T, want string) (T, error) {
	n, err := number(v, want)
	switch {
	case err != nil:
		return 0, err
	case n > float64(most):
		return 0, fmt.Errorf("%v is too large; write at most %d", v, most)
	case n != math.Trunc(n) || n < float64(least):
		return 0, fmt.Errorf("%v is not allowed; write %s", v, want)
	}
	return T(n), nil
}

func rounds(v any) (int, error) { return whole(v, 1, math.MaxInt32, "a whole number, 1 or more") }

func attempts(v any) (int, error) {
	return whole(v, 0, math.MaxInt32, "a whole number, or 0 to fail at once")
}

func tokens(v any) (int64, error) {
	return whole[int64](v, 0, 1e15, "a whole number such as 2000000, or 0 for no cap")
}

func dollars(v any) (float64, error) {
	if s, ok := v.(string); ok {
		v = strings.TrimPrefix(strings.TrimSpace(s), "$")
	}
	return number(v, "an amount in USD, such as 20 or 7.50")
}
