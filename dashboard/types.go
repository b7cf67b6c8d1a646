package dashboard

import (
	"encoding/json"
	"time"

	"github.com/vigil/vigil/internal/git/checkpoint"
	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/runtree/view"
)

// The JSON forms that describe runs. docs/reference/api.md explains each field, and
// schema_test.go makes the page's TypeScript types from them.
type (
	runJSON struct {
		view.Detail
		Seq             int64                            `json:"seq"`
		Activity        string                           `json:"activity,omitempty"`
		Episode         *episodeJSON                     `json:"episode,omitempty"`
		Actions         []state.Verb                     `json:"actions"`
		Limit           state.Limit                      `json:"limit,omitempty"`
		Spent           []state.Limit                    `json:"spent,omitempty"`
		NoCheckpoint    bool                             `json:"no_checkpoint,omitempty"`
		Amended         bool                             `json:"amended,omitempty"`
		Mode            settings.Mode                    `json:"mode"`
		Roles           map[episode.Role]settings.Choice `json:"roles"`
		Budget          budgetJSON                       `json:"budget"`
		MaxAttempts     int                              `json:"max_attempts"`
		WorkedSeconds   float64                          `json:"worked_seconds"`
		ProviderSeconds float64                          `json:"provider_seconds"`
		CheckCommands   []string                         `json:"check_commands"`
		ClosingCommands []string                         `json:"closing_commands,omitempty"`
		Instructions    []instructionJSON                `json:"instructions"`
		Services        []serviceJSON                    `json:"services,omitempty"`
		Trials          []state.Trial                    `json:"trials,omitempty"`
		Given           givenJSON                        `json:"given"`
	}
	// givenJSON is the settings that a copy of the run takes over, beyond its agents and its budget.
	givenJSON struct {
		Checks        []string `json:"checks,omitempty"`
		FinalChecks   []string `json:"final_checks,omitempty"`
		HiddenChecks  []string `json:"hidden_checks,omitempty"`
		HiddenFiles   string   `json:"hidden_files,omitempty"`
		Protect       []string `json:"protect,omitempty"`
		JUnit         []string `json:"junit,omitempty"`
		KnownFailures bool     `json:"known_failures,omitempty"`
		Setup         string   `json:"setup,omitempty"`
		Parallel      int      `json:"parallel,omitempty"`
		Attempts      int      `json:"attempts,omitempty"`
		ReviewPlan    bool     `json:"review_plan,omitempty"`
	}
	serviceJSON struct {
		Name    string `json:"name"`
		Command string `json:"command"`
		Ready   string `json:"ready"`
		Problem string `json:"problem,omitempty"`
	}
	budgetJSON struct {
		Rounds          int       `json:"rounds"`
		CostUSD         float64   `json:"cost_usd,omitempty"`
		DailyCostUSD    float64   `json:"daily_cost_usd,omitempty"`
		Tokens          int64     `json:"tokens,omitempty"`
		DurationSeconds float64   `json:"duration_seconds,omitempty"`
		Until           time.Time `json:"until,omitzero"`
	}
	instructionJSON struct {
		At       time.Time `json:"at"`
		Question string    `json:"question,omitempty"`
		Text     string    `json:"text"`
		ByVigil  bool      `json:"by_vigil,omitempty"`
	}

	removedJSON struct {
		ID string `json:"id"`
	}

	eventJSON struct {
		Seq     int64           `json:"seq"`
		At      time.Time       `json:"at"`
		Type    string          `json:"type"`
		Round   int             `json:"round"`
		Episode int             `json:"episode,omitempty"`
		Tone    view.Tone       `json:"tone"`
		Text    string          `json:"text"`
		Data    json.RawMessage `json:"data,omitempty"`
	}
	stepJSON struct {
		ID      int64 `json:"id"`
		Episode int   `json:"episode"`
		episode.Step
	}

	timelineJSON struct {
		Seq   int64  `json:"seq"`
		Spans []span `json:"spans"`
	}
	span struct {
		ID           int64        `json:"id"`
		Kind         spanKind     `json:"kind"`
		Round        int          `json:"round"`
		Start        time.Time    `json:"start"`
		End          time.Time    `json:"end,omitzero"`
		Outcome      outcome      `json:"outcome"`
		Role         episode.Role `json:"role,omitempty"`
		Episode      int          `json:"episode,omitempty"`
		Text         string       `json:"text,omitempty"`
		TotalCostUSD *float64     `json:"total_cost_usd,omitempty"`
		costDoubts

		// Changed is the last record that touched the span.
		Changed int64 `json:"-"`
	}

	// costDoubts is as in view.Summary.
	costDoubts struct {
		CostIsPartial   bool `json:"cost_is_partial,omitempty"`
		CostIsEstimated bool `json:"cost_is_estimated,omitempty"`
	}

	roundHead struct {
		N            int       `json:"n"`
		Title        string    `json:"title"`
		Outcome      outcome   `json:"outcome"`
		Start        time.Time `json:"start"`
		End          time.Time `json:"end,omitzero"`
		From         int       `json:"from_checkpoint"`
		To           int       `json:"to_checkpoint"`
		Met          int       `json:"requirements_met"`
		Total        int       `json:"requirements_total"`
		CostUSD      *float64  `json:"cost_usd"`
		Problem      string    `json:"problem,omitempty"`
		FailedChecks int       `json:"failed_checks,omitempty"`
		Restarts     int       `json:"restarts,omitempty"`
		costDoubts

		// First is the round's first record.
		First int64 `json:"-"`
	}
	roundJSON struct {
		roundHead
		Seq        int64         `json:"seq"`
		Plan       *state.Plan   `json:"plan,omitempty"`
		Claim      string        `json:"claim,omitempty"`
		Screenshot string        `json:"screenshot,omitempty"`
		Episodes   []episodeJSON `json:"episodes"`
		Checks     []checkJSON   `json:"checks"`
		Audits     []auditJSON   `json:"audits"`
		Events     []eventJSON   `json:"events"`
	}
	episodeJSON struct {
		N    int          `json:"n"`
		Role episode.Role `json:"role"`
		settings.Choice
		Closing bool                `json:"closing,omitempty"`
		Start   time.Time           `json:"start"`
		End     time.Time           `json:"end,omitzero"`
		Outcome outcome             `json:"outcome"`
		Usage   episode.Usage       `json:"usage"`
		Failure *view.FailureDetail `json:"failure,omitempty"`
		Flaw    string              `json:"flaw,omitempty"`
	}
	checkJSON struct {
		Command string          `json:"command"`
		Kind    state.CheckKind `json:"kind,omitempty"`
		// Part names the part of a closing proof that it is from, if any.
		Part     string  `json:"part,omitempty"`
		Passed   bool    `json:"passed"`
		Verdict  string  `json:"verdict"`
		ExitCode int     `json:"exit_code"`
		Seconds  float64 `json:"seconds"`
		Output   string  `json:"output,omitempty"`
		URL      string  `json:"url,omitempty"`
	}
	auditJSON struct {
		state.Audit
		Episode int  `json:"episode"`
		Closing bool `json:"closing,omitempty"`
		Void    bool `json:"void,omitempty"`
	}

	diffJSON struct {
		From    int          `json:"from"`
		To      int          `json:"to"`
		Files   []changeJSON `json:"files"`
		Omitted int          `json:"omitted,omitempty"`
	}
	changeJSON struct {
		Path        string                `json:"path"`
		Status      checkpoint.FileStatus `json:"status"`
		OldMode     checkpoint.Mode       `json:"old_mode,omitempty"`
		Mode        checkpoint.Mode       `json:"mode,omitempty"`
		RenamedFrom string                `json:"renamed_from,omitempty"`
		Added       int                   `json:"added"`
		Removed     int                   `json:"removed"`
		Binary      bool                  `json:"binary,omitempty"`
		Image       bool                  `json:"image,omitempty"`
		Patch       string                `json:"patch"`
		Cut         bool                  `json:"cut,omitempty"`
		Endings     string                `json:"line_endings,omitempty"`
		OnlyEndings bool                  `json:"only_line_endings,omitempty"`
		URL         string                `json:"url,omitempty"`
	}
	fileJSON struct {
		Name  string `json:"name"`
		Size  int64  `json:"size"`
		Image bool   `json:"image,omitempty"`
		URL   string `json:"url"`
	}
	textJSON struct {
		Text string `json:"text"`
		Size int64  `json:"size"`
		Cut  bool   `json:"cut,omitempty"`
	}
)

