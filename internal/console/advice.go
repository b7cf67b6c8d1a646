package console

import (
	"fmt"
	"slices"

	"github.com/vigil/vigil/runtree"
)

// Advice is a command that the operator may want to type next.
type Advice struct {
	Lead    string `json:"lead"`
	Command string `json:"command"`
}

func (a Advice) String() string { return a.Lead + ": " + a.Command }

// Advise says how a run goes on.
func Advise(view runtree.View) []Advice {
	resume := "vigil resume " + view.ID
	switch view.Status {
	case runtree.Queued:
		return []Advice{{"To start it now", resume}}
	case runtree.Running, runtree.Retrying:
		if view.Wait != nil && view.Wait.From != "" {
			return []Advice{{"To try now", resume}}
		}
		return []Advice{{"To watch", "vigil logs -f " + view.ID}}
	case runtree.Waiting:
		return gateAdvice(view.ID, view.Gate)
	case runtree.Incomplete:
		return append(review(view), Advice{"To go on", Resume(view.State, limitsMet(view))})
	case runtree.Interrupted, runtree.Stopped, runtree.Failed:
		return append(review(view), Advice{"To go on", resume})
	case runtree.Completed:
		return adviseCompleted(view, Resume(view.State, view.Spent(view.UpdatedAt)))
	}
	return nil
}

func adviseCompleted(view runtree.View, resume string) []Advice {
	switch {
	case view.Branch.Restored != nil:
		return []Advice{{"To prove it again", resume}}
	case view.Amended():
		return []Advice{{"To carry it out", resume}}
	}
	switch advice, source := review(view), view.Source; {
	case view.PublicationBehind():
		return append(advice, Advice{"To publish the newer work", "vigil publish " + view.ID})
	case !view.Unpublished():
		return advice
	case source.Hosted():
		return append(advice, Advice{"To publish", "vigil publish " + view.ID + " --pr"})
	case source.Remote != "":
		return append(advice, Advice{"To publish", "vigil publish " + view.ID})
	case view.Branch.Delivered == view.Head():
		return append(advice, Advice{"To take it", "git merge " + source.Branch})
	default:
		return advice
	}
}

func review(view runtree.View) []Advice {
	if view.Checkpoint.Tree == view.Origin.Tree {
		return nil
	}
	return []Advice{{"To review", "vigil diff " + view.ID}}
}

// limitsMet is what an incomplete run ran into, and whatever else it has spent.
func limitsMet(view runtree.View) []runtree.Overrun {
	others := slices.DeleteFunc(view.Spent(view.UpdatedAt), func(spent runtree.Overrun) bool { return spent.Limit == view.Limit })
	return append([]runtree.Overrun{{Limit: view.Limit}}, others...)
}

// Resume is the command that goes on with a run, and raises these limits.
func Resume(s *runtree.State, spent []runtree.Overrun) string {
	command := "vigil resume " + s.ID
	for _, overrun := range spent {
		command += " " + raise(s, overrun.Limit)
	}
	return command
}

func raise(s *runtree.State, limit runtree.Limit) string {
	switch limit {
	case runtree.CostLimit:
		return fmt.Sprintf("--max-cost %.4g", max(s.Settings.Budget.CostUSD, s.Usage.KnownCost())*2)
	case runtree.TokenLimit:
		return fmt.Sprintf("--max-tokens %d", s.Usage.Tokens()*2)
	case runtree.DurationLimit:
		return "--max-duration " + (s.Settings.Budget.Duration * 2).String()
	case runtree.UntilLimit:
		return "--until HH:MM"
	}
	return "--rounds 10"
}
