package config

import (
	"strings"

	"github.com/vigil/vigil/internal/model/settings"
)

func dialect(v any) (settings.Dialect, error) {
	chosen, err := oneOf(v, []settings.Dialect{"auto", settings.Posix, settings.PowerShell, settings.Cmd})
	if chosen == "auto" {
		return "", nil
	}
	return chosen, err
}

// setShellPath keeps a bare name, for PATH to find.
func setShellPath(d *draft, e entry) error {
	path, err := text(e.value)
	if err == nil && strings.ContainsAny(path, `/\`) {
		path, err = d.path(path)
	}
	d.Settings.Shell.Path = path
	return err
}
