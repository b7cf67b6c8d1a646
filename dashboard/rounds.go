package dashboard

import (
	"cmp"
	"math"
	"net/http"
	"path/filepath"
	"slices"
	"sort"
	"time"

	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/text/clip"
	"github.com/vigil/vigil/runtree"
	"github.com/vigil/vigil/runtree/view"
)

const (
	roundsPerPage  = 20
	maxRoundEvents = 500
)

// rounds holds a line for each round, the baseline first.
type rounds struct {
	heads []roundHead
	usage episode.Usage
	// unpricedBefore counts the episodes of earlier rounds that have no cost.
	unpricedBefore int
	// restarts is the run's count, as of the last record.
	restarts int
	// plan is the one that the last head's title comes from.
	plan *state.Plan
}

func newRounds(spec state.Spec) rounds {
	return rounds{heads: []roundHead{{Title: "Baseline", Outcome: underWay, Start: spec.CreatedAt, First: 1}}}
}

func (r *rounds) add(record state.Record, s *state.State) {
	head := &r.heads[len(r.heads)-1]
	switch e := record.Event.(type) {
	case state.RoundStarted:
		if head.End.IsZero() {
			head.Outcome, head.End = succeeded, record.At
		}
		r.heads = append(r.heads, roundHead{N: e.Round, Outcome: underWay, Start: record.At, From: s.Checkpoints.Current.N, First: record.Seq})
		head, r.usage, r.unpricedBefore = &r.heads[len(r.heads)-1], episode.Usage{}, s.Spending.Unpriced
	case state.EpisodeEnded:
		r.usage = r.usage.Plus(e.Usage)
	case state.Checked:
		if head.End.IsZero() || head.Outcome == cutShort {
			head.FailedChecks = len(s.Checks.Failing())
		}
	case state.ClosingProof:
		head.FailedChecks = max(len(s.Checks.Failing()), len(state.Failing(e.Results)))
	case state.WorkerStarted:
		head.Restarts, r.restarts = head.Restarts+s.Restarts-r.restarts, s.Restarts
	default: // No other kind matters here.
	}
	if head.Outcome == succeeded || head.Outcome == failed {
		return
	}
	round := &s.Round
	if !round.Undone {
		head.From, head.To = round.From.N, s.Checkpoints.Current.N
	}
	head.Met, head.Total, head.CostUSD = s.Contract.MetCount(), len(s.Contract.Requirements), r.usage.CostUSD
	head.costDoubts = costDoubts{s.Spending.Unpriced > r.unpricedBefore, r.usage.Estimated}
	if round.Concluding && round.Plan == nil {
		head.Title = "Prove the best checkpoint"
	} else if plan := round.Plan; plan != nil && plan != r.plan {
		r.plan, head.Title = plan, clip.Line(view.Intent(plan), 200)
	}
	head.Problem, head.End = clip.Line(cmp.Or(round.Problem, round.Rejected), 300), record.At
	audit := round.Latest()
	switch open := round.Open || round.N == 0; {
	case open && !s.Status.Ended():
		head.Outcome, head.End = underWay, time.Time{}
	case open:
		head.Outcome = cutShort
	case head.Problem != "", audit != nil && (!audit.Passed || audit.Integrity != state.Clean):
		head.Outcome = failed
	default:
		head.Outcome = succeeded
	}
}

func listRounds(w http.ResponseWriter, r *http.Request, c *runIndex) error {
	q := query{r: r}
	before, limit := q.number("before", math.MaxInt), min(q.limit(roundsPerPage), maxPage)
	if q.err != nil {
		return q.err
	}
	c.mu.Lock()
	all := c.rounds.heads
	end := sort.Search(len(all), func(i int) bool { return all[i].N >= before })
	heads := slices.Clone(all[max(end-limit, 0):end])
	c.mu.Unlock()
	if end > limit {
		linkNext(w, r, "before", int64(heads[0].N))
	}
	slices.Reverse(heads)
	return reply(w, heads)
}

