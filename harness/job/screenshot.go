package job

import (
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"

	"github.com/vigil/vigil/harness/config/agentenv"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/sys/proc"
	"github.com/vigil/vigil/internal/sys/shell"
)

// ScreenTool is a program that captures the screen.
type ScreenTool struct {
	Name, Path string
	// displays names the variables of which it needs one, if any.
	displays []string
	args     func(file string) []string
}

// Argv captures the screen to file, which is an absolute path.
func (t ScreenTool) Argv(file string) []string { return append([]string{t.Path}, t.args(file)...) }

func flagsThenFile(flags ...string) func(string) []string {
	return func(file string) []string { return slices.Concat(flags, []string{file}) }
}

func screenToolsOn(goos string) []ScreenTool {
	wayland, x11 := []string{"WAYLAND_DISPLAY"}, []string{"DISPLAY"}
	either := slices.Concat(wayland, x11)
	switch goos {
	case "darwin":
		return []ScreenTool{{Name: "screencapture", args: flagsThenFile("-x", "-t", "png")}}
	case "windows":
		return []ScreenTool{{Name: "powershell.exe", args: captureInPowerShell}}
	}
	return []ScreenTool{
		{Name: "grim", displays: wayland, args: flagsThenFile()},
		{Name: "gnome-screenshot", displays: either, args: flagsThenFile("-f")},
		{Name: "spectacle", displays: either, args: flagsThenFile("-b", "-n", "-f", "-o")},
		{Name: "scrot", displays: x11, args: flagsThenFile("-o")},
		{Name: "maim", displays: x11, args: flagsThenFile()},
		{Name: "import", displays: x11, args: flagsThenFile("-window", "root")},
	}
}

func captureInPowerShell(file string) []string {
	return []string{"-NoProfile", "-NonInteractive", "-Command", strings.Join([]string{
		"$ErrorActionPreference = 'Stop'",
		"Add-Type -AssemblyName System.Windows.Forms, System.Drawing",
		"$area = [Windows.Forms.SystemInformation]::VirtualScreen",
		"$image = [Drawing.Bitmap]::new($area.Width, $area.Height)",
		"[Drawing.Graphics]::FromImage($image).CopyFromScreen($area.Location, [Drawing.Point]::Empty, $area.Size)",
		"$image.Save(" + shell.PowerShellString(file) + ", [Drawing.Imaging.ImageFormat]::Png)",
	}, "; ")}
}

// findScreenTools lists, best first, those on env's PATH that suit its display. With none, the error says what to do.
func findScreenTools(goos string, env map[string]string) ([]ScreenTool, error) {
	var found []ScreenTool
	var missing []string
	for _, tool := range screenToolsOn(goos) {
		if tool.displays != nil && !slices.ContainsFunc(tool.displays, func(name string) bool { return env[name] != "" }) {
			continue
		}
		var err error
		if tool.Path, err = proc.LookPath(tool.Name, env["PATH"]); err == nil {
			found = append(found, tool)
		} else {
			missing = append(missing, tool.Name)
		}
	}
	switch {
	case found != nil:
		return found, nil
	case missing == nil:
		return nil, errors.New("there is no display; start the run with DISPLAY or WAYLAND_DISPLAY set")
	}
	return nil, fmt.Errorf("there is no tool for it on PATH; install %s", strings.Join(missing, " or "))
}

// ScreenTools lists the programs that could capture this run's screen.
func (s Site) ScreenTools() ([]ScreenTool, error) {
	return findScreenTools(runtime.GOOS, s.environment())
}

// withDesktop sets the display variables for an MCP server, as some CLIs pass few of their own on.
func (s Site) withDesktop(server settings.MCPServer) settings.MCPServer {
	if s.Settings.Screenshot && server.Command != "" {
		env := agentenv.Desktop(s.Settings.Env.Values)
		maps.Copy(env, server.Env)
		server.Env = env
	}
	return server
}
