// Package report tells what a run came to, from its journal and checkpoints
// alone. Every form is made from one Report. What is unknown is never shown as
// zero or as nothing, and no text from a model can act in any form.
package report

import (
	"time"

	"github.com/vigil/vigil/internal/git/checkpoint"
	"github.com/vigil/vigil/internal/git/testchange"
	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/runtree/view"
)

// Report is one run. Its JSON form may grow but not change, and its lists are never null.
type Report struct {
	ID     string       `json:"id"`
	Status state.Status `json:"status"`
	view.Standing
	// Why is the reason for the status, or what the run is doing or waiting for.
	Why       string              `json:"why"`
	Failure   *view.FailureDetail `json:"failure,omitempty"`
	Task      string              `json:"task"`
	Workspace string              `json:"workspace"`
	Reply     string              `json:"reply,omitempty"`
	Rounds    int                 `json:"rounds"`
	CreatedAt time.Time           `json:"created_at,omitzero"`
	UpdatedAt time.Time           `json:"updated_at,omitzero"`
	// Branch holds a worktree run's work in Repository, once it has committed any.
	Branch      string                  `json:"branch,omitempty"`
	Repository  string                  `json:"repository,omitempty"`
	Publication *view.PublicationDetail `json:"publication,omitempty"`
	PullRequest *view.PullRequestDetail `json:"pull_request,omitempty"`

	// Behind is set if the branch that the run began on has moved.
	Behind *state.Lag `json:"behind,omitempty"`
	// Tasks is what the run handed to child runs, and Parent the run that this one is a child of.
	Tasks  []view.TaskDetail `json:"tasks"`
	Parent string            `json:"parent,omitempty"`

	// Instructions is what the operator has said since the task: follow-ups, answers and tells.
	Instructions []Instruction            `json:"instructions"`
	Requirements []view.RequirementDetail `json:"requirements"`
	Checks       []Check                  `json:"checks"`
	ClosingProof *view.ClosingDetail      `json:"closing_proof,omitempty"`
	Outputs      []string                 `json:"outputs,omitempty"`
	// Best is what the run has to offer, and BestNote says so in words if that is worth saying.
	Best     view.BestDetail    `json:"best"`
	BestNote string             `json:"best_note,omitempty"`
	Metric   *view.MetricDetail `json:"metric,omitempty"`
	Trials   []state.Trial      `json:"trials"`
	// Reverted is the steps whose work was taken out again, apart from trials.
	Reverted []state.Attempt `json:"reverted"`
	Concerns []state.Concern `json:"concerns"`
	Files    []File          `json:"files"`
	// TestsChanged is those of Files that could make a check pass without the work.
	TestsChanged []File `json:"tests_changed"`
	// FilesError is why Files and TestsChanged are unknown.
	FilesError  string       `json:"files_error,omitempty"`
	Dropped     []Dropped    `json:"dropped"`
	Assumptions []Assumption `json:"assumptions"`
	Denied      []Denial     `json:"denied"`
	// Warnings is the rest of the run's caveats, such as an audit that was not clean.
	Warnings    []string     `json:"warnings"`
	Escalations []Escalation `json:"escalations"`

	Time  Time          `json:"time"`
	Cost  Cost          `json:"cost"`
	Roles []Role        `json:"roles"`
	Next  []view.Advice `json:"next"`
}

