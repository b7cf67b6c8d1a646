package console

import (
	"os"

	"golang.org/x/sys/windows"
)

// enableEscapes reports whether the terminal now obeys escape sequences. Its code
// page needs no change, as Go writes to a console in Unicode.
func enableEscapes(terminal *os.File) bool {
	var mode uint32
	handle := windows.Handle(terminal.Fd())
	return windows.GetConsoleMode(handle, &mode) == nil &&
		windows.SetConsoleMode(handle, mode|windows.ENABLE_PROCESSED_OUTPUT|windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING) == nil
}
