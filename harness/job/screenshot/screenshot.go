// Package screenshot says how the whole screen can be captured to a PNG file, or
// why it cannot. It runs nothing.
package screenshot

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/vigil/vigil/internal/sys/proc"
	"github.com/vigil/vigil/internal/sys/shell"
)

// Tool is a program that captures the screen.
type Tool struct {
	Name, Path string
	// displays names the variables of which it needs one, if any.
	displays []string
	args     func(file string) []string
}

// Argv captures the screen to file, which is an absolute path.
func (t Tool) Argv(file string) []string { return append([]string{t.Path}, t.args(file)...) }

func then(flags ...string) func(string) []string {
	return func(file string) []string { return slices.Concat(flags, []string{file}) }
}

func toolsOf(goos string) []Tool {
	wayland, x11 := []string{"WAYLAND_DISPLAY"}, []string{"DISPLAY"}
	either := slices.Concat(wayland, x11)
	switch goos {
	case "darwin":
		return []Tool{{Name: "screencapture", args: then("-x", "-t", "png")}}
	case "windows":
		return []Tool{{Name: "powershell.exe", args: powerShell}}
	}
	return []Tool{
		{Name: "grim", displays: wayland, args: then()},
		{Name: "gnome-screenshot", displays: either, args: then("-f")},
		{Name: "spectacle", displays: either, args: then("-b", "-n", "-f", "-o")},
		{Name: "scrot", displays: x11, args: then("-o")},
		{Name: "maim", displays: x11, args: then()},
		{Name: "import", displays: x11, args: then("-window", "root")},
	}
}

func powerShell(file string) []string {
	return []string{"-NoProfile", "-NonInteractive", "-Command", strings.Join([]string{
		"$ErrorActionPreference = 'Stop'",
		"Add-Type -AssemblyName System.Windows.Forms, System.Drawing",
		"$area = [Windows.Forms.SystemInformation]::VirtualScreen",
		"$image = [Drawing.Bitmap]::new($area.Width, $area.Height)",
		"[Drawing.Graphics]::FromImage($image).CopyFromScreen($area.Location, [Drawing.Point]::Empty, $area.Size)",
		"$image.Save(" + shell.PowerShellString(file) + ", [Drawing.Imaging.ImageFormat]::Png)",
	}, "; ")}
}

// Tools lists, best first, those on env's PATH that suit its display. With none, the error says what to do.
func Tools(goos string, env map[string]string) ([]Tool, error) {
	var found []Tool
	var missing []string
	for _, tool := range toolsOf(goos) {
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
