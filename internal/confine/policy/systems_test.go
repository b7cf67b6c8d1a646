package policy

import (
	"strings"
	"testing"

	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/settings"
)

const stateReason = "hardline:vigil-state"

func onWindows() Context {
	return Context{
		Workspace: `D:\Work\app`, Private: []string{`C:\Users\Me\AppData\Local\vigil\runs`}, Writable: []string{`C:\Users\Me\AppData\Local\vigil\work\tmp`},
		Env: map[string]string{"HOME": `C:\Users\Me`, "LOCALAPPDATA": `C:\Users\Me\AppData\Local`},
	}
}

func fileTool(kind episode.ToolKind, name string) episode.ToolUse {
	return episode.ToolUse{Kind: kind, Name: "File", Paths: []string{name}}
}

func TestStateIsDeniedInEverySpellingOnWindows(t *testing.T) {
	c := onWindows()
	c.Mode, c.Policy.NoHardline = settings.FullAccess, true
	for _, name := range []string{
		`C:\Users\Me\AppData\Local\vigil\runs\x`, `c:/users/ME/appdata/LOCAL/VIGIL/Runs`, `\\?\C:\Users\Me\AppData\Local\vigil\runs\x`,
		`C:\Users\Me\AppData\Local\vigil.\runs \x`, `C:\Users\Me\AppData\Local\vigil\runs::$INDEX_ALLOCATION\x`, `~\AppData\Local\vigil\runs`,
		`C:\..\Users\Me\AppData\Local\vigil\work\..\runs`, `\\localhost\c$\Users\Me\AppData\Local\vigil\runs`, `/c/Users/Me/AppData/Local/vigil/runs`,
	} {
		for _, kind := range []episode.ToolKind{episode.ReadTool, episode.WriteTool} {
			if v := c.Tool(fileTool(kind, name)); v.Reason != stateReason {
				t.Errorf("%s %s: %+v", kind, name, v)
			}
		}
	}
	for text, dialect := range map[string]Dialect{
		`cat /c/Users/me/AppData/Local/vigil/runs/x`:             Posix,
		`cat 'C:\USERS\Me\AppData\Local\vigil\runs\x'`:           Posix,
		`cd /tmp && cat C:/Users/Me/AppData/Local/vigil/runs/x`:  Posix,
		`cd "$(x)" && cat C:/Users/Me/AppData/Local/vigil/runs`:  Posix,
		`rm -r "$LOCALAPPDATA/Vigil"`:                            Posix,
		`cat ~/AppData/Local/vigil/r*/x`:                         Posix,
		`Get-Content $env:LocalAppData\vigil\RUNS\x`:             PowerShell,
		`cd C:\Windows; gc \Users\Me\AppData\Local\vigil\runs\x`: PowerShell,
		`type %USERPROFILE%\AppData\Local\vigil\runs\x`:          Cmd,
	} {
		if v := c.Command(text, dialect); v.Reason != stateReason {
			t.Errorf("%s: %+v", text, v)
		}
	}
	c.Env["LOCALAPPDATA"], c.Private = `E:\Local`, []string{`E:\Local\vigil`}
	if v := c.Command(`type %LocalAppData%\vigil\token`, Cmd); v.Reason != stateReason {
		t.Errorf("with a moved folder: %+v", v)
	}
}

func TestStateIsDeniedHoweverAWindowsShellNamesIt(t *testing.T) {
	const state = `C:\Users\Me\AppData\Local\vigil`
	c := onWindows()
	c.Mode, c.Policy.NoHardline = settings.FullAccess, true
	for _, line := range lines(t, "windows-state.txt") {
		dialect, text, _ := strings.Cut(strings.ReplaceAll(line, "§", state), " ")
		expect(t, text, c.Command(text, Dialect(dialect)), "deny "+stateReason)
		text = strings.ReplaceAll(text, "vigil", "other")
		expect(t, text, c.Command(text, Dialect(dialect)), "allow")
	}
	for _, text := range []string{`[Console]::WriteLine("§\runs")`, `$line.Contains("§\runs")`, `[IO.File]::WriteAllText("notes", "§\runs")`, `'§\runs' | Set-Content notes`} {
		expect(t, text, c.Command(strings.ReplaceAll(text, "§", state), PowerShell), "allow")
	}
	c.Env["HOMEDRIVE"], c.Env["HOMEPATH"], c.Private = "H:", `\me`, []string{`H:\me\vigil`}
	expect(t, "a home on another drive", c.Command(`type %HOMEDRIVE%%HOMEPATH%\vigil\x`, Cmd), "deny "+stateReason)
}

