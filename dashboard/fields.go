package dashboard

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/vigil/vigil/harness/config"
	"github.com/vigil/vigil/internal/model/settings"
)

// settingsRequest is the fields of a request that are settings. The table of keys in package config says which those are.
type settingsRequest struct{ overrides config.Overrides }

// takeSettings moves the settings out of an object whose fields' names begin with prefix.
func (s *settingsRequest) takeSettings(fields object, prefix string) error {
	options := config.RunOptions()
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		path := prefix + name
		var err error
		switch at := slices.IndexFunc(options, func(o config.Option) bool { return o.Field == path }); {
		case at >= 0:
			err = s.set(options[at], fields[name])
		case slices.ContainsFunc(options, func(o config.Option) bool { return strings.HasPrefix(o.Field, path+".") }):
			var inner object
			if err = json.Unmarshal(fields[name], &inner); err == nil {
				err = s.takeSettings(inner, path+".")
			}
		case prefix == "roles.":
			return fmt.Errorf("%q is not a role; use manager, executor, auditor or reporter", name)
		case prefix != "":
			return fmt.Errorf("unknown key %q", path)
		default:
			continue
		}
		if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			mismatch.Field = cmp.Or(mismatch.Field, path)
		}
		if err != nil {
			return err
		}
		delete(fields, name)
	}
	return nil
}

func (s *settingsRequest) set(option config.Option, data json.RawMessage) error {
	var value any
	err := errors.Join(json.Unmarshal(data, reflect.New(option.Type).Interface()), json.Unmarshal(data, &value))
	if value != nil {
		s.overrides.Set(option, value)
	}
	return err
}

// inFields gives an error's message with a request's fields in place of flags, and the first of those.
func inFields(err error) (message, first string) {
	message = settings.Reword(err, func(flag settings.Option) string {
		field := strings.ReplaceAll(string(flag), "-", "_")
		for _, option := range config.RunOptions() {
			if option.Flag == flag {
				field = option.Field
			}
		}
		first = cmp.Or(first, field)
		return "`" + field + "`"
	})
	return message, first
}
