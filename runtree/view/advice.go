package view

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vigil/vigil/internal/model/state"
)

// Advice is a command that the operator may want to type next.
type Advice struct {
	Lead    string `json:"lead"`
	Command string `json:"command"`
}

func (a Advice) String() string { return a.Lead + ": " + a.Command }

// Advice says how a run goes on.
func (r Run) Advice() []Advice {
	resume := "vigil resume " + r.ID
	if r.Parent != nil && r.Status.Ended() {
		return append(review(r), Advice{"For the whole run", "vigil report " + r.Parent.Run})
	}
	if r.Holder.Removed && !r.Standing.Proven {
		return append(review(r), Advice{"To delete this copy", "vigil rm " + r.ID})
	}
	switch r.Status {
	case state.Queued:
		return []Advice{{"To start it now", resume}}
	case state.Running, state.Retrying:
		if r.Providers.Wait != nil && r.Providers.Wait.From != "" {
			return []Advice{{"To try now", resume}}
		}
		return []Advice{{"To watch", "vigil logs -f " + r.ID}}
	case state.Waiting:
		advice := FormOf(r.ID, r.Gates.Open).advice
		if r.waivable(r.Gates.Open) != nil {
			return append(slices.Clip(advice), Advice{"Or give up a requirement", "vigil answer " + r.ID + " waive ID"})
		}
		return advice
	case state.Incomplete:
		return append(review(r), Advice{"To go on", Resume(r.State, limitsMet(r))})
	case state.Interrupted, state.Stopped, state.Failed:
		if r.Fenced() {
			return []Advice{{"To watch", "vigil logs -f " + r.ID}}
		}
		return append(review(r), Advice{"To go on", resume})
	case state.Completed:
		return adviseCompleted(r, Resume(r.State, r.Spent(r.UpdatedAt)))
	}
	return nil
}

func adviseCompleted(r Run, resume string) []Advice {
	switch {
	case r.Branch.Restored != nil:
		return []Advice{{"To prove it again", resume}}
	case !r.Standing.Proven:
		return []Advice{{"To carry it out", resume}}
	}
	switch advice, source := review(r), r.Source; {
	case r.Review.Following:
		return append(advice, Advice{"To stop following", "vigil stop " + r.ID})
	case len(r.RepliesDue()) > 0:
		return append(advice, Advice{"To push and reply", "vigil publish " + r.ID})
	case r.PublicationBehind():
		return append(advice, Advice{"To publish the newer work", "vigil publish " + r.ID})
	case !r.Unpublished():
		return advice
	case hosted(source.Remote) && r.PullRequest == "":
		return append(advice, Advice{"To publish", "vigil publish " + r.ID + " --pr"})
	case source.Remote != "":
		return append(advice, Advice{"To publish", "vigil publish " + r.ID})
	case r.Store != nil && r.Store.Project != "" && r.Head() != source.Base:
		return append(advice, Advice{"To take it, in a checkout", "git pull --no-rebase " + shellWord(source.Repository) + " " + source.Branch})
	case r.Branch.Delivered == r.Head():
		return append(advice, Advice{"To take it", "git merge " + source.Branch})
	default:
		return advice
	}
}

// hosted reports a remote that is no local path, and so may take a pull request.
func hosted(remote string) bool {
	hasDrive := strings.Index(remote, ":") == 1
	return remote != "" && !hasDrive && !strings.HasPrefix(remote, "file://") && !strings.ContainsAny(remote[:1], `/\~.`)
}

func review(r Run) []Advice {
	if !r.Checkpoints.Changed() {
		return nil
	}
	return []Advice{{"To review", "vigil diff " + r.ID}}
}

// limitsMet is what an incomplete run ran into, and whatever else it has spent.
func limitsMet(r Run) []state.Overrun {
	others := slices.DeleteFunc(r.Spent(r.UpdatedAt), func(spent state.Overrun) bool { return spent.Limit == r.Limit })
	if r.Limit == "" {
		return others
	}
	return append([]state.Overrun{{Limit: r.Limit}}, others...)
}

// Resume is the command that goes on with a run, and raises these limits.
func Resume(s *state.State, spent []state.Overrun) string {
	command := "vigil resume " + s.ID
	for _, overrun := range spent {
		option, value := s.Raise(overrun.Limit)
		command += fmt.Sprintf(" %s %s", option, value)
	}
	return command
}
