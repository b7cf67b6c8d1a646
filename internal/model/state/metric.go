package state

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/vigil/vigil/internal/text/clip"
)

const maxTrials = 100

// Metric is the run's chase of a number. It chases until it reaches the target or, with none, until a ChaseEnded.
// From then on a step need only leave the number no worse.
type Metric struct {
	// Baseline is from before any work, and Best is of the accepted checkpoint. Improved means that Best is better beyond the noise.
	Baseline, Best Measurement
	Improved       bool
	// BaselineTree is what Baseline was measured on.
	BaselineTree string
	// Reference is the latest numbers for the accepted checkpoint, which a trial is compared with. They are from round ReferenceRound.
	Reference      []float64
	ReferenceRound int
	// Stale is set when the operator has changed that checkpoint's files, so that it has to be measured afresh.
	Stale bool
	// Trials is the newest, and Dry counts the rounds since one was kept.
	Trials []Trial
	Dry    int
	// Ended is why the chase is over.
	Ended string

	// proofOwed is set when it ended between two rounds.
	proofOwed bool
}

// Measurement is what several runs of the command came to.
type Measurement struct {
	Samples []float64 `json:"samples,omitempty"`
	// Value is their median, and Margin half the width of its 95% confidence interval.
	Value  float64 `json:"value"`
	Margin float64 `json:"margin"`
	// Unit is the unit of time or size that followed the number, if one did.
	Unit string `json:"unit,omitempty"`
}

// Taken reports whether there is a measurement.
func (m Measurement) Taken() bool { return len(m.Samples) > 0 }

func (m Measurement) String() string {
	text := strconv.FormatFloat(m.Value, 'f', -1, 64)
	if m.Margin > 0 {
		// Two digits of the margin say how many of the value mean anything.
		places := max(1-int(math.Floor(math.Log10(m.Margin))), 0)
		text = fmt.Sprintf("%.*f ± %.[1]*[3]f", places, m.Value, m.Margin)
	}
	return strings.TrimSpace(text + " " + m.Unit)
}

// Comparison is how one measurement stands to another.
type Comparison string

// The comparisons. Same is any difference that the noise could have made.
const (
	Better Comparison = "better"
	Same   Comparison = "same"
	Worse  Comparison = "worse"
)

// Trial is one idea for improving the number, and what came of it.
type Trial struct {
	Round      int    `json:"round"`
	Idea       string `json:"idea"`
	Checkpoint int    `json:"checkpoint"`
	// Measurement is absent if the trial was lost before it had a number.
	Measurement Measurement `json:"measurement,omitzero"`
	Kept        bool        `json:"kept"`
	Why         string      `json:"why,omitempty"`
}

// TargetReached reports whether the accepted checkpoint is as good as the operator asked for.
func (s *State) TargetReached() bool {
	return s.Metric.Best.Taken() && s.Settings.Metric.Reaches(s.Metric.Best.Value)
}

// Chasing reports that only a step which improves the number is kept.
func (s *State) Chasing() bool {
	return s.Settings.Metric.IsSet() && s.Parent == nil && s.Metric.Ended == "" && !s.TargetReached()
}

// MayEndChase reports a chase that could stop here, and complete the run.
func (s *State) MayEndChase() bool {
	return s.Chasing() && s.Settings.Metric.Target == nil && s.Metric.Improved
}

// NumberHolds is the metric's part of the completion rule. It holds for a run that has none.
func (s *State) NumberHolds() bool {
	return !s.Settings.Metric.IsSet() || (!s.Chasing() && !s.Metric.Stale && !s.Diverged())
}

// MeasureStarted is written before the metric's command runs.
type MeasureStarted struct{}

func (MeasureStarted) apply(s *State, _ time.Time) { s.Checks.Running = true }

// Measured is the number for the workspace, and the tree that measuring it left.
type Measured struct {
	// OfStep marks a step's work. Any other is of the accepted checkpoint.
	OfStep bool `json:"of_step,omitempty"`
	Measurement
	// Line is where the command's output had the number.
	Line string `json:"line,omitempty"`
	// Versus compares a step with the reference, and the accepted checkpoint, when that is measured afresh, with the baseline.
	// If it is then empty, this is a new baseline.
	Versus Comparison `json:"versus,omitempty"`
	// Rival is the accepted checkpoint, measured in the midst of a step that seemed to gain. PaceChanged means that it is not as it was.
	Rival       *Measurement `json:"rival,omitempty"`
	PaceChanged bool         `json:"pace_changed,omitempty"`
	// Problem is why there is no number.
	Problem string `json:"problem,omitempty"`
	Aftermath
}

func (e Measured) apply(s *State, _ time.Time) {
	judged := s.Checks.tree == s.Checkpoints.Current.Tree
	// The checks need not run again for the command's own output.
	if s.takeAftermath(e.Aftermath); judged && e.After.Changed == len(e.Written) {
		s.Checks.tree, s.Checks.left = e.After.Tree, e.After.Tree
	}
	metric := &s.Metric
	if s.Checks.Running = false; e.OfStep {
		if e.Rival != nil {
			metric.follow(*e.Rival, e.PaceChanged)
		}
		s.Round.Measured, s.Round.Rejected = &e, s.lossOf(e)
		return
	}
	if metric.ReferenceRound = s.Round.N; e.Problem != "" {
		return
	}
	if !metric.Baseline.Taken() || (metric.Stale && e.Versus == "") {
		metric.Baseline, metric.BaselineTree = e.Measurement, e.After.Tree
	}
	if !metric.Best.Taken() || metric.Stale {
		metric.Best, metric.Improved, metric.Stale = e.Measurement, e.Versus == Better, false
		if !metric.Improved && e.Versus != "" {
			metric.Ended = ""
		}
	}
	metric.Reference = e.Samples
}

