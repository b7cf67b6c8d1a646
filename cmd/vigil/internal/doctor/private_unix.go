//go:build unix

package doctor

const makePrivate = "chmod 700 %q"
