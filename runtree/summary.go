package runtree

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/vigil/vigil/internal/text/clip"
)

const summaryFile = "summary.json"

// Summary is what a list shows of a run.
type Summary struct {
	ID        string `json:"id"`
	Status    Status `json:"status"`
	Reason    string `json:"reason,omitempty"`
	Task      string `json:"task"`
	Workspace string `json:"workspace"`
	// Project is the workspace, or for a worktree run the repository that it is a clone of.
	Project   string      `json:"project,omitempty"`
	Round     int         `json:"round"`
	Met       int         `json:"requirements_met"`
	Total     int         `json:"requirements_total"`
	CostUSD   *float64    `json:"cost_usd"`
	Gate      GateSummary `json:"gate,omitzero"`
	Ticket    Ticket      `json:"queue,omitzero"`
	CreatedAt time.Time   `json:"created_at,omitzero"`
	UpdatedAt time.Time   `json:"updated_at,omitzero"`

	// Overtaken marks a completed run that has since been restored or told more.
	Overtaken bool `json:"no_longer_proven,omitempty"`
	// Unspent is set while no episode has cost anything, known or not.
	Unspent bool `json:"unspent,omitempty"`

	// Alive is whether any process is looking after the run, and Supervised
	// whether one of them is a supervisor or about to start one.
	Alive      bool `json:"-"`
	Supervised bool `json:"-"`
	// GateDeadline is when the gate closes by itself. It is known only while the run is alive.
	GateDeadline time.Time `json:"-"`
}

// GateSummary names the gate that a run waits at.
type GateSummary struct {
	ID   string   `json:"id"`
	Kind GateKind `json:"kind"`
}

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

// Stamp looks at a run. It trusts nothing that it sees: a change is only a reason to read.
func (h *Home) Stamp(id string) Stamp {
	dir := filepath.Join(h.Path(), runsDir, id) + string(filepath.Separator)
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
	Format  int     `json:"format"`
	Spec    stamp   `json:"spec"`
	Journal stamp   `json:"journal"`
	Summary Summary `json:"summary"`
	// Ended is set when no process could make the run read otherwise.
	Ended bool `json:"ended,omitempty"`
}

// List summarises every run, newest first. One that cannot be read is listed as Damaged.
func (h *Home) List() ([]Summary, error) {
	index, err := h.NewIndex()
	if err != nil {
		return nil, err
	}
	defer index.Close()
	found, err := index.Scan()
	summaries := make([]Summary, len(found))
	for i, summary := range found {
		summaries[i] = *summary
	}
	slices.SortFunc(summaries, func(a, b Summary) int { return NewestFirst(&a, &b) })
	return summaries, err
}

// NewestFirst is the order of a list.
func NewestFirst(a, b *Summary) int {
	return cmp.Or(b.CreatedAt.Compare(a.CreatedAt), cmp.Compare(a.ID, b.ID))
}

func summaryOf(s *State, live Liveness) Summary {
	summary := Summary{
		ID: s.ID, Task: clip.Line(s.Task, 200), Workspace: s.Workspace, Project: s.Project(),
		Round: s.Round.N, Met: s.MetCount(), Total: len(s.Requirements), CostUSD: s.Usage.CostUSD,
		CreatedAt: s.CreatedAt, UpdatedAt: s.UpdatedAt, Unspent: s.Usage.CostUSD == nil && s.Unpriced == 0,
		Alive: live.Alive(), Supervised: live.Starter.Held || live.Supervisor.Held,
	}
	summary.Status, summary.Reason = observed(s, summary.Alive)
	summary.Overtaken = summary.Status == Completed && !s.ProofStands()
	if summary.Status == Queued {
		summary.Ticket = *s.Queue
	}
	if summary.Status == Waiting {
		summary.Gate = GateSummary{ID: s.Gate.ID, Kind: s.Gate.Kind}
		if summary.Alive {
			summary.GateDeadline = s.Gate.Deadline
		}
	}
	return summary
}

// cacheSummary ignores failure: a missing summary is rebuilt.
func (r *Run) cacheSummary(s *State, at Stamp) {
	cached := cachedSummary{Format: Format, Spec: at.spec, Journal: at.stamp, Summary: summaryOf(s, Liveness{}), Ended: s.Status.Ended()}
	if data, err := json.Marshal(cached); err == nil {
		_ = r.dir.WriteCache(summaryFile, data)
	}
}
