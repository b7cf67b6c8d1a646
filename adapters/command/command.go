// Package command drives any program that reads a prompt on standard input,
// prints its answer and exits 0. Only that exit proves success, and an answer
// is never searched for errors.
package command

import (
	"fmt"
	"strings"

	"github.com/vigil/vigil/adapters"
	"github.com/vigil/vigil/adapters/internal/diagnose"
	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/text/clip"
)

type adapter struct{}

// New returns the adapter for a program that the user names.
func New() adapters.Adapter { return adapter{} }

func (adapter) Traits() adapters.Traits { return adapters.Traits{Name: "command"} }

// Bill can only take the user's word.
func (adapter) Bill(agent settings.Agent, model string, _ map[string]string) adapters.Bill {
	return adapters.Bill{Payer: agent.Billing, Model: model}
}

// Launch ignores access, MCP servers and isolation: there is no way to convey them.
func (adapter) Launch(req adapters.Request) (adapters.Launch, error) {
	env := map[string]string{}
	for name, value := range map[string]string{
		"VIGIL_AGENT_MODEL":    req.Model,
		"VIGIL_AGENT_EFFORT":   req.Effort,
		"VIGIL_AGENT_BASE_URL": req.Agent.BaseURL,
	} {
		if value != "" {
			env[name] = value
		}
	}
	return adapters.Launch{Env: env, Stdin: req.Prompt}, nil
}

func (adapter) NewDecoder() adapters.Decoder { return newDecoder() }

const (
	// The tail is the larger part because a verdict comes last.
	headSize = 1 << 20
	tailSize = 3 << 20
	// Longer output than this is the agent talking, not the program complaining.
	maxErrorText = 500
)

type decoder struct{ stdout clip.Buffer }

func newDecoder() *decoder { return &decoder{clip.Buffer{Head: headSize, Tail: tailSize}} }

func (d *decoder) Line(line []byte) []episode.Step {
	_, _ = d.stdout.Write(line)
	_, _ = d.stdout.Write([]byte{'\n'})
	text := strings.ToValidUTF8(string(line), "\uFFFD")
	if strings.TrimSpace(text) == "" {
		return nil
	}
	return []episode.Step{{Kind: episode.Text, Text: text}}
}

func (d *decoder) output() string {
	return strings.ToValidUTF8(strings.TrimRight(d.stdout.String(), "\r\n"), "\uFFFD")
}

// Done is never true: nothing in the output marks its end.
func (*decoder) Done() bool { return false }

func (d *decoder) Outcome(exit adapters.Exit) episode.Outcome {
	switch {
	case exit.Unknown:
		return episode.Outcome{Failure: &episode.Failure{Kind: episode.Other, Message: "the command was not seen to exit, so its answer may be incomplete"}}
	case exit.Code == 0:
		return diagnose.Answered(d.output(), episode.Usage{})
	case strings.TrimSpace(exit.Stderr) == "" && d.stdout.Size() <= maxErrorText:
		exit.Stderr = d.output()
	}
	failure := diagnose.NoResult(exit)
	if failure.Kind == episode.Other && failure.Cause == "" && strings.TrimSpace(exit.Stderr) != "" {
		failure.Message = diagnose.Message(fmt.Sprintf("exit code %d: %s", exit.Code, failure.Message))
	}
	return episode.Outcome{Failure: failure}
}
