package core_test

import (
	"cmp"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/vigil/vigil/harness/internal/core"
	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/runtree/view"
)

var update = flag.Bool("update", false, "rewrite the indented lines of the transcripts")

// A transcript's plain lines are what the world does, and its indented lines
// what the core does in return. An "expect" line is never rewritten.
func TestTranscripts(t *testing.T) {
	files, err := filepath.Glob("testdata/*.txt")
	if err != nil || len(files) == 0 {
		t.Fatalf("no transcripts: %v", err)
	}
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			want, err := os.ReadFile(file)
			if err != nil {
				t.Fatal(err)
			}
			got := replay(t, string(want))
			if *update {
				if err := os.WriteFile(file, []byte(got), 0o644); err != nil {
					t.Fatal(err)
				}
			} else if got != string(want) {
				t.Errorf("the core now gives this; -update rewrites the file:\n%s", got)
			}
		})
	}
}

func replay(t *testing.T, transcript string) string {
	var out strings.Builder
	p := &player{T: t}
	for line := range strings.Lines(transcript) {
		if p.line++; strings.HasPrefix(line, "  ") {
			continue
		}
		out.WriteString(line)
		words := strings.Fields(line)
		if len(words) == 0 || words[0] == "#" {
			continue
		}
		if p.play(words[0], words[1:]) && p.state.Episodes.Open == nil && !p.run() {
			t.Fatalf("line %d: the core goes round in circles", p.line)
		}
		for _, said := range p.said {
			out.WriteString("  " + said + "\n")
		}
		p.said = nil
	}
	return out.String()
}

type player struct {
	*testing.T
	*sim
	line int
	// options are a line's key:value words.
	options map[string]string
}

// play reports whether the core gets a turn.
func (p *player) play(verb string, words []string) bool {
	p.options = map[string]string{}
	words = slices.DeleteFunc(words, func(word string) bool {
		key, value, isOption := strings.Cut(word, ":")
		if isOption {
			p.options[key] = value
		}
		return isOption
	})
	switch verb {
	case "start":
		p.sim = newSim(p.settle(baseSettings()))
		p.state.NoWait = p.has("no-wait")
		if p.has("worktree") {
			p.state.Source, p.state.Settings.Setup = &state.Source{Worktree: true, Base: "base"}, "prepare"
		}
		p.arrange()
	case "given":
		p.arrange()
		return false
	case "manager", "executor", "auditor", "reporter":
		p.reply(episode.Role(verb), words)
	case "sleep":
		sleep, _ := p.waitingOn.(core.Sleep)
		if sleep.Until.IsZero() {
			p.Fatalf("line %d: nothing to sleep until", p.line)
		}
		p.world.Now = sleep.Until
	case "restore":
		p.tree = p.state.Checkpoints.Origin.Tree
		p.record(state.Restored{Kept: p.state.Checkpoints.Current, To: p.state.Checkpoints.Origin})
	case "crash":
		p.record(state.WorkerStarted{})
		if p.state.Episodes.Open != nil {
			p.run()
			return false
		}
	case "expect":
		p.expect(words[0])
		return false
	default:
		command := state.Command{Verb: state.Verb(verb), Text: strings.Join(words, " "), Deny: p.has("deny")}
		if verb == "resume" && len(p.options) > 0 {
			command.Settings = new(p.settle(p.state.Settings))
		}
		p.command(command)
	}
	return true
}

func (p *player) has(key string) bool { return p.options[key] != "" }

func (p *player) number(key string) float64 {
	value, err := strconv.ParseFloat(cmp.Or(p.options[key], "0"), 64)
	if err != nil {
		p.Fatalf("line %d: %v", p.line, err)
	}
	return value
}

func (p *player) span(key string) time.Duration {
	value, err := time.ParseDuration(cmp.Or(p.options[key], "0"))
	if err != nil {
		p.Fatalf("line %d: %v", p.line, err)
	}
	return value
}

func (p *player) settle(s settings.Settings) settings.Settings {
	if p.has("check") {
		s.Checks = []string{p.options["check"]}
	}
	if p.has("minimize") {
		s.Metric.Command = "bench"
	}
	if p.has("target") {
		s.Metric.Target = new(p.number("target"))
	}
	if p.has("hook") {
		s.Hooks = []settings.Hook{{Event: settings.HookEvent(p.options["hook"])}}
	}
	if p.has("service") {
		s.Services = []settings.Service{{Name: "web"}}
	}
	s.Screenshot = s.Screenshot || p.has("screenshot")
	if p.has("attempts") {
		s.Retry.MaxAttempts = int(p.number("attempts"))
	}
	if p.has("until") {
		s.Budget.Until = bedtime.Add(p.span("until"))
	}
	s.Budget.Rounds = cmp.Or(int(p.number("rounds")), s.Budget.Rounds)
	s.Budget.CostUSD = cmp.Or(p.number("max-cost"), s.Budget.CostUSD)
	s.Budget.DailyUSD = cmp.Or(p.number("max-daily-cost"), s.Budget.DailyUSD)
	if p.has("login") {
		s.Agents = map[string]settings.Agent{"main": {Payer: settings.Subscription}}
	}
	s.Budget.Tokens = cmp.Or(int64(p.number("max-tokens")), s.Budget.Tokens)
	s.Budget.Duration = cmp.Or(p.span("duration"), s.Budget.Duration)
	s.Retry.MaxTotal = cmp.Or(p.span("max-total"), s.Retry.MaxTotal)
	s.ConfirmCompletion = s.ConfirmCompletion || p.has("confirm")
	s.Retry.AllowOverage = s.Retry.AllowOverage || p.has("allow-overage")
	s.Sandbox.AuditReadOnly = s.Sandbox.AuditReadOnly || p.has("read-only-audit")
	s.Roles = maps.Clone(s.Roles)
	for name, role := range s.Roles {
		if role.Agent = cmp.Or(p.options["agent"], role.Agent); p.has("fallback") {
			role.Fallback = []settings.Choice{{Agent: p.options["fallback"]}}
		}
		if p.has("escalate") && name == episode.Executor {
			role.EscalateTo = &settings.Choice{Agent: p.options["escalate"]}
		}
		s.Roles[name] = role
	}
	return s
}