// The parts of a Report.
type (
	// Instruction is one thing that the operator said.
	Instruction struct {
		Question string `json:"question,omitempty"`
		Text     string `json:"text"`
	}
	// Check is one check's latest result.
	Check struct {
		Command string `json:"command"`
		// Passed is null if the check has not run, and PassedBefore if it did not run before the work.
		Passed       *bool     `json:"passed"`
		PassedBefore *bool     `json:"passed_before"`
		Verdict      string    `json:"verdict"`
		Stale        bool      `json:"stale,omitempty"`
		Tone         view.Tone `json:"tone"`
		Log          string    `json:"log,omitempty"`
		// These are as in view.CheckDetail.
		By      string          `json:"by"`
		Kind    state.CheckKind `json:"kind,omitempty"`
		Excused bool            `json:"excused,omitempty"`
		Flaky   bool            `json:"flaky,omitempty"`
		Tests   *state.Tests    `json:"tests,omitempty"`
	}
	// File is one path that differs between checkpoint 0 and the last one.
	File struct {
		Path        string                `json:"path"`
		Status      checkpoint.FileStatus `json:"status"`
		Added       int                   `json:"added"`
		Removed     int                   `json:"removed"`
		RenamedFrom string                `json:"renamed_from,omitempty"`
		Binary      bool                  `json:"binary,omitempty"`
		ModeOnly    bool                  `json:"mode_only,omitempty"`
		Sensitive   testchange.Kind       `json:"sensitive,omitempty"`
		// OnlyAdds marks a test file that has kept every line, and gained none that switches a test off.
		OnlyAdds bool `json:"only_adds,omitempty"`
	}
	// Dropped is a requirement as it stood before it was reworded, dropped or waived.
	Dropped struct {
		ID    string `json:"id"`
		How   string `json:"how"`
		Round int    `json:"round"`
		Text  string `json:"text"`
	}
	// Assumption is what the manager settled on with no answer from the operator.
	Assumption struct {
		Question string `json:"question,omitempty"`
		Assumed  string `json:"assumed"`
	}
	// Denial is a tool call that was refused, once or more.
	Denial struct {
		Call   string `json:"call"`
		Reason string `json:"reason"`
		Times  int    `json:"times"`
	}
	// Escalation is one spell of the stronger executor.
	Escalation struct {
		settings.Choice
		FromRound int `json:"from_round"`
		// BackInRound is when the usual executor returned, if it has.
		BackInRound int `json:"back_in_round,omitempty"`
	}
	// Time is how the run's life was spent. Time spent stopped or down is in none of it.
	Time struct {
		Working  float64 `json:"working_seconds"`
		Provider float64 `json:"provider_seconds"`
		Gate     float64 `json:"gate_seconds"`
		Queued   float64 `json:"queued_seconds"`
	}
	// Cost is what some episodes used. USD is null when none of it is known.
	Cost struct {
		USD       *float64 `json:"usd"`
		Estimated bool     `json:"estimated,omitempty"`
		// Unpriced counts the episodes that USD leaves out.
		Unpriced int   `json:"unpriced_episodes,omitempty"`
		Tokens   int64 `json:"tokens"`
	}
	// Role is the finished episodes of one role.
	Role struct {
		Role     episode.Role      `json:"role"`
		PlayedBy []settings.Choice `json:"played_by"`
		Episodes int               `json:"episodes"`
		Seconds  float64           `json:"seconds"`
		Cost     Cost              `json:"cost"`
	}
)

func blank(id string) Report {
	return Report{
		ID: id, Tasks: []view.TaskDetail{}, Instructions: []Instruction{}, Trials: []state.Trial{}, Reverted: []state.Attempt{}, Concerns: []state.Concern{},
		Requirements: []view.RequirementDetail{}, Checks: []Check{}, Files: []File{}, TestsChanged: []File{}, Dropped: []Dropped{},
		Assumptions: []Assumption{}, Denied: []Denial{}, Warnings: []string{}, Escalations: []Escalation{}, Roles: []Role{}, Next: []view.Advice{},
	}
}

func (c *Cost) add(usage episode.Usage, unpriced int) {
	sum := c.usage().Plus(usage)
	*c = Cost{USD: sum.CostUSD, Estimated: sum.Estimated, Unpriced: c.Unpriced + unpriced, Tokens: c.Tokens + usage.Tokens()}
}

func (c *Cost) usage() episode.Usage { return episode.Usage{CostUSD: c.USD, Estimated: c.Estimated} }

func (c *Cost) words() string { return view.Cost(c.usage(), c.Unpriced) }
