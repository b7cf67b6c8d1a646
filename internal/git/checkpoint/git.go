package checkpoint

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/vigil/vigil/internal/text/clip"
	"github.com/vigil/vigil/internal/text/match"
)

const maxStderr = 2000

// ErrLost is wrapped by the error of a call that needs something which the store no longer has.
var ErrLost = errors.New("checkpoints are lost")

// lostObject is how git says so.
var lostObject = match.Regexp(`(?i)bad (tree )?object|bad file|not a tree object|not a valid object|unable to read (tree|[0-9a-f]{40})|not a git repository`)

// Lost is the error for the store in dir, when it is missing or lacks part of a snapshot.
func Lost(dir string) error {
	return fmt.Errorf("%w: their store %s was deleted or damaged; only a backup of it can bring them back", ErrLost, dir)
}

// process is one git command.
type process struct {
	*exec.Cmd
	name   string
	store  string // its directory, if the command is on it
	stderr clip.Buffer
}

// git prepares a command on the store.
func (s *Store) git(ctx context.Context, args ...string) *process {
	p := &process{Cmd: exec.CommandContext(ctx, s.opts.Git, args...), name: args[0], store: s.opts.Dir, stderr: clip.Buffer{Head: maxStderr}}
	p.Dir = s.opts.Dir
	p.Stderr = &p.stderr
	p.WaitDelay = 10 * time.Second
	p.Env = []string{
		"GIT_DIR=" + s.opts.Dir,
		"PATH=" + filepath.Dir(s.opts.Git) + string(filepath.ListSeparator) + systemPath,
		"LC_ALL=C",
		"GIT_CONFIG_NOSYSTEM=1",
		"GIT_ATTR_NOSYSTEM=1",
		"GIT_OPTIONAL_LOCKS=0",
	}
	if s.opts.Marker != "" {
		p.Env = append(p.Env, s.opts.Marker)
	}
	return p
}

// userGit prepares a read-only command on one of the user's repositories. Naming the git directory outright skips
// discovery and with it the ownership check, which is safe because the two ways in which these commands could start
// a configured program are shut: the file system monitor, and a partial clone's fetch of a missing object.
func (s *Store) userGit(ctx context.Context, repo repoPaths, args ...string) *process {
	p := s.git(ctx, args...)
	p.Args = append([]string{s.opts.Git, "-c", "core.fsmonitor="}, args...)
	p.Dir, p.store = repo.top, ""
	p.Env = append(p.Env, "GIT_DIR="+repo.gitDir, "GIT_WORK_TREE="+repo.top, "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=none")
	return p
}

// explain turns the error of a finished or unstartable process into one that quotes git.
func (p *process) explain(ctx context.Context, err error) error {
	if err == nil {
		return nil
	}
	if ctx.Err() != nil {
		return fmt.Errorf("git %s: %w", p.name, ctx.Err())
	}
	if p.store != "" && lostObject().MatchString(strings.TrimSpace(p.stderr.String())) {
		return Lost(p.store)
	}
	if said := strings.Join(strings.Fields(p.stderr.String()), " "); said != "" {
		return fmt.Errorf("git %s: %s (%w)", p.name, said, err)
	}
	return fmt.Errorf("git %s: %w", p.name, err)
}

func (p *process) output(ctx context.Context) (string, error) {
	out, err := p.Output()
	return string(out), p.explain(ctx, err)
}

// lookup runs a query for which exit status 1 means that there is no answer.
func (p *process) lookup(ctx context.Context) (string, error) {
	out, err := p.output(ctx)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == 1 {
		return "", nil
	}
	return strings.TrimSuffix(out, "\n"), err
}

// stream hands the process's output to read, and always reaps the process.
func (p *process) stream(ctx context.Context, read func(*bufio.Reader) error) error {
	out, err := p.StdoutPipe()
	if err == nil {
		err = p.Start()
	}
	if err != nil {
		return p.explain(ctx, err)
	}
	readErr := read(bufio.NewReaderSize(out, 64<<10))
	_, _ = io.Copy(io.Discard, out) // Wait reports whatever broke the pipe.
	return errors.Join(p.explain(ctx, p.Wait()), readErr)
}
