package operator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/runtree"
	"github.com/vigil/vigil/runtree/view"
	"github.com/vigil/vigil/supervisor/forge"
)

// PullRequestSteps is the part of a Publication that is done on the forge.
type PullRequestSteps struct {
	// Opening is the pull request to open. Link stands in for that on another forge.
	Opening forge.Opening
	Link    string
	// CatchUp is set if the branch has moved. It takes the place of every other step.
	CatchUp *state.NewBase
	Replies []PlannedReply
	// Describe is set if the run's description has changed. Description is then what the pull request is to get, unless it has that already.
	Describe    bool
	Description string
	Follow      bool

	forge forge.Forge
	item  forge.Item
	// remoteTip is where the branch was found to be, if it was looked at.
	remoteTip string
}

// PlannedReply is one for a reviewer.
type PlannedReply struct {
	state.Feedback
	Body string
	// Posted is its address, if an earlier attempt got through. Gone means that its thread has been deleted.
	Posted string
	Gone   bool
}

// errClosed is wrapped when a pull request takes no more work.
var errClosed = errors.New("nothing was published")

func (o Operator) planPullRequest(ctx context.Context, run *runtree.Run, s *state.State, request Publishing, plan *Publication) error {
	if plan.Follow = request.Follow && !s.Review.Following; request.Follow && (!s.InWorktree() || !plan.Proven) {
		return invalidf("%s needs a run that is proven, and has a branch of its own from %s", option("follow"), option("worktree"))
	} else if request.Follow && s.Store != nil {
		return invalidf("%s does not go with a store, whose writers could then push with your login", option("follow"))
	} else if _, up := run.Home().Server(); request.Follow && !up {
		plan.Warnings = append(plan.Warnings, noFollower)
	}
	if plan.Open {
		return o.planOpening(ctx, run, s, request, plan)
	} else if request.Draft {
		plan.Warnings = append(plan.Warnings, "the pull request is open already, and is not made a draft")
	}
	var err error
	due := s.RepliesDue()
	plan.Describe = plan.Done.Body != "" && plan.Done.Body != plan.Body
	if plan.item, err = forge.ParseItem(s.PullRequestURL()); err != nil || (!plan.Push && due == nil && !plan.Describe && !plan.Follow) {
		plan.Describe = false
		return nil //nolint:nilerr // It has no pull request that vigil can read.
	}
	var pr forge.PullRequest
	if plan.forge, err = o.openForge(run.Home()); err == nil {
		pr, err = plan.forge.PullRequest(ctx, plan.item)
	}
	if err == nil && pr.State != "open" {
		err = fmt.Errorf("the pull request is %s, so %w", pr.State, errClosed)
	}
	// The run's own branch can be pushed without a word to the forge.
	if onlyPush := s.PullRequest == "" && due == nil && !request.Follow && !s.Review.Following; err != nil && onlyPush {
		plan.Describe, plan.Warnings = false, append(plan.Warnings, "the description is left as it is: "+strings.TrimSuffix(err.Error(), ", so "+errClosed.Error()))
		return nil
	} else if err != nil {
		return err
	}
	if s.InWorktree() && (plan.Push || due != nil) {
		if err := o.planCatchUp(ctx, run, s, plan); err != nil || plan.CatchUp != nil {
			return err
		}
	}
	scrub, posted := o.scrubber(ctx, plan.forge, pr.Host, s.Settings, plan.fileSecrets...), pr.Replies()
	for _, reply := range due {
		gone := reply.Kind == state.Thread && !slices.ContainsFunc(pr.Threads, func(thread forge.Thread) bool { return thread.ID == reply.ReplyTo })
		if reply.Words = scrub(reply.Words); plan.Proven {
			plan.Replies = append(plan.Replies, PlannedReply{Feedback: reply.Feedback, Body: view.ReplyBody(reply, s.ID, plan.Head), Posted: posted[reply.Key], Gone: gone})
		}
	}
	if !plan.Describe {
		return nil
	}
	old, next := scrub(plan.Done.Body), scrub(plan.Body)
	merged, err := plan.repo.MergeText(ctx, pr.Body, old, next)
	// Where a person has taken a fence away, a model's new words could end up outside one.
	safe := view.Unfenced(next)
	exposed := slices.ContainsFunc(view.Unfenced(merged), func(line string) bool { return !strings.Contains(pr.Body, line) && !slices.Contains(safe, line) })
	if merged != pr.Body && !exposed {
		plan.Description = merged
	}
	return err
}

