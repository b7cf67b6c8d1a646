package runtree

import (
	"bytes"
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/runtree/view"
)

const (
	// Watches are scarce. Beyond the live runs and the newest, a change waits for the next scan.
	watchedRuns = 64
	// ScanEvery is how often every run is looked at.
	ScanEvery = 15 * time.Second
	// A process's death shows only by the poll. Without file notification, so does everything.
	livePoll = time.Second
)

// MonitorOptions says what a Monitor follows.
type MonitorOptions struct {
	// OnlyRun, if set, is the one run that is followed.
	OnlyRun string
	// Encode gives a summary as its readers get it. Only a change in that makes a new version.
	Encode func(*view.Summary) []byte
	// Removed is told of each run that goes.
	Removed func(id string)
}

// Monitor keeps the list of runs current, and tells its subscribers of changes. It is safe for concurrent use.
type Monitor struct {
	MonitorOptions
	subscribers
	Hints *Hints
	// Poll is how often to look for what gives no hint.
	Poll time.Duration

	mu      sync.Mutex
	index   *summaryIndex
	rows    map[string]*Row
	version int64
	scanned bool
	// sorted is nil after a change. It is never changed in place.
	sorted []*Row
	// unfinished holds the runs that are alive, or that a server might revive.
	unfinished map[string]*Row
	watches    map[string]func()
	// queued holds the queued runs as they read alone. How they are listed depends on the others too.
	queued map[string]*view.Summary

	toCheck sync.Map
	asked   chan struct{}
}

// Row is one state of one run. It does not change.
type Row struct {
	*view.Summary
	Encoded []byte
	Version int64
}

// NewMonitor has read nothing yet. Follow keeps it current.
func (h *Home) NewMonitor(options MonitorOptions) (*Monitor, error) {
	index, err := h.newIndex()
	if err != nil {
		return nil, err
	}
	index.encode = options.Encode
	m := &Monitor{
		MonitorOptions: options, Poll: livePoll, index: index, asked: make(chan struct{}, 1),
		rows: map[string]*Row{}, unfinished: map[string]*Row{}, watches: map[string]func(){}, queued: map[string]*view.Summary{},
	}
	m.Hints = h.watchRuns(m.changed)
	if m.Hints.unavailable() {
		m.Poll = fallbackPoll
	}
	return m, nil
}

// Close comes after Follow has returned.
func (m *Monitor) Close() {
	m.Hints.Close()
	m.mu.Lock()
	defer m.mu.Unlock()
	m.index.Close()
}

func (m *Monitor) changed(change Change) {
	if change.Run != "" {
		m.wake(change.Run)
	}
	if !change.Steps {
		m.Recheck(change.Run)
	}
}

// Recheck schedules a refresh of one run, or of all if id is empty.
func (m *Monitor) Recheck(id string) {
	if m.OnlyRun == "" || id == "" || id == m.OnlyRun {
		m.toCheck.Store(id, nil)
		trySignal(m.asked)
	}
}

// Follow keeps the list current until ctx ends.
func (m *Monitor) Follow(ctx context.Context) {
	poll, scan := time.NewTicker(m.Poll), time.NewTicker(ScanEvery)
	defer poll.Stop()
	defer scan.Stop()
	if m.Hints.unavailable() {
		scan.Reset(2 * livePoll)
	}
	_, _, _ = m.Rows(false)
	m.rewatch()
	for {
		select {
		case <-ctx.Done():
			return
		case <-poll.C:
			m.refreshLive()
		case <-scan.C:
			m.Recheck("")
		case <-m.asked:
			m.toCheck.Range(func(id, _ any) bool {
				m.toCheck.Delete(id)
				m.examine(id.(string))
				return true
			})
		}
	}
}

