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

// Wildcard matches a sequence of items against a pattern of steps, each of which is a star or accepts one item.
// Only the latest star is ever retried, so the time is at most steps times items.
func Wildcard(steps, items int, isStar func(step int) bool, accepts func(step, item int) bool) bool {
	step, item, afterStar, starEnd := 0, 0, -1, 0
	for item < items {
		switch {
		case step < steps && isStar(step):
			step++
			afterStar, starEnd = step, item
		case step < steps && accepts(step, item):
			step, item = step+1, item+1
		case afterStar >= 0:
			starEnd++
			step, item = afterStar, starEnd
		default:
			return false
		}
	}
	for step < steps && isStar(step) {
		step++
	}
	return step == steps
}
