package config

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/vigil/vigil/internal/model/settings"
)

func TestOnlyTheUserChoosesTheShell(t *testing.T) {
	got := sources{user: "[shell]\ndialect = 'PowerShell'\npath = 'pwsh'", project: "[shell]\ndialect = 'posix'\npath = './planted'"}.load(t)
	equal(t, got.Settings.Shell, settings.Shell{Dialect: settings.PowerShell, Path: "pwsh"})
	warnings := strings.Join(got.Warnings, "\n")
	equal(t, strings.Contains(warnings, "shell.dialect") && strings.Contains(warnings, "shell.path"), true)

	equal(t, filepath.IsAbs(sources{user: "shell.path = '~/bin/zsh'"}.load(t).Settings.Shell.Path), true)
	_, err := Load(sources{user: "shell.dialect = 'fish'"}.input(t))
	fails(t, err, "shell.dialect")
}
