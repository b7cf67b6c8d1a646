// Package nulsep reads the NUL-separated lists that git prints with -z, whose items may hold any other byte.
package nulsep

import "strings"

// Split gives the items that are not empty.
func Split(list string) []string {
	return strings.FieldsFunc(list, func(r rune) bool { return r == 0 })
}
