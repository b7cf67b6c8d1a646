package dashboard

import (
	"errors"
	"net/http"
	"sort"
	"sync"

	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/runtree"
	"github.com/vigil/vigil/supervisor/operator"
)

var errOutdated = errors.New("the run must be read again from its start")

// runIndex is a run's state and an index of its journal, which it reads once,
// as it grows. The bulk of each record stays on disk.
type runIndex struct {
	run      *runtree.Run
	operator operator.Operator
	// users counts the requests that hold it, under the cache's mutex.
	users int

	mu       sync.Mutex
	reader   *runtree.Reader
	stamp    runtree.Stamp
	latest   snapshot
	receipts map[string]string
	// ends holds the offset at which each record ends, by its seq.
	ends []int64
	// events holds how each record reads. That depends on the state of its time, so it cannot be worked out later.
	events      []eventJSON
	episodes    []episodeRange
	checkpoints map[int]string
	// origins has the tree that each checkpoint is compared with, which changes with the base.
	origins  map[int]string
	rounds   rounds
	timeline timeline
	// unguarded is the audit that waits for the guard.
	unguarded *state.Audited
}

// snapshot is the run at one instant.
type snapshot struct {
	seq        int64
	live       runtree.Liveness
	checkpoint int
	json       []byte
}

// episodeRange is the records that start and end an episode.
type episodeRange struct {
	N              int
	Started, Ended int64
	// Void marks an audit that did not count.
	Void bool
}

func newRunIndex(run *runtree.Run, o operator.Operator) *runIndex {
	return &runIndex{run: run, operator: o, origins: map[int]string{}, reader: run.NewReader(), ends: []int64{0}, checkpoints: map[int]string{}, rounds: newRounds(run.Spec())}
}

func (c *runIndex) catchUp() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	before, first := c.stamp, c.latest.json == nil
	c.stamp = c.run.Stamp()
	if !first && !c.stamp.Continues(before) {
		c.stamp = before
		return errOutdated
	}
	seen, err := c.reader.Observe(c.add)
	if err != nil {
		return err
	}
	if first || c.latest.seq != seen.Seq || c.latest.live != seen.Liveness {
		c.show(seen)
	}
	return nil
}

func (c *runIndex) show(seen runtree.Observation) {
	c.latest = snapshot{seq: seen.Seq, live: seen.Liveness, checkpoint: seen.Checkpoints.Current.N, json: encode(describeRun(seen, c.operator))}
	c.receipts = seen.Commands.Receipts
}

func (c *runIndex) add(record state.Record) {
	s := c.reader.State()
	c.ends = append(c.ends, c.reader.Offset())
	event := describe(record, s)
	c.events = append(c.events, event)
	last := len(c.episodes) - 1
	if audit := c.unguarded; audit != nil && s.Guard.Audit != audit {
		c.episodes[last].Void = s.Round.Audit != audit && s.Round.Closing != audit
	}
	c.unguarded = s.Guard.Audit
	switch e := record.Event.(type) {
	case state.EpisodeStarted:
		c.episodes = append(c.episodes, episodeRange{N: e.N, Started: record.Seq})
	case state.EpisodeEnded:
		if last >= 0 {
			c.episodes[last].Ended = record.Seq
		}
	default: // No other kind matters here.
	}
	if seen, ok := state.CheckpointIn(record.Event); ok {
		c.checkpoints[seen.N], c.origins[seen.N] = seen.Tree, s.Checkpoints.Origin.Tree
	}
	c.rounds.add(record, s)
	c.timeline.add(record, s, event)
}

func (c *runIndex) now() snapshot {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.latest
}

// lastEpisode is the last one to have started as of a record.
func (c *runIndex) lastEpisode(seq int64) episodeRange {
	c.mu.Lock()
	defer c.mu.Unlock()
	if i := sort.Search(len(c.episodes), func(i int) bool { return c.episodes[i].Started > seq }); i > 0 {
		return c.episodes[i-1]
	}
	return episodeRange{}
}

// episodeAt is the episode that was open as of a record, or 0.
func (c *runIndex) episodeAt(seq int64) int {
	if e := c.lastEpisode(seq); e.Ended == 0 || e.Ended > seq {
		return e.N
	}
	return 0
}

// reread calls each with the records after one seq and up to another, and with how they read.
func (c *runIndex) reread(after, upTo int64, each func(record state.Record, event eventJSON) error) error {
	if after >= upTo {
		return nil
	}
	c.mu.Lock()
	from, to := c.ends[after], c.ends[upTo]
	events := c.events
	c.mu.Unlock()
	return c.run.Reread(from, to, func(record state.Record) error {
		if record.Seq <= after || record.Seq > upTo {
			return problemf(http.StatusConflict, "run %s has been replaced; open it again", c.run.ID())
		}
		return each(record, events[record.Seq-1])
	})
}
