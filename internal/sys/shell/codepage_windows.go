package shell

import (
	"unicode/utf16"

	"golang.org/x/sys/windows"
)

// fromCodePage decodes what cmd wrote. It shares this process's console, or else gets a new one with the OEM code page.
func fromCodePage(line []byte) []byte {
	const oem = 1
	page, err := windows.GetConsoleOutputCP()
	if err != nil {
		page = oem
	}
	units := make([]uint16, len(line))
	n, err := windows.MultiByteToWideChar(page, 0, &line[0], int32(len(line)), &units[0], int32(len(units)))
	if err != nil {
		return line
	}
	return []byte(string(utf16.Decode(units[:n])))
}
