// Package job turns a run's settings into the job for one episode or check.
// It is the one place that decides what tools, variables, servers and files
// each is given.
package job

import (
	"fmt"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/vigil/vigil/adapters"
	"github.com/vigil/vigil/harness/config/agentenv"
	"github.com/vigil/vigil/harness/config/machine"
	"github.com/vigil/vigil/harness/job/process"
	"github.com/vigil/vigil/harness/job/runner"
	"github.com/vigil/vigil/internal/confine/policy"
	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/sys/shell"
	"github.com/vigil/vigil/internal/text/clip"
	"github.com/vigil/vigil/internal/text/mask"
)

// Site is what all of a run's episodes have in common.
type Site struct {
	Settings settings.Settings
	Registry adapters.Registry
	// Env is this process's environment, which the secrets come from.
	Env       map[string]string
	Workspace string
	// Repository is the root of the checkout that the workspace was in when the run began.
	Repository string
	// State is vigil's state directory, and Private the parts of it that no agent may reach.
	State   string
	Private []string
}

// Call is one episode.
type Call struct {
	Role episode.Role
	settings.Choice
	Prompt     string
	Home, Temp string
	// Shown is as in adapters.Request.
	Shown      string
	MaxCostUSD float64
	// Locked asks the kernel to keep an auditor from writing the workspace.
	Locked bool
	// HookSocket is where the caller will answer the CLI's hook.
	HookSocket string
}

// Job is an episode ready to run. The caller adds where its output goes and how it is stopped.
type Job struct {
	runner.Job
	// Gate decides on the tool calls. It is nil for a CLI that has no hook.
	Gate *Gate
}

// Access is the tools that a role gets.
func (s Site) Access(role episode.Role) adapters.Access {
	switch {
	case role == episode.Manager || role == episode.Reporter:
		return adapters.Read
	case s.Settings.Mode == settings.ReadOnly && !Sandboxed(s.Settings):
		// Only the kernel can make a shell read-only.
		return adapters.Read
	case role == episode.Executor && s.Settings.Mode != settings.ReadOnly:
		return adapters.Edit
	}
	return adapters.Shell
}

// Adapter finds the adapter for one of the run's agents.
func (s Site) Adapter(agent string) (adapters.Adapter, error) {
	kind := s.Settings.Agents[agent].Kind
	adapter, ok := s.Registry.Find(kind)
	if !ok {
		return nil, fmt.Errorf("agent %q is of kind %q, which this vigil does not know; choose another with --agent", agent, kind)
	}
	return adapter, nil
}

// Masker hides every secret that vigil knows.
func (s Site) Masker() *mask.Masker { return mask.New(machine.Secrets(s.Settings, s.Env)) }

// environment leaves out a missing secret, which has opened a gate by now.
func (s Site) environment(parts ...settings.Environment) map[string]string {
	env, _ := agentenv.Resolve(s.Env, append([]settings.Environment{s.Settings.Env}, parts...)...)
	return agentenv.Harden(env, s.Env)
}

// Job describes an episode.
func (s Site) Job(call Call) (Job, error) {
	adapter, err := s.Adapter(call.Agent)
	if err != nil {
		return Job{}, err
	}
	agent, access := s.Settings.Agents[call.Agent], s.Access(call.Role)
	request := adapters.Request{
		Prompt: call.Prompt, System: runtime.GOOS, Workspace: s.Workspace, Access: access,
		Unconfined: s.Settings.Mode == settings.FullAccess, Sandboxed: Sandboxed(s.Settings), NoSandbox: s.Settings.Sandbox.Off,
		Web:      s.Settings.WebTools() && (call.Role == episode.Executor || call.Role == episode.Auditor),
		Writable: s.Settings.Sandbox.Writable,
		Agent:    agent, Model: call.Model, Effort: call.Effort,
		Env: s.environment(agent.Env), Home: call.Home, Temp: call.Temp, Shown: call.Shown, Private: s.Private, MaxCostUSD: call.MaxCostUSD,
	}
	for _, server := range s.Settings.MCP {
		if slices.Contains(server.Roles, call.Role) {
			request.MCP = append(request.MCP, s.withDesktop(server))
		}
	}
	gated, hasHook := adapter.(adapters.Gated)
	if hasHook {
		request.RemoteWrites = policy.AdmitsRemoteWrites(s.Settings.Mode, s.Settings.Policy)
		if request.Hook, err = s.hook(call.HookSocket); err != nil {
			return Job{}, err
		}
	}
	launch, err := adapter.Launch(request)
	if err != nil {
		return Job{}, fmt.Errorf("%s as %s: %w", call.Agent, call.Role, err)
	}
	job := Job{Job: runner.Job{
		Adapter: adapter, Request: request, Launch: launch, Mask: s.Masker(),
		Watchdog: s.Settings.Watchdog, Timeout: s.Settings.Roles[call.Role].Timeout,
	}}
	rules, err := s.sandboxFor(needs{
		write: s.MayWrite(call), own: []string{call.Home, call.Temp}, launch: launch, env: request.Env, adapter: adapter,
	})
	job.Sandbox = rules.wrap
	if hasHook {
		job.Gate = s.gate(call.Role, gated, request, rules)
	}
	return job, err
}

// Confined describes a check, the setup command, a service or a screenshot tool,
// but for its command: it runs in the workspace, in the sandbox, with secrets masked.
func (s Site) Confined(temp string) (process.Job, error) {
	env := s.environment()
	rules, err := s.sandboxFor(needs{write: s.Settings.Mode != settings.ReadOnly, own: []string{temp}, env: env})
	return process.Job{
		Shell: s.Settings.Shell, Dir: s.Workspace, Temp: temp, Env: env, Sandbox: rules.wrap, Mask: s.Masker(), Timeout: s.Settings.CheckTimeout,
	}, err
}

// Vet finds, before a run starts, any setting that an adapter or the shell would refuse. It writes nothing.
func (s Site) Vet() error {
	if err := s.vetCommands(); err != nil {
		return err
	}
	scratch := filepath.Join(s.State, "work", "vet")
	for _, role := range episode.Roles() {
		for _, choice := range s.Settings.Roles[role].Choices() {
			call := Call{
				Role: role, Choice: choice, Prompt: "Role: " + string(role) + ". Round: 1.",
				Home: filepath.Join(scratch, "home"), Temp: filepath.Join(scratch, "tmp"), HookSocket: filepath.Join(scratch, "hook.sock"),
			}
			if _, err := s.Job(call); err != nil {
				return err
			}
		}
	}
	return nil
}

// vetCommands covers hooks above all: one that cannot start holds nothing back.
func (s Site) vetCommands() error {
	commands := append([]string{s.Settings.Setup}, s.Settings.Checks...)
	for _, hook := range s.Settings.Hooks {
		commands = append(commands, hook.Command)
	}
	for _, service := range s.Settings.Services {
		commands = append(commands, service.Command, service.Ready)
	}
	for _, target := range s.Settings.Notify.Targets {
		commands = append(commands, target.Command)
	}
	env := s.environment()
	for _, command := range commands {
		if _, err := shell.Prepare(s.Settings.Shell, env, "vigil", command); err != nil && command != "" {
			return fmt.Errorf("`%s` cannot be run: %w", clip.Line(command, 60), err)
		}
	}
	return nil
}
