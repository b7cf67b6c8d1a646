package inspect

import (
	"os"

	"golang.org/x/sys/windows"
)

// open does not follow a link that has just taken the path's place.
func open(path string) (*os.File, error) {
	return os.OpenFile(path, os.O_RDONLY|windows.O_FILE_FLAG_OPEN_REPARSE_POINT, 0)
}
