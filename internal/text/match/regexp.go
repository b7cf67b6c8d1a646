// Package match finds things in text: patterns, and the name that a person meant to type.
package match

import (
	"regexp"
	"sync"
)

// Regexp compiles expr when it is first asked for, and panics then if it is wrong.
// The binary starts for every tool call, and most starts need no pattern at all.
func Regexp(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}
