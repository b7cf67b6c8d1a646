//go:build unix

package awake

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/vigil/vigil/internal/sys/proc"
	"github.com/vigil/vigil/internal/text/clip"
)

// tool is a program that keeps the machine awake while a command of ours runs.
type tool struct {
	name string
	// attempts are the arguments to try, strongest first, until one is not refused.
	attempts [][]string
	timeout  time.Duration
}

// waiter says that it runs, which proves that the hold is taken. It ends with
// its input, and so with this process however that dies.
var waiter = []string{"/bin/sh", "-c", "echo; read -r line"}

const (
	timeout      = 5 * time.Second
	releaseGrace = time.Second
)

func hold(why string) (func(), error) { return systemTool(why).hold() }

func (t tool) hold() (func(), error) {
	path, err := proc.LookPath(t.name, os.Getenv("PATH"))
	if err != nil {
		return nil, fmt.Errorf("%s is not installed", t.name)
	}
	var refusal string
	for _, args := range t.attempts {
		var release func()
		release, refusal, err = t.try(slices.Concat([]string{path}, args, waiter))
		if release != nil || err != nil {
			return release, err
		}
	}
	return nil, fmt.Errorf("%s was refused (%s)", t.name, refusal)
}

// try gives a release, or the error message of a tool that exited, or an error.
func (t tool) try(argv []string) (release func(), refusal string, err error) {
	held, stderr := &firstByte{arrived: make(chan struct{})}, &clip.Buffer{Head: 256}
	// Nothing else is passed on: other processes can read this one's environment.
	env := []string{"LC_ALL=C"}
	for _, name := range []string{"PATH", "DBUS_SYSTEM_BUS_ADDRESS"} {
		if value, ok := os.LookupEnv(name); ok {
			env = append(env, name+"="+value)
		}
	}
	tree, err := proc.Start(proc.Spec{Argv: argv, Dir: "/", Env: env, HoldStdin: true, Stdout: held, Stderr: stderr})
	if err != nil {
		return nil, "", fmt.Errorf("%s cannot be started (%w)", t.name, err)
	}
	select {
	case <-held.arrived:
		return func() { _, _ = tree.End(releaseGrace, nil) }, "", nil
	case <-tree.Exited():
		exit, _ := tree.End(0, nil)
		line, _, _ := strings.Cut(strings.TrimSpace(stderr.String()), "\n")
		return nil, cmp.Or(strings.TrimSuffix(line, "."), exit.Signal, fmt.Sprintf("exit status %d", exit.Code)), nil
	case <-time.After(t.timeout):
		_, _ = tree.End(0, nil)
		return nil, "", fmt.Errorf("%s gave no answer within %s", t.name, t.timeout)
	}
}

type firstByte struct {
	once    sync.Once
	arrived chan struct{}
}

func (w *firstByte) Write(data []byte) (int, error) {
	w.once.Do(func() { close(w.arrived) })
	return len(data), nil
}
