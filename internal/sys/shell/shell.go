// Package shell turns a command that a person wrote into a process. The whole
// command runs or none of it does, and its failure shows in the exit code,
// whether the shell is a POSIX one, cmd or PowerShell.
package shell

import (
	"fmt"
	"io"
	"runtime"
	"strings"
	"unicode/utf16"

	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/sys/proc"
)

// Command is a text made ready for one shell.
type Command struct {
	Argv       []string
	dialect    settings.Dialect
	name, text string
}

// Prepare finds the chosen shell through env. The name heads the shell's own diagnostics.
func Prepare(choice settings.Shell, env map[string]string, name, text string) (Command, error) {
	found, err := find(choice, env, runtime.GOOS)
	if err != nil {
		return Command{}, err
	}
	if err := checkLength(text, found.Dialect, runtime.GOOS); err != nil {
		return Command{}, err
	}
	c := Command{dialect: found.Dialect, name: name, text: text}
	switch c.dialect {
	case settings.Cmd:
		if c.Argv, err = proc.CmdArgv(found.Path, strings.TrimSpace(text)); err != nil {
			return Command{}, fmt.Errorf(`%w; put the command in a script, or set dialect = "powershell" under [shell]`, err)
		}
	case settings.PowerShell:
		c.Argv = powerShellArgv(found.Path, powerShellScript(name, text))
	case settings.Posix:
		c.Argv = []string{found.Path, "-c", "--", text, name}
	}
	return c, nil
}

// Plain puts in front of w whatever turns this shell's output into plain text. Closing it closes w.
func (c Command) Plain(w io.WriteCloser) io.WriteCloser {
	switch c.dialect {
	case settings.PowerShell:
		return newCLIXMLFilter(w)
	case settings.Cmd:
		return newCodePageFilter(w, fromCodePage)
	default:
		return w
	}
}

// PosixWords quotes each word, and joins them.
func PosixWords(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	return strings.Join(quoted, " ")
}

// A command line has 32,767 characters on Windows, and an argument 128 KB on Linux. These limits
// leave room for the shell's path and vigil's own script, so they are the same for every kind of command.
const (
	longestPowerShellOnWindows = 10_000
	longestPowerShell          = 45_000
	longestPosixOnWindows      = 32_000
	longestPosix               = 128_000
)

// checkLength refuses a text with which the system could not start the shell. proc.CmdArgv checks cmd's limit.
func checkLength(text string, dialect settings.Dialect, system string) error {
	size, limit, unit := len(text), longestPosix, "bytes"
	switch {
	case dialect == settings.Cmd:
		return nil
	case dialect == settings.PowerShell:
		size, limit, unit = utf16Length(inQuotes.Replace(text)), longestPowerShell, "characters"
		if system == "windows" {
			limit = longestPowerShellOnWindows
		}
	case system == "windows":
		size, limit, unit = utf16Length(text)+strings.Count(text, `"`)+strings.Count(text, `\`), longestPosixOnWindows, "characters"
	}
	if size > limit {
		return fmt.Errorf("once quoted it has %d %s, and a %s shell takes at most %d here; put the command in a script", size, unit, dialect, limit)
	}
	return nil
}

func utf16Length(text string) int { return len(utf16.Encode([]rune(text))) }
