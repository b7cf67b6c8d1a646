package claude

import (
	"slices"

	"github.com/vigil/vigil/adapters/price"
	"github.com/vigil/vigil/internal/model/episode"
)

const (
	// bytesPerToken sizes a reply, whose records give only the count at its start.
	bytesPerToken = 4
	// maxOpenMessages is how many replies may have their records interleaved.
	maxOpenMessages = 32
)

type tokens struct {
	Input      uint32 `json:"input_tokens"`
	Output     uint32 `json:"output_tokens"`
	CacheRead  uint32 `json:"cache_read_input_tokens"`
	CacheWrite uint32 `json:"cache_creation_input_tokens"`
	Cache      struct {
		ForAnHour uint32 `json:"ephemeral_1h_input_tokens"`
	} `json:"cache_creation"`
}

func (t tokens) usage() episode.Usage {
	return episode.Usage{
		InputTokens: int64(t.Input), OutputTokens: int64(t.Output),
		CacheReadTokens: int64(t.CacheRead), CacheWriteTokens: int64(t.CacheWrite),
	}
}

type modelTokens struct {
	Input      int64 `json:"inputTokens"`
	Output     int64 `json:"outputTokens"`
	CacheRead  int64 `json:"cacheReadInputTokens"`
	CacheWrite int64 `json:"cacheCreationInputTokens"`
	// Basis is "unknown" where the CLI has guessed the model's price.
	Basis string `json:"costBasis"`
}

// meter is the CLI's figures up to its last result, plus an estimate for the replies since.
type meter struct {
	settled episode.Usage
	// older sums the replies that have left recent.
	older  episode.Usage
	recent []reply
}

// reply is one model response. Each of its blocks comes on a record of its own
// that repeats the usage.
type reply struct {
	id       string
	bytes    int64
	estimate episode.Usage
}

func (m *meter) total() episode.Usage {
	sum := m.settled.Plus(m.older)
	for _, r := range m.recent {
		sum = sum.Plus(r.estimate)
	}
	return sum
}

// count reports whether the message changed the total.
func (m *meter) count(msg message) bool {
	i := slices.IndexFunc(m.recent, func(r reply) bool { return r.id == msg.ID && r.id != "" })
	if i < 0 {
		if len(m.recent) == maxOpenMessages {
			m.older = m.older.Plus(m.recent[0].estimate)
			m.recent = slices.Delete(m.recent, 0, 1)
		}
		i, m.recent = len(m.recent), append(m.recent, reply{id: msg.ID})
	}
	r := &m.recent[i]
	for _, b := range msg.Content {
		r.bytes += int64(len(b.Text) + len(b.Thinking) + len(b.Input))
	}
	before, usage := r.estimate, msg.Usage.usage()
	usage.OutputTokens = max(usage.OutputTokens, r.bytes/bytesPerToken)
	rates, _ := price.Of(msg.Model)
	// The one-hour cache costs twice the input rate to write.
	hourPremium := float64(msg.Usage.Cache.ForAnHour) * (2*rates.Input - rates.CacheWrite) / 1e6
	usage.CostUSD, usage.Estimated = new(rates.Cost(usage)+hourPremium), true
	if usage.KnownCost() <= before.KnownCost() {
		return false
	}
	r.estimate = usage
	return true
}

// settle replaces the estimate. A result's cost and per-model counts cover the
// whole process, but its usage only that turn.
func (m *meter) settle(r result) {
	usage, guessed := m.settled.Plus(r.Usage.usage()), false
	if len(r.ModelUsage) > 0 {
		usage = episode.Usage{}
		for _, t := range r.ModelUsage {
			usage = usage.Plus(episode.Usage{InputTokens: t.Input, OutputTokens: t.Output, CacheReadTokens: t.CacheRead, CacheWriteTokens: t.CacheWrite})
			guessed = guessed || t.Basis == "unknown"
		}
	}
	estimate := m.total()
	switch {
	case usage.Tokens() == 0 && estimate.Tokens() > 0 && (r.CostUSD == nil || *r.CostUSD == 0):
		return // a CLI that crashed reports zeros
	case r.CostUSD == nil || *r.CostUSD < 0:
		usage.CostUSD, usage.Estimated = estimate.CostUSD, estimate.Estimated
	default:
		usage.CostUSD, usage.Estimated = r.CostUSD, guessed
	}
	*m = meter{settled: usage}
}
