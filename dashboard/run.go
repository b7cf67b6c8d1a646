package dashboard

import (
	"net/http"
	"slices"
	"time"

	"github.com/go-chi/chi/v5"

	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/runtree"
	"github.com/vigil/vigil/runtree/report"
	"github.com/vigil/vigil/supervisor/operator"
)

func getRun(w http.ResponseWriter, _ *http.Request, c *runIndex) error {
	return send(w, http.StatusOK, c.now().json)
}

func describeRun(seen runtree.Observation, o operator.Operator) runJSON {
	run := runJSON{
		Detail: seen.Detail(), Seq: seen.Seq, Activity: seen.Activity, Actions: seen.Actions,
		Mode: seen.Settings.Mode, Roles: roleChoices(seen.Settings), Budget: describeBudget(seen.Settings.Budget),
		MaxAttempts: seen.Settings.Retry.MaxAttempts, WorkedSeconds: seen.Spending.Worked.Seconds(), ProviderSeconds: seen.Spending.Retried.Seconds(),
		NoCheckpoint: seen.Checkpoints.Count == 0, ClosingCommands: seen.Settings.ClosingChecks(),
		CheckCommands: orEmpty(seen.Settings.Checks), Instructions: []instructionJSON{}, Services: describeServices(seen),
	}
	run.Trials, run.Given = seen.Metric.Trials, describeGiven(seen.Settings)
	if seen.AtGate(state.EnvironmentGate) {
		run.Gate.Form.Does = slices.Concat(run.Gate.Form.Does, o.Acceptance(seen.Settings))
	}
	if audit := seen.Round.Latest(); audit != nil {
		run.Amended = audit.Revision != seen.Contract.Revision
	}
	if seen.Status == state.Incomplete {
		run.Limit = seen.Limit
	}
	if seen.Status.Ended() || seen.AtGate(state.ConfirmGate) || seen.AtGate(state.BaselineGate) {
		for _, spent := range seen.Spent(seen.UpdatedAt) {
			run.Spent = append(run.Spent, spent.Limit)
		}
	}
	if open := seen.Episodes.Open; open != nil && !seen.Status.Ended() {
		run.Episode = new(describeEpisode(open.EpisodeStarted, open.At))
	}
	for _, instruction := range seen.Contract.Standing() {
		run.Instructions = append(run.Instructions, instructionJSON{At: instruction.At, Question: instruction.Question, Text: instruction.Text, ByVigil: instruction.ByVigil})
	}
	return run
}

func describeGiven(s settings.Settings) givenJSON {
	proof := s.Proof
	return givenJSON{
		Checks:      slices.DeleteFunc(slices.Clone(s.Checks), func(check string) bool { return slices.Contains(s.ManagerChecks, check) }),
		FinalChecks: proof.FinalChecks, HiddenChecks: proof.HiddenChecks, HiddenFiles: proof.HiddenFiles, Protect: proof.Protect, JUnit: proof.JUnit,
		KnownFailures: proof.KnownFailures, Setup: s.Setup, Parallel: s.Parallel, Attempts: s.Attempts, ReviewPlan: s.ReviewPlan,
	}
}

func roleChoices(s settings.Settings) map[episode.Role]settings.Choice {
	roles := map[episode.Role]settings.Choice{}
	for name, role := range s.Roles {
		roles[name] = role.Choice
	}
	return roles
}

func describeBudget(b settings.Budget) budgetJSON {
	return budgetJSON{Rounds: b.Rounds, CostUSD: b.CostUSD, DailyCostUSD: b.DailyUSD, Tokens: b.Tokens, DurationSeconds: b.Duration.Seconds(), Until: b.Until}
}

func describeServices(seen runtree.Observation) []serviceJSON {
	var described []serviceJSON
	for _, declared := range seen.Settings.Services {
		service := serviceJSON{Name: declared.Name, Command: declared.Command, Ready: declared.Ready}
		for _, status := range seen.Services.Statuses {
			if status.Name == declared.Name {
				service.Problem = status.Problem
			}
		}
		described = append(described, service)
	}
	return described
}

func getServiceLog(w http.ResponseWriter, r *http.Request, c *runIndex) error {
	file, err := c.run.ReadServiceLog(chi.URLParam(r, "name"))
	if err != nil {
		return notFound(err, c.run, "log of a service %q", chi.URLParam(r, "name"))
	}
	return sendOpenFile(w, r, file)
}

func (s *server) getReport(w http.ResponseWriter, r *http.Request, c *runIndex) error {
	made, err := report.Reporter{Git: s.Operator.Git, Env: s.Operator.Env, Now: time.Now()}.Run(r.Context(), c.run)
	if err != nil {
		return err
	}
	return reply(w, made)
}

func (s *server) getNight(w http.ResponseWriter, r *http.Request) error {
	if s.OnlyRun != "" {
		return s.othersHidden()
	}
	night, err := report.Reporter{Git: s.Operator.Git, Env: s.Operator.Env, Now: time.Now()}.Night(r.Context(), s.Home)
	if err != nil {
		return err
	}
	return reply(w, night)
}
