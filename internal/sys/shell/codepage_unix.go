//go:build unix

package shell

// fromCodePage has none to decode from, as cmd runs only on Windows.
func fromCodePage(line []byte) []byte { return line }
