package dashboard

import (
	"errors"
	"sort"
	"sync"

	"github.com/vigil/vigil/runtree"
)

var errOutdated = errors.New("the run must be read again from its start")

// chronicle is a run's state and an index of its journal, which it reads once,
// as it grows. The bulk of each record stays on disk.
type chronicle struct {
	run *runtree.Run
	// users belongs to the shelf.
	users int

	mu sync.Mutex
	// reader is nil if the rest came from an outline.
	reader   *runtree.Reader
	stamp    runtree.Stamp
	latest   snapshot
	receipts map[string]string
	// ends holds the offset at which each record ends, by its seq.
	ends        []int64
	episodes    []episodeRange
	checkpoints map[int]string
	rounds      rounds
	timeline    timeline
	// unguarded is the audit that waits for the guard.
	unguarded *runtree.Audited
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

func newChronicle(run *runtree.Run) *chronicle {
	return &chronicle{run: run, reader: run.NewReader(), ends: []int64{0}, checkpoints: map[int]string{}, rounds: newRounds(run.Spec())}
}

func (c *chronicle) catchUp() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	before, first := c.stamp, c.latest.json == nil
	c.stamp = c.run.Stamp()
	switch {
	case first:
		if c.isDown() && c.loadOutline() {
			return nil
		}
	case c.reader == nil && c.stamp == before && c.isDown():
		return nil
	case c.reader == nil || !c.stamp.Continues(before):
		c.stamp = before
		return errOutdated
	}
	view, err := c.reader.Observe(c.add)
	if err != nil {
		return err
	}
	if first || c.latest.seq != view.Seq || c.latest.live != view.Liveness {
		c.show(view)
	}
	// Only a reading of the whole can vouch that there is no damage.
	if first && !view.Alive() {
		c.storeOutline()
	}
	return nil
}

func (c *chronicle) isDown() bool {
	live, err := c.run.Liveness()
	return err == nil && !live.Alive()
}

func (c *chronicle) show(view runtree.View) {
	c.latest = snapshot{seq: view.Seq, live: view.Liveness, checkpoint: view.Checkpoint.N, json: encode(describeRun(view))}
	c.receipts = view.Receipts
}

func (c *chronicle) add(record runtree.Record) {
	s := c.reader.State()
	c.ends = append(c.ends, c.reader.Offset())
	last := len(c.episodes) - 1
	if audit := c.unguarded; audit != nil && s.Unguarded != audit {
		c.episodes[last].Void = s.Round.Audit != audit && s.Round.Closing != audit
	}
	c.unguarded = s.Unguarded
	switch e := record.Event.(type) {
	case runtree.EpisodeStarted:
		c.episodes = append(c.episodes, episodeRange{N: e.N, Started: record.Seq})
	case runtree.EpisodeEnded:
		if last >= 0 {
			c.episodes[last].Ended = record.Seq
		}
	case runtree.Checkpointed:
		c.checkpoints[e.N] = e.Tree
	case runtree.Restored:
		c.checkpoints[e.Kept.N] = e.Kept.Tree
	case runtree.Checked:
		c.checkpoints[e.After.N] = e.After.Tree
	}
	c.rounds.add(record, s)
	c.timeline.add(record, s)
}

func (c *chronicle) now() snapshot {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.latest
}

// lastEpisode is the last one to have started as of a record.
func (c *chronicle) lastEpisode(seq int64) episodeRange {
	c.mu.Lock()
	defer c.mu.Unlock()
	if i := sort.Search(len(c.episodes), func(i int) bool { return c.episodes[i].Started > seq }); i > 0 {
		return c.episodes[i-1]
	}
	return episodeRange{}
}

// episodeAt is the episode that was open as of a record, or 0.
func (c *chronicle) episodeAt(seq int64) int {
	if e := c.lastEpisode(seq); e.Ended == 0 || e.Ended > seq {
		return e.N
	}
	return 0
}

// reread calls each with the records after one seq and up to another, and with their rounds.
func (c *chronicle) reread(after, upTo int64, each func(record runtree.Record, round int) error) error {
	if after >= upTo {
		return nil
	}
	c.mu.Lock()
	from, to := c.ends[after], c.ends[upTo]
	round := c.rounds.at(after)
	c.mu.Unlock()
	return c.run.Reread(from, to, func(record runtree.Record) error {
		if started, ok := record.Event.(runtree.RoundStarted); ok {
			round = started.Round
		}
		return each(record, round)
	})
}
