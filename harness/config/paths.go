package config

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/vigil/vigil/internal/git/inspect"
	"github.com/vigil/vigil/internal/sys/paths"
)

// These are the usual places, relative to the home directory. On macOS the state is not under Library, since
// $TMPDIR and clones lie in it: there a space would break scripts, and a long path would break sockets.
var (
	configUnderHome = cmp.Or(map[string]string{"darwin": "Library/Application Support/vigil", "windows": "AppData/Roaming/vigil"}[runtime.GOOS], ".config/vigil")
	stateUnderHome  = cmp.Or(map[string]string{"windows": "AppData/Local/vigil"}[runtime.GOOS], ".local/state/vigil")
)

// UserFile is the path of the user's config file, whether or not it exists.
func UserFile(env map[string]string) (string, error) {
	if path := env["VIGIL_CONFIG"]; path != "" {
		return filepath.Abs(ExpandHome(path, env))
	}
	if dir, ok := userDir(env, "XDG_CONFIG_HOME", configUnderHome); ok {
		return filepath.Join(dir, "config.toml"), nil
	}
	return "", errors.New("there is no home directory to hold a config file; set HOME, or name a file with VIGIL_CONFIG")
}

// ProjectFile is the path of a workspace's config file, whether or not it exists.
func ProjectFile(workspace string) string { return filepath.Join(workspace, ".vigil", "config.toml") }

// StateDir is the absolute path of the directory that holds the runs.
func StateDir(env map[string]string) (string, error) {
	if path := env["VIGIL_HOME"]; path != "" {
		return filepath.Abs(ExpandHome(path, env))
	}
	if dir, ok := userDir(env, "XDG_STATE_HOME", stateUnderHome); ok {
		return dir, nil
	}
	return "", errors.New("there is no home directory to keep runs in; set VIGIL_HOME to a directory that lasts")
}

// userDir passes over a relative base, which would move with the working directory.
func userDir(env map[string]string, variable, underHome string) (string, bool) {
	if base := env[variable]; filepath.IsAbs(base) {
		return filepath.Join(base, "vigil"), true
	}
	return filepath.Join(env["HOME"], underHome), filepath.IsAbs(env["HOME"])
}

// ExpandHome does for a file or a service's environment what a shell would have done.
func ExpandHome(path string, env map[string]string) string {
	if rest, ok := strings.CutPrefix(filepath.ToSlash(path), "~/"); ok && filepath.IsAbs(env["HOME"]) {
		return filepath.Join(env["HOME"], rest)
	}
	return path
}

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
