package proc

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
)

// Spec describes the root of a Tree.
type Spec struct {
	// Argv starts with the program's absolute path.
	Argv []string
	Dir  string
	// Env is the whole environment: nothing is inherited.
	Env   []string
	Stdin string
	// HoldStdin withholds the end of input until the tree is ended or this process dies.
	HoldStdin bool
	// Stdout and Stderr may be nil, or one and the same writer.
	Stdout, Stderr io.Writer
	// Marker is a "NAME=value" that is added to Env, to know descendants by.
	Marker string
	// Resident is a tree that stays while others come and go. Its root runs Keep,
	// so it makes no orphans, and ends the tree itself if this process dies.
	Resident bool
	// OwnMounts starts the root in a mount namespace of its own, as Unshare does.
	OwnMounts bool
}

// Tree is a process and all that it starts. Every Tree must be ended with End.
type Tree struct {
	root   *Child
	marker string
	membership
	resident bool
	pipes    *pipes

	ending sync.Once
	exit   Exit
	err    error
}

// Start runs a program in a session of its own. On Linux and Windows the program dies with this process.
func Start(spec Spec) (*Tree, error) {
	cmd, err := spec.command()
	if err != nil {
		return nil, err
	}
	spec.HoldStdin = spec.HoldStdin || spec.Resident
	t := &Tree{marker: spec.Marker, resident: spec.Resident, pipes: &pipes{}}
	defer t.pipes.closeChildEnds()
	if err = t.pipes.connect(cmd, spec); err == nil {
		err = t.begin(cmd)
	}
	if err != nil {
		return nil, errors.Join(err, t.pipes.finish())
	}
	return t, nil
}

func (t *Tree) begin(cmd *exec.Cmd) (err error) {
	tracked.Lock()
	defer tracked.Unlock()
	if err = t.startRoot(cmd); err == nil {
		tracked.trees = append(tracked.trees, t)
	}
	return err
}

func (s Spec) command() (*exec.Cmd, error) {
	if len(s.Argv) == 0 {
		return nil, errNoProgram
	}
	if !filepath.IsAbs(s.Argv[0]) {
		return nil, fmt.Errorf("program %q is not an absolute path", s.Argv[0])
	}
	if s.Marker != "" && strings.Index(s.Marker, "=") < 1 {
		return nil, fmt.Errorf("marker %q is not of the form NAME=value", s.Marker)
	}
	dir, err := realDirectory(s.Dir)
	if err != nil {
		return nil, fmt.Errorf("working directory: %w", err)
	}
	env := slices.DeleteFunc(slices.Clone(s.Env), func(v string) bool { return strings.HasPrefix(v, "OLDPWD=") })
	env = append(env, "PWD="+dir) // os/exec keeps the last of each name
	if s.Marker != "" {
		env = append(env, s.Marker)
	}
	cmd := &exec.Cmd{Path: s.Argv[0], Args: s.Argv, Dir: dir, Env: env, SysProcAttr: rootAttributes(s.Resident)}
	if s.OwnMounts {
		ownMounts(cmd.SysProcAttr)
	}
	return cmd, adaptCommand(cmd)
}

func realDirectory(dir string) (string, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		return "", fmt.Errorf("%s is not a directory", dir)
	}
	return filepath.EvalSymlinks(dir)
}

// Root names the process that Start made.
func (t *Tree) Root() Identity { return t.root.Identity() }

// Exited is closed once the root has ended, whoever still holds its pipes.
func (t *Tree) Exited() <-chan struct{} { return t.root.exited }

// End asks whatever is left of the tree to end, and kills it after the grace or
// once abort is closed. When it returns, the output is delivered and the writers
// are no longer used. The error is a process that could not be ended, or a
// writer's. Later calls give the same results.
func (t *Tree) End(grace time.Duration, abort <-chan struct{}) (Exit, error) {
	t.ending.Do(func() {
		err := terminator{scan: t.scan, askToExit: t.askToExit, kill: t.kill}.run(grace, abort)
		t.exit = Exit{Code: -1}
		if t.root.hasExited() {
			t.exit = t.root.exit
		}
		tracked.Lock()
		tracked.trees = slices.DeleteFunc(tracked.trees, func(other *Tree) bool { return other == t })
		tracked.Unlock()
		t.release()
		t.err = errors.Join(err, t.pipes.finish())
	})
	return t.exit, t.err
}

func (t *table) claimedBy(trees []*Tree) group {
	if len(trees) == 0 {
		return nil
	}
	return t.family(func(p process) bool {
		return slices.ContainsFunc(trees, func(tree *Tree) bool { return tree.claims(p) })
	}, nil)
}