func TestMethodsOfDotNetCountAsTheirCmdlets(t *testing.T) {
	for text, want := range map[string]string{
		`[IO.Directory]::Delete($HOME, $true)`:               "deny hardline:recursive-delete",
		`[IO.File]::AppendAllText("$HOME\.ssh\config", 'x')`: "ask mode-preset:credential-write",
		`[IO.File]::Copy('key', "$HOME\.ssh\config")`:        "ask mode-preset:credential-write",
		`[IO.Directory]::Delete('build', $true)`:             "allow",
		`[int]$n = 1 + 2; $n++; [string[]]$all = @()`:        "allow",
	} {
		expect(t, text, onWindows().Command(text, PowerShell), want)
	}
}

func TestThePresetsKnowTheirPlacesOnWindows(t *testing.T) {
	const allowed = "mode-preset:workspace-write"
	c := onWindows()
	c.Policy.Rules = []settings.Rule{
		{ID: "path", Decision: settings.Deny, Path: `E:\Secret\**`}, {ID: "tool", Decision: settings.Deny, Tool: "Bash", Command: "terraform"},
	}
	for name, want := range map[string]string{
		`src\main.go`: allowed, `d:/work/APP/x`: allowed, `C:\Users\Me\AppData\Local\vigil\work\tmp\x`: allowed,
		`..\sibling\x`: "mode-preset:outside-workspace", `C:\Work\app\x`: "mode-preset:outside-workspace", `e:/secret/x`: "user-rule:path",
		`C:\Users\Me\.ssh\config`: "mode-preset:credential-write", `C:\Users\Me\AppData\Roaming\vigil\config.toml`: "mode-preset:vigil-config-write",
	} {
		if v := c.Tool(fileTool(episode.WriteTool, name)); v.Reason != want {
			t.Errorf("%s: %+v", name, v)
		}
	}
	for _, test := range []struct {
		dialect    Dialect
		text, want string
	}{
		{Posix, "go test ./... >/dev/null; rm -rf build /tmp/x", allowed},
		{Cmd, `rmdir /s /q build`, allowed},
		{PowerShell, `Remove-Item -Recurse .\build`, allowed},
		{Posix, "rm -rf /c", "hardline:recursive-delete"},
		{Posix, "rm -rf /usr", "hardline:recursive-delete"},
		{PowerShell, `Remove-Item -Recurse .GIT`, "mode-preset:unrecoverable"},
		{PowerShell, `terraform apply`, "user-rule:tool"},
	} {
		if v := c.Command(test.text, test.dialect); v.Reason != test.want {
			t.Errorf("%s: %+v", test.text, v)
		}
	}
}

func TestStateIsDeniedInEverySpellingOnMacOS(t *testing.T) {
	const rest = "/Library/Application Support/vigil/state/runs"
	c := Context{Mode: settings.FullAccess, Workspace: "/Users/Zoé/app", Home: "/Users/Zoé", Private: []string{"/Users/Zoé" + rest}}
	for _, name := range []string{
		"/users/ZOÉ/library/application support/VIGIL/State/Runs/x", "/Users/Zoe\u0301" + rest, "/System/Volumes/Data/Users/Zoé" + rest, ".." + rest,
	} {
		for _, v := range []Verdict{c.Tool(fileTool(episode.ReadTool, name)), c.Command("cat '"+name+"'", Posix)} {
			if v.Reason != stateReason {
				t.Errorf("%s: %+v", name, v)
			}
		}
	}
}
