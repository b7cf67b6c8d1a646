package shell

import (
	"encoding/base64"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/vigil/vigil/internal/model/settings"
)

func install(t *testing.T, dir, name string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if runtime.GOOS == "windows" && filepath.Ext(name) == "" {
		path += ".exe"
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, nil, 0o700); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestTheShellIsFoundOnEachSystem(t *testing.T) {
	root := t.TempDir()
	at := func(name string) string { return install(t, root, name) }
	bash, zsh, old, pwsh, cmd := at("a/bash"), at("a/zsh"), at("a/powershell"), at("b/pwsh"), at("system/cmd.exe")
	gitBash := at("git/bin/bash.exe")
	at("git/cmd/git")
	at("git/mingw64/bin/git")
	type choice = settings.Shell
	for _, c := range []struct {
		system, path string
		chosen, want choice
		complaint    string
	}{
		{"darwin", "a b", choice{}, choice{Dialect: "posix", Path: bash}, ""},
		{"windows", "a b", choice{}, choice{Dialect: "cmd", Path: cmd}, ""},
		{"windows", "a b", choice{Dialect: "powershell"}, choice{Dialect: "powershell", Path: pwsh}, ""},
		{"windows", "a", choice{Dialect: "powershell"}, choice{Dialect: "powershell", Path: old}, ""},
		{"windows", "a git/cmd", choice{Dialect: "posix"}, choice{Dialect: "posix", Path: gitBash}, ""},
		{"windows", "a git/mingw64/bin", choice{Dialect: "posix"}, choice{Dialect: "posix", Path: gitBash}, ""},
		{"windows", "a", choice{Path: "zsh"}, choice{Dialect: "posix", Path: zsh}, ""},
		{"linux", "a", choice{Path: pwsh}, choice{Dialect: "powershell", Path: pwsh}, ""},
		{"linux", "a", choice{Dialect: "powershell", Path: zsh}, choice{Dialect: "powershell", Path: zsh}, ""},
		{"windows", "a", choice{Dialect: "posix"}, choice{}, "no posix shell"},
		{"linux", "git/cmd", choice{Dialect: "powershell"}, choice{}, "no powershell shell"},
		{"linux", "a", choice{Path: "fish"}, choice{}, "correct path"},
		{"linux", "a", choice{Dialect: "cmd"}, choice{}, "only on Windows"},
	} {
		env := map[string]string{"COMSPEC": cmd, "SYSTEMROOT": root}
		for dir := range strings.FieldsSeq(c.path) {
			env["PATH"] += filepath.Join(root, dir) + string(os.PathListSeparator)
		}
		got, err := find(c.chosen, env, c.system)
		if err == nil && got != c.want || err != nil && (c.complaint == "" || !strings.Contains(err.Error(), c.complaint)) {
			t.Errorf("%+v: got %+v, %v", c, got, err)
		}
	}
}

func TestPowerShellGetsTheCommandEncoded(t *testing.T) {
	const text = `echo "it's 100% é 🌙" # note`
	command, err := Prepare(settings.Shell{Path: install(t, t.TempDir(), "pwsh")}, nil, "name", text)
	if err != nil {
		t.Fatal(err)
	}
	last := len(command.Argv) - 1
	raw, _ := base64.StdEncoding.DecodeString(command.Argv[last])
	script, _ := unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewDecoder().Bytes(raw)
	if command.Argv[last-1] != "-EncodedCommand" || !strings.Contains(string(script), `= 'echo "it''s 100% é 🌙" # note'`+"\n") {
		t.Errorf("got %q with the script %q", command.Argv[:last], script)
	}
}

func TestComplaintsOfCmdAndPowerShell(t *testing.T) {
	const unknown = "' is not recognized as an internal or external command,\r\noperable program or batch file.\r\n"
	for _, c := range []struct {
		dialect               settings.Dialect
		text, output, program string
		exit                  int
	}{
		{"cmd", "pytest -q", "'pytest" + unknown, "pytest", 1},
		{"cmd", `echo a && "my tool" x`, "a\r\n'\"my tool\"" + unknown, "my tool", 1},
		{"cmd", `.\check.cmd`, `'.\check.cmd` + unknown, `.\check.cmd`, 9009},
		{"cmd", "npm run jest", "'jest" + unknown, "", 1},
		{"cmd", "pytest || exit 0", "'pytest" + unknown, "", 0},
		{"powershell", "pytest", "name: pytest: command not found\r\n", "pytest", 127},
		{"powershell", "exit 127", "", "", 127},
	} {
		want := ""
		if c.program != "" {
			want = c.program + ": command not found"
		}
		if text, program := (Command{dialect: c.dialect, name: "name", text: c.text}).NotStarted(c.exit, c.output); text != want || program != c.program {
			t.Errorf("%s: got %q of %q", c.text, text, program)
		}
	}
}
