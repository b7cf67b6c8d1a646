package config

import (
	"encoding/binary"
	"strings"
	"testing"
	"time"
	"unicode/utf16"
)

const cleanFile = `# für später
[run]
agent = "beta"
mode = "read-only"
max_duration = "30m"
confirm_completion = true
checks = ["test -f 'мой файл 日本.txt'"]

[roles.executor]
timeout = "30m"
`

func TestAFileIsTheSameHoweverItWasSaved(t *testing.T) {
	with := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(cleanFile) }
	var powerShell []byte
	for _, unit := range utf16.Encode([]rune("\ufeff" + with("\n", "\r\n"))) {
		powerShell = binary.LittleEndian.AppendUint16(powerShell, unit)
	}
	for name, saved := range map[string]string{
		"clean":            cleanFile,
		"BOM":              "\ufeff" + cleanFile,
		"CRLF":             with("\n", "\r\n"),
		"UTF-16":           string(powerShell),
		"no last newline":  strings.TrimSpace(cleanFile),
		"indented":         with("\n", " \n\t"),
		"letter case":      with("run", "Run", "agent", "AGENT", "beta", "Beta", "read-only", "Read_Only", "executor", "Executor", "30m", "30M"),
		"dashes":           with("_", "-"),
		"seconds":          with(`"30m"`, "1800"),
		"quoted seconds":   with("30m", "1800"),
		"words":            with("30m", "30 minutes", "true", `"Yes"`),
		"spaces in values": with(`"beta"`, `" beta "`, `"read-only"`, `"read-only "`),
	} {
		t.Run(name, func(t *testing.T) {
			for _, from := range []sources{{user: saved}, {project: saved}} {
				config := from.load(t)
				s := config.Settings
				equal(t, []any{castOf(s), string(s.Mode), s.Budget.Duration, s.Roles["executor"].Timeout, s.ConfirmCompletion, s.Checks, len(config.Warnings)},
					[]any{"beta beta beta beta", "read-only", 30 * time.Minute, 30 * time.Minute, true, []string{"test -f 'мой файл 日本.txt'"}, 0})
			}
		})
	}
	for want, saved := range map[string]string{
		"Markdown":            "```toml\n" + cleanFile + "```\n",
		"special space":       with("agent = ", "agent =\u00a0"),
		"curly quotes":        with(`"beta"`, "“beta”"),
		`did you mean "beta"`: with("beta", "beta."),
		"single quotes":       with("test -f", `C:\Users\me\check`),
		"over 64 KB":          with("test -f", strings.Repeat("x", 64<<10)),
	} {
		for _, from := range []sources{{user: saved}, {project: saved}} {
			_, err := Load(from.input(t))
			fails(t, err, "config.toml:", want)
		}
	}
}
