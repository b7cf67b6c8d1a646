// Package job turns a run's settings into the job for one episode or command.
// It is the one place that decides what tools, variables, servers and files
// each is given.
package job

import (
	"fmt"
	"maps"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/vigil/vigil/adapters"
	"github.com/vigil/vigil/adapters/price"
	"github.com/vigil/vigil/harness/config/agentenv"
	"github.com/vigil/vigil/harness/config/machine"
	"github.com/vigil/vigil/harness/job/process"
	"github.com/vigil/vigil/harness/job/runner"
	"github.com/vigil/vigil/internal/confine/egress"
	"github.com/vigil/vigil/internal/confine/policy"
	"github.com/vigil/vigil/internal/confine/sandbox"
	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/sys/shell"
	"github.com/vigil/vigil/internal/text/clip"
	"github.com/vigil/vigil/internal/text/mask"
	"github.com/vigil/vigil/runtree"
)

// Site is what all of a run's jobs have in common: its settings, and where it runs.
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
	// Programs is where copies of vigil's own file are kept. HookProgram, if set, is one of them.
	Programs, HookProgram string
	// Locks is as runner.Job's LockDir.
	Locks string
	Dirs  runtree.Dirs
	// Secluded is further paths that no job may reach. Checkout and Original are as in sandbox.Grant.
	Secluded           []string
	Checkout, Original string
	// clone stands for Checkout in the environment, and editable is as in state.Source.
	clone    string
	editable []string
	// RunID and Port, the first of the run's own ports, are given to every job.
	RunID string
	Port  int
	// Network is needed to start a job if the settings limit it.
	Network *egress.Network
	// FileSecrets is the secrets that are in the user's files, and not in Env.
	FileSecrets []string
}

// SiteOf is the site of a run's agents and checks.
func SiteOf(spec state.Spec, home *runtree.Home, registry adapters.Registry, env map[string]string) Site {
	site := Site{
		Settings: spec.Settings, Registry: registry, Env: env, Workspace: spec.Workspace, Repository: spec.Repository, RunID: spec.ID,
		State: home.Path(), Private: home.Private(), Programs: home.Programs(), Locks: home.Locks(), Dirs: home.Dirs(spec), Secluded: spec.Settings.Proof.Secluded(),
	}
	if spec.InWorktree() {
		site.Checkout, site.clone, site.editable = spec.Source.Repository, spec.Repository, spec.Source.Editable
	}
	// A store on this machine holds every run's journal, and takes commands from whoever can write to it.
	if spec.Store != nil {
		if path := strings.TrimPrefix(spec.Store.URL, "file://"); filepath.IsAbs(path) {
			site.Secluded = append(site.Secluded, path)
		}
	}
	return site
}

// Episode says which agent to run once, in which role and with which prompt.
type Episode struct {
	Role episode.Role
	settings.Choice
	Prompt     string
	Home, Temp string
	// AttachmentDir is as in adapters.Request.
	AttachmentDir string
	MaxCostUSD    float64
	// Locked asks the kernel to keep an auditor from writing the workspace.
	Locked bool
	// HookSocket is where the caller will answer the CLI's hook.
	HookSocket string
	// Unkept is the user's files that nothing could bring back, by their paths in the workspace.
	Unkept []string
}

