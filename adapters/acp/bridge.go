package acp

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os/exec"
	"slices"
	"sync"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/vigil/vigil/adapters/internal/decode"
)

const (
	// cancelWait is how long an agent has to end a turn that was cancelled. Some never do.
	cancelWait = 2 * time.Second
	// maxPrompts bounds how often an agent that stops at a denial is told to go on.
	maxPrompts = 10
	// killedCode is how a shell would report an agent that a signal ended.
	killedCode = 128 + 9
	// outOfTokens ends a turn whose reply was too long.
	outOfTokens = "max_tokens"
)

// bridge is the client's side of one session.
type bridge struct {
	orders
	agent   *sdk.Connection
	session sdk.SessionId

	mu     sync.Mutex
	stream *json.Encoder
	calls  calls
	// denial is the latest, unless the agent has said or asked something since.
	denial string
}

// Bridge starts the agent that argv names, gives it the orders on stdin, and prints what it does.
// Cancelling ctx cancels its turn. It returns an exit code, and leaves the agent to be ended with it.
func Bridge(ctx context.Context, argv []string, stdin io.Reader, stdout, stderr io.Writer) int {
	b := &bridge{stream: json.NewEncoder(stdout), calls: calls{}}
	if err := json.NewDecoder(stdin).Decode(&b.orders); err != nil || len(argv) == 0 {
		fmt.Fprintln(stderr, BridgeCommand, "is for vigil's own use")
		return 2
	}
	agent := exec.Command(argv[0], argv[1:]...) //nolint:noctx // A cancelled turn is the agent's to end.
	agent.Stderr = stderr
	toAgent, inErr := agent.StdinPipe()
	fromAgent, outErr := agent.StdoutPipe()
	if err := errors.Join(inErr, outErr, exec.CommandContext(ctx, b.Hook.Loaded[0], b.Hook.Loaded[1:]...).Run()); err != nil {
		fmt.Fprintln(stderr, err)
		return 1
	}
	if err := agent.Start(); err != nil {
		fmt.Fprintln(stderr, err)
		return 1
	}
	defer toAgent.Close()
	b.agent = sdk.NewConnection(b.handle, toAgent, fromAgent)
	b.agent.SetLogger(slog.New(slog.DiscardHandler))
	err := b.converse(ctx)
	if err == nil || ctx.Err() != nil {
		return 0
	}
	select {
	case <-b.agent.Done():
		// Its standard error says why it has gone, unless it printed a line that is over the SDK's 10 MB.
		_ = toAgent.Close()
		impatient := time.AfterFunc(cancelWait, func() { _ = agent.Process.Kill() })
		_ = agent.Wait()
		if impatient.Stop() && !agent.ProcessState.Exited() {
			return killedCode
		}
		return max(agent.ProcessState.ExitCode(), 1)
	default:
	}
	failure := &fault{Message: err.Error()}
	if refusal, ok := errors.AsType[*sdk.RequestError](err); ok {
		failure = &fault{Code: refusal.Code, Message: refusal.Message, Data: refusal.Data}
	}
	b.print(record{Error: failure})
	return 1
}

func (b *bridge) print(r record) {
	b.mu.Lock()
	defer b.mu.Unlock()
	_ = b.stream.Encode(r) // If nobody reads it, this process is about to be ended.
}

func (b *bridge) converse(ctx context.Context) error {
	if err := b.openSession(ctx); err != nil {
		return err
	}
	for prompt, count, wasCut := b.Prompt, 1, false; ; count++ {
		b.print(record{Sent: len(prompt)})
		reply, err := b.prompt(ctx, prompt)
		// Some agents answer a cancellation as if they had finished.
		if err != nil || ctx.Err() != nil {
			return err
		}
		b.mu.Lock()
		denial := b.denial
		b.denial = ""
		b.mu.Unlock()
		var ended promptReply
		decode.JSON(reply, &ended)
		switch prompt = ""; {
		case count == maxPrompts:
		case denial != "":
			// The protocol has no way to say why a call was refused.
			prompt = "Your last tool call did not run, not even in part. " + denial + "\n\nGo on with the rest of the task. End with the reply that was asked for, and say in it what you could not do."
		case ended.StopReason == outOfTokens && !wasCut:
			prompt, wasCut = "Your reply was cut off. Go on from exactly where it stopped.", true
		}
		if b.print(record{Reply: reply, More: prompt != ""}); prompt == "" {
			return nil
		}
	}
}