// round finds a round, and its last record.
func (c *runIndex) round(n int) (head roundHead, last int64, found bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	heads := c.rounds.heads
	i, found := slices.BinarySearchFunc(heads, n, func(head roundHead, n int) int { return cmp.Compare(head.N, n) })
	switch {
	case !found:
		return roundHead{}, 0, false
	case i+1 < len(heads):
		return heads[i], heads[i+1].First - 1, true
	}
	return heads[i], c.latest.seq, true
}

func getRound(w http.ResponseWriter, _ *http.Request, c *runIndex, n int) error {
	head, last, found := c.round(n)
	if !found {
		return problemf(http.StatusNotFound, "run %s has no round %d", c.run.ID(), n)
	}
	round := roundJSON{roundHead: head, Seq: last, Episodes: []episodeJSON{}, Checks: []checkJSON{}, Audits: []auditJSON{}, Events: []eventJSON{}}
	err := c.reread(head.First-1, last, func(record state.Record, event eventJSON) error {
		round.Events = append(round.Events, event)
		if len(round.Events) > maxRoundEvents {
			round.Events = round.Events[1:]
		}
		switch e := record.Event.(type) {
		case state.RoundStarted:
			if e.Step != nil {
				round.Plan = e.Step.Plan()
			}
		case state.EpisodeStarted:
			round.Episodes = append(round.Episodes, describeEpisode(e, record.At))
		case state.EpisodeEnded:
			round.endEpisode(e, record.At, c.lastEpisode(record.Seq).Void)
		case state.Screenshot:
			if e.Error == "" {
				round.Screenshot = runURL(c.run, "episodes/%d/images/%s", e.Episode, runtree.ScreenshotName)
			}
		case state.Checked:
			round.Checks = describeChecks(c.run, slices.Concat(e.Results, e.Final), "")
		case state.ClosingProof:
			round.Checks = orEmpty(slices.Concat(round.Checks, describeChecks(c.run, e.Results, "closing proof"), describeChecks(c.run, e.WithOriginals, "original tests")))
		default: // No other kind matters here.
		}
		return nil
	})
	if err != nil {
		return err
	}
	return reply(w, round)
}

func describeEpisode(e state.EpisodeStarted, at time.Time) episodeJSON {
	return episodeJSON{N: e.N, Role: e.Role, Choice: e.Choice, Closing: e.Closing, Start: at, Outcome: underWay}
}

func episodeEnd(e state.EpisodeEnded, at time.Time) (time.Time, outcome) {
	if !e.LastSeen.IsZero() {
		at = e.LastSeen
	}
	switch {
	case e.Cut:
		return at, cutShort
	case e.Failure != nil || e.Flaw != "":
		return at, failed
	}
	return at, succeeded
}

func (r *roundJSON) endEpisode(e state.EpisodeEnded, at time.Time, void bool) {
	if len(r.Episodes) == 0 {
		return
	}
	last := &r.Episodes[len(r.Episodes)-1]
	last.End, last.Outcome = episodeEnd(e, at)
	last.Usage, last.Flaw = e.Usage, e.Flaw
	switch {
	case e.Failure != nil:
		last.Failure = &view.FailureDetail{Kind: e.Failure.Kind, Message: e.Failure.Message}
	case last.Outcome != succeeded:
	case e.Plan != nil:
		r.Plan = e.Plan
	case e.Audit != nil:
		r.Audits = append(r.Audits, auditJSON{Audit: *e.Audit, Episode: e.N, Closing: last.Closing, Void: void})
	case e.Role == episode.Executor:
		r.Claim = e.Text
	}
}

func describeChecks(run *runtree.Run, results []state.CheckResult, part string) []checkJSON {
	described := make([]checkJSON, len(results))
	for i, result := range results {
		described[i] = checkJSON{
			Command: result.Command, Kind: result.Kind, Part: part, Passed: result.Passed(), Verdict: result.Verdict(),
			ExitCode: result.ExitCode, Seconds: result.Took.Seconds(), Output: result.Output,
		}
		if result.Log != "" {
			described[i].URL = runURL(run, "checks/%s", filepath.Base(result.Log))
		}
	}
	return described
}
