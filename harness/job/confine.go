package job

import (
	"strings"

	"github.com/vigil/vigil/adapters"
	"github.com/vigil/vigil/internal/confine/sandbox"
	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/settings"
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

// GrantsWriting reports whether there is a sandbox, and it lets checks and executors write a path.
func (s Site) GrantsWriting(path string) bool {
	rules, err := s.sandboxFor(needs{write: s.Settings.Mode != settings.ReadOnly, env: s.environment()})
	if err != nil || rules.refuses == nil {
		return false
	}
	_, refused := rules.refuses(path, true)
	return !refused
}

// AddSandboxHint says how to allow a path, if a failure looks like a refusal by the sandbox.
func AddSandboxHint(failure *episode.Failure) {
	if failure.Kind == episode.Other && strings.Contains(strings.ToLower(failure.Message), "permission denied") {
		failure.Message += " (if the sandbox refused that, add the path to [sandbox] writable or readable, and start a new run)"
	}
}

// needs is what one process needs beyond what all get.
type needs struct {
	write bool
	own   []string
	env   map[string]string
	// adapter and launch are zero for a check.
	launch  adapters.Launch
	adapter adapters.Adapter
}

// sandboxRules is the sandbox for one process. Both are nil where there is none.
type sandboxRules struct {
	wrap    func(argv []string) []string
	refuses func(path string, write bool) (setting string, refused bool)
}

// sandboxFor is the one place that decides whether a process is confined, and to what.
func (s Site) sandboxFor(need needs) (sandboxRules, error) {
	if !Sandboxed(s.Settings) {
		return sandboxRules{}, nil
	}
	grant := sandbox.Grant{
		Workspace: s.Workspace, Repository: s.Repository, WriteWorkspace: need.write, Unrestricted: s.Settings.Mode == settings.FullAccess,
		State: s.State, Own: need.own, CLI: need.launch.Writable, User: s.Settings.Sandbox, Env: need.env, Operator: s.Env,
		Secluded: s.Secluded, Original: s.Original,
	}
	// An X client tries the display's abstract socket first, and gives up if that is forbidden.
	grant.AbstractSockets = s.Settings.Screenshot && need.env["DISPLAY"] != ""
	// A config file with a notification's URL or token in it is as good as a login.
	grant.Logins = s.Settings.Notify.Files()
	for _, file := range need.launch.Files {
		if file.LinkTo != "" {
			grant.Links = append(grant.Links, file.LinkTo)
		}
	}
	for _, other := range s.Registry {
		if keeper, ok := other.(adapters.LoginKeeper); ok && (need.adapter == nil || other.Traits().Name != need.adapter.Traits().Name) {
			grant.Logins = append(grant.Logins, keeper.Logins(s.Env)...)
		}
	}
	rules, err := sandbox.Plan(grant)
	if err != nil {
		return sandboxRules{}, err
	}
	return sandboxRules{wrap: func(argv []string) []string { return rules.Wrap([]string{ownExecutable, SandboxCommand}, argv) }, refuses: rules.Refuses}, nil
}
