package runtree

import (
	"time"

	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/settings"
)

// Detail is a run as scripts see it. Its JSON form may grow but not change.
type Detail struct {
	ID        string `json:"id"`
	Status    Status `json:"status"`
	Reason    string `json:"reason"`
	Task      string `json:"task"`
	Workspace string `json:"workspace"`
	Project   string `json:"project"`
	Round     int    `json:"round"`
	MaxRounds int    `json:"max_rounds"`
	// The pids are 0 when there is no such process.
	SupervisorPID int            `json:"supervisor_pid"`
	WorkerPID     int            `json:"worker_pid"`
	Gate          *GateDetail    `json:"gate,omitempty"`
	Failure       *FailureDetail `json:"failure,omitempty"`
	Retry         *RetryDetail   `json:"retry,omitempty"`
	// EscalatedTo is the stronger choice, while it has the executor's steps.
	EscalatedTo  *settings.Choice    `json:"escalated_to,omitempty"`
	Requirements []RequirementDetail `json:"requirements"`
	Checks       []CheckDetail       `json:"checks"`
	Usage        UsageDetail         `json:"usage"`
	Checkpoint   int                 `json:"checkpoint"`
	Branch       *BranchDetail       `json:"branch,omitempty"`
	Publication  *PublicationDetail  `json:"publication,omitempty"`
	Caveats      []string            `json:"caveats,omitempty"`
	Reply        string              `json:"reply,omitempty"`
	CreatedAt    time.Time           `json:"created_at"`
	UpdatedAt    time.Time           `json:"updated_at"`
}

// The parts of a Detail.
type (
	// GateDetail is the open gate.
	GateDetail struct {
		ID       string    `json:"id"`
		Kind     GateKind  `json:"kind"`
		Message  string    `json:"message"`
		Why      string    `json:"why,omitempty"`
		Choices  []string  `json:"choices,omitempty"`
		Deadline time.Time `json:"deadline,omitzero"`
	}
	// FailureDetail is the failure that holds or ended the run.
	FailureDetail struct {
		Kind    episode.FailureKind `json:"kind"`
		Message string              `json:"message"`
	}
	// RetryDetail is the wait that the run is sitting out.
	RetryDetail struct {
		Agent   string    `json:"agent"`
		Attempt int       `json:"attempt"`
		WakeAt  time.Time `json:"wake_at"`
	}
	// RequirementDetail is one line of the ledger.
	RequirementDetail struct {
		ID       string  `json:"id"`
		Text     string  `json:"text"`
		Status   Verdict `json:"status"`
		Evidence string  `json:"evidence,omitempty"`
	}
	// CheckDetail is a check's latest result.
	CheckDetail struct {
		Command  string `json:"command"`
		Passed   bool   `json:"passed"`
		ExitCode int    `json:"exit_code"`
		Log      string `json:"log,omitempty"`
	}
	// UsageDetail is the run's totals. The cost is null when none of it is known.
	UsageDetail struct {
		CostUSD          *float64 `json:"cost_usd"`
		InputTokens      int64    `json:"input_tokens"`
		OutputTokens     int64    `json:"output_tokens"`
		CacheReadTokens  int64    `json:"cache_read_tokens"`
		CacheWriteTokens int64    `json:"cache_write_tokens"`
		Estimated        bool     `json:"estimated,omitempty"`
		// UnpricedEpisodes counts the episodes that the cost leaves out.
		UnpricedEpisodes int `json:"unpriced_episodes,omitempty"`
	}
)

// Detail describes the run.
func (v View) Detail() Detail {
	usage := v.Usage
	detail := Detail{
		ID: v.ID, Status: v.Status, Reason: v.Reason, Task: v.Task, Workspace: v.Workspace, Project: v.Project(),
		Round: v.Round.N, MaxRounds: v.Settings.Budget.Rounds,
		SupervisorPID: v.Supervisor.Process.PID, WorkerPID: v.Worker.Process.PID,
		Requirements: []RequirementDetail{}, Checks: []CheckDetail{},
		Usage: UsageDetail{
			CostUSD: usage.CostUSD, InputTokens: usage.InputTokens, OutputTokens: usage.OutputTokens,
			CacheReadTokens: usage.CacheReadTokens, CacheWriteTokens: usage.CacheWriteTokens,
			Estimated: usage.Estimated, UnpricedEpisodes: v.Unpriced,
		},
		Checkpoint: v.Checkpoint.N, Caveats: v.Caveats(), Reply: v.Reply, CreatedAt: v.CreatedAt, UpdatedAt: v.UpdatedAt,
	}
	detail.Branch, detail.Publication = v.gitDetail()
	if gate := v.Gate; gate != nil {
		detail.Gate = &GateDetail{ID: gate.ID, Kind: gate.Kind, Message: gate.Message, Why: gate.Why, Choices: gate.Choices, Deadline: gate.Deadline}
	}
	if failure := v.Failure(); failure != nil {
		detail.Failure = &FailureDetail{Kind: failure.Kind, Message: failure.Message}
	}
	if v.EscalatedAfter > 0 && v.FailedSteps > 0 {
		detail.EscalatedTo = v.Settings.Roles[episode.Executor].EscalateTo
	}
	if wait := v.Wait; wait != nil {
		detail.Retry = &RetryDetail{Agent: wait.Agent, Attempt: wait.Attempt, WakeAt: wait.Until}
	}
	for _, r := range v.Requirements {
		detail.Requirements = append(detail.Requirements, RequirementDetail{ID: r.ID, Text: r.Text, Status: r.Status, Evidence: r.Evidence})
	}
	for _, check := range v.Checks {
		detail.Checks = append(detail.Checks, CheckDetail{Command: check.Command, Passed: check.Passed(), ExitCode: check.ExitCode, Log: check.Log})
	}
	return detail
}
