package console

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/runtree"
	"github.com/vigil/vigil/runtree/view"
)

func (s *Screen) openingBranch(spec state.Spec) {
	if source := spec.Source; spec.InWorktree() {
		from := fmt.Sprintf("commit %.12s", source.Base)
		if source.BaseRun != "" {
			from = "the proven commit of run " + source.BaseRun
		}
		s.Say(view.Plain, "Branch: %s in %s, from %s. Your checkout is not touched.", source.Branch, source.Repository, from)
	}
	if spec.Settings.Parallel > 0 {
		s.Say(view.Plain, "The manager may split the task. Its parts then run %d at a time, within one budget.", spec.Settings.Parallel)
	}
	if spec.Settings.Attempts > 1 {
		s.Say(view.Plain, "A step that fails twice is tried %d times side by side.", spec.Settings.Attempts)
	}
	if spec.Settings.Setup != "" {
		s.Say(view.Plain, "Setup: %s", spec.Settings.Setup)
	}
}

// branchStatus says where a worktree run's work is, and where any run's was published.
func (s *Screen) branchStatus(seen runtree.Observation) {
	if seen.Branch.Delivered != "" {
		s.Say(view.Plain, "Branch %s in %s is at %.12s.", seen.Source.Branch, seen.Source.Repository, seen.Branch.Delivered)
	}
	if published := seen.Branch.Published; published.Commit != "" {
		s.Say(view.Plain, "%s", view.Published(seen.Source.Branch, published))
	}
}

// Items shows the start of a list under a heading, and nothing for an empty one.
func (s *Screen) Items(tone view.Tone, heading string, items []string) {
	const shown = 30
	if len(items) > 0 {
		s.Say(tone, "%s", heading)
	}
	for _, item := range items[:min(len(items), shown)] {
		s.Say(view.Plain, "  %s", view.Brief(item))
	}
	if len(items) > shown {
		s.Say(view.Plain, "  and %d more", len(items)-shown)
	}
}

// Patch shows a patch for reading.
func (s *Screen) Patch(patch *bufio.Reader) error {
	if _, err := patch.Peek(1); errors.Is(err, io.EOF) {
		s.Say(view.Faint, "No file changed.")
	}
	tones := map[byte]view.Tone{'+': view.Good, '-': view.Bad, '@': view.Faint, 'd': view.Strong}
	for {
		line, err := patch.ReadString('\n')
		if line != "" {
			s.Say(cmp.Or(tones[line[0]], view.Plain), "%s", strings.TrimSuffix(line, "\n"))
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}
