package job

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/vigil/vigil/adapters"
	"github.com/vigil/vigil/harness/job/process"
	"github.com/vigil/vigil/internal/confine/sandbox"
	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/sys/nofollow"
	"github.com/vigil/vigil/internal/sys/paths"
	"github.com/vigil/vigil/internal/sys/proc"
)

// Sandboxed reports whether the kernel confines this run's agents and checks.
func Sandboxed(s settings.Settings) bool { return !s.Sandbox.Off && sandbox.Probe().Available }

// MayWrite reports whether an episode is meant to be able to write the workspace.
// An auditor is, because test runners do.
func (s Site) MayWrite(e Episode) bool {
	if s.Settings.Mode == settings.ReadOnly {
		return false
	}
	auditorMayWrite := !e.Locked && !s.Settings.Sandbox.AuditReadOnly
	return e.Role == episode.Executor || (e.Role == episode.Auditor && auditorMayWrite)
}

// HasView reports whether this run's jobs get a private view of the file system.
func (s Site) HasView() bool {
	return Sandboxed(s.Settings) && s.Settings.Mode != settings.FullAccess && sandbox.ProbeView(s.State).Available
}

// Gaps says, a phrase each, where the kernel falls short for this run.
func (s Site) Gaps() []string {
	support := sandbox.Probe()
	if support.Available && !support.ClosesSockets && !s.HasView() {
		return append(support.Gaps, "an agent can reach your sockets, such as tmux's and Docker's, and through them leave the sandbox (needs a private view, or Landlock 9)")
	}
	return support.Gaps
}

// Rules is the sandbox of a check. It is the zero Ruleset where there is none.
func (s Site) Rules() sandbox.Ruleset {
	_, rules, _ := s.sandboxFor(s.checkNeeds(filepath.Join(s.Dirs.Work, "tmp"), Shared)) // Vet reports the error.
	return rules
}

// GrantsWriting reports whether there is a sandbox, and it lets checks and executors write a path.
func (s Site) GrantsWriting(path string) bool {
	_, refused := s.Rules().Refuses(path, true)
	return Sandboxed(s.Settings) && !refused
}

// Layer says where a job's writes to the home go.
type Layer string

const (
	// Setup is for the setup command. Every other job sees what it wrote.
	Setup Layer = "setup"
	// Shared is for the executor and the checks.
	Shared Layer = "work"
	// Judge is for the other roles. They see nothing of Shared, and each starts afresh.
	Judge Layer = "judge"
	// Hidden is for the hidden checks. They see Shared, and leave nothing there.
	Hidden Layer = "hidden"
)

// Aside is for a job that sees Shared, and runs beside the jobs that write it or must leave nothing there.
func Aside(name string) Layer { return Layer("aside-" + name) }

func (s Site) home(layer Layer) sandbox.Home {
	var layers []string
	if s.Settings.Setup != "" && layer != Setup {
		layers = append(layers, string(Setup))
	}
	if layer != Setup && layer != Shared && layer != Judge {
		layers = append(layers, string(Shared))
	}
	return sandbox.Home{Dir: s.Dirs.Layers, Caches: s.Dirs.Caches, Layers: append(layers, string(layer)), Fresh: layer == Judge, Durable: layer == Setup}
}

// needs is what one process needs beyond what all get.
type needs struct {
	write bool
	layer Layer
	temp  string
	own   []string
	env   map[string]string
	// The rest is zero for a check.
	request adapters.Request
	launch  adapters.Launch
	hook    string
}

func (s Site) checkNeeds(temp string, layer Layer) needs {
	need := needs{write: s.Settings.Mode != settings.ReadOnly, layer: layer, temp: temp, env: s.environment()}
	if s.Original != "" {
		need.own = []string{s.Repository}
	}
	return need
}

