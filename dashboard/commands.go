package dashboard

import (
	"context"
	"errors"
	"net/http"

	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/runtree"
	"github.com/vigil/vigil/supervisor"
	"github.com/vigil/vigil/supervisor/operator"
)

// delivery is one command on its way to a run.
type delivery struct {
	id   string
	verb state.Verb
	run  *runtree.Run
}

// detached lets a write finish although its client has gone.
func detached(r *http.Request) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(r.Context()), requestTimeout)
}

// onCommand gives a command at most once for each key, and answers with the run.
func onCommand[Body any](s *server, verb state.Verb, give func(context.Context, delivery, Body) error) http.HandlerFunc {
	return s.onRun(func(w http.ResponseWriter, r *http.Request, c *runIndex) error {
		var body Body
		fields, err := readBody(w, r, &body)
		if err != nil {
			return err
		}
		id := commandID(r, verb, fields)
		seen, err := c.receipt(id)
		if !seen {
			ctx, cancel := detached(r)
			defer cancel()
			err = give(ctx, delivery{id: id, verb: verb, run: c.run}, body)
		}
		after, takeErr := s.cache.take(c.run.ID())
		if takeErr != nil {
			return errors.Join(err, takeErr)
		}
		defer s.cache.release(after)
		// The refusal may be of a retry that raced with its own first try.
		if seen, result := after.receipt(id); seen && is[*supervisor.RefusedError](err) {
			err = result
		}
		if err != nil {
			return err
		}
		return getRun(w, r, after)
	})
}

func text(what, given string) (string, error) { return operator.Text(what, "the "+what, []byte(given)) }

func (s *server) answer(ctx context.Context, o delivery, body answerRequest) error {
	if body.Gate == "" {
		return problemf(http.StatusBadRequest, "name the gate that this answers, so that a late answer cannot open another")
	}
	words, err := text("answer", body.Text)
	if err == nil {
		_, err = s.Operator.Answer(ctx, o.run, operator.Answer{ID: o.id, Gate: body.Gate, Text: words, Choice: body.Choice, Deny: body.Deny, Typed: body.Typed, Always: body.Always, Again: body.Again})
	}
	return err
}

func (s *server) tell(ctx context.Context, o delivery, body tellRequest) error {
	instruction, err := text("instruction", body.Text)
	if err != nil {
		return err
	}
	return s.Operator.Tell(ctx, o.run, instruction, o.id)
}

func (s *server) end(ctx context.Context, o delivery, _ struct{}) error {
	_, err := s.Operator.End(ctx, o.run, o.verb, o.id)
	return err
}

func (s *server) resume(ctx context.Context, o delivery, body resumeRequest) (err error) {
	request := operator.Resumption{ID: o.id, Rounds: body.Rounds, Base: body.Base, TakeOver: body.TakeOver, Overrides: body.overrides}
	if request.FollowUp, err = text("follow-up", body.Text); err != nil {
		return err
	}
	request.Overrides.RereadServices = body.RereadServices
	started, err := s.Operator.Resume(ctx, o.run, request)
	if err == nil && started.Action == operator.Found {
		return &supervisor.RefusedError{Reason: "the run is completed; to give it more to do, send a follow-up as text"}
	}
	return err
}

func (s *server) withdraw(ctx context.Context, o delivery, body tellRequest) error {
	return s.Operator.Withdraw(ctx, o.run, body.Text, o.id)
}

func (s *server) setBudget(ctx context.Context, o delivery, body settingsRequest) error {
	return s.Operator.SetBudget(ctx, o.run, body.overrides, o.id)
}
