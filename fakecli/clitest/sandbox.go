//go:build realcli

package clitest

import (
	"os"
	"runtime"
	"testing"

	"github.com/vigil/vigil/adapters"
	"github.com/vigil/vigil/internal/confine/sandbox"
	"github.com/vigil/vigil/internal/model/settings"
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
func (a *Account) confine(t *testing.T, request adapters.Request, launch adapters.Launch) func([]string) []string {
	t.Helper()
	grant := sandbox.Grant{
		Workspace: request.Workspace, WriteWorkspace: request.Access != adapters.Read, Unrestricted: request.Unconfined,
		State: a.dir(t, "state"), Own: []string{request.Home, request.Temp}, CLI: launch.Writable, Env: request.Env,
		User: settings.Sandbox{Writable: request.Writable},
	}
	rules, err := sandbox.Plan(grant)
	must(t, err)
	self, err := os.Executable()
	must(t, err)
	return func(argv []string) []string { return rules.Wrap([]string{self, launcherArgument}, argv) }
}