func (b *bridge) prompt(ctx context.Context, text string) (json.RawMessage, error) {
	patient, giveUp := context.WithCancel(context.WithoutCancel(ctx))
	defer giveUp()
	defer context.AfterFunc(ctx, func() {
		time.AfterFunc(cancelWait, giveUp)
		_ = b.agent.SendNotification(patient, sdk.AgentMethodSessionCancel, sdk.CancelNotification{SessionId: b.session}) // It is ended in any case.
	})()
	return sdk.SendRequest[json.RawMessage](b.agent, patient, sdk.AgentMethodSessionPrompt, sdk.PromptRequest{SessionId: b.session, Prompt: []sdk.ContentBlock{sdk.TextBlock(text)}})
}

// handle offers no files and no terminal: the agent has its own, in the sandbox.
func (b *bridge) handle(ctx context.Context, method string, params json.RawMessage) (any, *sdk.RequestError) {
	switch method {
	case sdk.ClientMethodSessionUpdate:
		var notice struct{ Update json.RawMessage }
		var u update
		if decode.JSON(params, &notice) && decode.JSON(notice.Update, &u) {
			b.mu.Lock()
			if u.ID != "" {
				b.calls.merge(u.call)
			} else if u.Type == "agent_message_chunk" {
				b.denial = ""
			}
			b.mu.Unlock()
			b.print(record{Update: notice.Update})
		}
		return nil, nil
	case sdk.ClientMethodSessionRequestPermission:
		return b.decide(ctx, params), nil
	}
	return nil, sdk.NewMethodNotFound(method)
}

// decide asks vigil's hook. It never picks an option that would answer for later calls too.
func (b *bridge) decide(ctx context.Context, params json.RawMessage) sdk.RequestPermissionResponse {
	var request struct {
		ToolCall call
		Options  []sdk.PermissionOption
	}
	decode.JSON(params, &request) // The hook denies a call that says nothing.
	b.mu.Lock()
	asked := b.calls.merge(request.ToolCall)
	b.mu.Unlock()
	b.print(record{Asked: &asked})
	option := func(kind sdk.PermissionOptionKind) int {
		return slices.IndexFunc(request.Options, func(o sdk.PermissionOption) bool { return o.Kind == kind })
	}
	chosen, denial := option(sdk.PermissionOptionKindAllowOnce), b.ask(ctx, asked)
	if denial == "" && chosen < 0 {
		denial = "Denied by vigil, as there was no way to allow it just once."
	}
	if denial != "" {
		chosen = option(sdk.PermissionOptionKindRejectOnce)
		b.print(record{Asked: &asked, Denial: denial})
	}
	b.mu.Lock()
	b.denial = denial
	b.mu.Unlock()
	if chosen < 0 {
		return sdk.RequestPermissionResponse{Outcome: sdk.NewRequestPermissionOutcomeCancelled()}
	}
	return sdk.RequestPermissionResponse{Outcome: sdk.NewRequestPermissionOutcomeSelected(request.Options[chosen].OptionId)}
}

// ask returns why the call is denied, or nothing.
func (b *bridge) ask(ctx context.Context, asked call) (denial string) {
	payload, _ := json.Marshal(asked) // It was just read.
	hook := exec.CommandContext(ctx, b.Hook.Argv[0], b.Hook.Argv[1:]...)
	hook.Stdin = bytes.NewReader(payload)
	answer, err := hook.CombinedOutput()
	if err == nil && string(bytes.TrimSpace(answer)) == permit {
		return ""
	}
	return cmp.Or(string(bytes.TrimSpace(answer)), "Denied, as vigil's hook gave no answer.")
}
