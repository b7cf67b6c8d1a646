package view

import (
	"cmp"
	"strings"
	"time"

	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/text/clip"
)

// Summary is what a list shows of a run. Its JSON form may grow but not change.
type Summary struct {
	ID     string       `json:"id"`
	Status state.Status `json:"status"`
	Reason string       `json:"reason,omitempty"`
	Standing
	Task      string `json:"task"`
	Workspace string `json:"workspace"`
	// Project is the workspace, or for a worktree run the repository that it is a clone of.
	Project string `json:"project,omitempty"`
	// Branch is a worktree run's.
	Branch string `json:"branch,omitempty"`
	Round  int    `json:"round"`
	Met    int    `json:"requirements_met"`
	Total  int    `json:"requirements_total"`
	// StillMet counts those of the met requirements that still count towards a proof.
	StillMet int `json:"requirements_proven"`
	// Stale counts those of the met requirements whose files have changed since.
	Stale     int          `json:"requirements_stale,omitempty"`
	CostUSD   *float64     `json:"cost_usd"`
	Gate      GateSummary  `json:"gate,omitzero"`
	Ticket    state.Ticket `json:"queue,omitzero"`
	WaitsFor  QueueWait    `json:"waits_for,omitzero"`
	CreatedAt time.Time    `json:"created_at,omitzero"`
	UpdatedAt time.Time    `json:"updated_at,omitzero"`
	// Parent is set for a child run, and Tasks for a run that has children.
	Parent string     `json:"parent,omitempty"`
	Tasks  TaskCounts `json:"task_counts,omitzero"`
	// Stored marks a run that a store keeps, and Machine is as in Run.
	Stored  bool   `json:"stored,omitempty"`
	Machine string `json:"machine,omitempty"`
	// Following marks a run whose pull request a server is to look after, and PublishDue one that it is to publish.
	Following  bool `json:"following,omitempty"`
	PublishDue bool `json:"publish_due,omitempty"`
	// NoLongerProven marks a completed run that is not proven.
	NoLongerProven bool `json:"no_longer_proven,omitempty"`
	// CostIsPartial means that the cost leaves some episodes out, and CostIsEstimated that some of it is a guess.
	CostIsPartial   bool `json:"cost_is_partial,omitempty"`
	CostIsEstimated bool `json:"cost_is_estimated,omitempty"`
	// Unspent is set while no episode has cost anything, known or not.
	Unspent bool `json:"unspent,omitempty"`
	// Alive and Supervised are as in Processes.
	Alive      bool `json:"-"`
	Supervised bool `json:"-"`
	// GateDeadline is when the gate closes by itself. It is known only while the run is alive.
	GateDeadline time.Time `json:"-"`
}

// GateSummary names the gate that a run waits at.
type GateSummary struct {
	ID    string         `json:"id"`
	Kind  state.GateKind `json:"kind"`
	Title string         `json:"title"`
}

// SummarizeGate names a gate.
func SummarizeGate(gate *state.Gate) GateSummary {
	return GateSummary{ID: gate.ID, Kind: gate.Kind, Title: gateForms[gate.Kind].Title}
}

// Summary is the run's line in a list.
func (r Run) Summary() Summary {
	cost := r.Spending.Usage.CostUSD
	summary := Summary{
		ID: r.ID, Status: r.Status, Reason: r.Reason, Standing: r.Standing,
		Task: clip.Line(r.Headline(), 200), Workspace: r.Workspace, Project: r.ProjectName(), Stored: r.Store != nil && !r.Holder.Removed, Machine: r.Machine(),
		Round: r.Round.N, Met: r.Contract.MetCount(), Total: len(r.Contract.Requirements),
		CostUSD: cost, Unspent: cost == nil && r.Spending.Unpriced == 0, CreatedAt: r.CreatedAt, UpdatedAt: r.UpdatedAt,
		CostIsPartial: cost != nil && r.Spending.Unpriced > 0, CostIsEstimated: cost != nil && r.Spending.Usage.Estimated,
		Following: r.Review.Following, PublishDue: r.PublishDue(),
		NoLongerProven: r.noLongerProven(), Alive: r.Processes.Alive, Supervised: r.Processes.Supervised,
	}
	if summary.Tasks = CountTasks(r.State); r.Parent != nil {
		summary.Parent = r.Parent.Run
	}
	if r.InWorktree() {
		summary.Branch = r.RemoteBranch()
	}
	for _, entry := range r.Ledger() {
		if entry.Status == state.Met && entry.Stale {
			summary.Stale++
		}
		if entry.Tone == Good {
			summary.StillMet++
		}
	}
	if r.Status == state.Queued {
		summary.Ticket = *r.Queue
	}
	if r.Status == state.Waiting {
		summary.Gate = SummarizeGate(r.Gates.Open)
		if summary.Alive {
			summary.GateDeadline = r.Gates.Open.Deadline
		}
	}
	return summary
}

// Damaged is the line of a run that cannot be read.
func Damaged(id string, why error) Summary {
	return Summary{ID: id, Status: state.Damaged, Reason: why.Error(), Standing: Unreadable()}
}

// NewestFirst is the order of a list.
func NewestFirst(a, b *Summary) int {
	return cmp.Or(b.CreatedAt.Compare(a.CreatedAt), cmp.Compare(a.ID, b.ID))
}

// SlotsTaken is one for a run that is at work or whose gate's time is up, or else one for each of its children at work.
func (s Summary) SlotsTaken(now time.Time) int {
	overdue := s.Status == state.Waiting && !s.GateDeadline.IsZero() && !now.Before(s.GateDeadline)
	switch {
	case !s.Alive || s.Parent != "":
		return 0
	case s.Status == state.Running || s.Status == state.Retrying || overdue:
		return max(s.Tasks.Running, 1)
	}
	return s.Tasks.Running
}

// Crowded reports whether a run from the queue, whose gate's time is up, has to
// stay there for want of a slot. Such runs go in the order of their deadlines,
// so those that look at the same instant agree without a lock.
func Crowded(s *state.State, now time.Time, list func() ([]Summary, error)) bool {
	if s.Slots == 0 || s.Gates.Open == nil || s.Gates.Open.Deadline.IsZero() || now.Before(s.Gates.Open.Deadline) {
		return false
	}
	runs, _ := list() // What cannot be read holds nobody up.
	ahead := 0
	for _, run := range runs {
		first := run.Status != state.Waiting || cmp.Or(run.GateDeadline.Compare(s.Gates.Open.Deadline), cmp.Compare(run.ID, s.ID)) < 0
		if run.ID != s.ID && first {
			ahead += run.SlotsTaken(now)
		}
	}
	return ahead >= s.Slots
}

// Cost is the run's cost in words, as Cost gives it.
func (s Summary) Cost() string {
	var unpriced int
	if s.CostIsPartial {
		unpriced = 1
	}
	return Cost(episode.Usage{CostUSD: s.CostUSD, Estimated: s.CostIsEstimated}, unpriced)
}

// Headline is the task as a list has it. Most of a merge's is for its agents.
func (r Run) Headline() string {
	if r.Parent == nil && r.Opening != nil && r.Opening.Next == state.Split {
		first, _, _ := strings.Cut(r.Task, "\n")
		return first
	}
	return r.Task
}
