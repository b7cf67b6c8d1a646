package view

import (
	"slices"
	"time"

	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/model/state"
)

// Detail is a run as scripts see it. Its JSON form may grow but not change.
type Detail struct {
	ID     string       `json:"id"`
	Status state.Status `json:"status"`
	Reason string       `json:"reason"`
	Standing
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
	// ClosingProof is there while the latest one speaks for the workspace.
	ClosingProof *ClosingDetail  `json:"closing_proof,omitempty"`
	Outputs      []string        `json:"outputs,omitempty"`
	Usage        UsageDetail     `json:"usage"`
	Checkpoint   int             `json:"checkpoint"`
	Best         BestDetail      `json:"best"`
	Metric       *MetricDetail   `json:"metric,omitempty"`
	Concerns     []state.Concern `json:"concerns,omitempty"`
	// Tasks is what the run has handed to child runs, and Parent the run that this one is a child of.
	Tasks       []TaskDetail       `json:"tasks,omitempty"`
	Parent      string             `json:"parent,omitempty"`
	Branch      *BranchDetail      `json:"branch,omitempty"`
	Publication *PublicationDetail `json:"publication,omitempty"`
	// Restored is set from a restore until the run next ends. Restarts counts the workers that died and were replaced.
	Restored *RestoredDetail `json:"restored,omitempty"`
	Restarts int             `json:"restarts,omitempty"`
	Store    *StoreDetail    `json:"store,omitempty"`
	// Issue is the address of the one that the task came from.
	Issue       string             `json:"issue,omitempty"`
	PullRequest *PullRequestDetail `json:"pull_request,omitempty"`
	Caveats     []string           `json:"caveats,omitempty"`
	Reply       string             `json:"reply,omitempty"`
	CreatedAt   time.Time          `json:"created_at"`
	UpdatedAt   time.Time          `json:"updated_at"`
	EndedAt     time.Time          `json:"ended_at,omitzero"`
}