func (m *Monitor) examine(id string) {
	if id == "" {
		_, _, _ = m.Rows(true) // A request for the list reports the error.
		m.rewatch()
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	// Watch before reading, as a new run's directory appears before its files. A watch on a deleted directory is dead, so drop it.
	if release := m.watches[id]; release != nil && m.rows[id] == nil {
		release()
		delete(m.watches, id)
	}
	m.watch(id)
	m.put(id, m.index.refresh(id))
}

func (m *Monitor) refreshLive() {
	m.mu.Lock()
	defer m.mu.Unlock()
	for id, row := range m.unfinished {
		if row.Alive {
			m.put(id, m.index.refresh(id))
		}
	}
}

func (m *Monitor) watch(id string) {
	if m.watches[id] == nil {
		m.watches[id] = m.Hints.WatchRun(id)
	}
}

func (m *Monitor) rewatch() {
	rows, _, _ := m.Rows(false)
	rows = slices.SortedFunc(slices.Values(rows), func(x, y *Row) int { return y.UpdatedAt.Compare(x.UpdatedAt) })
	var wanted []string
	for _, row := range rows[:min(watchedRuns, len(rows))] {
		wanted = append(wanted, row.ID)
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	for id, release := range m.watches {
		if row := m.rows[id]; !slices.Contains(wanted, id) && (row == nil || !row.Alive) {
			release()
			delete(m.watches, id)
		}
	}
	for _, id := range wanted {
		if m.watches[id] == nil {
			m.watch(id)
			m.put(id, m.index.refresh(id))
		}
	}
}

// Rows gives every run, newest first. With fresh it looks at the disk, and does not rely on hints.
func (m *Monitor) Rows(fresh bool) (_ []*Row, version int64, _ error) {
	asked := time.Now()
	m.mu.Lock()
	defer m.mu.Unlock()
	if fresh || !m.scanned {
		if err := m.scan(asked); err != nil {
			return nil, 0, err
		}
	}
	if m.sorted == nil {
		m.explainQueue()
		m.sorted = slices.SortedFunc(maps.Values(m.rows), func(x, y *Row) int { return view.NewestFirst(x.Summary, y.Summary) })
		// A child shows under its parent.
		m.sorted = slices.DeleteFunc(m.sorted, func(row *Row) bool { return row.Parent != "" && m.OnlyRun == "" })
	}
	return m.sorted, m.version, nil
}

func (m *Monitor) scan(asOf time.Time) error {
	if m.OnlyRun != "" {
		m.put(m.OnlyRun, m.index.refresh(m.OnlyRun))
		return nil
	}
	summaries, err := m.index.Scan(asOf)
	if err != nil {
		return err
	}
	m.scanned = true
	for _, summary := range summaries {
		m.put(summary.ID, summary)
	}
	if len(m.rows) > len(summaries) {
		for id := range m.rows {
			m.put(id, m.index.refresh(id))
		}
	}
	return nil
}

// put takes a nil summary for a run that is gone.
func (m *Monitor) put(id string, summary *view.Summary) {
	if summary != nil && m.queued[id] == summary {
		return
	} else if delete(m.queued, id); summary != nil && summary.Status == state.Queued {
		m.queued[id] = summary
	}
	m.putRow(id, summary)
}

func (m *Monitor) explainQueue() {
	if len(m.queued) == 0 || m.OnlyRun != "" {
		return
	}
	var live []*view.Summary
	for _, id := range slices.Sorted(maps.Keys(m.unfinished)) {
		live = append(live, m.unfinished[id].Summary)
	}
	for id, alone := range m.queued {
		if explained := view.InQueue(*alone, cmp.Or(m.rows[alone.Ticket.After], &Row{}).Summary, live); explained != *m.rows[id].Summary {
			m.putRow(id, &explained)
		}
	}
}

func (m *Monitor) putRow(id string, summary *view.Summary) {
	old := m.rows[id]
	unchanged := (old == nil && summary == nil) || (old != nil && old.Summary == summary)
	if unchanged {
		return
	}
	var data []byte
	if summary != nil {
		data = m.index.encoded(summary)
	}
	// A process that starts or exits wakes the subscribers, but makes a new version only if clients would see a change.
	version := m.version + 1
	if old != nil && bytes.Equal(old.Encoded, data) {
		version = old.Version
	}
	m.version, m.sorted = max(m.version, version), nil
	delete(m.rows, id)
	delete(m.unfinished, id)
	if summary != nil {
		m.rows[id] = &Row{Summary: summary, Encoded: data, Version: version}
		if summary.Alive || summary.Status == state.Interrupted || summary.Status == state.Waiting {
			m.unfinished[id] = m.rows[id]
		}
		if summary.Alive {
			m.watch(id)
		}
	} else {
		m.Removed(id)
	}
	m.wake(AllRuns)
}

// Unsupervised lists the unfinished runs that have no supervisor, the last at work first.
func (m *Monitor) Unsupervised() []view.Summary {
	m.mu.Lock()
	defer m.mu.Unlock()
	var summaries []view.Summary
	for _, row := range m.unfinished {
		if !row.Supervised {
			summaries = append(summaries, *row.Summary)
		}
	}
	slices.SortFunc(summaries, func(x, y view.Summary) int { return y.UpdatedAt.Compare(x.UpdatedAt) })
	return summaries
}
