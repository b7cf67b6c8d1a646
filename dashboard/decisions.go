package dashboard

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/go-chi/chi/v5"

	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/runtree"
	"github.com/vigil/vigil/supervisor/operator"
)

// A decision may run a project's checks, or push much.
const decisionTimeout = time.Hour

// onDecision is for what is done to a run at rest. Each is safe to repeat, so none needs a key. The answer is the run, with what was done.
func onDecision[Body any](s *server, decide func(context.Context, *runtree.Run, Body) (decidedJSON, error)) http.HandlerFunc {
	return s.onRun(func(w http.ResponseWriter, r *http.Request, c *runIndex) error {
		var body Body
		if _, err := readBody(w, r, &body); err != nil {
			return err
		}
		ctx, cancel := context.WithTimeout(context.WithoutCancel(r.Context()), decisionTimeout)
		defer cancel()
		_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(decisionTimeout)) // Else the answer is lost, and the deed is not.
		decided, err := decide(ctx, c.run, body)
		if err != nil {
			return err
		}
		seen, err := c.run.Observe()
		if err != nil {
			return err
		}
		decided.runJSON, decided.Steps = describeRun(seen, s.Operator), orEmpty(decided.Steps)
		return reply(w, decided)
	})
}

func (s *server) publish(ctx context.Context, run *runtree.Run, body publishRequest) (decidedJSON, error) {
	plan, err := s.Operator.PlanPublication(ctx, run, operator.Publishing{
		PullRequest: body.PR, Draft: body.Draft, Follow: body.Follow, Branch: body.Branch, Force: body.Force, Checkpoint: body.Checkpoint,
	})
	switch {
	case err != nil, plan.Idle():
		return decidedJSON{Warnings: plan.Warnings}, err
	case body.Plan != "" && body.Plan != plan.Digest():
		err = problemf(http.StatusConflict, "what would be published has changed since that plan, so nothing was; look at the new one")
	case !body.DryRun:
		err = s.Operator.Publish(ctx, run, plan)
	}
	return decidedJSON{Steps: plan.Steps(), Warnings: plan.Warnings, Plan: plan.Digest(), CatchesUp: plan.CatchUp != nil}, err
}

func (s *server) restore(ctx context.Context, run *runtree.Run, body restoreRequest) (decidedJSON, error) {
	done, err := s.Operator.Restore(ctx, run, operator.Point{Round: body.Round, Checkpoint: body.Checkpoint}, body.Ignored)
	return decidedJSON{Steps: done.Steps(run)}, err
}

func (s *server) archive(ctx context.Context, run *runtree.Run, body archiveRequest) (decidedJSON, error) {
	return decidedJSON{}, s.Operator.Archive(ctx, run, !body.Undo)
}

// removeRun does not read the run first, as a damaged one may be removed too.
func (s *server) removeRun(w http.ResponseWriter, r *http.Request) error {
	id, q := chi.URLParam(r, "id"), query{r: r}
	request := operator.Removal{Force: q.flag("force"), DryRun: q.flag("dry_run")}
	if s.OnlyRun != "" {
		return problemf(http.StatusForbidden, "this server shows only run %s, and removes none; vigil rm does", s.OnlyRun)
	} else if q.err != nil {
		return q.err
	}
	ctx, cancel := detached(r)
	defer cancel()
	remover, err := s.Operator.NewRemover(s.Home, request)
	if err != nil {
		return err
	}
	s.cache.forget(id)
	if err := errors.Join(remover.Remove(ctx, id), remover.Finish(ctx)); err != nil {
		return err
	}
	s.runs.Recheck(id)
	return reply(w, removedJSON{ID: id})
}

func (s *server) getSpending(w http.ResponseWriter, _ *http.Request) error {
	spending := spendingJSON{SpentUSD: s.Home.SpentInADay(time.Now()), CapUSD: s.Operator.DailyCap()}
	rows, _, err := s.runs.Rows(false)
	for _, row := range rows {
		if time.Since(row.UpdatedAt) < state.Day {
			spending.CostIsPartial = spending.CostIsPartial || row.CostIsPartial || (row.CostUSD == nil && !row.Unspent)
			spending.CostIsEstimated = spending.CostIsEstimated || row.CostIsEstimated
		}
	}
	if err != nil {
		return err
	}
	return reply(w, spending)
}