// The JSON forms that describe the server, and those of requests.
type (
	serverJSON struct {
		Version   string    `json:"version"`
		Now       time.Time `json:"now"`
		OnlyRun   string    `json:"only_run,omitempty"`
		CanCreate bool      `json:"can_create"`
		Store     string    `json:"store,omitempty"`
	}
	errorJSON struct {
		Error problem `json:"error"`
	}
	optionsJSON struct {
		Roots      []string      `json:"roots"`
		Workspaces []string      `json:"workspaces"`
		Agents     []agentJSON   `json:"agents"`
		Defaults   *defaultsJSON `json:"defaults,omitempty"`
		Problem    string        `json:"problem,omitempty"`
		Warnings   []string      `json:"warnings,omitempty"`
	}
	agentJSON struct {
		Name      string   `json:"name"`
		Installed bool     `json:"installed"`
		Install   string   `json:"install,omitempty"`
		Efforts   []string `json:"efforts,omitempty"`
	}
	defaultsJSON struct {
		Mode   settings.Mode                    `json:"mode"`
		Checks []string                         `json:"checks"`
		Roles  map[episode.Role]settings.Choice `json:"roles"`
		Budget budgetJSON                       `json:"budget"`
	}

	createRequest struct {
		Task      string   `json:"task"`
		Workspace string   `json:"workspace"`
		Issue     string   `json:"issue"`
		PR        string   `json:"pr"`
		Merge     []string `json:"merge"`
		Publish   bool     `json:"publish"`
		Follow    bool     `json:"follow"`
		ID        string   `json:"id"`
		Worktree  bool     `json:"worktree"`
		Base      string   `json:"base"`
		Queue     bool     `json:"queue"`
		At        string   `json:"at"`
		After     string   `json:"after"`
		Store     bool     `json:"store"`
		TaskQueue string   `json:"task_queue"`
		settingsRequest
	}
	createdJSON struct {
		runJSON
		Notes    []string `json:"notes,omitempty"`
		Warnings []string `json:"warnings,omitempty"`
	}
	resumeRequest struct {
		Text           string  `json:"text"`
		Rounds         *int    `json:"rounds"`
		RereadServices bool    `json:"reread_services"`
		Base           *string `json:"base"`
		TakeOver       bool    `json:"take_over"`
		settingsRequest
	}
	answerRequest struct {
		Gate   string `json:"gate" jsonschema:"required"`
		Text   string `json:"text"`
		Choice *int   `json:"choice"`
		Deny   bool   `json:"deny"`
		Typed  bool   `json:"typed"`
		Always bool   `json:"always"`
		Again  bool   `json:"again"`
	}
	publishRequest struct {
		PR         bool   `json:"pr"`
		Draft      bool   `json:"draft"`
		Follow     bool   `json:"follow"`
		Branch     string `json:"branch"`
		Force      bool   `json:"force"`
		Checkpoint *int   `json:"checkpoint"`
		DryRun     bool   `json:"dry_run"`
		Plan       string `json:"plan"`
	}
	restoreRequest struct {
		Round      *int `json:"round"`
		Checkpoint *int `json:"checkpoint"`
		Ignored    bool `json:"ignored"`
	}
	archiveRequest struct {
		Undo bool `json:"undo"`
	}
	decidedJSON struct {
		runJSON
		Steps     []view.PlanStep `json:"steps"`
		Warnings  []string        `json:"warnings,omitempty"`
		Plan      string          `json:"plan,omitempty"`
		CatchesUp bool            `json:"catches_up,omitempty"`
	}
	spendingJSON struct {
		SpentUSD float64 `json:"spent_usd"`
		CapUSD   float64 `json:"cap_usd,omitempty"`
		costDoubts
	}
	tellRequest struct {
		Text string `json:"text" jsonschema:"required"`
	}
)

type (
	spanKind string
	outcome  string
)

const (
	episodeSpan spanKind = "episode"
	checksSpan  spanKind = "checks"
	waitSpan    spanKind = "wait"
	gateSpan    spanKind = "gate"
	markSpan    spanKind = "mark"

	underWay  outcome = "open"
	succeeded outcome = "ok"
	failed    outcome = "failed"
	cutShort  outcome = "cut"
)
