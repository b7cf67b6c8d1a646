package operator

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/vigil/vigil/harness/config/machine"
	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/runtree"
	"github.com/vigil/vigil/runtree/view"
	"github.com/vigil/vigil/supervisor"
)

// Answer is what a person says at a gate, exactly as they said it.
type Answer struct {
	// ID is the command's id, if the caller needs to choose it.
	ID string
	// Gate is the one that is meant. Empty means the open one, which some kinds do not accept.
	Gate string
	// Text may be words, yes or no, or a choice's number from 1. Choice counts from 0.
	Text   string
	Choice *int
	Deny   bool
	// Always approves a tool call for the rest of the run. Again has a check's gate only look again.
	Always, Again bool
	// Typed means that Text was typed at the gate, under a prompt that said what words would do there.
	Typed bool
}

// Effect is what an answer came to.
type Effect int

// The effects.
const (
	// Passed means that the gate is closed, and the run goes on.
	Passed Effect = iota
	// CallRefused means that the run goes on without the tool call.
	CallRefused
	// RunStopped means that the answer was no, which ends the run.
	RunStopped
	// Instructed means that the words were sent as an instruction.
	Instructed
)

// Answer reads an answer and delivers it. Nothing else decides what an answer means.
func (o Operator) Answer(ctx context.Context, run *runtree.Run, answer Answer) (Effect, error) {
	seen, err := run.Observe()
	if err != nil {
		return Passed, err
	}
	command, err := answer.read(seen.State)
	if err == nil {
		command, err = o.prepare(run, seen.Settings, command)
	}
	// An approval is for the agent that asked, so like a denial it never starts a run that is down.
	switch {
	case err != nil:
		return Passed, err
	case command.Verb == state.Tell:
		return Instructed, o.instruct(ctx, run, seen.State, command)
	case command.Deny && seen.AtToolGate():
		return CallRefused, o.Spawner.Send(ctx, run, command)
	case command.Deny:
		return RunStopped, o.Spawner.Send(ctx, run, command)
	case seen.AtToolGate():
		return Passed, o.Spawner.Send(ctx, run, command)
	case seen.Gates.Open.Kind == state.EnvironmentGate && !run.Foreign():
		accepted, err := machine.Rebind(seen.Settings, o.Registry, o.Env)
		if err != nil {
			return Passed, invalid(err)
		}
		command.Settings = &accepted
	}
	return Passed, o.proceed(ctx, run, seen, command)
}

// read turns an answer into a command, by the rules of the open gate.
func (a Answer) read(s *state.State) (state.Command, error) {
	command, gate := state.Command{ID: a.ID, Verb: state.Answer, Gate: a.Gate, Text: a.Text, Deny: a.Deny}, s.Gates.Open
	if gate == nil || a.Gate != "" && a.Gate != gate.ID {
		return command, &supervisor.RefusedError{Reason: s.Consider(command).Refused}
	}
	form := view.FormOf(s.ID, gate)
	if form.MustBeNamed && a.Gate == "" {
		return command, invalidf("name the gate, so that no other command can be approved by mistake: vigil answer %s --gate %s yes (or no)", s.ID, gate.ID)
	}
	if (a.Always && (form.Always == "" || a.Deny)) || (a.Again && form.Again == "") {
		return command, invalidf("%s only approves a tool call, and %s is only for a check that cannot start", option("always"), option("again"))
	}
	command.Gate, command.Always, command.TryNow = gate.ID, a.Always, a.Again
	var err error
	if command.Text, err = a.words(gate.Choices); err != nil {
		return command, err
	}
	if form.Words != view.WordsAnswer {
		switch word := strings.ToLower(strings.TrimRight(strings.TrimSpace(command.Text), ".!")); {
		case form.MeansYes(word):
			command.Text = ""
		case word == "n" || word == "no":
			command.Text, command.Deny = "", true
		}
	}
	hasWords := strings.TrimSpace(command.Text) != ""
	switch {
	case command.Deny, form.Words == view.WordsGuide, hasWords == (form.Words == view.WordsAnswer):
	case a.Typed && form.Words == view.WordsRefuse:
		command.Deny = true
	case a.Typed && form.Words == view.WordsInstruct:
		command.Verb, command.Gate = state.Tell, ""
	default:
		return command, invalidf("%s", form.WordsError)
	}
	return command, nil
}

// words is the choice that the answer picks, and otherwise its text.
func (a Answer) words(choices []string) (string, error) {
	if a.Choice != nil {
		if *a.Choice < 0 || *a.Choice >= len(choices) || a.Text != "" {
			return "", invalidf("choice counts the gate's %d choices from 0, and does not go with text", len(choices))
		}
		return choices[*a.Choice], nil
	}
	n, notNumber := strconv.Atoi(strings.TrimSpace(a.Text))
	// Among choices that begin with a digit, a bare number may be meant as itself.
	numbered := slices.ContainsFunc(choices, func(choice string) bool { return strings.IndexAny(choice, "0123456789") == 0 })
	picks := notNumber == nil && len(choices) > 0 && !numbered
	switch {
	case picks && n >= 1 && n <= len(choices):
		return choices[n-1], nil
	case picks && !a.Deny:
		return "", invalidf("there is no choice %d; give a number from 1 to %d, or answer in words, as in \"use %[1]d\"", n, len(choices))
	}
	return a.Text, nil
}