func (p *player) arrange() {
	if p.has("checks") {
		p.checkResult = map[string]state.CheckResult{
			"fail": {ExitCode: 1}, "old": {ExitCode: 1, AsBefore: true}, "no-program": {ExitCode: 127, NotStarted: "no program"},
			"no-script": {ExitCode: 127, NotStarted: "no script", InWorkspace: true},
		}[p.options["checks"]]
	}
	if p.has("service") {
		mood := p.options["service"]
		p.serviceDown, p.serviceWrites = mood == "down", mood == "writes"
	}
	if p.has("closing") {
		p.closing = p.options["closing"]
	}
	if p.has("elsewhere") {
		p.world.SpentElsewhere = p.number("elsewhere")
	}
	if p.has("secret") {
		p.secret = p.options["secret"] == "yes"
	}
	if p.has("branch") {
		p.switched = p.options["branch"] != "main"
	}
	if p.has("drift") {
		p.world.Drift = map[string][]string{"yes": {"a secret is missing"}}[p.options["drift"]]
	}
	if p.has("edit") {
		p.edit()
	}
	if p.has("number") {
		p.numbers[p.tree] = p.number("number")
	}
	if p.has("failure") {
		p.checkResult = state.CheckResult{ExitCode: 1, Signature: p.options["failure"]}
	}
	p.objects = p.objects || p.has("objects")
	p.checksEdit += int(p.number("checks-edit"))
	p.scansFail += int(p.number("scans-fail"))
	p.world.Now = p.world.Now.Add(p.span("after"))
}

func (p *player) reply(role episode.Role, words []string) {
	if p.state.Episodes.Open == nil || p.state.Episodes.Open.Role != role {
		p.Fatalf("line %d: the %s is not running; the core is at %#v", p.line, role, p.waitingOn)
	}
	p.arrange()
	ended := state.EpisodeEnded{
		Text: strings.Join(words, " "), Cut: p.has("cut"), Disturbed: p.has("edit"),
		Usage: episode.Usage{CostUSD: new(p.number("cost")), InputTokens: int64(p.number("tokens"))},
	}
	switch {
	case p.has("fail"):
		ended.Failure = &episode.Failure{Kind: episode.FailureKind(p.options["fail"]), Cause: episode.Cause(p.options["cause"]), RetryAfter: p.span("retry-after"), ResetIsHint: p.has("hint")}
		if p.has("reset") {
			ended.Failure.ResetAt = p.world.Now.Add(p.span("reset"))
		}
	case p.has("overage"):
		ended.Overage = &episode.Overage{ResetAt: p.world.Now.Add(p.span("overage"))}
	}
	if len(words) > 0 && role == episode.Manager {
		ended.Text = planText(words[0], words[1:]...)
	} else if len(words) > 0 && role == episode.Auditor {
		ended.Text = auditText(words[0], cmp.Or(p.options["integrity"], "clean"), cmp.Or(p.options["contract"], "aligned"), words[1:]...)
	}
	for key, value := range map[string]string{
		"then": "[" + strings.Repeat(`"later",`, int(p.number("then"))) + "]", "revert": "true", "reply": `"Done."`, "add": `["` + p.options["add"] + `"]`,
	} {
		if p.has(key) {
			ended.Text = withKeys(ended.Text, fmt.Sprintf("%q: %s,", strings.Replace(key, "add", "checks", 1), value))
		}
	}
	p.finish(ended)
}

func (p *player) expect(status string) {
	got := map[string]string{"status": string(p.state.Status), "round": fmt.Sprint(p.state.Round.N), "met": fmt.Sprint(p.state.Contract.MetCount()),
		"tree": p.tree, "caveats": fmt.Sprint(len(view.Caveats(p.state))), "failure": "none",
		"episodes": fmt.Sprint(p.state.Episodes.Count), "best": fmt.Sprint(p.state.Best().N), "branch": p.state.Branch.Tip.Checkpoint.Tree,
		"number": fmt.Sprint(p.state.Metric.Best.Value), "trials": fmt.Sprint(len(p.state.Metric.Trials)), "checks": fmt.Sprint(len(p.state.Settings.Checks)),
	}
	if gate := p.state.Gates.Open; gate != nil {
		got["gate"] = string(gate.Kind)
	}
	if failure := p.state.Failure(); failure != nil {
		got["failure"] = string(failure.Kind)
	}
	if open := p.state.Episodes.Open; open != nil {
		got["playing"] = open.Agent
	}
	p.options["status"] = status
	for key, want := range p.options {
		if got[key] != want {
			p.Errorf("line %d: %s is %s, want %s", p.line, key, got[key], want)
		}
	}
}
