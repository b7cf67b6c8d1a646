package proc

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
)

func TestShimsAreReadAndOtherFilesAreNot(t *testing.T) {
	// npm's cmd-shim wrote these.
	made := func(name string) string {
		text, err := os.ReadFile("testdata/" + name)
		if err != nil {
			t.Fatal(err)
		}
		return string(text)
	}
	const dir, pnpm = `C:\my $1 bin`, `@SETLOCAL
@IF NOT DEFINED NODE_PATH (
  @SET "NODE_PATH=C:\store\a;C:\store\b"
) ELSE (
  @SET "NODE_PATH=C:\store\a;C:\store\b;%NODE_PATH%"
)
@IF EXIST "%~dp0\node.exe" (
  "%~dp0\node.exe"  "%~dp0\global\cli.js" %*
) ELSE (
  @SET PATHEXT=%PATHEXT:;.JS;=;%
  node  "%~dp0\global\cli.js" %*
)`
	for text, want := range map[string]shimTarget{
		made("script.cmd"):                   {Interpreter: "node", Options: []string{"--no-warnings=DEP0040"}, Target: dir + `\node_modules\@a\b\cli.js`},
		made("native.cmd"):                   {Target: dir + `\node_modules\@a\b\cli.exe`},
		pnpm:                                 {Interpreter: "node", Target: dir + `\global\cli.js`, NodePath: `C:\store\a;C:\store\b`},
		`@"%~dp0\..\Data\.bin\cli.cmd"   %*`: {Target: dir + `\..\Data\.bin\cli.cmd`},

		"@SET API=other\r\n" + made("script.cmd"):           {},
		strings.Replace(pnpm, "cli.js", "other.js", 1):      {},
		strings.Replace(pnpm, `" %*`, `" --own-flag %*`, 2): {},
		`"%NODE%" "%~dp0\cli.js" %*`:                        {},
		`node "cli.js" %*`:                                  {},
		"@ECHO off":                                         {},
	} {
		if got, ok := readShim(text, dir); fmt.Sprint(got) != fmt.Sprint(want) || ok != (want.Target != "") {
			t.Errorf("%s\ngot %+v, want %+v", text, got, want)
		}
	}
}

func TestProgramFileNames(t *testing.T) {
	for _, c := range []struct{ program, pathExt, want string }{
		{"go", "", "go.com go.exe go.bat go.cmd"},
		{"python3.12", ".CMD;.JS;;.EXE", "python3.12.cmd python3.12.exe"},
		{"Go.EXE", ".CMD", "Go.EXE"},
	} {
		if got := programFileNames(c.program, c.pathExt); !slices.Equal(got, strings.Fields(c.want)) {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestCallQuotesOrRefuses(t *testing.T) {
	argv, err := batchFileArgv("cmd.exe", []string{`C:\a b\x.cmd`, "-p", "", "a&b", `c d\`})
	if line := cmdCommandLine(argv); err != nil || line != `"cmd.exe" /d /s /c ""C:\a b\x.cmd" -p "" "a&b" "c d\\""` {
		t.Errorf("got %s, %v", line, err)
	}
	for _, arg := range []string{"%OS%", `"&calc`, "!OS!", "a\nb", "a\rb", strings.Repeat("x", maxCmdLine)} {
		if _, err := batchFileArgv("cmd.exe", []string{"x.cmd", arg}); err == nil {
			t.Errorf("%.20q was accepted", arg)
		}
	}
}
