package fakecli

import (
	"context"
	"time"
)

// Turn is one model reply: what leads up to a tool call, or to the end.
type Turn struct {
	Steps []Step
	// Action is the step that calls a tool. It is nil in the last turn.
	Action *Step
	Usage
}

// Usage is what one reply, or several, is billed for.
type Usage struct {
	Input, Output int64
	Cost          float64
}

func (u Usage) plus(v Usage) Usage {
	return Usage{u.Input + v.Input, u.Output + v.Output, u.Cost + v.Cost}
}

func (s Step) toolCalls() int {
	count := 0
	for _, set := range []bool{s.Write != nil, s.Read != "", s.Shell != "", len(s.Run) > 0, s.Tool != nil} {
		if set {
			count++
		}
	}
	return count
}

// Turns splits the rule's steps into model replies, and shares its usage among them.
func (r Rule) Turns() []Turn {
	turns := make([]Turn, 1)
	for _, step := range r.Steps {
		last := &turns[len(turns)-1]
		last.Steps = append(last.Steps, step)
		if step.toolCalls() > 0 {
			last.Action = &step
			turns = append(turns, Turn{})
		}
	}
	n := int64(len(turns))
	if r.Fault != nil {
		// The request that fails is not billed.
		n--
	}
	input, output := r.InputTokens, r.OutputTokens
	if input == 0 && output == 0 {
		input, output = 100*n, 20*n
	}
	n = max(n, 1)
	// Shares are differences of running totals, so that they add up exactly.
	for i := range n {
		turns[i].Usage = Usage{
			Input:  input*(i+1)/n - input*i/n,
			Output: output*(i+1)/n - output*i/n,
			Cost:   r.CostUSD*(float64(i+1)/float64(n)) - r.CostUSD*(float64(i)/float64(n)),
		}
	}
	return turns
}

// Wait holds a step back for its pause and its file. Only ctx can make it fail.
func (p *Player) Wait(ctx context.Context, step Step) error {
	if err := sleep(ctx, step.Pause); err != nil {
		return err
	}
	for step.AwaitFile != "" && !p.exists(step.AwaitFile) {
		if err := sleep(ctx, 10*time.Millisecond); err != nil {
			return err
		}
	}
	return nil
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
