package reply

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/vigil/vigil/internal/text/clip"
)

func decode(answer string, into any) error {
	object, err := lastObject(answer)
	if err != nil {
		return err
	}
	err = json.Unmarshal(object, into)
	if mistyped, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("%q must be a list of objects, and holds a %s", strings.ToLower(cmp.Or(mistyped.Field, "requirements")), mistyped.Value)
	}
	return err
}

// once is a field that may not be given twice: encoding/json would quietly keep the later.
type once[T any] struct {
	value T
	raw   string
}

func (o *once[T]) UnmarshalJSON(data []byte) error {
	if o.raw != "" && o.raw != string(data) {
		return errors.New("a key appears twice, with different values")
	}
	o.raw = string(data)
	return json.Unmarshal(data, &o.value)
}

// prose is text that a model may have written as a list, a number or an object.
type prose []string

func (p *prose) UnmarshalJSON(data []byte) error {
	var text string
	var items []prose
	switch {
	case json.Unmarshal(data, &text) == nil:
		*p = prose{strings.TrimSpace(text)}
	case json.Unmarshal(data, &items) == nil:
		*p = slices.Concat(items...)
	default:
		*p = prose{string(data)}
	}
	*p = slices.DeleteFunc(*p, func(item string) bool { return item == "" })
	return nil
}

func (p prose) String() string { return strings.Join(p, "\n") }

func (p prose) clipped(limit int) string { return clip.Middle(p.String(), limit) }

func (p prose) items() []string {
	var items []string
	for _, item := range p[:min(len(p), maxItems)] {
		items = append(items, clip.Middle(item, maxSentence))
	}
	return items
}

// lines is items, each on one line.
func (p prose) lines(most, limit int) []string {
	var lines []string
	for _, item := range p[:min(len(p), most)] {
		lines = append(lines, clip.Line(item, limit))
	}
	return lines
}

// oneOf reads a closed set of words, in any letter case.
func oneOf[T ~string](key string, field once[prose], allowed ...T) (T, error) {
	word := T(strings.NewReplacer(" ", "_", "-", "_").Replace(strings.ToLower(field.value.String())))
	switch {
	case slices.Contains(allowed, word):
		return word, nil
	case word == "":
		return "", fmt.Errorf("%q is missing; it must be one of %q", key, allowed)
	}
	return "", fmt.Errorf("%q is %q; it must be one of %q", key, clip.Line(field.value.String(), 60), allowed)
}
