package settings

import "time"

// Service is a program that is kept up for the executor, the checks and the auditor.
type Service struct {
	Name string `json:"name"`
	// Command and Ready are shell commands. Ready is repeated until it passes, for at most Timeout.
	Command string        `json:"command"`
	Ready   string        `json:"ready"`
	Timeout time.Duration `json:"timeout_ns"`
	// NoRestart leaves it running when the workspace changes.
	NoRestart bool `json:"no_restart,omitempty"`
}
