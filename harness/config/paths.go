package config

import (
	"errors"
	"path/filepath"
	"strings"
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
