package dashboard

import (
	"bytes"
	"context"
	"crypto/rand"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/runtree"
	"github.com/vigil/vigil/runtree/view"
)

const (
	// Watches are scarce. Beyond the live runs and the newest, a change waits for the next scan.
	watchedRuns = 64
	scanEvery   = 15 * time.Second
)

// board is the list of runs, kept current.
type board struct {
	*server
	// epoch tells this server's versions from an earlier one's.
	epoch string

	mu      sync.Mutex
	index   *runtree.Index
	rows    map[string]*row
	version int64
	scanned bool
	// sorted is nil after a change. It is never changed in place.
	sorted []*row
	// unfinished holds the runs that are alive, or that a keeper might bring back.
	unfinished map[string]*row
	watches    map[string]func()

	suspects sync.Map
	stirred  chan struct{}
}

// row is one state of one run. It does not change.
type row struct {
	*view.Summary
	json    []byte
	version int64
}

func newBoard(s *server, index *runtree.Index) *board {
	return &board{
		server: s, epoch: rand.Text()[:8], index: index, stirred: make(chan struct{}, 1),
		rows: map[string]*row{}, unfinished: map[string]*row{}, watches: map[string]func(){},
	}
}

func (b *board) close() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.index.Close()
}

// suspect asks for a look at a run, or with no id at all of them.
func (b *board) suspect(id string) {
	if b.OnlyRun == "" || id == "" || id == b.OnlyRun {
		b.suspects.Store(id, nil)
		nudge(b.stirred)
	}
}

func (b *board) follow(ctx context.Context) {
	poll, scan := time.NewTicker(b.poll), time.NewTicker(scanEvery)
	defer poll.Stop()
	defer scan.Stop()
	if b.hints.Blind() {
		scan.Reset(2 * livePoll)
	}
	_, _, _ = b.current(false)
	for b.rewatch(); ; {
		select {
		case <-ctx.Done():
			return
		case <-poll.C:
			b.refreshLive()
		case <-scan.C:
			b.suspect("")
		case <-b.stirred:
			b.suspects.Range(func(id, _ any) bool {
				b.suspects.Delete(id)
				b.examine(id.(string))
				return true
			})
		}
	}
}

func (b *board) examine(id string) {
	if id == "" {
		_, _, _ = b.current(true) // A request for the list reports the error.
		b.rewatch()
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	// A new run's directory comes before its files, so the watch comes before the look.
	// A watch from before the directory was made again is dead.
	if release := b.watches[id]; release != nil && b.rows[id] == nil {
		release()
		delete(b.watches, id)
	}
	b.watch(id)
	b.put(id, b.index.Refresh(id))
}

func (b *board) refreshLive() {
	b.mu.Lock()
	defer b.mu.Unlock()
	for id, row := range b.unfinished {
		if row.Alive {
			b.put(id, b.index.Refresh(id))
		}
	}
}

func (b *board) watch(id string) {
	if b.watches[id] == nil {
		b.watches[id] = b.hints.WatchRun(id)
	}
}

func (b *board) rewatch() {
	wanted := b.recent(watchedRuns)
	b.mu.Lock()
	defer b.mu.Unlock()
	for id, release := range b.watches {
		if row := b.rows[id]; !slices.Contains(wanted, id) && (row == nil || !row.Alive) {
			release()
			delete(b.watches, id)
		}
	}
	for _, id := range wanted {
		if b.watches[id] == nil {
			b.watch(id)
			b.put(id, b.index.Refresh(id))
		}
	}
}

// current gives every run, newest first. With fresh it looks at the disk, and does not rely on hints.
func (b *board) current(fresh bool) (_ []*row, version int64, _ error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if fresh || !b.scanned {
		if err := b.scan(); err != nil {
			return nil, 0, err
		}
	}
	if b.sorted == nil {
		b.sorted = slices.SortedFunc(maps.Values(b.rows), func(x, y *row) int { return view.NewestFirst(x.Summary, y.Summary) })
	}
	return b.sorted, b.version, nil
}

func (b *board) scan() error {
	if b.OnlyRun != "" {
		b.put(b.OnlyRun, b.index.Refresh(b.OnlyRun))
		return nil
	}
	summaries, err := b.index.Scan()
	if err != nil {
		return err
	}
	b.scanned = true
	for _, summary := range summaries {
		b.put(summary.ID, summary)
	}
	if len(b.rows) > len(summaries) {
		for id := range b.rows {
			b.put(id, b.index.Refresh(id))
		}
	}
	return nil
}

// put takes a nil summary for a run that is gone.
func (b *board) put(id string, summary *view.Summary) {
	old := b.rows[id]
	if old == nil && summary == nil || old != nil && old.Summary == summary {
		return
	}
	var data []byte
	if summary != nil {
		data = encode(summary)
	}
	// A process that comes or goes is news to the keeper, and mostly not to a client.
	version := b.version + 1
	if old != nil && bytes.Equal(old.json, data) {
		version = old.version
	}
	b.version, b.sorted = max(b.version, version), nil
	delete(b.rows, id)
	delete(b.unfinished, id)
	if summary != nil {
		b.rows[id] = &row{Summary: summary, json: data, version: version}
		if summary.Alive || summary.Status == state.Interrupted || summary.Status == state.Waiting {
			b.unfinished[id] = b.rows[id]
		}
		if summary.Alive {
			b.watch(id)
		}
	} else {
		b.shelf.forget(id)
	}
	b.wakers.wake(listTopic)
}

func (b *board) unsupervised() []view.Summary {
	b.mu.Lock()
	defer b.mu.Unlock()
	var summaries []view.Summary
	for _, row := range b.unfinished {
		if !row.Supervised {
			summaries = append(summaries, *row.Summary)
		}
	}
	// Of two runs in one workspace, the one that was last at work gets it.
	slices.SortFunc(summaries, func(x, y view.Summary) int { return y.UpdatedAt.Compare(x.UpdatedAt) })
	return summaries
}

// recent names the runs that changed last.
func (b *board) recent(limit int) []string {
	rows, _, _ := b.current(false)
	rows = slices.SortedFunc(slices.Values(rows), func(x, y *row) int { return y.UpdatedAt.Compare(x.UpdatedAt) })
	var ids []string
	for _, row := range rows[:min(limit, len(rows))] {
		ids = append(ids, row.ID)
	}
	return ids
}
