package settings

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Option is something that an operator can give, named by its flag without the dashes.
type Option string

func (o Option) String() string { return "--" + string(o) }

// Options reads as "--a and --b".
type Options []Option

func (o Options) String() string { return o.spell(Option.String) }

func (o Options) spell(name func(Option) string) string {
	var names []string
	for _, option := range o {
		names = append(names, name(option))
	}
	return strings.Join(names, " and ")
}

// OptionError is an error whose message may name options. It keeps them as
// data, so that the API can name a request's fields in their place.
type OptionError struct {
	error
	format string
	args   []any
}

// Errorf is fmt.Errorf for a message that has an Option among its arguments.
func Errorf(format string, args ...any) error {
	return &OptionError{fmt.Errorf(format, args...), format, args}
}

func (e *OptionError) Unwrap() error { return e.error }

// Reword gives an error's message with each option spelt by name, which it calls in the message's order.
func Reword(err error, name func(Option) string) string {
	inner, ok := errors.AsType[*OptionError](err)
	if !ok {
		return err.Error()
	}
	args := slices.Clone(inner.args)
	for i, arg := range args {
		switch arg := arg.(type) {
		case Option:
			args[i] = name(arg)
		case Options:
			args[i] = arg.spell(name)
		case error:
			args[i] = errors.New(Reword(arg, name))
		}
	}
	return strings.Replace(err.Error(), inner.Error(), fmt.Errorf(inner.format, args...).Error(), 1)
}
