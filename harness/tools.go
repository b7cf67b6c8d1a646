package harness

import (
	"cmp"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"github.com/vigil/vigil/harness/job"
	"github.com/vigil/vigil/harness/job/hooks"
	"github.com/vigil/vigil/internal/confine/policy"
	"github.com/vigil/vigil/internal/confine/relay"
	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/text/clip"
)

// maxApproval is the longest call that a person is asked to read. It is never shown cut.
const maxApproval = 64 << 10

// toolCall is a call that has to be journaled, and perhaps asked about, before it is answered.
type toolCall struct {
	use     episode.ToolUse
	verdict policy.Verdict
	firings []state.HookResult
	// settled takes the final verdict.
	settled chan policy.Verdict

	deadline time.Time
	gate     string
}

// approvals is the running episode's tool calls. They wait at the gate one at a time.
type approvals struct {
	incoming chan *toolCall
	queue    []*toolCall
	waiting  atomic.Bool
}

// serveHook answers the CLI's hook until the server is closed.
func (w *worker) serveHook(socket string, tools *job.ToolPolicy, site hooks.Site) (*relay.Server, error) {
	return relay.Listen(socket, func(payload []byte, closed <-chan struct{}) relay.Answer {
		use, verdict := tools.Decide(payload)
		if verdict = w.settle(use, verdict, site, closed); verdict.Decision == settings.Allow {
			return tools.Permit()
		}
		return relay.Answer{Text: fmt.Sprintf("Denied by vigil (%s). %s", verdict.Reason, verdict.Detail)}
	})
}

// settle takes the policy's verdict through the operator's hooks and approval. It is for a task's goroutine.
func (w *worker) settle(use episode.ToolUse, verdict policy.Verdict, site hooks.Site, closed <-chan struct{}) policy.Verdict {
	call := &toolCall{use: use, verdict: verdict, settled: make(chan policy.Verdict, 1)}
	if verdict.Decision != settings.Deny {
		site.Abort = closed
		call.runHooks(site)
	}
	if call.verdict.Decision != settings.Allow || len(call.firings) > 0 || strings.HasPrefix(call.verdict.Reason, "user-rule:") {
		return w.approvals.submit(call, closed)
	}
	return call.verdict
}

// runHooks lets the operator's hooks deny the call or ask about it. They cannot allow one.
func (c *toolCall) runHooks(site hooks.Site) {
	c.firings = site.PreToolUse(c.use)
	reason := "hook:" + string(settings.PreToolUseHook)
	for _, firing := range c.firings {
		if firing.Status == state.HookAsked {
			c.verdict = policy.Verdict{Decision: settings.Ask, Reason: reason, Detail: firing.Reason}
		}
	}
	if why, blocked := state.Blocking(c.firings); blocked {
		c.verdict = policy.Verdict{Decision: settings.Deny, Reason: reason, Detail: why}
	}
}

func (a *approvals) submit(call *toolCall, closed <-chan struct{}) policy.Verdict {
	select {
	case a.incoming <- call:
	case <-closed:
	}
	select {
	case verdict := <-call.settled:
		return verdict
	case <-closed:
		return policy.Verdict{Decision: settings.Deny, Reason: "episode-ended"}
	}
}

// text is the call, whole, as a person would want to read it.
func (c *toolCall) text() string {
	if c.use.Kind == episode.ShellTool {
		return c.use.Command
	}
	return strings.TrimSpace(c.use.Name + " " + cmp.Or(string(c.use.Input), strings.Join(c.use.Paths, " ")))
}

func (w *worker) takeCall(call *toolCall) error {
	if len(call.firings) > 0 {
		if err := w.journal.Append(state.HooksFired{Event: settings.PreToolUseHook, Firings: call.firings}); err != nil {
			return err
		}
	}
	switch {
	case call.verdict.Decision != settings.Ask:
		return w.settleCall(call, call.verdict.Decision, call.verdict.Detail)
	case len(call.text()) > maxApproval:
		return w.settleCall(call, settings.Deny, "It needs approval, and at over 64 KB it is too long for anyone to review.")
	}
	if timeout := w.state.Settings.Policy.ApprovalTimeout; timeout > 0 {
		call.deadline = wallClock().Add(timeout)
	}
	w.approvals.queue = append(w.approvals.queue, call)
	return nil
}

// advanceApprovals settles the queued calls that it can, and returns the deadline of the one that still waits.
func (w *worker) advanceApprovals() (time.Time, error) {
	defer func() { w.approvals.waiting.Store(len(w.approvals.queue) > 0) }()
	for ; len(w.approvals.queue) > 0; w.approvals.queue = w.approvals.queue[1:] {
		call, answer := w.approvals.queue[0], w.state.Gates.Approval
		answered := call.gate != "" && answer.Gate == call.gate
		overdue := !call.deadline.IsZero() && !wallClock().Before(call.deadline)
		lapsed := overdue || w.state.NoWait || w.state.Commands.Halt != nil
		var err error
		switch {
		case call.gate == "" && w.state.Gates.Allows(w.masker.String(call.text()), w.masker.String(w.why(call))):
			err = w.settleCall(call, settings.Allow, "The operator approved it for the rest of the run.")
		case answered && answer.Granted:
			err = w.settleCall(call, settings.Allow, "The operator approved it.")
		case answered:
			err = w.settleCall(call, settings.Deny, strings.TrimSpace("The operator said no. "+answer.Text))
		case lapsed:
			err = w.lapseCall(call)
		case call.gate == "":
			return call.deadline, w.askAbout(call)
		default:
			return call.deadline, nil
		}
		if err != nil {
			return time.Time{}, err
		}
	}
	return time.Time{}, nil
}

func (w *worker) why(call *toolCall) string {
	why := call.verdict.Reason + ": " + call.verdict.Detail
	if dir := call.use.Dir; dir != "" && dir != w.state.Workspace {
		why += " It would run in " + dir + "."
	}
	return why
}

func (w *worker) askAbout(call *toolCall) error {
	call.gate = w.state.NextGateID()
	return w.journal.Append(state.GateOpened{Gate: state.Gate{
		ID: call.gate, Kind: state.ToolGate, Message: call.text(), Why: w.why(call), Writes: heldWrites(w.state.Workspace, call.use), Deadline: call.deadline,
	}})
}

func (w *worker) lapseCall(call *toolCall) error {
	if call.gate != "" {
		if err := w.journal.Append(state.GateLapsed{ID: call.gate, Kind: state.ToolGate}); err != nil {
			return err
		}
	}
	return w.settleCall(call, settings.Deny, "It needs the operator's approval, and nobody was there to give it. Go on without it. "+call.verdict.Detail)
}

// settleCall journals a decision before the agent learns of it.
func (w *worker) settleCall(call *toolCall, decision settings.Decision, detail string) error {
	verdict := policy.Verdict{Decision: decision, Reason: call.verdict.Reason, Detail: detail}
	shown := call.text()
	if call.use.Kind != episode.ShellTool && len(call.use.Paths) > 0 {
		shown = call.use.Name + " " + strings.Join(call.use.Paths, " ")
	}
	err := w.journal.Append(state.ToolDecided{
		Episode: w.state.Episodes.Count, Tool: call.use.Name, Call: clip.Middle(w.masker.String(shown), 2000),
		Decision: decision, Reason: verdict.Reason, Detail: clip.Middle(detail, 2000),
	})
	if err == nil {
		call.settled <- verdict
	}
	return err
}
