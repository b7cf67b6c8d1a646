package gemini

import (
	"crypto/rand"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/vigil/vigil/adapters/internal/validate"
	"github.com/vigil/vigil/internal/sys/shell"
)

type hooks struct {
	SessionStart, BeforeTool []hookGroup
}

// hookGroup has no matcher, and so matches everything.
type hookGroup struct {
	Hooks []hookCommand `json:"hooks"`
}

type hookCommand struct {
	Type         string            `json:"type"`
	Command      string            `json:"command"`
	Milliseconds int64             `json:"timeout"`
	Env          map[string]string `json:"env"`
}

const (
	permit    = `{"decision":"allow"}`
	killed    = `{"decision":"deny","reason":"the hook was killed, so this call is denied"}`
	undecided = "the hook gave no decision, so this call is denied"
)

func (adapter) Permit() string { return permit }

// askScript turns everything but a timely permit into a denial, as the CLI lets a
// call run after a crash, a timeout or any JSON that is no denial. It reads stderr
// only when stdout is empty, so the first line covers the death of the script itself.
const askScript = `echo '` + killed + `' >&2
exec 2>/dev/null 3<&0
answer=
IFS= read -r -d '' -t %d answer < <(exec 2>&1; %s <&3 && printf ' and exit 0')
if [ "$answer" = '` + permit + ` and exit 0' ]; then echo '` + permit + `'; exit 0; fi
[ -n "$answer" ] || answer='` + undecided + `'
printf 'vigil: %%s' "$answer"
exit 2`

// askInPowerShell is askScript for Windows. The hook keeps its own time there.
func askInPowerShell(argv []string) string {
	return strings.Join([]string{
		`[Console]::Error.WriteLine('` + killed + `')`, shell.UTF8Output, `$global:LASTEXITCODE = 2`,
		`$answer = try { (` + shell.PowerShellInvocation(argv) + ` 2>&1 | ForEach-Object { [string]$_ }) -join ' ' } catch { [string]$_ }`,
		`if ($LASTEXITCODE -eq 0 -and $answer -ceq '` + permit + `') { [Console]::Out.Write($answer); exit 0 }`,
		`if (-not $answer) { $answer = '` + undecided + `' }`,
		`[Console]::Out.Write('vigil: ' + $answer)`, `exit 2`,
	}, "; ")
}

func (p *plan) addHook() error {
	hook := p.req.Hook
	if err := validate.Hook(hook); hook == nil || err != nil {
		return err
	}
	// The CLI starts bash, which must neither be nor read a file that the agent can write.
	env := map[string]string{"PATH": literal(strings.TrimSuffix("/usr/bin:/bin:"+p.req.Env["PATH"], ":")), "BASH_ENV": "", "SHLVL": "1"}
	declare := func(script string) []hookGroup {
		// The CLI's own limit would allow the call, so it is the longest that its timer takes.
		return []hookGroup{{[]hookCommand{{Type: "command", Command: literal(script), Milliseconds: math.MaxInt32, Env: env}}}}
	}
	seconds := (hook.Timeout + time.Second - 1) / time.Second
	p.settings.HookSystem.Enabled = true
	loaded, ask := "exec "+shellWords(hook.Loaded), fmt.Sprintf(askScript, seconds, shellWords(hook.Argv))
	if p.req.OnWindows() {
		loaded, ask, env = shell.PowerShellInvocation(hook.Loaded), askInPowerShell(hook.Argv), map[string]string{}
	}
	p.settings.Hooks = &hooks{SessionStart: declare(loaded), BeforeTool: declare(ask)}
	p.Args = append(p.Args, "--session-id="+newHookedSession())
	return nil
}

// inQuotes also breaks the word after a dollar sign, or the CLI would fill in $GEMINI_CWD and its like.
var inQuotes = strings.NewReplacer("'", `'\''`, "$", "$''")

func shellWords(argv []string) string {
	var words []string
	for _, arg := range argv {
		words = append(words, "'"+inQuotes.Replace(arg)+"'")
	}
	return strings.Join(words, " ")
}

// hookedSession starts the id of a session that was given a hook, which is how its decoder knows.
const hookedSession = "76696769-6c00-4000-8000-"

func newHookedSession() string {
	var ending [6]byte
	_, _ = rand.Read(ending[:]) // it never fails
	return fmt.Sprintf("%s%x", hookedSession, ending)
}
