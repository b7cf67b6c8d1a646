//go:build unix

package main

import (
	"strings"
	"unsafe"
)

// hideArguments blanks the hidden checks in this process's command line, which any agent can read. It returns a copy of the arguments.
func hideArguments(args []string) (copied []string) {
	const flag = "--hidden-check"
	for i, arg := range args {
		copied = append(copied, strings.Clone(arg))
		value, isJoined := strings.CutPrefix(arg, flag+"=")
		if isJoined || (i > 0 && copied[i-1] == flag) {
			// The strings of os.Args are the very memory that the kernel shows.
			clear(unsafe.Slice(unsafe.StringData(value), len(value)))
		}
	}
	return copied
}
