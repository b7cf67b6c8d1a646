package shell

import (
	"fmt"
	"strings"
	"unicode/utf16"

	"github.com/vigil/vigil/internal/model/settings"
)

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
