package awake

import (
	"errors"

	"github.com/vigil/vigil/internal/text/match"
)

var noLogind = match.Regexp(`Failed to connect to .*bus|not been booted with systemd|login1.* (not provided|not found|masked)`)

func systemTool(why string) tool {
	inhibit := func(what string) []string {
		return []string{"--what=" + what, "--who=vigil", "--why=" + why, "--mode=block"}
	}
	return tool{
		name: "systemd-inhibit",
		// Blocking sleep is often refused outside a local login, where idle is not.
		attempts: [][]string{inhibit("sleep:idle"), inhibit("idle")},
		hopeless: func(complaint string) error {
			if noLogind().MatchString(complaint) {
				return errors.New("systemd-logind is not running")
			}
			return nil
		},
		patience: patience,
	}
}
