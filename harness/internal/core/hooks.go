package core

import (
	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/model/state"
)

const (
	// RecentRounds is how many rounds the manager sees in full. Older ones fold to a line.
	RecentRounds = 2
	maxSentBack  = 3
)

// withHooks puts the operator's hooks ahead of the action that they watch for.
func withHooks(s *state.State, w World, next Action) Action {
	switch action := next.(type) {
	case End:
		urgent := action.Status == state.Interrupted || s.Commands.Halt != nil && s.Commands.Halt.Now
		if settings.HasHook(s.Settings.Hooks, settings.StopHook) && !s.StopHooks.Fired && !urgent {
			spent := Overspent(s, w.Now, episode.Usage{}) || s.RoundsSpent()
			return FireStop{End: action, MayObject: action.Status == state.Completed && s.StopHooks.SentBack < maxSentBack && !spent}
		}
	case Launch:
		if settings.HasHook(s.Settings.Hooks, settings.PreCompactHook) && s.Episodes.Attempts.Compactions <= s.Episodes.Attempts.Overflows && (s.Episodes.Attempts.Overflows > 0 || foldsAnAudit(s, action)) {
			return FireCompact{}
		}
	default:
	}
	return next
}

func foldsAnAudit(s *state.State, launch Launch) bool {
	folded := len(s.Progress.History) - RecentRounds - 1
	return launch.Role == episode.Manager && folded >= 0 && s.Progress.History[folded].Latest() != nil
}
