// Package settings is everything that decides how a run behaves. A run stores
// its settings, so the JSON form is part of the on-disk format and no field may
// ever hold a secret's value.
package settings

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/text/when"
)

// Settings is the whole of a run's configuration.
type Settings struct {
	Mode         Mode                  `json:"mode"`
	Checks       []string              `json:"checks,omitempty"`
	CheckTimeout time.Duration         `json:"check_timeout_ns"`
	Proof        Proof                 `json:"proof,omitzero"`
	Ignored      Ignored               `json:"ignored,omitzero"`
	Roles        map[episode.Role]Role `json:"roles"`
	Agents       map[string]Agent      `json:"agents"`
	MCP          []MCPServer           `json:"mcp,omitempty"`
	Budget       Budget                `json:"budget"`
	Retry        Retry                 `json:"retry"`
	Watchdog     Watchdog              `json:"watchdog"`
	Policy       Policy                `json:"policy"`
	Sandbox      Sandbox               `json:"sandbox,omitzero"`
	Shell        Shell                 `json:"shell,omitzero"`
	Hooks        []Hook                `json:"hooks,omitempty"`
	Services     []Service             `json:"services,omitempty"`
	// ManagerChecks is those of Checks that the manager added.
	ManagerChecks []string `json:"manager_checks,omitempty"`
	Metric        Metric   `json:"metric,omitzero"`
	// Parallel is how many of a split's tasks may run at once, and Attempts how many runs try a step that keeps failing. Zero allows neither.
	Parallel int `json:"parallel,omitempty"`
	Attempts int `json:"attempts,omitempty"`
	// ReviewPlan puts the first plan to the operator.
	ReviewPlan bool `json:"review_plan,omitempty"`
	// Screenshot captures the screen after each step, and lets agents and services reach it.
	Screenshot bool `json:"screenshot,omitempty"`
	// Setup is a shell command that prepares the workspace, at the start and for the closing proof.
	Setup  string `json:"setup,omitempty"`
	Notify Notify `json:"notify,omitzero"`
	// StorePoll is how often a store is asked for news, or zero for the default.
	StorePoll time.Duration `json:"store_poll_ns,omitempty"`
	// QuestionTimeout is how long a question waits for the operator; zero is forever.
	QuestionTimeout   time.Duration `json:"question_timeout_ns"`
	ConfirmCompletion bool          `json:"confirm_completion,omitempty"`
	KeepAwake         bool          `json:"keep_awake,omitempty"`
	// Pass names the variables that the user adds to the allow-list. A trailing * matches any ending.
	Pass []string `json:"pass,omitempty"`
	// Set is the variables that the user sets. A value may name others, as $NAME.
	Set map[string]string `json:"set,omitempty"`
	// Env is what every agent and check gets, as found when the run started.
	Env Environment `json:"env,omitzero"`
}

// Mode is how much the agents may change.
type Mode string

// The modes, from the tightest to the loosest.
const (
	ReadOnly       Mode = "read-only"
	WorkspaceWrite Mode = "workspace-write"
	FullAccess     Mode = "full-access"
)

// Choice is an agent with the model and effort to ask it for. An empty model
// or effort leaves the choice to the CLI.
type Choice struct {
	Agent  string `json:"agent"`
	Model  string `json:"model,omitempty"`
	Effort string `json:"effort,omitempty"`
}

// Label names the choice for a person.
func (c Choice) Label() string {
	return strings.Join(strings.Fields(c.Agent+" "+c.Model+" "+c.Effort), " ")
}

// Role says who plays one role, and for how long at most per episode.
type Role struct {
	Choice
	Fallback []Choice      `json:"fallback,omitempty"`
	Timeout  time.Duration `json:"timeout_ns"`
	// EscalateTo is the executor's stronger choice, for steps that keep failing.
	EscalateTo *Choice `json:"escalate_to,omitempty"`
}

// Choices lists everyone who may ever play the role: the primary agent, its fallbacks and the stronger choice.
func (r Role) Choices() []Choice {
	choices := r.Lineup(false)
	if r.EscalateTo != nil && !slices.Contains(choices, *r.EscalateTo) {
		choices = append(choices, *r.EscalateTo)
	}
	return choices
}

// Lineup lists the choices to try for one answer, best first and each once.
func (r Role) Lineup(escalated bool) []Choice {
	choices := append([]Choice{r.Choice}, r.Fallback...)
	if !escalated || r.EscalateTo == nil {
		return choices
	}
	return slices.Insert(slices.DeleteFunc(choices, r.EscalatesTo), 0, *r.EscalateTo)
}

// EscalatesTo reports whether this is the role's stronger choice.
func (r Role) EscalatesTo(choice Choice) bool { return r.EscalateTo != nil && *r.EscalateTo == choice }

// Budget holds the limits of a whole run, across resumes. Zero means no limit.
type Budget struct {
	Rounds  int     `json:"rounds"`
	CostUSD float64 `json:"cost_usd,omitempty"`
	// CostByDefault means that nobody chose CostUSD. Such a cap counts only what is metered.
	CostByDefault bool          `json:"cost_by_default,omitempty"`
	Tokens        int64         `json:"tokens,omitempty"`
	Duration      time.Duration `json:"duration_ns,omitempty"`
	Until         time.Time     `json:"until,omitzero"`
	// DailyUSD caps what all the runs of a state directory have been metered in the last 24 hours.
	DailyUSD float64 `json:"daily_usd,omitempty"`
	// WholeUSD and WholeTokens are the parent's limits, which a child run shares with it and with its other children.
	WholeUSD    float64 `json:"whole_usd,omitempty"`
	WholeTokens int64   `json:"whole_tokens,omitempty"`
}

