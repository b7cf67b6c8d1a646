package paths

import (
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// asStored spells an existing path as its directories list it, so that one
// directory has one name on a file system that ignores case and accents' forms.
func asStored(path string) string {
	parent, name := filepath.Dir(path), filepath.Base(path)
	if parent == path {
		return path
	}
	parent = asStored(parent)
	entries, _ := os.ReadDir(parent) // what cannot be listed stays as it was given
	stored := name
	for _, entry := range entries {
		if entry.Name() == name {
			return filepath.Join(parent, name)
		}
		if strings.EqualFold(norm.NFC.String(entry.Name()), norm.NFC.String(name)) {
			stored = entry.Name()
		}
	}
	return filepath.Join(parent, stored)
}
