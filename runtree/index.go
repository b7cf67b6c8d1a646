package runtree

import (
	"encoding/json"
	"errors"
	"slices"
	"sync"

	"github.com/vigil/vigil/internal/sys/nofollow"
	"github.com/vigil/vigil/runtree/view"
)

const scanners, leastShare = 8, 32

// Index keeps every run's summary current at little cost. Of a live run it reads
// only the new records, and of one that is down and unchanged nothing at all.
// It is not safe for concurrent use.
type Index struct {
	home    *Home
	runs    *nofollow.Dir
	entries map[string]*indexed
}

type indexed struct {
	id      string
	stamp   Stamp
	summary *view.Summary
	// settled is set when the summary holds for as long as the stamp does.
	settled bool
	// reader is kept only while the run is alive, which bounds memory and open files.
	reader *Reader
}

// NewIndex starts with nothing read.
func (h *Home) NewIndex() (*Index, error) {
	runs, err := h.dir.Sub(runsDir)
	return &Index{home: h, runs: runs, entries: map[string]*indexed{}}, err
}

// Close releases the runs that are being followed.
func (x *Index) Close() {
	for id := range x.entries {
		x.forget(id)
	}
	_ = x.runs.Close()
}

// Scan brings every run up to date, and returns them in the order of their ids.
func (x *Index) Scan() ([]*view.Summary, error) {
	ids, err := x.home.dir.List(runsDir)
	if err != nil {
		return nil, err
	}
	entries := make([]*indexed, len(ids))
	for i, id := range ids {
		entries[i] = x.entry(id)
	}
	x.updateAll(entries)
	summaries := make([]*view.Summary, 0, len(ids))
	for _, entry := range entries {
		if entry.summary != nil {
			summaries = append(summaries, entry.summary)
		}
	}
	if len(x.entries) > len(summaries) {
		for id, entry := range x.entries {
			if _, listed := slices.BinarySearch(ids, id); !listed || entry.summary == nil {
				x.forget(id)
			}
		}
	}
	return summaries, nil
}

// updateAll shares the work out, as nearly all of it is waiting for the system.
func (x *Index) updateAll(entries []*indexed) {
	var all sync.WaitGroup
	for share := range slices.Chunk(entries, max(len(entries)/scanners+1, leastShare)) {
		all.Go(func() {
			for _, entry := range share {
				x.update(entry)
			}
		})
	}
	all.Wait()
}

// Refresh brings one run up to date, and gives nil if there is no such run.
// The pointer stays the same for as long as the summary does.
func (x *Index) Refresh(id string) *view.Summary {
	entry := x.entry(id)
	if x.update(entry); entry.summary == nil {
		x.forget(id)
	}
	return entry.summary
}

func (x *Index) entry(id string) *indexed {
	if x.entries[id] == nil {
		x.entries[id] = &indexed{id: id}
	}
	return x.entries[id]
}

func (x *Index) update(entry *indexed) {
	id := entry.id
	if entry.summary == nil && CheckID(id) != nil {
		return
	}
	// Whoever starts a run that is down writes to its journal, so its locks need no watching.
	now := x.home.Stamp(id)
	if entry.settled && entry.stamp == now {
		return
	}
	if !now.Continues(entry.stamp) {
		entry.release()
	}
	entry.stamp = now
	summary, err := x.read(id, entry)
	// Other errors, such as a refused permission, can pass with no change of stamp.
	entry.settled = err == nil && !summary.Alive || errors.Is(err, ErrDamaged) || errors.Is(err, ErrNewerFormat)
	if errors.Is(err, ErrNotFound) {
		entry.summary = nil
		return
	} else if err != nil {
		summary = view.Damaged(id, err)
	}
	if !summary.Alive {
		entry.release()
	}
	if entry.summary == nil || *entry.summary != summary {
		entry.summary = &summary
	}
}

func (x *Index) read(id string, entry *indexed) (view.Summary, error) {
	followed := entry.reader != nil
	if !followed {
		cached, current := x.cached(id, entry.stamp)
		if current && cached.Ended {
			return cached.Summary, nil
		}
		run, err := x.home.Open(id)
		if err != nil {
			return view.Summary{}, err
		}
		entry.reader = run.NewReader()
		if live, err := run.Liveness(); err != nil || current && !live.Alive() {
			return cached.Summary, err
		}
	}
	seen, err := entry.reader.Observe(nil)
	if err != nil {
		return view.Summary{}, err
	}
	switch {
	case seen.Alive():
	case followed:
		// The last word on a run is not taken from a reader that cannot see damage behind it.
		entry.release()
		entry.stamp = x.home.Stamp(id)
		return x.read(id, entry)
	default:
		entry.reader.run.cacheSummary(seen.State, entry.stamp)
	}
	return seen.Summary(), nil
}

func (x *Index) cached(id string, now Stamp) (cached cachedSummary, current bool) {
	data, err := x.runs.ReadFile(id+"/"+summaryFile, maxFileSize)
	current = err == nil && json.Unmarshal(data, &cached) == nil &&
		cached.Version == summaryVersion && cached.Journal == now.stamp && cached.Spec == now.spec && cached.Summary.ID == id
	return cached, current
}

func (x *Index) forget(id string) {
	x.entries[id].release()
	delete(x.entries, id)
}

func (e *indexed) release() {
	if e.reader != nil {
		_ = e.reader.run.Close()
		e.reader = nil
	}
}
