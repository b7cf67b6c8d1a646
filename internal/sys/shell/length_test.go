package shell

import (
	"strings"
	"testing"

	"github.com/vigil/vigil/internal/model/settings"
)

func TestACommandTooLongToStartIsRefused(t *testing.T) {
	for _, c := range []struct {
		dialect       settings.Dialect
		system, piece string
		most          int
	}{
		{"powershell", "windows", "é", 10_000},
		{"powershell", "windows", "'", 5_000},
		{"powershell", "windows", "🌙", 5_000},
		{"powershell", "linux", "x", 45_000},
		{"posix", "windows", "é", 32_000},
		{"posix", "windows", `\"`, 8_000},
		{"posix", "linux", "é", 64_000},
	} {
		text := strings.Repeat(c.piece, c.most)
		if fits, over := checkLength(text, c.dialect, c.system), checkLength(text+c.piece, c.dialect, c.system); fits != nil || over == nil {
			t.Errorf("%+v: got %v at the limit, and %v beyond it", c, fits, over)
		}
	}
	_, err := Prepare(settings.Shell{Path: install(t, t.TempDir(), "pwsh")}, nil, "name", strings.Repeat("x", 60_000))
	if err == nil || !strings.Contains(err.Error(), "put the command in a script") {
		t.Errorf("got %v", err)
	}
}

func TestTheLongestPowerShellCommandFitsItsSystem(t *testing.T) {
	const input = "$input"
	for longest, room := range map[int]int{longestPowerShellOnWindows: 32_767, longestPowerShell: 128 << 10} {
		argv := powerShellArgv(strings.Repeat("p", 262), powerShellScript("vigil-service", input+strings.Repeat("x", longest-len(input))))
		if size := len(strings.Join(argv, " ")); size >= room {
			t.Errorf("%d characters make a line of %d", longest, size)
		}
	}
}
