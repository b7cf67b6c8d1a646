package runtree

import (
	"fmt"
	"strings"

	"github.com/vigil/vigil/internal/text/clip"
)

// Caveats lists what a person should know beyond the status, whatever any model chose to say.
func (s *State) Caveats() []string {
	var caveats []string
	for _, assumption := range s.Assumptions {
		caveats = append(caveats, assumption.String())
	}
	for _, dropped := range s.Dropped {
		caveats = append(caveats, dropped.String())
	}
	for _, doubt := range s.Doubts {
		caveats = append(caveats, fmt.Sprintf("The audit in round %d was not clean (%s): %s", doubt.Round, doubt.Integrity, doubt.Summary))
	}
	for _, change := range s.Tampering {
		caveats = append(caveats, fmt.Sprintf("The workspace changed while the %s ran in round %d (%s). That was undone, and kept as checkpoint %d.",
			change.Role, change.Round, clip.Line(strings.Join(change.Paths, ", "), 200), change.Kept.N))
		if change.HeadMoved != nil {
			caveats = append(caveats, change.HeadMoved.Notice(s.ID, change.Kept.N))
		}
	}
	caveats = append(caveats, s.SetAside.caveats()...)
	if s.Unheeded != "" && s.Status == Completed {
		caveats = append(caveats, "The run completed although a Stop hook still objects: "+clip.Line(s.Unheeded, 200))
	}
	if s.Denials > 0 {
		caveats = append(caveats, fmt.Sprintf("Tool calls denied: %d. The last: %s", s.Denials, strings.Join(s.Denied, "; ")))
	}
	if len(s.Controls) > 0 {
		caveats = append(caveats, "Look at these before you next use git or vigil here, as they can run with your rights: "+strings.Join(s.Controls, ", "))
	}
	if s.Branch.SetupWarning != "" {
		caveats = append(caveats, s.Branch.SetupWarning)
	}
	if problem := s.Branch.Offered.Error; problem != "" {
		caveats = append(caveats, fmt.Sprintf("The branch %s lacks the newest work: %s", s.Source.Branch, problem))
	}
	if len(s.Skipped) > 0 {
		caveats = append(caveats, "Checkpoints leave out these paths, which are unreadable or over 1 GB: "+clip.Line(strings.Join(s.Skipped, ", "), 200))
	}
	return caveats
}

func (a Assumption) String() string {
	if a.Question == "" {
		return "Assumed: " + a.Assumed
	}
	return fmt.Sprintf("Assumed, as nobody answered \"%s\": %s", clip.Line(a.Question, 200), a.Assumed)
}

func (d Dropped) String() string {
	how := "dropped by the manager"
	if d.Waived {
		how = "waived by the operator"
	} else if d.Reworded {
		how = "reworded by the manager"
	}
	return fmt.Sprintf("%s was %s in round %d. It said: %s", d.ID, how, d.Round, d.Text)
}
