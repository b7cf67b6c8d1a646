package state

import (
	"fmt"
	"time"
)

// Checks is what the operator's checks have found.
type Checks struct {
	// Baseline is their result before any work.
	Baseline, Latest []CheckResult
	Running          bool
	// Startable holds the checks that have started once, or that the operator vouched for.
	Startable map[string]bool
	// tree is the one that Latest speaks for, and left the one that those checks left behind.
	tree, left string
}

// Failing lists the commands whose latest result is not a pass.
func (c *Checks) Failing() (commands []string) {
	for _, result := range c.Latest {
		if !result.Passed() {
			commands = append(commands, result.Command)
		}
	}
	return commands
}

// CheckResult is one run of one check.
type CheckResult struct {
	Command  string        `json:"command"`
	ExitCode int           `json:"exit_code"`
	TimedOut bool          `json:"timed_out,omitempty"`
	Took     time.Duration `json:"took_ns"`
	// Exception is the code of a crash on Windows, such as 0xC0000005.
	Exception string `json:"exception,omitempty"`
	// Output is shortened; Log is the path of a fuller copy.
	Output string `json:"output,omitempty"`
	Log    string `json:"log,omitempty"`
	// NotStarted is the shell's own complaint, when the check never ran.
	NotStarted string `json:"not_started,omitempty"`
	// InWorkspace is set when the program that could not start is one of the workspace's files.
	InWorkspace bool `json:"in_workspace,omitempty"`
}

// Passed reports whether the check ran and succeeded.
func (r CheckResult) Passed() bool { return r.ExitCode == 0 && !r.TimedOut && r.NotStarted == "" }

// Verdict says in a few words how the check went.
func (r CheckResult) Verdict() string {
	switch {
	case r.NotStarted != "":
		return "could not start (" + r.NotStarted + ")"
	case r.TimedOut:
		return "timed out after " + r.Took.Round(time.Second).String()
	case r.Exception != "":
		return "failed (exception " + r.Exception + ")"
	case r.ExitCode < 0:
		return "failed (killed by a signal)"
	case r.ExitCode > 0:
		return fmt.Sprintf("failed (exit %d)", r.ExitCode)
	}
	return "passed"
}

// ChecksStarted is written before the checks run.
type ChecksStarted struct{}

func (ChecksStarted) apply(s *State, _ time.Time) { s.Checks.Running = true }

// Checked is the result of every check, and the tree they left.
type Checked struct {
	Results []CheckResult `json:"results"`
	After   Checkpointed  `json:"after"`
}

func (e Checked) apply(s *State, _ time.Time) {
	checks := &s.Checks
	// Checks that change the tree have not tested what they leave, so they run once more. The
	// second run stands for whatever it leaves, or a check that writes a timestamp would never
	// end. So does the first of a run, which proves nothing.
	isRepeat, isFirst := checks.tree != checks.left, s.last.checks == 0
	checks.tree, checks.left = s.Checkpoints.Current.Tree, e.After.Tree
	if isRepeat || isFirst {
		checks.tree = checks.left
	}
	s.attributeChanges(e.After)
	s.Checkpoints.moveTo(e.After)
	checks.Latest, checks.Running = e.Results, false
	for _, result := range e.Results {
		if result.NotStarted == "" {
			checks.Startable[result.Command] = true
		}
	}
	if s.Round.N == 0 {
		checks.Baseline = e.Results
	}
}

// forget drops results that no longer apply.
func (c *Checks) forget() { c.Latest, c.tree, c.left = nil, "", "" }
