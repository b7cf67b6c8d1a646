// Package operator is what a person can do to runs. The command line and the
// HTTP API both go through it, so they accept, refuse and say the same things.
package operator

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/vigil/vigil/adapters"
	"github.com/vigil/vigil/harness/config"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/sys/paths"
	"github.com/vigil/vigil/internal/text/textfile"
	"github.com/vigil/vigil/supervisor"
	"github.com/vigil/vigil/supervisor/forge/github"
)

// Operator acts from one environment.
type Operator struct {
	Registry adapters.Registry
	Env      map[string]string
	Spawner  supervisor.Spawner
	// ConfigFile, if set, replaces the user's config file.
	ConfigFile string

	kept *github.Client
	// granted is the access, and the hidden files, that the command gives a run which comes from a store.
	granted config.Overrides
}

// InvalidError is a bad request or configuration: nothing was started or changed.
type InvalidError struct{ Err error }

func (e InvalidError) Error() string { return e.Err.Error() }
func (e InvalidError) Unwrap() error { return e.Err }

// option names a flag in a message, so that the API can name its field instead.
type option = settings.Option

func invalidf(format string, args ...any) error {
	return InvalidError{settings.Errorf(format, args...)}
}

func invalid(err error) error {
	if _, already := errors.AsType[InvalidError](err); err == nil || already {
		return err
	}
	return InvalidError{err}
}

// ConfigInput is what the configuration of a run in the workspace depends on.
func (o Operator) ConfigInput(given config.Overrides, workspace string) config.Input {
	return config.Input{Overrides: given, File: o.ConfigFile, Workspace: workspace, Env: o.Env, Registry: o.Registry, Now: time.Now()}
}

// UserFile is the absolute path of the user's config file, which need not exist.
// It is not ok if there is no such place, or if that is a pipe, which cannot be read twice.
func (o Operator) UserFile() (path string, ok bool) {
	path, err := config.UserFile(o.Env)
	if o.ConfigFile != "" {
		path, err = filepath.Abs(o.ConfigFile)
	}
	info, statErr := os.Stat(path)
	return path, err == nil && (statErr != nil || info.Mode().IsRegular())
}

// Workspace resolves a directory, and refuses one that no run can work in.
func (o Operator) Workspace(dir string) (string, error) {
	workspace, err := paths.Resolve(dir)
	if err != nil {
		return "", invalidf("cannot use the workspace %s: %w; name a directory with %s", dir, err, option("workspace"))
	}
	if info, err := os.Stat(workspace); err != nil {
		return "", invalidf("the workspace %s does not exist; create it, or correct %s", workspace, option("workspace"))
	} else if !info.IsDir() {
		return "", invalidf("the workspace %s is not a directory; name one with %s", workspace, option("workspace"))
	}
	state, err := config.StateDir(o.Env)
	if err == nil {
		state, err = paths.Resolve(state)
	}
	switch {
	case err != nil:
		return "", invalid(err)
	case paths.Inside(state, workspace):
		return "", invalidf("the workspace %s contains vigil's state directory %s; work in a project's own directory, or set VIGIL_HOME to a place outside it", workspace, state)
	case paths.Inside(workspace, state):
		return "", invalidf("the workspace %s is inside vigil's state directory %s; work elsewhere, or set VIGIL_HOME to a directory of its own", workspace, state)
	}
	return workspace, nil
}

const maxTextSize = 256 << 10

// MaxRawText is the most that Text may accept: UTF-16 with CRLF takes up to four bytes for each one that is kept.
const MaxRawText = 4*maxTextSize + 2

// Text tidies a task, instruction, answer or follow-up, as what says it is. Source is where it came from.
func Text(what, source string, data []byte) (text string, err error) {
	if len(data) <= MaxRawText {
		if text, err = textfile.Decode(data); err != nil {
			return "", invalidf("%s: %w", source, err)
		}
	}
	// Leading spaces stay, as they may be the indentation of a list or of code.
	text = strings.TrimLeft(strings.TrimRight(text, " \t\n"), "\n")
	if len(data) > MaxRawText || len(text) > maxTextSize {
		return "", invalidf("the %s is over 256 KB; put the detail in a file in the workspace, and name that file in the %s", what, what)
	}
	return text, nil
}
