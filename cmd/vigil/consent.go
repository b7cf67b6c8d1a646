package main

import (
	"slices"
	"strings"

	"github.com/vigil/vigil/runtree"
)

// readConsent takes a bare yes or no for what it says, unless the gate wants it as words.
func readConsent(gate *runtree.Gate, command runtree.Command) runtree.Command {
	if gate.Kind == runtree.QuestionGate || slices.Contains(gate.Choices, command.Text) {
		return command
	}
	switch strings.ToLower(strings.TrimRight(command.Text, ".!")) {
	case "y", "yes":
		command.Text = ""
	case "n", "no":
		command.Text, command.Deny = "", true
	}
	return command
}

// vetConsent refuses words where they would approve, as they may well say the opposite.
func vetConsent(id string, gate *runtree.Gate, command runtree.Command) error {
	switch {
	case command.Text == "" || command.Deny:
	case gate.Kind == runtree.ToolGate:
		return usagef("words do not approve a tool call. To let it run: vigil answer %s --gate %s yes. To refuse it and say why, add --deny", id, gate.ID)
	case gate.Kind == runtree.ConfirmGate:
		return usagef("words do not confirm a run. To complete it: vigil answer %s yes. To ask for more: vigil tell %[1]s TEXT", id)
	}
	return nil
}
