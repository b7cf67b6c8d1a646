package runtree

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/runtree/view"
)

const (
	summaryFile = "summary.json"
	// summaryVersion rises whenever a run would be summarised differently, so that older caches are rebuilt.
	summaryVersion = 9
)

// Stamp tells one state of a run's files from another, without reading them.
type Stamp struct {
	// stamp is the journal's.
	stamp
	spec stamp
}

type stamp struct {
	Size     int64 `json:"size"`
	Modified int64 `json:"modified"`
}

// Stamp takes the size and time of a run's files. A change in them is only a reason to read the files.
func (h *Home) Stamp(id string) Stamp {
	const slash = string(filepath.Separator)
	dir := h.Path() + slash + runsDir + slash + id + slash
	return Stamp{stamp: stampOf(dir + journalFile), spec: stampOf(dir + specFile)}
}

func stampOf(path string) stamp {
	info, err := os.Lstat(path)
	if err != nil {
		return stamp{}
	}
	return stamp{Size: info.Size(), Modified: info.ModTime().UnixNano()}
}

// Continues reports whether a Reader of the earlier state may read on: the
// run is the same one, and its journal has at most grown.
func (s Stamp) Continues(earlier Stamp) bool {
	return s == earlier || s.spec == earlier.spec && s.Size > earlier.Size
}

// Stamp is Home.Stamp for this run.
func (r *Run) Stamp() Stamp { return r.home.Stamp(r.id) }

// cachedSummary is how a run reads once its processes are gone.
type cachedSummary struct {
	Version int          `json:"version"`
	Spec    stamp        `json:"spec"`
	Journal stamp        `json:"journal"`
	Summary view.Summary `json:"summary"`
	// Ended is set when no process could make the run read otherwise.
	Ended bool `json:"ended,omitempty"`
}

// List summarises every run but the children of others, newest first. One that cannot be read is listed as Damaged.
func (h *Home) List() ([]view.Summary, error) {
	index, err := h.newIndex()
	if err != nil {
		return nil, err
	}
	defer index.Close()
	found, err := index.Scan(time.Now())
	summaries := make([]view.Summary, 0, len(found))
	for _, summary := range found {
		if summary.Status == state.Queued {
			var earlier *view.Summary
			if at, exists := slices.BinarySearchFunc(found, summary.Ticket.After, func(s *view.Summary, id string) int { return strings.Compare(s.ID, id) }); exists {
				earlier = found[at]
			}
			summaries = append(summaries, view.InQueue(*summary, earlier, found))
		} else if summary.Parent == "" {
			summaries = append(summaries, *summary)
		}
	}
	slices.SortFunc(summaries, func(a, b view.Summary) int { return view.NewestFirst(&a, &b) })
	return summaries, err
}

// cacheSummary ignores failure: a missing summary is rebuilt.
func (r *Run) cacheSummary(s *state.State, at Stamp) {
	cached := cachedSummary{Version: summaryVersion, Spec: at.spec, Journal: at.stamp, Summary: view.Of(s, view.Processes{}).Summary(), Ended: s.Status.Ended()}
	_ = writeJSONCache(r.dir, summaryFile, cached)
}