// planCatchUp asks git where the branch is, as the forge's word on that may lag.
func (o Operator) planCatchUp(ctx context.Context, run *runtree.Run, s *state.State, plan *Publication) error {
	git, err := o.branchGit()
	if err != nil {
		return err
	}
	tip, err := git.Fetch(ctx, s.Source, s.Source.Remote, plan.RemoteBranch)
	if plan.remoteTip, plan.IsThere = tip, tip == plan.Head; err != nil {
		return &forge.UnavailableError{Err: err}
	} else if tip == "" {
		return fmt.Errorf("the branch %s has been deleted, so %w", plan.RemoteBranch, errClosed)
	} else if plan.repo.IsOnTheWay(ctx, tip, s.Branch.OnRemote, plan.Head) {
		return nil
	} else if err := refuseSpent(*s, nil); err != nil {
		return err
	}
	plan.CatchUp, err = o.join(ctx, run, s, tip, "")
	return err
}

func (o Operator) planOpening(ctx context.Context, run *runtree.Run, s *state.State, request Publishing, plan *Publication) error {
	git, err := o.branchGit()
	if err != nil {
		return err
	}
	remote, opening := o.pushedTo(ctx, s.Source), &plan.Opening
	*opening = forge.Opening{Remote: plan.Remote, Branch: plan.RemoteBranch, Into: plan.BaseBranch, Proposal: plan.Proposal, Draft: request.Draft}
	link, isOther := forge.Link(remote, plan.RemoteBranch, plan.BaseBranch)
	if !isOther {
		if plan.forge, err = o.openForge(run.Home()); err == nil {
			opening.Base, opening.Head, err = plan.forge.Locate(ctx, git.PresentRemotes(ctx, s.Source))
		}
	}
	_, unavailable := errors.AsType[*forge.UnavailableError](err)
	mayBeOther := remote.Host != "" && !strings.Contains(remote.Host, "github") && !unavailable && !errors.Is(err, forge.ErrNotFound)
	switch {
	case err == nil && !isOther:
		scrub := o.scrubber(ctx, plan.forge, opening.Base.Host, s.Settings, plan.fileSecrets...)
		opening.Title, opening.Body = scrub(opening.Title), scrub(opening.Body)
	case unavailable && remote.Host == "": // A path is no fork of anything, so gh may as well try.
	case (isOther || mayBeOther) && request.Follow:
		return invalidf("%s works only with GitHub, and gh knows none at %s", option("follow"), remote.Host)
	case isOther || mayBeOther:
		if plan.Open, plan.Link = false, link; !isOther {
			plan.Warnings = append(plan.Warnings, fmt.Sprintf("vigil opens pull requests only on GitHub; if %s is GitHub Enterprise, run gh auth login --hostname %[1]s, and publish again", remote.Host))
		}
	default:
		return fmt.Errorf("no pull request can be opened, so nothing was pushed: %w", explainHost(err, remote))
	}
	return nil
}

// carryOut does all that follows the push.
func (plan Publication) carryOut(ctx context.Context, journal *runtree.Writer) error {
	record := journal.State().Branch.Published
	if plan.Open {
		if err := plan.open(ctx, journal); err != nil {
			return fmt.Errorf("%w\nThe branch is pushed, but has no pull request; fix that and publish again", err)
		}
	} else if plan.Link != "" {
		record.Link = plan.Link
		return journal.Append(record)
	}
	for _, reply := range plan.Replies {
		var err error
		if reply.Posted == "" && !reply.Gone {
			reply.Posted, err = plan.forge.Reply(ctx, plan.item, reply.ReplyTo, forge.Marked(reply.Body, reply.Key))
		}
		if err != nil {
			return fmt.Errorf("%w\nThe branch is pushed, but not every reply is posted; publish again, and none is posted twice", err)
		} else if err := journal.Append(state.Replied{Key: reply.Key, URL: reply.Posted}); err != nil {
			return err
		}
	}
	if plan.Description != "" {
		if err := plan.forge.Describe(ctx, plan.item, plan.Description); err != nil {
			return fmt.Errorf("%w\nThe branch is pushed, but the description is out of date; publish again", err)
		}
	}
	if record.Body = plan.Body; plan.Describe {
		if err := journal.Append(record); err != nil {
			return err
		}
	}
	if plan.Follow {
		return journal.Append(state.Followed{Following: true})
	}
	return nil
}

func (plan Publication) open(ctx context.Context, journal *runtree.Writer) (err error) {
	record, found, created := journal.State().Branch.Published, "", ""
	if record.Opening {
		// An earlier attempt may have got through.
		found, err = plan.forge.Find(ctx, plan.Opening)
	} else {
		record.Opening = true
		err = journal.Append(record)
	}
	if err == nil && found == "" {
		created, err = plan.forge.Open(ctx, plan.Opening)
	}
	if err != nil {
		return err
	}
	record.Opening, record.Opened, record.PullRequest, record.Body, record.Link = false, true, cmp.Or(found, created), plan.Body, ""
	return journal.Append(record)
}
