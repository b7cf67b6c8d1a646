package shell

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/sys/proc"
)

func find(choice settings.Shell, env map[string]string, system string) (settings.Shell, error) {
	choice.Dialect = cmp.Or(choice.Dialect, dialectOf(choice.Path, system))
	if choice.Dialect == settings.Cmd && system != "windows" {
		return choice, errors.New("cmd runs only on Windows; change dialect or path under [shell]")
	}
	programs := []string{choice.Path}
	if choice.Path == "" {
		programs = candidates(choice.Dialect, env, system)
	}
	for _, program := range programs {
		if path, err := proc.LookPath(program, env["PATH"]); err == nil {
			choice.Path = path
			return choice, nil
		}
	}
	if choice.Path != "" {
		return choice, fmt.Errorf("the shell %s is missing or not executable; correct path under [shell]", choice.Path)
	}
	return choice, fmt.Errorf("no %s shell was found; install one, or set path under [shell]", choice.Dialect)
}

// DialectOf is the language of the chosen shell on this system.
func DialectOf(choice settings.Shell) settings.Dialect {
	return cmp.Or(choice.Dialect, dialectOf(choice.Path, runtime.GOOS))
}

// dialectOf goes by a shell's name or, with none, by the system.
func dialectOf(path, system string) settings.Dialect {
	name := strings.TrimSuffix(strings.ToLower(path[strings.LastIndexAny(path, `/\`)+1:]), ".exe")
	switch {
	case name == "cmd", name == "" && system == "windows":
		return settings.Cmd
	case name == "powershell", strings.HasPrefix(name, "pwsh"):
		return settings.PowerShell
	}
	return settings.Posix
}

func candidates(dialect settings.Dialect, env map[string]string, system string) []string {
	switch {
	case dialect == settings.Cmd:
		return []string{env["COMSPEC"], SystemCmd(env)}
	case dialect == settings.PowerShell:
		return []string{"pwsh", "powershell", systemPowerShell(env)}
	case system != "windows":
		return []string{"bash", "/bin/bash", "sh", "/bin/sh"}
	}
	// The bash on PATH is most often WSL's, which is another machine. Git's lies one or two levels above git.
	git, err := proc.LookPath("git", env["PATH"])
	if err != nil {
		return []string{"sh"}
	}
	return []string{filepath.Join(git, "../../bin/bash.exe"), filepath.Join(git, "../../../bin/bash.exe"), "sh"}
}

// SystemCmd is the cmd that every Windows has.
func SystemCmd(env map[string]string) string { return system32(env) + `\cmd.exe` }

// FindPowerShell is the newest PowerShell that a Windows has.
func FindPowerShell(env map[string]string) string {
	found, _ := find(settings.Shell{Dialect: settings.PowerShell}, env, "windows") // its path is then empty
	return cmp.Or(found.Path, systemPowerShell(env))
}

func systemPowerShell(env map[string]string) string {
	return system32(env) + `\WindowsPowerShell\v1.0\powershell.exe`
}

func system32(env map[string]string) string {
	return cmp.Or(env["SYSTEMROOT"], `C:\Windows`) + `\System32`
}
