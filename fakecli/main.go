package fakecli

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strings"
	"time"
)

// printer writes an episode the way one CLI does.
type printer interface {
	// open reads the prompt, and whatever else the arguments say.
	open(stdin io.Reader) (prompt string, err error)
	start(prompt string)
	say(text string)
	called(ToolCall, Step)
	returned(ToolCall, Step, toolOutput)
	// answer and fail end the output and return the exit code.
	answer(text string) int
	fail(Fault) int
}

type format struct {
	version    string
	tools      Dialect
	newPrinter func(*session) printer
}

var formats = map[string]format{
	"claude":   {claudeVersion + " (Claude Code)", ClaudeTools, func(s *session) printer { return &claudeCLI{session: s} }},
	"codex":    {"codex-cli 0.177.3", CodexTools, func(s *session) printer { return &codexCLI{session: s} }},
	"dsh":      {"0.1.0-rc.8", DshTools, func(s *session) printer { return &dshCLI{session: s} }},
	"gemini":   {"0.72.0", GeminiTools, func(s *session) printer { return &geminiCLI{session: s} }},
	"opencode": {"1.19.5", OpenCodeTools, func(s *session) printer { return &opencodeCLI{session: s} }},
	"command":  {"1.0.0", ClaudeTools, func(s *session) printer { return commandCLI{s} }},
}

// session is the state of one fake CLI process.
type session struct {
	*Player
	args           []string
	stdout, stderr io.Writer
	id             string
	began          time.Time
	// budget is the cost at which to stop; zero is no limit.
	budget float64

	rule Rule
	// turn counts from 1. Current is its usage, which total includes.
	turn           int
	current, total Usage
}

// overBudget is the fault that a session plays when its budget is spent.
const overBudget FaultKind = "over_budget"

// Main runs a fake agent CLI and returns its exit code. The arguments are a
// format (claude, codex, dsh, gemini, opencode or command), the path of a Script
// in JSON, and then those that the real CLI would get.
//
// The steps really happen, in the working directory, whatever tools the
// arguments allow, unless a hook denies them. A mistake in the script or the
// arguments gives exit code 2.
func Main(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	code, err := run(args, stdin, stdout, stderr)
	if err != nil {
		fmt.Fprintln(stderr, "fakecli:", err)
		return 2
	}
	return code
}

func run(args []string, stdin io.Reader, stdout, stderr io.Writer) (int, error) {
	if len(args) < 2 {
		return 0, errors.New("usage: FORMAT SCRIPT.json [ARGUMENT]")
	}
	format, known := formats[args[0]]
	if !known {
		return 0, fmt.Errorf("unknown format %q; use claude, codex, dsh, gemini, opencode or command", args[0])
	}
	if slices.Contains(args[2:], "--version") {
		_, err := fmt.Fprintln(stdout, format.version)
		return 0, err
	}
	script, err := load(args[1])
	if err != nil {
		return 0, fmt.Errorf("script %s: %w", args[1], err)
	}
	if script.Workspace, err = os.Getwd(); err != nil {
		return 0, err
	}
	s := &session{Player: NewPlayer(script), args: args[2:], stdout: stdout, stderr: stderr, id: rand.Text(), began: time.Now()}
	out := format.newPrinter(s)
	prompt, err := out.open(stdin)
	if err != nil {
		return 0, err
	}
	index, err := s.Pick(prompt, func(Rule) bool { return true })
	if err = errors.Join(err, s.logStart(index, prompt)); err != nil {
		return 0, err
	}
	s.rule = s.Rules[index]
	out.start(prompt)
	code := s.play(out, format.tools)
	return code, s.logFinish()
}

func load(path string) (Script, error) {
	var script Script
	file, err := os.Open(path)
	if err != nil {
		return script, err
	}
	defer file.Close()
	decoder := json.NewDecoder(file)
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&script); err != nil {
		return script, err
	}
	if script.Dir == "" && slices.ContainsFunc(script.Rules, func(r Rule) bool { return r.Times > 0 }) {
		return script, errors.New(`a rule has "times", so set "dir" to a place to count its uses`)
	}
	return script, script.Check()
}

func (s *session) play(out printer, tools Dialect) int {
	spent := func() bool { return s.budget > 0 && s.total.Cost >= s.budget }
	for i, turn := range s.rule.Turns() {
		s.turn, s.current, s.total = i+1, turn.Usage, s.total.plus(turn.Usage)
		for _, step := range turn.Steps {
			_ = s.Wait(context.Background(), step)
			if step.Say != "" {
				out.say(step.Say)
			}
		}
		if turn.Action == nil {
			break
		}
		call := tools.Call(*turn.Action)
		call.ID = fmt.Sprint("call_", s.turn)
		out.called(call, *turn.Action)
		if spent() {
			return out.fail(Fault{Kind: overBudget})
		}
		out.returned(call, *turn.Action, s.attempt(out, call, *turn.Action))
	}
	switch fault := s.rule.Fault; {
	case fault == nil && spent():
		out.say(s.rule.Answer)
		return out.fail(Fault{Kind: overBudget})
	case fault == nil:
		return out.answer(s.rule.Answer)
	case fault.Kind == Crash:
		killSelf()
	case fault.Kind != Hang:
		return out.fail(*fault)
	}
	for {
		time.Sleep(math.MaxInt64)
	}
}

func killSelf() {
	self, err := os.FindProcess(os.Getpid())
	if err == nil {
		err = self.Kill()
	}
	if err != nil {
		panic(err)
	}
}

// print writes one JSON record in one write, so that no kill can split a short one.
func (s *session) print(template string, values ...any) {
	fmt.Fprintf(s.stdout, "%s\n", JSONf(template, values...))
}

// flag returns the value of the first of these options that was given.
func (s *session) flag(names ...string) string {
	for i, arg := range s.args {
		name, value, joined := strings.Cut(arg, "=")
		switch {
		case !slices.Contains(names, name):
		case joined:
			return value
		case i+1 < len(s.args):
			return s.args[i+1]
		}
	}
	return ""
}

func (s *session) model(fallback string) string { return cmp.Or(s.flag("--model", "-m"), fallback) }

func (s *session) open(stdin io.Reader) (string, error) {
	prompt, err := io.ReadAll(stdin)
	if err == nil && strings.TrimSpace(string(prompt)) == "" {
		err = errors.New("no prompt on the standard input")
	}
	return string(prompt), err
}

func timestamp() string { return time.Now().UTC().Format("2006-01-02T15:04:05.000Z") }
