package git

import (
	"path"
	"strings"

	"github.com/vigil/vigil/internal/sys/nofollow"
)

// WriteFile durably sets a file, such as a ref, in one of vigil's own repositories, unless it already holds text.
// It does not run git, whose lock files would be left behind by a kill.
func WriteFile(gitDir, name, text string) error {
	dir, err := nofollow.OpenRoot(gitDir)
	if err != nil {
		return err
	}
	defer dir.Close()
	if old, err := dir.ReadFile(name, int64(len(text))); err == nil && string(old) == text {
		return nil
	}
	if err := dir.MkdirAll(path.Dir(name)); err != nil {
		return err
	}
	return dir.WriteFile(name, []byte(text))
}

var pathEscaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)

// QuotePath is a path as git fast-import takes it.
func QuotePath(path string) string { return `"` + pathEscaper.Replace(path) + `"` }
