package job

import (
	"strings"

	"github.com/vigil/vigil/adapters"
	"github.com/vigil/vigil/internal/confine/sandbox"
	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/settings"
)

// ownImage is the running vigil, even if its file has been replaced since.
const ownImage = "/proc/self/exe"

// Sandboxed reports whether the kernel confines this run's agents and checks.
func Sandboxed(s settings.Settings) bool { return !s.Sandbox.Off && sandbox.Probe().Available }

// MayWrite reports whether an episode is meant to be able to write the workspace.
// An auditor is, because test runners do.
func (s Site) MayWrite(call Call) bool {
	if s.Settings.Mode == settings.ReadOnly {
		return false
	}
	return call.Role == episode.Executor || call.Role == episode.Auditor && !call.Locked && !s.Settings.Sandbox.AuditReadOnly
}

// GrantsWriting reports whether there is a sandbox, and it lets checks and executors write a path.
func (s Site) GrantsWriting(path string) bool {
	walls, err := s.confine(reach{write: s.Settings.Mode != settings.ReadOnly, env: s.environment()})
	if err != nil || walls.refuses == nil {
		return false
	}
	_, refused := walls.refuses(path, true)
	return !refused
}

// SuspectSandbox adds the way out to a sandboxed agent's failure that reads like a refused file.
func SuspectSandbox(failure *episode.Failure) {
	if failure.Kind == episode.Other && strings.Contains(strings.ToLower(failure.Message), "permission denied") {
		failure.Message += " (if the sandbox refused that, add the path to [sandbox] writable or readable, and start a new run)"
	}
}

// reach is what one process needs beyond what all get.
type reach struct {
	write bool
	own   []string
	env   map[string]string
	// adapter and launch are zero for a check.
	launch  adapters.Launch
	adapter adapters.Adapter
}

// walls is the sandbox for one process. Both are nil where there is none.
type walls struct {
	wrap    func(argv []string) []string
	refuses func(path string, write bool) (setting string, refused bool)
}

func (s Site) confine(r reach) (walls, error) {
	if !Sandboxed(s.Settings) {
		return walls{}, nil
	}
	grant := sandbox.Grant{
		Workspace: s.Workspace, Repository: s.Repository, WriteWorkspace: r.write, Unrestricted: s.Settings.Mode == settings.FullAccess,
		State: s.State, Own: r.own, CLI: r.launch.Writable, User: s.Settings.Sandbox, Env: r.env, Operator: s.Env,
	}
	// An X client tries the display's abstract socket first, and gives up if that is forbidden.
	grant.AbstractSockets = s.Settings.Screenshot && r.env["DISPLAY"] != ""
	// A config file with a notification's URL or token in it is as good as a login.
	grant.Logins = s.Settings.Notify.Files()
	for _, file := range r.launch.Files {
		if file.LinkTo != "" {
			grant.Links = append(grant.Links, file.LinkTo)
		}
	}
	for _, other := range s.Registry {
		if keeper, ok := other.(adapters.LoginKeeper); ok && (r.adapter == nil || other.Traits().Name != r.adapter.Traits().Name) {
			grant.Logins = append(grant.Logins, keeper.Logins(s.Env)...)
		}
	}
	rules, err := sandbox.Plan(grant)
	if err != nil {
		return walls{}, err
	}
	return walls{wrap: func(argv []string) []string { return rules.Wrap([]string{ownImage, SandboxCommand}, argv) }, refuses: rules.Refuses}, nil
}
