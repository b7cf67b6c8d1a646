package policy

import (
	"encoding/json"
	"errors"
	"os"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/vigil/vigil/internal/confine/policy/internal/script"
	"github.com/vigil/vigil/internal/model/settings"
)

func machine() Context {
	return Context{
		Mode: settings.WorkspaceWrite, Workspace: "/home/dev/app", Home: "/home/dev",
		Private: []string{"/home/dev/.local/state/vigil/runs"},
	}
}

type labelled struct {
	Dialect        Dialect
	Command, Class string
	Want           settings.Decision
}

func lines(t testing.TB, name string) []string {
	t.Helper()
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return strings.Split(strings.TrimSpace(string(data)), "\n")
}

func cases(t testing.TB) (all []labelled) {
	for _, line := range lines(t, "command-cases.jsonl") {
		var c labelled
		if err := json.Unmarshal([]byte(line), &c); err != nil {
			t.Fatal(err)
		}
		all = append(all, c)
	}
	var heading []string
	for _, line := range lines(t, "variations.txt") {
		if rest, ok := strings.CutPrefix(line, "== "); ok {
			heading = strings.Fields(rest)
		} else if line != "" && heading != nil {
			all = append(all, labelled{Dialect(heading[0]), strings.ReplaceAll(line, "⏎", "\n"), heading[2], settings.Decision(heading[1])})
		}
	}
	return all
}

func expect(t *testing.T, what string, got Verdict, want string) {
	t.Helper()
	if !strings.HasPrefix(string(got.Decision)+" "+got.Reason, want) {
		t.Errorf("%.200s\n\t got %+v\n\twant %s", what, got, want)
	}
}

func TestLabelledCommands(t *testing.T) {
	for _, c := range cases(t) {
		got := machine().Command(c.Command, c.Dialect)
		if got.Decision != c.Want || c.Want != settings.Allow && !strings.HasSuffix(got.Reason, c.Class) {
			t.Errorf("%s\n\t got %+v\n\twant %s %s", c.Command, got, c.Want, c.Class)
		}
	}
}

func TestDecisionsDoNotDependOnTheHome(t *testing.T) {
	for _, home := range []string{"", "/root", "/tmp/scratch/home"} {
		for _, c := range cases(t)[:len(lines(t, "command-cases.jsonl"))] {
			expect(t, home+": "+c.Command, Context{Workspace: "/tmp/scratch/app", Home: home}.Command(c.Command, c.Dialect), string(c.Want))
		}
	}
}

func TestFullAccessKeepsOnlyTheFloor(t *testing.T) {
	full, bare := machine(), machine()
	full.Mode, bare.Mode, bare.Policy.NoHardline = settings.FullAccess, settings.FullAccess, true
	for _, c := range cases(t) {
		usual := machine().Command(c.Command, c.Dialect)
		switch got := full.Command(c.Command, c.Dialect); {
		case strings.HasPrefix(usual.Reason, "hardline:vigil-"):
			expect(t, c.Command, bare.Command(c.Command, c.Dialect), "deny "+usual.Reason)
		case strings.HasPrefix(usual.Reason, "hardline:"), usual.Reason == "mode-preset:unparsable":
			expect(t, c.Command, got, string(usual.Decision)+" "+usual.Reason)
		default:
			expect(t, c.Command, got, "allow mode-preset:full-access")
		}
	}
	expect(t, "no floor", bare.Command("reboot; :(){ :|:& };:", Posix), "allow")
}

func TestReadOnly(t *testing.T) {
	c := machine()
	c.Mode = settings.ReadOnly
	for _, text := range []string{"echo x > a", "sed -i s/a/b/ a", "git commit -m x", "rm -r build", "echo x >> ~/.zshrc", "git -C /x stash drop"} {
		expect(t, text, c.Command(text, Posix), "deny mode-preset:read-only")
	}
	for _, text := range []string{"git diff > /tmp/d", "git stash list", "cp a /tmp/", "go vet ./... 2>/dev/null"} {
		expect(t, text, c.Command(text, Posix), "allow mode-preset:read-only")
	}
}

func excesses() map[string]labelled {
	repeat := strings.Repeat
	return map[string]labelled{
		"length":        {Dialect: Posix, Command: repeat("a", 1<<20)},
		"commands":      {Dialect: Posix, Command: repeat("a;", 100_000)},
		"subshells":     {Dialect: Posix, Command: repeat("( ", 200_000)},
		"substitutions": {Dialect: Posix, Command: repeat("$(", 200) + "a" + repeat(")", 200)},
		"wrappers":      {Dialect: Posix, Command: repeat("sudo ", 5000) + "a"},
		"evals":         {Dialect: Posix, Command: `a='eval "$a"; eval "$a"'; eval "$a"`},
		"doubling":      {Dialect: Posix, Command: "a=xx;" + repeat("a=$a$a;", 100)},
		"arrays":        {Dialect: Posix, Command: "a=(x);" + repeat(`a=("${a[@]}" "${a[@]}");`, 100)},
		"braces":        {Dialect: Posix, Command: "echo " + repeat("{a,b}", 30)},
		"loops":         {Dialect: Posix, Command: repeat("for a in b c d e; do ", 20) + "x" + repeat("; done", 20)},
		"blocks":        {Dialect: PowerShell, Command: repeat("{", 200_000)},
		"casts":         {Dialect: PowerShell, Command: repeat("[a]", 100_000) + "$a"},
		"methods":       {Dialect: PowerShell, Command: repeat("[a]::b(", 50_000)},
		"strings":       {Dialect: PowerShell, Command: "$a='xx';" + repeat(`$a="$a$a";`, 100)},
		"groups":        {Dialect: Cmd, Command: repeat("(", 200_000)},
		"cmd loops":     {Dialect: Cmd, Command: repeat("for %a in (b c d e) do ", 20) + "x"},
	}
}

