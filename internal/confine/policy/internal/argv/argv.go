// Package argv splits a program's arguments into options and operands, however
// the options are clustered, ordered or joined to their values.
package argv

import (
	"slices"
	"strings"
)

// Parsed is a program's arguments, without its name.
type Parsed struct {
	Operands []string
	options  []option
}

type option struct{ name, value string }

// Parse allows options anywhere before "--". Valued lists those that take a value, as in "-u --user".
func Parse(args []string, valued string) Parsed { return parse(args, strings.Fields(valued), true) }

// Leading is Parse for a program whose options end at its first operand.
func Leading(args []string, valued string) Parsed { return parse(args, strings.Fields(valued), false) }

func parse(args, valued []string, mixed bool) (p Parsed) {
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case arg == "--":
			p.Operands = append(p.Operands, args[i+1:]...)
			return p
		case len(arg) > 1 && arg[0] == '-':
			if wantsValue := p.add(arg, valued); wantsValue && i+1 < len(args) {
				i++
				p.options[len(p.options)-1].value = args[i]
			}
		case !mixed:
			p.Operands = args[i:]
			return p
		default:
			p.Operands = append(p.Operands, arg)
		}
	}
	return p
}

func (p *Parsed) add(arg string, valued []string) (wantsValue bool) {
	if name, value, joined := strings.Cut(arg, "="); arg[1] == '-' || slices.Contains(valued, name) {
		p.options = append(p.options, option{name, value})
		return !joined && slices.Contains(valued, name)
	}
	for i := 1; i < len(arg); i++ {
		name := "-" + arg[i:i+1]
		if slices.Contains(valued, name) {
			p.options = append(p.options, option{name, arg[i+1:]})
			return i+1 == len(arg)
		}
		p.options = append(p.options, option{name: name})
	}
	return false
}

// Values lists what was given to any of the named options, as in "-o --output".
func (p Parsed) Values(names string) (values []string) {
	for _, o := range p.options {
		if In(o.name, names) {
			values = append(values, o.value)
		}
	}
	return values
}

// Value is the last of Values, if any.
func (p Parsed) Value(names string) string {
	values := p.Values(names)
	return At(values, len(values)-1)
}

// Has reports whether any of the named options was given.
func (p Parsed) Has(names string) bool { return len(p.Values(names)) > 0 }

// Abbreviates reports whether a long option was given, whole or shortened.
func (p Parsed) Abbreviates(long string) bool {
	return slices.ContainsFunc(p.options, func(o option) bool { return len(o.name) > 2 && strings.HasPrefix(long, o.name) })
}

// At is the word at an index, or "" if there is none.
func At(words []string, i int) string {
	if i < 0 || i >= len(words) {
		return ""
	}
	return words[i]
}

// From is the words from an index on, if any.
func From(words []string, i int) []string { return words[min(i, len(words)):] }

// In reports whether word is in a list that is separated by white space.
func In(word, list string) bool {
	if !strings.Contains(list, word) {
		return false
	}
	for item := range strings.FieldsSeq(list) {
		if item == word {
			return true
		}
	}
	return false
}

// Any reports whether one of the words is In the list.
func Any(words []string, list string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return In(word, list) })
}

// Parameter reports whether arg is PowerShell's -name, shortened to no fewer than least letters.
func Parameter(arg, name string, least int) bool {
	given, value, _ := strings.Cut(strings.ToLower(arg), ":")
	return len(given) > least && strings.HasPrefix("-"+name, given) && value != "false"
}
