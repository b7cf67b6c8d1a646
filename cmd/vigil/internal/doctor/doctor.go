// Package doctor finds what would stop a run on this machine, before the run.
// Programs are run and not just found, one bad part hides no other, every
// problem comes with its fix, and no credential's value is shown.
package doctor

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/vigil/vigil/harness/config/machine"
	"github.com/vigil/vigil/internal/confine/sandbox"
	"github.com/vigil/vigil/internal/text/mask"
	"github.com/vigil/vigil/supervisor/operator"
)

// Input is what to examine.
type Input struct {
	operator.Operator
	// Dir is the workspace. It is the current directory if it is empty.
	Dir string
	// Live prompts every agent in every role that it plays, and runs the checks.
	Live bool
	// Checks, if any, are run in place of the configured ones, with or without Live.
	Checks []string
}

func (in Input) runsChecks() bool { return in.Live || len(in.Checks) > 0 }

// limits bounds the wait for --version, and the time and cost of one prompt.
type limits struct {
	version, answer time.Duration
	costUSD         float64
}

// exam is one examination.
type exam struct {
	Input
	limits
	dirs
	ctx context.Context
	// workspace is empty if no run could use Dir.
	workspace string
	masker    *mask.Masker
	// refused has the hosts that checks were not let reach.
	refused sync.Map
}

// Examine leaves nothing behind but what the programs that it starts write and,
// if Live is set, the state directory. Cancelling ctx ends whatever is running, and makes the report useless.
func Examine(ctx context.Context, in Input) Report {
	return limits{version: 30 * time.Second, answer: 90 * time.Second, costUSD: 0.5}.examine(ctx, in)
}

func (l limits) examine(ctx context.Context, in Input) Report {
	e := &exam{Input: in, limits: l, ctx: ctx}
	workspace := e.findWorkspace()
	setup, configuration := e.loadConfig()
	setup.Env = machine.SharedEnv(e.Env, setup.Settings)
	e.masker = e.site(setup.Settings).Masker()
	for _, secret := range e.site(setup.Settings).WrittenSecrets() {
		configuration = append(configuration, about("config", "", fromMessage(Problem, secret.Error(), ""))...)
	}
	state := about("state", "", e.stateDirectory()...)
	kernel := about("sandbox", "", confinement(setup.Sandbox.Off, sandbox.Probe())...)

	defer e.clear()
	if err := e.prepare(!hasProblem(state)); err != nil {
		nowhere := found(Problem, "no program can be tried: %v", err).fix("set TMPDIR and VIGIL_HOME to directories that you can write")
		return newReport(configuration, state, about("state", "", nowhere), workspace, kernel)
	}

	kernel = slices.Concat(kernel, about("sandbox", "", e.isolation(setup.Settings)...), e.exposed(setup.Settings))

	var git, keepAwake, notices, checks []Finding
	agents, answers := make([][]Finding, len(setup.agents)), make([][]Finding, len(setup.agents))
	var working sync.WaitGroup
	working.Go(func() { git = about("git", "", e.git()) })
	// A configuration that cannot be read has no roles, and is taken to want the default.
	working.Go(func() { keepAwake = about("keep-awake", "", staysAwake(setup.KeepAwake || setup.Roles == nil)) })
	working.Go(func() { notices = e.notifications(setup.Settings) })
	for i, agent := range setup.agents {
		working.Go(func() { agents[i], answers[i] = e.agent(agent) })
	}
	working.Wait()
	if e.runsChecks() {
		checks = e.runChecks(setup.Settings)
	}
	return newReport(git, configuration, state, workspace, kernel, keepAwake, notices, slices.Concat(agents...), e.servers(setup.MCP), slices.Concat(answers...), checks)
}

func newReport(parts ...[]Finding) Report {
	findings := slices.Concat(parts...)
	return Report{OK: !hasProblem(findings), Findings: findings}
}

func hasProblem(findings []Finding) bool {
	return slices.ContainsFunc(findings, func(f Finding) bool { return f.Level == Problem })
}
