package dashboard

import (
	"context"
	"errors"
	"net/http"

	"github.com/vigil/vigil/runtree"
	"github.com/vigil/vigil/supervisor"
	"github.com/vigil/vigil/supervisor/operator"
)

// order is one command on its way to a run.
type order struct {
	runtree.Command
	run *runtree.Run
}

// lasting lets a write finish although its client has gone.
func lasting(r *http.Request) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(r.Context()), requestPatience)
}

// onCommand gives a command at most once for each key, and answers with the run.
func onCommand[Body any](s *server, verb runtree.Verb, give func(context.Context, order, Body) error) http.HandlerFunc {
	return s.onRun(func(w http.ResponseWriter, r *http.Request, c *chronicle) error {
		var body Body
		if err := readBody(w, r, &body); err != nil {
			return err
		}
		id := commandID(r, verb, body)
		seen, err := c.receipt(id)
		if !seen {
			ctx, cancel := lasting(r)
			defer cancel()
			err = give(ctx, order{Command: runtree.Command{ID: id, Verb: verb}, run: c.run}, body)
		}
		after, takeErr := s.shelf.take(c.run.ID())
		if takeErr != nil {
			return errors.Join(err, takeErr)
		}
		defer s.shelf.putBack(after)
		// The refusal may be of a retry that raced with its own first try.
		if seen, outcome := after.receipt(id); seen && is[*supervisor.RefusedError](err) {
			err = outcome
		}
		if err != nil {
			return err
		}
		return getRun(w, r, after)
	})
}

func text(what, given string) (string, error) { return operator.Text(what, "the "+what, []byte(given)) }

func (s *server) answer(ctx context.Context, o order, body answerRequest) (err error) {
	if body.Gate == "" {
		return problemf(http.StatusBadRequest, "name the gate that this answers, so that a late answer cannot open another")
	}
	if o.Text, err = text("answer", body.Text); err != nil {
		return err
	}
	o.Gate, o.Deny = body.Gate, body.Deny
	view, err := o.run.Observe()
	if err != nil {
		return err
	}
	switch gate := view.Gate; {
	case gate == nil || gate.ID != body.Gate:
		return &supervisor.RefusedError{Reason: view.Consider(o.Command).Refused}
	case body.Choice != nil && (*body.Choice < 0 || *body.Choice >= len(gate.Choices) || o.Text != ""):
		return problemf(http.StatusBadRequest, "choice counts the gate's %d choices from 0, and does not go with text", len(gate.Choices))
	case body.Choice != nil:
		o.Text = gate.Choices[*body.Choice]
	case gate.Kind == runtree.QuestionGate && o.Text == "" && !o.Deny:
		return problemf(http.StatusBadRequest, "a question needs text or a choice")
	case (gate.Kind == runtree.ToolGate || gate.Kind == runtree.ConfirmGate) && o.Text != "" && !o.Deny:
		return problemf(http.StatusBadRequest, "text may say no, so it cannot approve a %s gate; leave it out, add deny, or send it to tell", gate.Kind)
	}
	_, err = s.Operator.Answer(ctx, view, o.Command)
	return err
}

func (s *server) tell(ctx context.Context, o order, body tellRequest) (err error) {
	if o.Text, err = text("instruction", body.Text); err != nil {
		return err
	}
	return s.Operator.Tell(ctx, o.run, o.Command)
}

func end(ctx context.Context, o order, _ struct{}) error {
	view, err := o.run.Observe()
	// With a key it is recorded even so, or a late retry could end the run after a resume.
	if err != nil || operator.AtRest(view) && o.ID == "" {
		return err
	}
	return supervisor.Send(ctx, o.run, o.Command)
}

func (s *server) resume(ctx context.Context, o order, body resumeRequest) (err error) {
	request := operator.Resumption{ID: o.ID, Rounds: body.Rounds}
	if request.FollowUp, err = text("follow-up", body.Text); err != nil {
		return err
	}
	if request.Flags, err = body.flags(); err != nil {
		return err
	}
	request.Flags.RereadServices = body.RereadServices
	launch, err := s.Operator.Resume(ctx, o.run, request)
	if err == nil && launch.Outcome == operator.Found {
		return &supervisor.RefusedError{Reason: "the run is completed; to give it more to do, send a follow-up as text"}
	}
	return err
}
