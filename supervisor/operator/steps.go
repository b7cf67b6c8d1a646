package operator

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/runtree/view"
)

// Digest changes whenever the plan would do anything else.
func (p Publication) Digest() string {
	return fmt.Sprintf("%.12x", sha256.Sum256(fmt.Append(nil, p.Steps())))
}

// Steps is the plan as a person is shown it, on a terminal or on the page.
func (p Publication) Steps() (steps []view.PlanStep) {
	say := func(tone view.Tone, format string, args ...any) *view.PlanStep {
		steps = append(steps, view.PlanStep{Tone: tone, Text: fmt.Sprintf(format, args...)})
		return &steps[len(steps)-1]
	}
	list := func(tone view.Tone, heading string, items []string) {
		if len(items) > 0 {
			say(tone, "%s", heading).Items = items
		}
	}
	if move := p.CatchUp; move != nil {
		say(view.Strong, "The branch %s has moved to %.12s, so the run first catches up and is proven again. That costs at least an audit.", p.RemoteBranch, move.Pushed)
		list(view.Warning, "In conflict:", move.Conflicts.First)
		return steps
	}
	if p.Push && p.IsThere {
		say(view.Plain, "The branch %s is at %.12s already, so there is nothing to push.", p.RemoteBranch, p.Head)
	} else if p.Push {
		say(view.Strong, "Push %.12s to the branch %s of %s", p.Head, p.RemoteBranch, p.Remote)
		list(view.Plain, "Commits:", p.Commits)
		list(view.Plain, "Files:", p.Files)
		list(view.Plain, "Files that it deletes:", p.Deleted)
		if p.takesBack {
			say(view.Warning, "This takes back all of the work that was published, as the files are those of the run's start.")
		}
		list(view.Warning, "Earlier commits also hold these, which the last one does not show:", p.HistoryOnly)
		if p.UserCommits > 0 {
			say(view.Warning, "Your own commits on %s (%d) are pushed too. To have them proven first: vigil resume %s", p.Branch, p.UserCommits, p.run)
		}
		list(view.Warning, "Your own uncommitted changes to these files are included:", p.Included)
		list(view.Warning, "Your other uncommitted changes are left out, though the audit ran with them:", p.LeftOut)
		if p.Unpushed > 0 && p.Done.Commit == "" {
			say(view.Warning, "The run began on commits of yours that were on no remote (%d). They are pushed too.", p.Unpushed)
		}
	}
	if opening := p.Opening; p.Open {
		into := cmp.Or(opening.Into, "the default branch")
		if opening.Base.Host != "" {
			into += " of " + opening.Base.String()
		}
		say(view.Strong, "Open a %s: %s", map[bool]string{false: "pull request", true: "draft pull request"}[opening.Draft], opening.Title)
		say(view.Plain, "Into: %s", into).Quote = strings.TrimSpace(opening.Body)
	} else if p.Link != "" {
		say(view.Plain, "The remote is not on GitHub, so you get a link to open the pull request yourself.")
	}
	for _, reply := range p.Replies {
		switch {
		case reply.Posted != "":
			say(view.Plain, "The %s has its reply already.", reply.Subject)
		case reply.Gone:
			say(view.Warning, "The %s has been deleted, and gets no reply.", reply.Subject)
		default:
			say(view.Strong, "Reply to the %s:", reply.Subject).Quote = strings.TrimSpace(reply.Body)
		}
	}
	if p.Description != "" {
		say(view.Strong, "Bring the description up to date, and keep people's edits:").Quote = strings.TrimSpace(p.Description)
	} else if p.Describe {
		say(view.Plain, "The description is left as people have edited it.")
	}
	if p.Follow {
		say(view.Strong, "Leave the pull request with vigil serve, which pushes and replies without asking, for up to %d follow-ups.", state.MaxFollowUps)
	}
	if p.Tasks.Landed < p.Tasks.Total {
		say(view.Warning, "%s.", p.Tasks)
	}
	if p.Lag != nil {
		say(view.Warning, "%s", view.Behind(p.run, p.Lag))
	}
	if !p.Proven {
		say(view.Warning, "%s", strings.TrimSpace("This work is not proven. "+p.Doubt+p.BestNote))
	} else if p.Rechecked {
		say(view.Good, "The checks pass on this commit.")
	}
	return steps
}
