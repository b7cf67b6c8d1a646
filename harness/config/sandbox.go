package config

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/vigil/vigil/internal/confine/egress"
	"github.com/vigil/vigil/internal/sys/paths"
)

func setWritable(d *draft, e entry) error {
	list, err := listOf(func(v any) (string, error) { return d.sandboxPath(v, true) })(e.value)
	d.Settings.Sandbox.Writable = unique(list)
	return err
}

func setReadable(d *draft, e entry) error {
	list, err := listOf(func(v any) (string, error) { return d.sandboxPath(v, false) })(e.value)
	d.Settings.Sandbox.Readable = unique(list)
	return err
}

func setSockets(d *draft, e entry) error {
	list, err := listOf(func(v any) (string, error) { return d.sandboxPath(v, false) })(e.value)
	d.Settings.Sandbox.Sockets = unique(list)
	return err
}

func setNetwork(d *draft, e entry) error {
	list, err := listOf(func(v any) (string, error) {
		host, err := word(v)
		return strings.ToLower(host), cmp.Or(err, egress.Validate(host))
	})(e.value)
	// An empty list stays apart from an absent one: it leaves only the providers.
	d.Settings.Sandbox.Network = new(append([]string{}, unique(list)...))
	return err
}

func (d *draft) sandboxPath(v any, write bool) (string, error) {
	path, err := d.path(v)
	if err != nil {
		return "", err
	}
	// Where there is no state directory, no run can start, and there is nothing to keep apart.
	state, _ := StateDir(d.in.Env)
	switch target, private := paths.Resolved(path), paths.Resolved(state); {
	case state == "":
	case paths.Within(target, private):
		return "", fmt.Errorf("%s is in vigil's state directory, which no agent may reach; remove it", path)
	case write && paths.Within(private, target):
		return "", fmt.Errorf("%s contains vigil's state directory %s; name the directories in it that agents need", path, state)
	}
	return path, nil
}

// path reads a path, which starts at the config file unless it is absolute or begins with ~.
func (d *draft) path(v any) (string, error) {
	written, err := text(v)
	if err != nil {
		return "", err
	}
	if written == "~" {
		written = "~/"
	}
	switch path := ExpandHome(written, d.in.Env); {
	case strings.TrimSpace(path) == "":
		return "", errors.New("a path is empty; write one, or leave it out")
	case strings.HasPrefix(path, "~"), strings.HasPrefix(path, "$"):
		return "", fmt.Errorf("%s cannot be expanded; write the full path, or begin it with ~/ and set HOME", quote(written))
	case filepath.IsAbs(path):
		return filepath.Clean(path), nil
	default:
		return filepath.Abs(filepath.Join(filepath.Dir(d.top().file), path))
	}
}
