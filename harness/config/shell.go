package config

import (
	"strings"

	"github.com/vigil/vigil/internal/model/settings"
)

func dialect(v any) (settings.Dialect, error) {
	return autoOr(v, settings.Posix, settings.PowerShell, settings.Cmd)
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