// sandboxFor is the one place that decides whether a process is confined, and to what.
func (s Site) sandboxFor(need needs) (process.Sandbox, sandbox.Ruleset, error) {
	short := paths.ShortTemp(need.temp)
	confined := process.Sandbox{Variables: proc.TempVariables(short), Prepare: func() error { return makePrivate(short) }}
	if !Sandboxed(s.Settings) {
		return confined, sandbox.Ruleset{}, nil
	}
	rules, err := sandbox.Plan(s.grant(need))
	if err != nil {
		return confined, rules, err
	}
	if confined.Variables, confined.OwnMounts = maps.Clone(rules.Variables), rules.HasView(); rules.HasView() {
		confined.Prepare = nil
	}
	if need.layer == Shared || need.layer == Setup {
		confined.Finish = rules.Finish
	}
	confined.Wrap = func(argv []string) []string { return rules.Wrap([]string{ownExecutable, SandboxCommand}, argv) }
	if s.Settings.Sandbox.Network != nil {
		err = s.limitNetwork(&confined, rules)
	}
	return confined, rules, err
}

func (s Site) grant(need needs) sandbox.Grant {
	grant := sandbox.Grant{
		Workspace: s.Workspace, Repository: s.Repository, WriteWorkspace: need.write, DiscardWrites: need.layer == Judge,
		Unrestricted: s.Settings.Mode == settings.FullAccess, View: s.HasView(), State: s.State, Home: s.home(need.layer), Own: need.own, Temp: need.temp,
		Programs: need.request.Agent.Argv, CLIReads: need.launch.Reads(), CLICredentials: need.launch.Credentials, Hook: need.hook,
		Secluded: s.Secluded, Checkout: s.Checkout, Original: s.Original, User: s.Settings.Sandbox, Env: need.env, Operator: s.Env,
	}
	grant.Self, _ = os.Executable() // An upgrade may have taken it away.
	grant.Kept = s.HookProgram
	// A model's check must not open what it names.
	grant.Commands = slices.DeleteFunc(s.Settings.OpenChecks(), func(command string) bool { return slices.Contains(s.Settings.ManagerChecks, command) })
	grant.Commands = append(grant.Commands, s.Settings.Setup, s.Settings.Metric.Command)
	if need.layer == Hidden {
		grant.Commands = append(grant.Commands, s.Settings.Proof.HiddenChecks...)
	}
	for i, service := range s.Settings.Services {
		grant.Commands = append(grant.Commands, service.Command, service.Ready)
		grant.ServiceTemps = append(grant.ServiceTemps, s.Dirs.ServiceTemp(i))
	}
	// A project can declare a server, and must not open the home by naming a path in it.
	for _, server := range need.request.MCP {
		if server.Own {
			grant.Programs = slices.Concat(grant.Programs, []string{server.Command}, server.Args)
		}
	}
	// An X client tries the display's abstract socket first, and gives up if that is forbidden.
	grant.AbstractSockets = s.Settings.Screenshot && need.env["DISPLAY"] != ""
	// A config file with a notification's URL or token in it is as good as a login.
	grant.Logins = s.Settings.Notify.Files()
	for _, other := range s.Registry {
		if keeper, ok := other.(adapters.LoginKeeper); ok {
			grant.Logins = append(grant.Logins, keeper.Logins(s.Env)...)
		}
	}
	return grant
}

// makePrivate makes a directory in a place where other users can make one too.
func makePrivate(path string) error {
	if err := os.Mkdir(path, 0o700); !errors.Is(err, fs.ErrExist) {
		return err
	}
	parent, err := nofollow.OpenRoot(filepath.Dir(path))
	if err != nil {
		return err
	}
	defer parent.Close()
	dir, err := parent.Sub(filepath.Base(path))
	if err == nil {
		defer dir.Close()
		err = dir.MakePrivate()
	}
	if err != nil {
		return fmt.Errorf("%s is not a directory of yours; remove it (%w)", path, err)
	}
	return nil
}