// follow takes a new measurement of the accepted checkpoint. If the machine has changed its pace, the baseline
// is scaled to match, so that the gain is the work's alone.
func (m *Metric) follow(best Measurement, paceChanged bool) {
	if m.Reference = best.Samples; !paceChanged {
		return
	}
	if factor := best.Value / m.Best.Value; factor > 0 && !math.IsInf(factor, 0) {
		scaled := m.Baseline
		scaled.Value, scaled.Margin, scaled.Samples = factor*scaled.Value, factor*scaled.Margin, nil
		for _, sample := range m.Baseline.Samples {
			scaled.Samples = append(scaled.Samples, factor*sample)
		}
		m.Baseline, m.Best = scaled, best
	}
}

// lossOf says why a step's number rules it out, if it does.
func (s *State) lossOf(e Measured) string {
	goal, best := s.Settings.Metric, *cmp.Or(e.Rival, &s.Metric.Best)
	switch {
	case e.Problem != "":
		return e.Problem
	case e.Versus == Worse && (s.Chasing() || !goal.Reaches(e.Value)):
		return fmt.Sprintf("it measured %s, which is worse than %s", e.Measurement, best)
	case s.Chasing() && (e.Versus != Better || !goal.Better(e.Value, s.Metric.Best.Value)):
		return fmt.Sprintf("it measured %s, which is no better than %s beyond the noise", e.Measurement, best)
	}
	return ""
}

// keepTrial comes when the round's work has been accepted.
func (s *State) keepTrial() {
	if measured := s.Round.Measured; measured != nil && !s.Round.tried {
		s.endTrial()
		s.takeNumber(measured)
	}
}

func (s *State) takeNumber(measured *Measured) {
	metric := &s.Metric
	gains := measured.Versus == Better && s.Settings.Metric.Better(measured.Value, metric.Best.Value)
	if gains || measured.Versus == Worse {
		metric.Best, metric.Reference, metric.Improved = measured.Measurement, measured.Samples, metric.Improved || gains
	}
	metric.Dry = 0
}

// endTrial lists the round among the trials, once.
func (s *State) endTrial() {
	round, metric := &s.Round, &s.Metric
	if round.tried || round.Landed || s.Tasks.Landing != nil || (round.Measured == nil && !s.Chasing()) {
		return
	}
	if round.tried = true; !round.Gated {
		metric.Dry++
	}
	trial := Trial{Round: round.N, Checkpoint: s.Checkpoints.Current.N, Kept: round.Kept(), Why: round.Rejection()}
	switch {
	case round.Executed:
		trial.Idea = clip.Line(round.Plan.Task, 300)
	case round.Plan != nil && round.Plan.Next == Done:
		trial.Idea, trial.Why = "none", "the manager had no step to try"
	default:
		return
	}
	if round.Measured != nil {
		trial.Measurement = round.Measured.Measurement
	}
	if !trial.Kept && trial.Why == "" {
		trial.Why = "it was not accepted"
	}
	metric.Trials = appendBounded(metric.Trials, trial, maxTrials)
}

// ChaseEnded turns a run with no target to proving its best checkpoint, in the open round or else in the next.
type ChaseEnded struct {
	Why string `json:"why"`
}

func (e ChaseEnded) apply(s *State, _ time.Time) {
	if round := &s.Round; round.Open {
		s.endTrial()
		s.endAttempt()
		round.Concluding, round.Rejected, round.Problem, round.VoidAudits, round.OutdatedAudits = true, "", "", 0, 0
	}
	s.Metric.Ended, s.Metric.proofOwed = e.Why, !s.Round.Open
	s.Progress.Ahead, s.Episodes.Attempts, s.Gates.Open, s.Providers.Wait = nil, Attempts{}, nil, nil
	s.Progress.clearStall()
}

// Reserve is what a chase leaves of each budget for its proof.
type Reserve struct {
	USD    float64
	Tokens int64
	Time   time.Duration
}

// Reserve allows for an episode that is under way and for an audit, each as dear as any so far, and for the checks.
func (s *State) Reserve() Reserve {
	if !s.MayEndChase() {
		return Reserve{}
	}
	// A closing audit takes longer than a step's, and the closing proof runs each check up to three times.
	const slack = 3
	most, audit := s.Spending.dearest, s.Spending.dearestAudit
	if round := &s.Round; round.Open && round.Executed && !round.Kept() {
		// All that the trial still needs is its own audit.
		most = audit
	}
	for _, result := range slices.Concat(s.Checks.Baseline, s.Checks.FinalBaseline) {
		audit.Time += result.Took
	}
	return Reserve{USD: most.USD + audit.USD, Tokens: most.Tokens + audit.Tokens, Time: slack * (audit.Time + time.Second)}
}

func (r *Reserve) cover(e EpisodeEnded) {
	*r = Reserve{USD: max(r.USD, e.Usage.KnownCost()), Tokens: max(r.Tokens, e.Usage.Tokens()), Time: max(r.Time, e.Took)}
}
