package episode

// Usage is what episodes consumed. The four token counts do not overlap.
type Usage struct {
	InputTokens      int64 `json:"input_tokens,omitempty"`
	OutputTokens     int64 `json:"output_tokens,omitempty"`
	CacheReadTokens  int64 `json:"cache_read_tokens,omitempty"`
	CacheWriteTokens int64 `json:"cache_write_tokens,omitempty"`
	// CostUSD is nil when the cost is unknown, which is not the same as free.
	CostUSD *float64 `json:"cost_usd,omitempty"`
	// Estimated marks figures worked out from a stream that ended early.
	Estimated bool `json:"estimated,omitempty"`
}

// Tokens is what counts against a token budget. Cache reads are left out: a
// long episode reads the same context again on every turn.
func (u Usage) Tokens() int64 { return u.InputTokens + u.OutputTokens + u.CacheWriteTokens }

// KnownCost is the cost in USD, with an unknown cost as zero.
func (u Usage) KnownCost() float64 {
	if u.CostUSD == nil {
		return 0
	}
	return *u.CostUSD
}

// Plus adds two usages. The cost stays unknown only if both are.
func (u Usage) Plus(v Usage) Usage {
	sum := Usage{
		InputTokens:      add(u.InputTokens, v.InputTokens),
		OutputTokens:     add(u.OutputTokens, v.OutputTokens),
		CacheReadTokens:  add(u.CacheReadTokens, v.CacheReadTokens),
		CacheWriteTokens: add(u.CacheWriteTokens, v.CacheWriteTokens),
		Estimated:        u.Estimated || v.Estimated,
	}
	if u.CostUSD != nil || v.CostUSD != nil {
		sum.CostUSD = new(add(u.KnownCost(), v.KnownCost()))
	}
	return sum
}

// add passes over a negative figure and cannot overflow, so no provider's report gives a budget back.
func add[N int64 | float64](a, b N) N {
	const most = 1e15
	return min(max(a, 0), most) + min(max(b, 0), most)
}

// Price is a model's rates in USD per million tokens.
type Price struct {
	Input      float64 `json:"input"`
	Output     float64 `json:"output"`
	CacheRead  float64 `json:"cache_read"`
	CacheWrite float64 `json:"cache_write"`
}

// Cost prices a usage in USD.
func (p Price) Cost(u Usage) float64 {
	return (p.Input*float64(u.InputTokens) + p.Output*float64(u.OutputTokens) +
		p.CacheRead*float64(u.CacheReadTokens) + p.CacheWrite*float64(u.CacheWriteTokens)) / 1e6
}