// DefaultCostUSD caps what is metered of a run when nobody chose a cap.
const DefaultCostUSD = 50

// Cap is the limit on the run's cost, or zero. A run that began with nothing metered has one too, in case its payer changes.
func (b Budget) Cap() float64 {
	if b.CostByDefault && b.CostUSD == 0 {
		return DefaultCostUSD
	}
	return b.CostUSD
}

// Caps reports whether what this payer spends counts against a cost cap.
func (b Budget) Caps(payer Payer) bool {
	return b.Cap() > 0 && payer != Local && (!b.CostByDefault || payer.Metered())
}

// Note says when the run stops, apart from its cost. It gives the deadline's date, as 07:00 may mean today or tomorrow.
func (b Budget) Note() string {
	limits := []string{fmt.Sprint("after round ", b.Rounds)}
	if b.Tokens > 0 {
		limits = append(limits, fmt.Sprintf("after %d tokens", b.Tokens))
	}
	if b.Duration > 0 {
		limits = append(limits, "after working for "+when.Duration(b.Duration))
	}
	if !b.Until.IsZero() {
		limits = append(limits, "on "+when.Moment(b.Until.Local()))
	}
	return "Stops " + strings.Join(limits, ", or ") + "."
}

// HasChildren reports whether the run may hand work to child runs.
func (s Settings) HasChildren() bool { return s.Parallel > 0 || s.Attempts > 1 }

// WebTools reports whether the executor and the auditor get their CLI's web tools.
func (s Settings) WebTools() bool { return s.Policy.Web || s.Mode == FullAccess }

// ChecksAlike reports whether what passed the checks under s would pass them under other.
func (s Settings) ChecksAlike(other Settings) bool {
	return slices.Equal(s.Checks, other.Checks) && slices.Equal(s.Services, other.Services) && reflect.DeepEqual(s.Proof, other.Proof) && s.Metric.equal(other.Metric)
}

// Retry bounds the waiting for a provider.
type Retry struct {
	// MaxAttempts counts retries after the first failure; zero fails at once.
	MaxAttempts int           `json:"max_attempts"`
	Base        time.Duration `json:"base_ns"`
	Cap         time.Duration `json:"cap_ns"`
	MaxTotal    time.Duration `json:"max_total_ns"`
	// MaxResetWait bounds the wait for a usage window whose reset time is known.
	MaxResetWait time.Duration `json:"max_reset_wait_ns"`
	// FallbackAfter is the longest wait that is preferred to a fallback agent.
	FallbackAfter time.Duration `json:"fallback_after_ns"`
	AllowOverage  bool          `json:"allow_overage,omitempty"`
}

// Watchdog holds the limits on an agent's silence. Zero turns one off.
type Watchdog struct {
	FirstOutput time.Duration `json:"first_output_ns"`
	Idle        time.Duration `json:"idle_ns"`
	// ToolIdle replaces Idle while a tool call is open.
	ToolIdle time.Duration `json:"tool_idle_ns"`
}

// Environment is a set of variables with the secrets left out.
type Environment struct {
	Values map[string]string `json:"values,omitempty"`
	// Secrets names variables whose values come from the worker's own environment.
	Secrets []string `json:"secrets,omitempty"`
}

// MCPServer is one declared MCP server: a command, or else a URL.
type MCPServer struct {
	Name    string            `json:"name"`
	Command string            `json:"command,omitempty"`
	Args    []string          `json:"args,omitempty"`
	URL     string            `json:"url,omitempty"`
	Env     map[string]string `json:"env,omitempty"`
	// Pass names the secrets that the server needs from the environment.
	Pass  []string       `json:"pass,omitempty"`
	Roles []episode.Role `json:"roles"`
	// Own marks a server that the user declared, and not a project.
	Own bool `json:"own,omitempty"`
	// StartupTimeout and Timeout, which is for one call, are zero for the defaults.
	StartupTimeout time.Duration `json:"startup_timeout_ns,omitempty"`
	Timeout        time.Duration `json:"timeout_ns,omitempty"`
}

// StartupLimit is how long the server may take to start.
func (s MCPServer) StartupLimit() time.Duration { return cmp.Or(s.StartupTimeout, 2*time.Minute) }

// CallLimit is how long it may take to answer one call.
func (s MCPServer) CallLimit() time.Duration { return cmp.Or(s.Timeout, 30*time.Minute) }

// LongestLimits is the longest StartupLimit and CallLimit of any of the servers.
func LongestLimits(servers []MCPServer) (startup, call time.Duration) {
	for _, server := range servers {
		startup, call = max(startup, server.StartupLimit()), max(call, server.CallLimit())
	}
	return startup, call
}

// Service is a program that is kept up for the executor, the checks and the auditor.
type Service struct {
	Name string `json:"name"`
	// Command and Ready are shell commands. Ready is repeated until it passes, for at most Timeout.
	Command string        `json:"command"`
	Ready   string        `json:"ready"`
	Timeout time.Duration `json:"timeout_ns"`
	// NoRestart leaves it running when the workspace changes.
	NoRestart bool `json:"no_restart,omitempty"`
	// File is the config file that declares it.
	File string `json:"file,omitempty"`
}

// Shell runs the commands that people write. What is left empty is the system's usual.
type Shell struct {
	Dialect Dialect `json:"dialect,omitempty"`
	// Path is absolute, or a name to look up in PATH.
	Path string `json:"path,omitempty"`
}

// Dialect is a shell's language.
type Dialect string

// The dialects.
const (
	Posix      Dialect = "posix"
	PowerShell Dialect = "powershell"
	Cmd        Dialect = "cmd"
)