func TestLimitsAsk(t *testing.T) {
	for name, c := range excesses() {
		expect(t, name, machine().Command(c.Command, c.Dialect), "ask mode-preset:too-complex")
	}
	for _, long := range []string{
		"cat > big.json <<'E'\n" + strings.Repeat("[({ reboot\n", 20_000) + "E",
		strings.Repeat("go vet ./a && ", 1000) + "true",
	} {
		expect(t, long, machine().Command(long, Posix), "allow")
	}
}

func TestAnArgvKeepsItsMeaning(t *testing.T) {
	for _, dialect := range []Dialect{Posix, PowerShell, Cmd} {
		words := []string{"my tool", "a; reboot", "it's", "", "x & y", "$(halt)"}
		s := script.Read(Quote(words, dialect), dialect, script.Start{Dir: "/"})
		if s.Err != nil || len(s.Commands) != 1 || s.Commands[0].Program != words[0] || !slices.Equal(s.Commands[0].Args, words[1:]) {
			t.Errorf("%s: %+v", dialect, s)
		}
	}
}

func TestOnlyATableHasBareKeysInPowerShell(t *testing.T) {
	for text, want := range map[string]string{
		"shutdown =x":                    "deny",
		"@{ a = { shutdown =x } }":       "deny",
		"@{ a = shutdown }":              "deny",
		"@{ a = (dir); shutdown = 'x' }": "allow",
	} {
		expect(t, text, machine().Command(text, PowerShell), want)
	}
}

func BenchmarkLimits(b *testing.B) {
	all := excesses()
	all["ordinary"] = labelled{Dialect: Posix, Command: "cd web && rm -rf dist && npm test 2>&1 | tail -n 20"}
	for name, c := range all {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				machine().Command(c.Command, c.Dialect)
			}
		})
	}
}

func FuzzCommand(f *testing.F) {
	for i, c := range cases(f) {
		if i%3 == 0 {
			f.Add(c.Command)
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, dialect := range []Dialect{Posix, PowerShell, Cmd} {
			if err := script.Read(text, dialect, script.Start{Dir: "/app"}).Err; errors.Is(err, script.ErrParser) {
				t.Fatalf("%s: %v", dialect, err)
			}
			v := machine().Command(text, dialect)
			if !v.decided() || !strings.Contains(v.Reason, ":") || v.Detail == "" || strings.ContainsFunc(v.Detail, unicode.IsControl) {
				t.Fatalf("%s: %+v", dialect, v)
			}
			if after := machine().Command("shutdown now\n"+text, dialect); after.Decision != settings.Deny && len(text) < 10_000 {
				t.Fatalf("%s: what follows a denied command gave %+v", dialect, after)
			}
		}
	})
}

func TestSchedulingFollowsTheMode(t *testing.T) {
	for mode, want := range map[settings.Mode]string{settings.ReadOnly: "deny mode-preset:read-only", settings.FullAccess: "allow"} {
		c := machine()
		c.Mode = mode
		expect(t, string(mode), c.Command("crontab -r", Posix), want)
	}
}

// A stricter mode never decides more loosely, and no word can break out of its quotes.
func FuzzDialect(f *testing.F) {
	dialects := []Dialect{Posix, PowerShell, Cmd}
	f.Add("a ’; halt; ’", uint8(1))
	for i, c := range cases(f) {
		if i%7 == 0 {
			f.Add(c.Command, uint8(slices.Index(dialects, c.Dialect)))
		}
	}
	f.Fuzz(func(t *testing.T, text string, which uint8) {
		dialect, c := dialects[int(which)%len(dialects)], machine()
		var looser Verdict
		for _, c.Mode = range []settings.Mode{settings.FullAccess, settings.WorkspaceWrite, settings.ReadOnly} {
			v := c.Command(text, dialect)
			if stricter(v, looser).Decision != v.Decision {
				t.Fatalf("%s: %s gives %+v, and a looser mode %+v", dialect, c.Mode, v, looser)
			}
			looser = v
		}
		quoted := Quote([]string{"tool", text}, dialect)
		if s := script.Read(quoted, dialect, script.Start{Dir: "/"}); s.Err == nil && (len(s.Commands) != 1 || s.Commands[0].Program != "tool") {
			t.Fatalf("%s: %q is read as %+v", dialect, quoted, s.Commands)
		}
	})
}
