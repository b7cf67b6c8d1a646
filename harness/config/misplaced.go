package config

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/vigil/vigil/internal/git/inspect"
	"github.com/vigil/vigil/internal/sys/paths"
)

// MisplacedFiles warns of a file that was probably meant as the workspace's config file, if it has none.
func MisplacedFiles(workspace string) (warnings []string) {
	own := ProjectFile(workspace)
	if paths.Exists(own) {
		return nil
	}
	for _, dir := range namedLike(workspace, ".vigil") {
		for _, file := range namedLike(dir, "config.toml", "config.toml.txt") {
			warnings = append(warnings, file+" is not read; name it "+own)
		}
	}
	if root := inspect.Root(paths.Resolved(workspace)); paths.Exists(ProjectFile(root)) {
		warnings = append(warnings, ProjectFile(root)+" is not read, as the workspace is a directory below it; to use it, make "+root+" the workspace")
	}
	return warnings
}

func namedLike(dir string, names ...string) (found []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		for _, name := range names {
			if strings.EqualFold(entry.Name(), name) {
				found = append(found, filepath.Join(dir, entry.Name()))
			}
		}
	}
	return found
}
