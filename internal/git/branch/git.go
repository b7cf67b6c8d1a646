// Package branch turns a run's checkpoints into commits, and carries them to
// the user's repository and its remote. Commits are made in a bare repository
// that no agent can reach. Git is never run in an agent's clone once the agent
// has had it, and in the user's repository no hook, filter or monitor runs.
package branch

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/vigil/vigil/internal/sys/proc"
	"github.com/vigil/vigil/internal/text/clip"
	"github.com/vigil/vigil/internal/text/match"
)

// Git is the program, and the operator's environment to run it in.
type Git struct {
	Path string
	Env  map[string]string
}

var objectID = match.Regexp(`^[0-9a-f]{40}$`)

// redirecting are the variables that would point git at another repository.
var redirecting = strings.Fields(`GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE GIT_COMMON_DIR GIT_OBJECT_DIRECTORY GIT_CONFIG
	GIT_ALTERNATE_OBJECT_DIRECTORIES GIT_NAMESPACE GIT_SHALLOW_FILE GIT_GRAFT_FILE GIT_PREFIX GIT_DEFAULT_HASH`)

var inertConfig = []string{
	"-c", "core.hooksPath=" + os.DevNull, "-c", "core.fsmonitor=", "-c", "gc.auto=0", "-c", "maintenance.auto=false",
	"-c", "core.fsync=committed", "-c", "core.commitGraph=false",
}

// place is where git runs, and with what.
type place struct {
	Git
	dir   string
	stdin io.Reader
}

func (g Git) in(dir string) place {
	env := map[string]string{}
	maps.Copy(env, g.Env)
	for _, name := range redirecting {
		delete(env, name)
	}
	// With no protocol allowed, a partial clone cannot start a program to fetch what it lacks.
	return place{Git: Git{g.Path, env}, dir: dir}.with(
		"LC_ALL=C", "GIT_OPTIONAL_LOCKS=0", "GIT_NO_LAZY_FETCH=1", "GIT_NO_REPLACE_OBJECTS=1", "GIT_ALLOW_PROTOCOL=none")
}

func (p place) with(variables ...string) place {
	p.Env = maps.Clone(p.Env)
	maps.Copy(p.Env, proc.Variables(variables))
	return p
}

// without empties a setting whose name may hold any character.
func (p place) without(key string) place {
	n, _ := strconv.Atoi(p.Env["GIT_CONFIG_COUNT"])
	return p.with(fmt.Sprint("GIT_CONFIG_COUNT=", n+1), fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", n, key), fmt.Sprintf("GIT_CONFIG_VALUE_%d=", n))
}

func (p place) reading(stdin io.Reader) place {
	p.stdin = stdin
	return p
}

// run returns git's output without its last line ending.
func (p place) run(ctx context.Context, args ...string) (string, error) {
	var out strings.Builder
	err := p.stream(ctx, &out, args...)
	return strings.TrimSuffix(out.String(), "\n"), err
}

// ask is run for a question to which failure is the answer "none".
func (p place) ask(ctx context.Context, args ...string) string {
	if out, err := p.run(ctx, args...); err == nil {
		return out
	}
	return ""
}

func (p place) stream(ctx context.Context, out io.Writer, args ...string) error {
	return p.start(ctx, out, "git "+args[0], p.Path, slices.Concat(inertConfig, args)...)
}

func (p place) start(ctx context.Context, out io.Writer, name, program string, args ...string) error {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = p.dir, proc.Environ(p.Env), p.stdin, out, &stderr
	cmd.WaitDelay = 10 * time.Second
	err := cmd.Run()
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	}
	return fmt.Errorf("%s: %s (%w)", name, clip.Middle(strings.TrimSpace(stderr.String()), 2000), err)
}
