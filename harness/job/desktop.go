package job

import (
	"maps"
	"os"
	"runtime"

	"github.com/vigil/vigil/harness/config/agentenv"
	"github.com/vigil/vigil/harness/job/screenshot"
	"github.com/vigil/vigil/internal/model/settings"
)

// KeepCommand is the command of vigil's own binary that is the root of a service's processes.
const KeepCommand = "_keep"

// Keeper is the argv of KeepCommand.
func Keeper() ([]string, error) {
	if runtime.GOOS == "linux" {
		return []string{ownImage, KeepCommand}, nil
	}
	self, err := os.Executable()
	return []string{self, KeepCommand}, err
}

// ScreenTools lists the programs that could capture this run's screen.
func (s Site) ScreenTools() ([]screenshot.Tool, error) {
	return screenshot.Tools(runtime.GOOS, s.environment())
}

// withDesktop spells out the way to the screen, as some CLIs give a server few of their own variables.
func (s Site) withDesktop(server settings.MCPServer) settings.MCPServer {
	if s.Settings.Screenshot && server.Command != "" {
		env := agentenv.Desktop(s.Settings.Env.Values)
		maps.Copy(env, server.Env)
		server.Env = env
	}
	return server
}
