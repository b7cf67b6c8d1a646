package core

import (
	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/runtree"
)

const (
	// RecentRounds is how many rounds the manager sees in full. Older ones fold to a line.
	RecentRounds = 2
	maxSentBack  = 3
)

// withHooks puts the operator's hooks ahead of the action that they watch for.
func withHooks(s *runtree.State, w World, next Action) Action {
	switch action := next.(type) {
	case End:
		urgent := action.Status == runtree.Interrupted || s.Halt != nil && s.Halt.Now
		if settings.HasHook(s.Settings.Hooks, settings.StopHook) && !s.StopFired && !urgent {
			spent := Overspent(s, w.Now, episode.Usage{}) || s.RoundsSpent()
			return FireStop{End: action, MayObject: action.Status == runtree.Completed && s.SentBack < maxSentBack && !spent}
		}
	case Launch:
		if settings.HasHook(s.Settings.Hooks, settings.PreCompactHook) && s.Call.Compactions <= s.Call.Overflows && (s.Call.Overflows > 0 || foldsAnAudit(s, action)) {
			return FireCompact{}
		}
	}
	return next
}

func foldsAnAudit(s *runtree.State, launch Launch) bool {
	folded := len(s.History) - RecentRounds - 1
	return launch.Role == episode.Manager && folded >= 0 && s.History[folded].Latest() != nil
}