// Job is an episode ready to run. The caller adds where its output goes and how it is stopped.
type Job struct {
	runner.Job
	// ToolPolicy is nil for a CLI that has no hook.
	ToolPolicy *ToolPolicy
	// Rules is zero where there is no sandbox.
	Rules sandbox.Ruleset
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

// Bill says who would pay for an episode now. A login may have come or gone since the run began.
func (s Site) Bill(adapter adapters.Adapter, choice settings.Choice) adapters.Bill {
	agent := s.Settings.Agents[choice.Agent]
	return machine.BillOf(adapter, agent, choice.Model, s.environment(agent.Env))
}

// Rate says how an episode is priced.
func (s Site) Rate(adapter adapters.Adapter, choice settings.Choice) price.Rate {
	bill := s.Bill(adapter, choice)
	return price.For(s.Settings.Agents[choice.Agent], bill.Payer, bill.Model)
}

// Masker hides every secret that vigil knows.
func (s Site) Masker() *mask.Masker { return mask.New(s.Secrets()) }

// Secrets lists every secret that vigil knows.
func (s Site) Secrets() []string { return append(machine.Secrets(s.Settings, s.Env), s.FileSecrets...) }

// environment ignores a missing secret: the run has already stopped at a gate for it.
func (s Site) environment(parts ...settings.Environment) map[string]string {
	env, _ := agentenv.Resolve(s.Env, append([]settings.Environment{s.Settings.Env}, parts...)...)
	maps.Copy(env, s.AddedVariables(env))
	if s.Checkout != "" {
		env = agentenv.Relocate(env, s.Checkout, s.clone, s.editable)
	}
	return agentenv.Harden(env, s.Env)
}

// AddedVariables gives those that the run sets on top of an environment.
func (s Site) AddedVariables(env map[string]string) map[string]string {
	added := map[string]string{"VIGIL_RUN_ID": s.RunID, "VIGIL_PORT": strconv.Itoa(s.Port)}
	known := map[string]string{}
	maps.Copy(known, env)
	maps.Copy(known, added)
	maps.Copy(added, agentenv.Expand(s.Settings.Set, known))
	return added
}

// Job describes an episode.
func (s Site) Job(e Episode) (Job, error) {
	adapter, err := s.Adapter(e.Agent)
	if err != nil {
		return Job{}, err
	}
	agent, access := s.Settings.Agents[e.Agent], s.Access(e.Role)
	request := adapters.Request{
		Prompt: e.Prompt, System: runtime.GOOS, Workspace: s.Workspace, Access: access,
		Unconfined: s.Settings.Mode == settings.FullAccess, Sandboxed: Sandboxed(s.Settings), NoSandbox: s.Settings.Sandbox.Off,
		Web:      s.Settings.WebTools() && (e.Role == episode.Executor || e.Role == episode.Auditor),
		Writable: s.Settings.Sandbox.Writable,
		Agent:    agent, Model: e.Model, Effort: e.Effort,
		Env: s.environment(agent.Env), Home: e.Home, Temp: e.Temp, AttachmentDir: e.AttachmentDir, Private: slices.Concat(s.Private, s.Secluded), MaxCostUSD: e.MaxCostUSD,
	}
	request.Shared = slices.Sorted(maps.Keys(s.environment()))
	for _, server := range s.Settings.MCP {
		if slices.Contains(server.Roles, e.Role) {
			request.MCP = append(request.MCP, s.withDesktop(server))
		}
	}
	hooked, hasHook := adapter.(adapters.Hooked)
	if hasHook {
		request.RemoteWrites = policy.AdmitsRemoteWrites(s.Settings.Mode, s.Settings.Policy)
		request.Hook = s.hook(e.HookSocket)
	}
	need := needs{write: s.MayWrite(e), layer: Judge, temp: e.Temp, own: []string{e.Home}, env: request.Env, request: request}
	if e.Role == episode.Executor {
		need.layer = Shared
	}
	if hasHook {
		need.hook = e.HookSocket
	}
	// With no view, the variables depend on nothing that the launch adds.
	if !s.HasView() {
		confined, _, err := s.sandboxFor(need)
		if err != nil {
			return Job{}, err
		}
		if request.Overrides = confined.Variables; !request.Sandboxed {
			request.Writable = slices.Concat(request.Writable, []string{confined.Variables["TMPDIR"]})
		}
	}
	launch, err := adapter.Launch(request)
	if err != nil {
		return Job{}, fmt.Errorf("%s as %s: %w", e.Agent, e.Role, err)
	}
	job := Job{Job: runner.Job{
		Adapter: adapter, Request: request, Launch: launch, Rate: s.Rate(adapter, e.Choice), Mask: s.Masker(),
		Watchdog: s.Settings.Watchdog, Timeout: s.Settings.Roles[e.Role].Timeout, LockDir: s.Locks,
	}}
	if startup, _ := settings.LongestLimits(request.MCP); job.Watchdog.FirstOutput > 0 {
		job.Watchdog.FirstOutput += startup
	}
	need.launch = launch
	job.Sandbox, job.Rules, err = s.sandboxFor(need)
	if hasHook {
		job.ToolPolicy = s.toolPolicy(e, hooked, request, job.Rules)
	}
	return job, err
}

// Confined describes a check, the setup command, a service or a screenshot tool,
// but for its command: it runs in the workspace, in the sandbox, with secrets masked.
func (s Site) Confined(temp string, layer Layer) (process.Job, error) {
	need := s.checkNeeds(temp, layer)
	confined, _, err := s.sandboxFor(need)
	return process.Job{
		Shell: s.Settings.Shell, Dir: s.Workspace, Temp: temp, Env: need.env, Sandbox: confined, Mask: s.Masker(), Timeout: s.Settings.CheckTimeout,
	}, err
}

// Vet finds, before a run starts, any setting that an adapter or the shell would refuse. It leaves nothing behind.
func (s Site) Vet() error {
	if err := s.vetCommands(); err != nil {
		return err
	}
	for _, e := range s.trialEpisodes() {
		if _, err := s.Job(e); err != nil {
			return err
		}
	}
	network, err := s.OpenNetwork(nil)
	network.Close()
	return err
}

// trialEpisodes has one for each agent in each role, to be described and never run.
func (s Site) trialEpisodes() (all []Episode) {
	scratch := filepath.Join(s.State, "work", "vet")
	for _, role := range episode.Roles() {
		for _, choice := range s.Settings.Roles[role].Choices() {
			all = append(all, Episode{
				Role: role, Choice: choice, Prompt: "Role: " + string(role) + ". Round: 1.",
				Home: filepath.Join(scratch, "home"), Temp: filepath.Join(scratch, "tmp"), HookSocket: filepath.Join(scratch, "hook.sock"),
			})
		}
	}
	return all
}

// vetCommands matters most for hooks: one that cannot start would block nothing.
func (s Site) vetCommands() error {
	commands := append([]string{s.Settings.Setup, s.Settings.Metric.Command}, s.Settings.AllChecks()...)
	for _, hook := range s.Settings.Hooks {
		if hook.Args == nil && (hook.Shell == "" || hook.Shell == s.Settings.Shell.Dialect) {
			commands = append(commands, hook.Command)
		} else if _, err := shell.Prepare(settings.Shell{Dialect: hook.Shell}, s.environment(), "vigil", hook.Command); err != nil && hook.Args == nil {
			return fmt.Errorf("the hook `%s` cannot be run: %w", clip.Line(hook.Command, 60), err)
		}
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
