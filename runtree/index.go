package runtree

import (
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/vigil/vigil/internal/sys/nofollow"
	"github.com/vigil/vigil/runtree/view"
)

const scanners, minBatch = 8, 32

// summaryIndex keeps every run's summary current at little cost. Of a live run it reads
// only the new records, and of one that is down and unchanged nothing at all.
// It is not safe for concurrent use.
type summaryIndex struct {
	home    *Home
	runs    *nofollow.Dir
	entries map[string]*indexed
	// encode, if set, is applied to each new summary as it is read, and so in parallel.
	encode func(*view.Summary) []byte
}

type indexed struct {
	id string
	// looked is just before the stamp was taken.
	looked  time.Time
	stamp   Stamp
	summary *view.Summary
	encoded []byte
	// final is set when the summary holds for as long as the stamp does.
	final bool
	// reader is kept only while the run is alive, which bounds memory and open files.
	reader *Reader
}

func (h *Home) newIndex() (*summaryIndex, error) {
	runs, err := h.dir.Sub(runsDir)
	return &summaryIndex{home: h, runs: runs, entries: map[string]*indexed{}}, err
}

func (x *summaryIndex) Close() {
	for id := range x.entries {
		x.forget(id)
	}
	_ = x.runs.Close()
}

// Scan brings every run up to date as of a time that has passed, and returns them in the order of their ids.
// Callers that had to wait for another's scan thus share its work.
func (x *summaryIndex) Scan(asOf time.Time) ([]*view.Summary, error) {
	ids, err := x.home.dir.List(runsDir)
	if err != nil {
		return nil, err
	}
	entries := make([]*indexed, len(ids))
	for i, id := range ids {
		entries[i] = x.entry(id)
	}
	x.updateAll(entries, asOf)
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

// updateAll works in parallel, as nearly all of the time goes on system calls.
func (x *summaryIndex) updateAll(entries []*indexed, asOf time.Time) {
	var all sync.WaitGroup
	for batch := range slices.Chunk(entries, max(len(entries)/scanners+1, minBatch)) {
		all.Go(func() {
			for _, entry := range batch {
				if !entry.looked.After(asOf) {
					x.update(entry)
				}
			}
		})
	}
	all.Wait()
}

// refresh brings one run up to date, and gives nil if there is no such run.
// The pointer stays the same for as long as the summary does.
func (x *summaryIndex) refresh(id string) *view.Summary {
	entry := x.entry(id)
	x.update(entry)
	if entry.summary == nil {
		x.forget(id)
	}
	return entry.summary
}

func (x *summaryIndex) entry(id string) *indexed {
	if x.entries[id] == nil {
		x.entries[id] = &indexed{id: id}
	}
	return x.entries[id]
}

func (x *summaryIndex) update(entry *indexed) {
	id := entry.id
	if entry.summary == nil && CheckID(id) != nil {
		return
	}
	entry.looked = time.Now()
	// Whoever starts a run that is down writes to its journal, so its locks need no watching.
	now := x.home.Stamp(id)
	if entry.final && entry.stamp == now {
		return
	}
	if !now.Continues(entry.stamp) {
		entry.release()
	}
	entry.stamp = now
	summary, err := x.read(id, entry)
	// Other errors, such as a refused permission, can pass with no change of stamp.
	unreadable := errors.Is(err, ErrDamaged) || errors.Is(err, ErrNewerFormat)
	entry.final = unreadable || (err == nil && !summary.Alive)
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
		if entry.summary = &summary; x.encode != nil {
			entry.encoded = x.encode(&summary)
		}
	}
}

// encoded uses the work done already, if the summary is the index's own.
func (x *summaryIndex) encoded(summary *view.Summary) []byte {
	if entry := x.entries[summary.ID]; entry != nil && entry.summary == summary {
		return entry.encoded
	}
	return x.encode(summary)
}

func (x *summaryIndex) read(id string, entry *indexed) (view.Summary, error) {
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
		// Read a run that has just gone down once more from the start, to find damage to records already read.
		entry.release()
		entry.stamp = x.home.Stamp(id)
		return x.read(id, entry)
	default:
		entry.reader.run.cacheSummary(seen.State, entry.stamp)
	}
	return seen.Summary(), nil
}

func (x *summaryIndex) cached(id string, now Stamp) (cached cachedSummary, current bool) {
	current = readJSON(x.runs, id+"/"+summaryFile, &cached) == nil &&
		cached.Version == summaryVersion && cached.Journal == now.stamp && cached.Spec == now.spec && cached.Summary.ID == id
	return cached, current
}

func (x *summaryIndex) forget(id string) {
	x.entries[id].release()
	delete(x.entries, id)
}

func (e *indexed) release() {
	if e.reader != nil {
		_ = e.reader.run.Close()
		e.reader = nil
	}
}
