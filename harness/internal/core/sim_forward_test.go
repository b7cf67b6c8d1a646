package core_test

import (
	"cmp"
	"fmt"
	"math"

	"github.com/vigil/vigil/internal/model/state"
)

func (m *sim) revert() {
	to := m.state.Accepted.Base
	if to.N == state.Unnumbered {
		to.N = m.state.Checkpoints.Count
	}
	m.say("revert to checkpoint %d", to.N)
	m.tree = to.Tree
	if m.killsWorker != nil && m.killsWorker() {
		m.record(state.WorkerStarted{})
		return
	}
	m.record(state.Reverted{From: m.state.Accepted.Reverting.From, To: to})
}

func (m *sim) addChecks() {
	m.record(state.ChecksStarted{})
	added := state.ChecksAdded{InCopy: m.state.Checkpoints.Changed(), Aftermath: state.Aftermath{After: m.look()}}
	for _, command := range m.state.Checks.Proposed {
		if result := m.checkResult; command == "forbidden" {
			added.Refused = append(added.Refused, state.RefusedCheck{Command: command})
		} else {
			result.Command = command
			added.Baseline = append(added.Baseline, result)
			m.say("add check %s, which %s at the baseline", command, result.Verdict())
		}
	}
	m.record(added)
}

func (m *sim) numberOf(tree string) float64 { return cmp.Or(m.numbers[tree], 100) }

func (m *sim) measure(ofStep bool) {
	m.record(state.MeasureStarted{})
	number, rival := m.numberOf(m.tree), m.state.Metric.Baseline.Value
	measured := state.Measured{OfStep: ofStep, Measurement: state.Measurement{Samples: []float64{number}, Value: number}, Aftermath: state.Aftermath{After: m.look()}}
	if ofStep {
		rival = m.state.Metric.Reference[0]
	}
	switch {
	case number < 0:
		measured.Problem = "no number"
	case !m.state.Metric.Baseline.Taken():
	case math.Abs(number-rival) < 5:
		measured.Versus = state.Same
	case m.state.Settings.Metric.Better(number, rival):
		measured.Versus = state.Better
	default:
		measured.Versus = state.Worse
	}
	if ofStep || !m.state.Metric.Best.Taken() || m.state.Metric.Stale {
		m.say("measure %s", cmp.Or(measured.Problem, fmt.Sprint(number)))
	}
	m.record(measured)
}
