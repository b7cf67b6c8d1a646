package core

import (
	"fmt"

	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/runtree"
)

const (
	maxFruitless = 3
	maxUnchanged = 5
	// A voided audit is repeated once.
	maxVoids     = 2
	maxOvertaken = 3
)

// NearStall reports whether one more round like the last ones would be a stall.
func NearStall(s *runtree.State) bool {
	return s.Fruitless >= maxFruitless-1 || s.Unchanged >= maxUnchanged-1
}

func betweenRounds(s *runtree.State) Action {
	switch change := escalation(s); {
	case s.RoundsSpent():
		return End{Status: runtree.Incomplete, Limit: runtree.RoundLimit, Reason: s.RoundOverrun().Reason}
	case change != nil:
		return Record{change}
	case justEscalated(s):
	case s.Fruitless >= maxFruitless:
		return stallGate(s, fmt.Sprintf("%d rounds in a row passed no step and met no new requirement.", s.Fruitless))
	case s.Unchanged >= maxUnchanged:
		return stallGate(s, fmt.Sprintf("%d rounds in a row changed no file, verdict or finding.", s.Unchanged))
	}
	return Record{runtree.RoundStarted{Round: s.Round.N + 1}}
}

func inRound(s *runtree.State, w World) Action {
	round := &s.Round
	switch {
	case round.Problem != "":
		return Record{runtree.RoundEnded{Problem: round.Problem}}
	case round.Plan == nil:
		return call(s, w, Launch{Role: episode.Manager})
	case round.Plan.Next == runtree.Ask || round.Plan.Next == runtree.Blocked:
		if !round.Gated {
			return managerGate(s, w)
		}
	case round.Plan.Next == runtree.Execute && !round.Executed:
		return call(s, w, Launch{Role: episode.Executor})
	case round.Plan.Next == runtree.Execute && round.Audit == nil:
		return audit(s, w, false)
	case round.Closing != nil:
	case round.Plan.Next == runtree.Done, piecedTogether(s) && (checksDue(s) || checksPass(s)):
		return audit(s, w, true)
	}
	return Record{runtree.RoundEnded{}}
}

func audit(s *runtree.State, w World, closing bool) Action {
	switch restless := restlessProblem(s); {
	case restless != "":
		return Record{runtree.RoundEnded{Problem: restless}}
	case s.Round.Voids >= maxVoids:
		return Record{runtree.RoundEnded{Problem: "two audits were void, as the workspace changed or could not be read while they ran"}}
	case s.Round.Overtaken >= maxOvertaken:
		return Record{runtree.RoundEnded{Problem: "something outside the run kept changing the workspace while it was being audited"}}
	case checksDue(s):
		return RunChecks{}
	}
	return call(s, w, Launch{Role: episode.Auditor, Closing: closing})
}
