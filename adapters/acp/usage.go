package acp

import (
	"github.com/vigil/vigil/adapters/internal/decode"
	"github.com/vigil/vigil/internal/model/episode"
)

// Where an agent does not say how large its context is, that is taken to be up to slack times what
// the stream shows. Only after manyCalls is a whole turn's input sure to be more.
const slack, manyCalls = 3, 6

// tally is what an agent has used. The protocol lets it report all of that, some or none, so the rest is estimated.
type tally struct {
	meter    decode.Meter
	reported episode.Usage
	// calls counts those of the present turn, and context is the tokens that the agent last said it holds.
	calls, context int64
	costUSD        *float64
	// foreign marks a cost in another currency.
	foreign bool
}

func (t *tally) called(bytes int) {
	t.calls++
	t.meter.Said(bytes)
}

// endTurn takes a turn's own figures. If they come to no more than one context although it used tools, they are its last reply's alone.
func (t *tally) endTurn(turn episode.Usage) {
	oneContext := t.context
	if seen := t.meter.Usage(); oneContext == 0 && t.calls >= manyCalls {
		oneContext = slack * (seen.InputTokens + seen.OutputTokens)
	}
	if input := turn.InputTokens + turn.CacheReadTokens + turn.CacheWriteTokens; t.calls > 0 && input > 0 && input <= oneContext {
		// Each token was new once, and read again for about half of the calls.
		turn = episode.Usage{
			InputTokens: input, OutputTokens: max(turn.OutputTokens, t.meter.Usage().OutputTokens-t.reported.OutputTokens),
			CacheReadTokens: t.calls * input / 2, Estimated: true,
		}
	}
	t.reported, t.calls = t.reported.Plus(turn), 0
}

func (t *tally) total() episode.Usage {
	usage := t.reported
	if usage.Tokens() == 0 {
		usage = t.meter.Usage()
	}
	if usage.CostUSD = t.costUSD; t.costUSD != nil {
		usage.Estimated = t.foreign
	}
	return usage
}
