package state

import (
	"slices"
	"time"
)

// Checks is what the operator's checks have found.
type Checks struct {
	// Baseline is their result before any work, and FinalBaseline that of the final and hidden checks.
	Baseline, FinalBaseline, Latest []CheckResult
	Running                         bool
	// BaselineAt is when the baseline ended.
	BaselineAt time.Time
	// Closing is the latest closing proof.
	Closing *ClosingProof
	Flakes  Flakes
	Red     RedBaseline
	// Written is the newest files that checks have been seen to write as their output.
	Written []string
	// Proposed is the manager's checks that have yet to be tried, and Refused the newest that were of no use.
	Proposed []string
	Refused  []RefusedCheck
	// Startable holds the checks that have started once, or that the operator vouched for.
	Startable map[string]bool
	// tree is the one that Latest speaks for, and left the one that those checks left behind.
	tree, left string
}

// Failing lists the commands whose latest result stands in the way of a proof.
func (c *Checks) Failing() (commands []string) {
	for _, result := range c.Latest {
		if !result.Counts() {
			commands = append(commands, result.Command)
		}
	}
	return commands
}

// ChecksStarted is written before the checks run.
type ChecksStarted struct{}

func (ChecksStarted) apply(s *State, _ time.Time) { s.Checks.Running = true }

// Checked is the result of every check, and the tree they left.
type Checked struct {
	Results []CheckResult `json:"results"`
	// Final is the final and hidden checks, at the baseline.
	Final []CheckResult `json:"final,omitempty"`
	Aftermath
}

// Aftermath is the workspace as the operator's commands left it.
type Aftermath struct {
	After Checkpointed `json:"after"`
	// Written is the files in After that they wrote as their output.
	Written []string `json:"written,omitempty"`
}

func (s *State) takeAftermath(e Aftermath) {
	for _, name := range e.Written {
		if !slices.Contains(s.Checks.Written, name) {
			s.Checks.Written = appendBounded(s.Checks.Written, name, MaxWritten)
		}
	}
	s.attributeChanges(e.After)
	s.keepOutsideChanges(e.After)
	s.moveTo(e.After)
}

func (e Checked) apply(s *State, at time.Time) {
	checks := &s.Checks
	checks.Flakes.note(s.Checkpoints.Current.Tree, e.Results)
	// Checks that change the tree have not tested what they leave, so they run once more. The
	// second run stands for whatever it leaves, or a check that writes a timestamp would never
	// end. So does the first of a run, which proves nothing.
	isRepeat, isFirst := checks.tree != checks.left, s.last.checks == 0 || (s.Branch.Rebase != nil && s.AtBaseline())
	checks.tree, checks.left = s.Checkpoints.Current.Tree, e.After.Tree
	if isRepeat || isFirst {
		checks.tree = checks.left
	}
	s.takeAftermath(e.Aftermath)
	if s.AtBaseline() && s.Parent != nil {
		checks.Red.inherited = nil
		for _, result := range Failing(e.Results) {
			checks.Red.inherited = append(checks.Red.inherited, result.Command)
		}
	}
	checks.Latest, checks.Running = checks.Red.excuse(e.Results), false
	if !s.Diverged() && len(s.Accepted.Pending) == 0 && !s.Accepted.carried {
		s.Accepted.results, s.Accepted.judged = checks.Latest, checks.tree
	}
	for _, result := range slices.Concat(e.Results, e.Final) {
		if result.NotStarted == "" {
			checks.Startable[result.Command] = true
		}
	}
	if s.AtBaseline() {
		checks.Baseline, checks.FinalBaseline, checks.BaselineAt = e.Results, e.Final, at
	}
}

// forget drops results that no longer apply.
func (c *Checks) forget() {
	c.Latest, c.tree, c.left = nil, "", ""
	c.forgetClosing()
}

func (c *Checks) forgetClosing() { c.Closing, c.Flakes.seen = nil, nil }

// MaxWritten is how many of the checks' output files are remembered.
const MaxWritten = 200