// The parts of a Detail.
type (
	// GateDetail is the open gate.
	GateDetail struct {
		ID       string         `json:"id"`
		Kind     state.GateKind `json:"kind"`
		Message  string         `json:"message"`
		Why      string         `json:"why,omitempty"`
		Choices  []string       `json:"choices,omitempty"`
		Deadline time.Time      `json:"deadline,omitzero"`
		Form     GateForm       `json:"form"`
		// Writes shows a held tool call as a diff of each file. Fix is what would remove the gate's cause, where vigil can tell.
		Writes []state.HeldWrite `json:"writes,omitempty"`
		Fix    string            `json:"fix,omitempty"`
		// Waivable is the ids of the requirements that the gate offers to give up.
		Waivable []string `json:"waivable,omitempty"`
	}
	// RestoredDetail is the checkpoint that a restore went to, and the one that undoes it.
	RestoredDetail struct {
		To   int `json:"to"`
		Kept int `json:"kept"`
		// Back means that the files are again as they were before any restore.
		Back bool `json:"back,omitempty"`
	}
	// ClosingDetail is a closing proof, whose results are among the checks.
	ClosingDetail struct {
		Passed bool `json:"passed"`
		// LeftOut and Originals are as in state.ClosingProof, and OriginalsFailing is the checks that fail with the original tests.
		LeftOut          state.Names   `json:"left_out,omitzero"`
		Originals        state.Names   `json:"originals,omitzero"`
		OriginalsFailing []CheckDetail `json:"originals_failing,omitempty"`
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
func (r Run) Detail() Detail {
	usage := r.Spending.Usage
	detail := Detail{
		ID: r.ID, Status: r.Status, Reason: r.Reason, Standing: r.Standing, Task: r.Task, Workspace: r.Workspace, Project: r.ProjectName(), Store: r.storeDetail(),
		Round: r.Round.N, MaxRounds: r.Settings.Budget.Rounds,
		SupervisorPID: r.Processes.SupervisorPID, WorkerPID: r.Processes.WorkerPID,
		Requirements: r.Ledger(), Checks: r.CheckResults(),
		Usage: UsageDetail{
			CostUSD: usage.CostUSD, InputTokens: usage.InputTokens, OutputTokens: usage.OutputTokens,
			CacheReadTokens: usage.CacheReadTokens, CacheWriteTokens: usage.CacheWriteTokens,
			Estimated: usage.Estimated, UnpricedEpisodes: r.Spending.Unpriced,
		},
		Checkpoint: r.Checkpoints.Current.N, Caveats: Caveats(r.State), Reply: r.Reply, CreatedAt: r.CreatedAt, UpdatedAt: r.UpdatedAt, EndedAt: r.EndedAt,
	}
	detail.Branch, detail.Publication = gitDetail(r.State)
	if detail.PullRequest = PullRequestOf(r.State); r.Issue != nil {
		detail.Issue = r.Issue.URL
	}
	detail.Outputs, detail.Metric, detail.Concerns = r.Contract.Outputs, MetricOf(r.State), r.Progress.Concerns
	detail.Best = BestDetail{Checkpoint: r.Best().N, Round: r.Accepted.Round}
	if detail.Tasks = r.TaskList(); r.Parent != nil {
		detail.Parent = r.Parent.Run
	}
	if proof := r.ClosingProof(); proof != nil {
		detail.ClosingProof = &ClosingDetail{Passed: proof.Passed(), LeftOut: proof.LeftOut, Originals: proof.Originals}
		for _, c := range state.Failing(proof.WithOriginals) {
			detail.ClosingProof.OriginalsFailing = append(detail.ClosingProof.OriginalsFailing, CheckDetail{
				Command: c.Command, Kind: c.Kind, By: Author(r.State, c.Command), Verdict: c.Verdict(), ExitCode: c.ExitCode, Log: r.logPath(c.Log), Tests: c.Tests, Tone: Warning,
			})
		}
	}
	if gate := r.Gates.Open; gate != nil {
		detail.Gate = &GateDetail{
			ID: gate.ID, Kind: gate.Kind, Message: gate.Message, Why: gate.Why, Choices: gate.Choices, Deadline: gate.Deadline,
			Form: FormOf(r.ID, gate), Waivable: r.waivable(gate), Writes: gate.Writes, Fix: FixOf(r.State, gate),
		}
	}
	if detail.Restarts = r.Restarts; r.Branch.Restored != nil && r.Status.Ended() {
		to, kept := r.Branch.Restored.To, r.Branch.Restored.Kept
		detail.Restored = &RestoredDetail{To: to.N, Kept: kept.N, Back: to.Tree == r.Branch.BeforeRestore && !slices.Contains(r.Branch.EditsKept, kept.N)}
	}
	if failure := r.Failure(); failure != nil {
		detail.Failure = &FailureDetail{Kind: failure.Kind, Message: failure.Message}
	}
	if r.Progress.EscalatedAfter > 0 && r.Progress.FailedSteps > 0 {
		detail.EscalatedTo = r.Settings.Roles[episode.Executor].EscalateTo
	}
	if wait := r.Providers.Wait; wait != nil {
		detail.Retry = &RetryDetail{Agent: wait.Agent, Attempt: wait.Attempt, WakeAt: wait.Until}
	}
	return detail
}

// waivable never offers a run's only requirement, as nothing would be left to prove.
func (r Run) waivable(gate *state.Gate) (ids []string) {
	if gate.Kind != state.StallGate || len(r.Contract.Requirements) < 2 {
		return nil
	}
	for _, requirement := range r.Contract.Requirements {
		if requirement.Status != state.Met {
			ids = append(ids, requirement.ID)
		}
	}
	return ids
}

// The parts of a Detail that concern git.
type (
	// BranchDetail is the run's branch. One that is not a worktree's exists only once it is published.
	BranchDetail struct {
		Name       string `json:"name"`
		Repository string `json:"repository"`
		Worktree   bool   `json:"worktree"`
		Base       string `json:"base"`
		Commit     string `json:"commit,omitempty"`
		Remote     string `json:"remote,omitempty"`
		*state.Proposal
	}
	// PublicationDetail is what was last pushed.
	PublicationDetail struct {
		Commit      string `json:"commit"`
		Remote      string `json:"remote"`
		Branch      string `json:"branch"`
		PullRequest string `json:"pull_request,omitempty"`
		// Link is where to open a pull request by hand, on a forge other than GitHub.
		Link string `json:"link,omitempty"`
		// Behind is set when the run's files have changed since.
		Behind bool `json:"behind,omitempty"`
	}
)

func gitDetail(s *state.State) (branch *BranchDetail, publication *PublicationDetail) {
	if source := s.Source; source != nil {
		branch = &BranchDetail{
			Name: source.Branch, Repository: source.Repository, Worktree: source.Worktree, Base: source.Base,
			Commit: s.Branch.Tip.Commit, Remote: source.Remote, Proposal: s.Branch.Proposal,
		}
	}
	if p := s.Branch.Published; p.Commit != "" {
		publication = &PublicationDetail{Commit: p.Commit, Remote: p.Remote, Branch: s.RemoteBranch(), PullRequest: s.PullRequestURL(), Link: p.Link, Behind: s.PublicationBehind()}
	}
	return branch, publication
}
