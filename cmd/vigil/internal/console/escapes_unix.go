//go:build unix

package console

import "os"

// enableEscapes reports whether the terminal now obeys escape sequences, as they all do here.
func enableEscapes(*os.File) bool { return true }
