package core

import (
	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/model/state"
)

const (
	// RecentRounds is how many rounds the manager sees in full. Older ones are cut to a line.
	RecentRounds = 2
	maxSentBack  = 3
)

// withHooks puts the operator's hooks ahead of the action that they watch for.
func withHooks(s *state.State, w World, next Action) Action {
	switch action := next.(type) {
	case End:
		urgent := action.Status == state.Interrupted || s.Commands.Aborting()
		if settings.HasHook(s.Settings.Hooks, settings.StopHook) && !s.StopHooks.Fired && !urgent {
			spent := Overspent(s, w.Now, episode.Usage{}) || s.RoundsSpent()
			return FireStop{End: action, MayObject: action.Status == state.Completed && s.StopHooks.SentBack < maxSentBack && !spent}
		}
	case RunEpisode:
		tried := s.Episodes.Attempts
		shortened := tried.Overflows > 0 || shortensAnAudit(s, action)
		if shortened && tried.Compactions <= tried.Overflows && settings.HasHook(s.Settings.Hooks, settings.PreCompactHook) {
			return FireCompact{}
		}
	default:
	}
	return next
}

func shortensAnAudit(s *state.State, run RunEpisode) bool {
	older := len(s.Progress.History) - RecentRounds - 1
	return run.Role == episode.Manager && older >= 0 && s.Progress.History[older].Latest() != nil
}
