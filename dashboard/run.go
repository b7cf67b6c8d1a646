package dashboard

import (
	"net/http"

	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/runtree"
)

func getRun(w http.ResponseWriter, _ *http.Request, c *chronicle) error {
	return send(w, http.StatusOK, c.now().json)
}

func describeRun(view runtree.View) runJSON {
	run := runJSON{
		Detail: view.Detail(), Seq: view.Seq, Activity: activity(view), Actions: actions(view), Amended: view.Amended(),
		Mode: view.Settings.Mode, Roles: cast(view.Settings), Budget: describeBudget(view.Settings.Budget),
		MaxAttempts: view.Settings.Retry.MaxAttempts, WorkedSeconds: view.Worked.Seconds(), ProviderSeconds: view.Retried.Seconds(),
		NoCheckpoint:  view.Checkpoints == 0,
		CheckCommands: orEmpty(view.Settings.Checks), Instructions: []instructionJSON{}, Services: describeServices(view),
	}
	if view.Status == runtree.Incomplete {
		run.Limit = view.Limit
	}
	if view.Status.Ended() {
		for _, spent := range view.Spent(view.UpdatedAt) {
			run.Spent = append(run.Spent, spent.Limit)
		}
	}
	if open := view.Episode; open != nil && !view.Status.Ended() {
		run.Episode = new(describeEpisode(open.EpisodeStarted, open.At))
	}
	for _, instruction := range view.Instructions {
		run.Instructions = append(run.Instructions, instructionJSON{At: instruction.At, Question: instruction.Question, Text: instruction.Text})
	}
	return run
}

func activity(view runtree.View) string {
	switch {
	case view.Status.Ended() || view.Status == runtree.Queued:
		return ""
	case view.Halt != nil:
		return "stopping"
	case view.Wait != nil:
		return "retry"
	case view.Episode != nil:
		return string(view.Episode.Role)
	case view.Gate != nil:
		return ""
	case view.Checking:
		return "checks"
	}
	return "checkpoint"
}

func actions(view runtree.View) []runtree.Verb {
	var verbs []runtree.Verb
	if view.Gate != nil && (!view.AtToolGate() || view.Status == runtree.Waiting) {
		verbs = append(verbs, runtree.Answer)
	}
	verbs = append(verbs, runtree.Tell)
	switch {
	case view.Status == runtree.Queued:
		verbs = append(verbs, runtree.Stop)
	case !view.Status.Ended() || view.Status == runtree.Interrupted:
		verbs = append(verbs, runtree.Stop, runtree.Abort)
	}
	if view.Status.Ended() || view.Status == runtree.Queued || view.Wait != nil || view.Gate != nil && !view.AtToolGate() {
		verbs = append(verbs, runtree.Resume)
	}
	return verbs
}

func cast(s settings.Settings) map[episode.Role]settings.Choice {
	roles := map[episode.Role]settings.Choice{}
	for name, role := range s.Roles {
		roles[name] = role.Choice
	}
	return roles
}

func describeBudget(b settings.Budget) budgetJSON {
	return budgetJSON{Rounds: b.Rounds, CostUSD: b.CostUSD, Tokens: b.Tokens, DurationSeconds: b.Duration.Seconds(), Until: b.Until}
}
