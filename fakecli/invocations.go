package fakecli

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Invocation is one start of a fake CLI.
type Invocation struct {
	Role  string `json:"role,omitempty"`
	Round int    `json:"round,omitempty"`
	PID   int    `json:"pid"`
	// Rule is the index of the rule that played, or -1 if none matched.
	Rule   int    `json:"rule"`
	Prompt string `json:"prompt,omitempty"`
	// Args are those meant for the real CLI.
	Args []string `json:"args,omitempty"`
	// Finished is set just after the last of the output, answer or failure, is written.
	Finished bool `json:"finished,omitempty"`
}

// logLine records the start of an invocation or, with Finished set, its end.
type logLine struct {
	ID string `json:"id"`
	Invocation
}

const invocationLog = "calls.jsonl"

// Invocations returns the invocations logged under a Script's Dir, in the order they
// began. It may be called while fake CLIs are running.
func Invocations(dir string) ([]Invocation, error) {
	data, err := os.ReadFile(filepath.Join(dir, invocationLog))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var invocations []Invocation
	position := map[string]int{}
	for text := range bytes.Lines(data) {
		var line logLine
		if json.Unmarshal(text, &line) != nil {
			continue // Cut short by a kill, or still being written.
		}
		if at, begun := position[line.ID]; begun {
			invocations[at].Finished = true
		} else {
			position[line.ID] = len(invocations)
			invocations = append(invocations, line.Invocation)
		}
	}
	return invocations, nil
}

func (s *session) logStart(rule int, prompt string) error {
	role, round := roleAndRound(prompt)
	return s.log(Invocation{Role: role, Round: round, Rule: rule, Prompt: prompt, Args: s.args})
}

func (s *session) logFinish() error { return s.log(Invocation{Finished: true}) }

func (s *session) log(invocation Invocation) error {
	if s.Dir == "" {
		return nil
	}
	if err := os.MkdirAll(s.Dir, 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(filepath.Join(s.Dir, invocationLog), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	invocation.PID = os.Getpid()
	// The newline comes first, to close a line that a kill cut short.
	_, err = fmt.Fprintf(file, "\n%s", JSONf(`%s`, logLine{s.id, invocation}))
	return errors.Join(err, file.Close())
}
