//go:build realcli

package clitest

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"github.com/vigil/vigil/adapters"
	"github.com/vigil/vigil/harness/job/process"
	"github.com/vigil/vigil/internal/confine/sandbox"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/sys/nofollow"
	"github.com/vigil/vigil/internal/sys/paths"
	"github.com/vigil/vigil/runtree"
)

const launcherArgument = "serve-test-sandbox"

// Every test binary that imports this package doubles as the sandbox's launcher.
func init() {
	if len(os.Args) > 1 && os.Args[1] == launcherArgument {
		os.Exit(sandbox.Main(os.Args[2:]))
	}
}

// hasSandbox is true on every Linux, so that a kernel without one fails the tests instead of weakening them.
const hasSandbox = runtime.GOOS == "linux"

// confine gives an episode the sandbox that a run would.
func (a *Account) confine(t *testing.T, request adapters.Request, launch adapters.Launch, hook string) process.Sandbox {
	t.Helper()
	self, err := os.Executable()
	must(t, err)
	state, dirs := a.dir(t, "state"), runtree.DirsIn(filepath.Dir(request.Temp))
	grant := sandbox.Grant{
		Workspace: request.Workspace, WriteWorkspace: request.Access != adapters.Read, Unrestricted: request.Unconfined, View: sandbox.ProbeView(state).Available,
		State: state, Home: sandbox.Home{Dir: dirs.Layers, Caches: dirs.Caches, Layers: []string{"work"}}, Own: []string{request.Home}, Temp: request.Temp,
		Programs: request.Agent.Argv, Self: self, CLIReads: launch.Reads(), CLICredentials: launch.Credentials, Hook: hook, Env: request.Env,
		User: settings.Sandbox{Writable: request.Writable},
	}
	if request.Hook != nil {
		grant.Programs = slices.Concat(grant.Programs, request.Hook.Argv[:1])
	}
	rules, err := sandbox.Plan(grant)
	must(t, err)
	if short := paths.ShortTemp(request.Temp); !rules.HasView() {
		must(t, os.MkdirAll(short, 0o700))
		t.Cleanup(func() { must(t, nofollow.RemoveTree(short)) })
	}
	return process.Sandbox{
		Wrap: func(argv []string) []string { return rules.Wrap([]string{self, launcherArgument}, argv) }, OwnMounts: rules.HasView(), Variables: rules.Variables,
	}
}
