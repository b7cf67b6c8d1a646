package proc

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestLookPathFollowsPathExt(t *testing.T) {
	bin := t.TempDir()
	for _, name := range []string{"tool", "tool.ps1", "tool.cmd", "tool.exe"} {
		must(os.WriteFile(filepath.Join(bin, name), nil, 0o600))
	}
	for pathExt, want := range map[string]string{"": "tool.exe", ".PS1;.CMD;.EXE": "tool.cmd"} {
		t.Setenv("PATHEXT", pathExt)
		for _, program := range []string{"tool", filepath.Join(bin, "tool")} {
			if got, err := LookPath(program, bin); got != filepath.Join(bin, want) {
				t.Errorf("%s with %q: got %q, %v", program, pathExt, got, err)
			}
		}
	}
}

func TestBatchFilesGetTheirArgumentsUnchangedOrNotAtAll(t *testing.T) {
	bin := filepath.Join(t.TempDir(), "my bin")
	must(os.Mkdir(bin, 0o700))
	image, err := os.ReadFile(self)
	must(err)
	for name, content := range map[string]string{
		"node.exe": string(image),
		"npm.cmd":  `@"%~dp0\node.exe" "%~dp0\cli.js" %*`,
		"yarn.cmd": `@"%~dp0\..\my bin\npm.cmd" %*`,
		"own.cmd":  "@set MINE=1\r\n@\"%~dp0node.exe\" own.js %*\r\n",
	} {
		must(os.WriteFile(filepath.Join(bin, name), []byte(content), 0o600))
	}
	hostile := []string{"x&echo MARK", "%OS%", `"q" \`, "two\nlines", "", strings.Repeat("y", 9000)}
	for _, c := range []struct {
		file, script string
		args         []string
	}{
		{"npm.cmd", filepath.Join(bin, "cli.js"), hostile},
		{"yarn.cmd", filepath.Join(bin, "cli.js"), hostile},
		{"own.cmd", "own.js", []string{"-p", "a b&c", `C:\a b\`, "Bash(git push:*)"}},
		{"own.cmd", "", hostile[1:2]},
		{"own.cmd", "", hostile[3:4]},
		{"own.cmd", "", hostile[5:]},
	} {
		var output strings.Builder
		tree, err := Start(Spec{Argv: append([]string{filepath.Join(bin, c.file)}, c.args...), Env: []string{argumentsVariable + "=1"}, Stdout: &output})
		if (err != nil) != (c.script == "") {
			t.Errorf("%s %.20q: %v", c.file, c.args, err)
		}
		if err != nil {
			continue
		}
		<-tree.Exited()
		if _, err := tree.End(0, nil); err != nil || output.String() != c.script+"\x00"+strings.Join(c.args, "\x00") {
			t.Errorf("%s: got %.300q, %v", c.file, output.String(), err)
		}
	}
}

// argumentsVariable makes this binary print its arguments, whatever they are.
const argumentsVariable = "PROC_TEST_ARGUMENTS"

func init() {
	if os.Getenv(argumentsVariable) != "" {
		_, _ = os.Stdout.WriteString(strings.Join(os.Args[1:], "\x00"))
		os.Exit(0)
	}
}
