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
	if spec.Issue != nil {
		s.Say(view.Plain, "Issue: %s (%s)", spec.Issue.URL, view.Brief(strings.SplitN(spec.Task, "\n", 2)[0]))
	} else if spec.PullRequest != "" {
		s.Say(view.Plain, "Pull request: %s", spec.PullRequest)
	}
	for _, item := range spec.Feedback {
		s.Say(view.Plain, "  %s", item.Subject)
	}
	if spec.Publish {
		s.Say(view.Plain, "Once it is proven, the run is published to %s without asking.", spec.Source.Remote)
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
	if seen.Branch.Published.Commit != "" {
		s.Say(view.Plain, "%s", view.Published(seen.State))
	} else if seen.PullRequest != "" {
		s.Say(view.Plain, "Pull request: %s", seen.PullRequest)
	}
	if following := view.Following(seen.State); following != "" && seen.PullRequestURL() != "" {
		s.Say(view.Plain, "%s", following)
	}
}

// Step shows one of a plan's.
func (s *Screen) Step(step view.PlanStep) {
	if step.Items != nil {
		s.Items(step.Tone, step.Text, step.Items)
	} else if s.Say(step.Tone, "%s", step.Text); step.Quote != "" {
		s.Say(view.Faint, "%s", step.Quote)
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
