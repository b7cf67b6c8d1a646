package doctor

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/vigil/vigil/harness/config/agentenv"
	"github.com/vigil/vigil/harness/job/process"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/text/clip"
)

const (
	maxOutput  = 16 << 10
	maxMessage = 500
)

// versionReply is what a program did with --version.
type versionReply struct {
	// version is empty if the program named none.
	version string
	// failure is empty if the program succeeded.
	failure string
	// ran means that the program itself got as far as reading its arguments.
	ran bool
}

func (e *exam) askVersion(argv []string, variables ...settings.Environment) versionReply {
	env, _ := agentenv.Resolve(e.Env, variables...)
	stdout, stderr := clip.Buffer{Head: maxOutput}, clip.Buffer{Head: maxOutput}
	exit, _ := process.Job{
		Argv: slices.Concat(argv, []string{"--version"}), Dir: e.scratch, Env: env, Marker: newMarker(),
		Stdout: &stdout, Stderr: &stderr, Timeout: e.version, Stop: e.ctx.Done(), Abort: e.ctx.Done(), Grace: time.Second,
	}.Run() // A process that outlives a kill says nothing of the version.
	reply := versionReply{ran: true}
	switch {
	case errors.Is(exit.StartErr, fs.ErrNotExist):
		return versionReply{failure: "it cannot start, because its interpreter is missing"}
	case exit.StartErr != nil:
		return versionReply{failure: fmt.Sprintf("it cannot start: %v", exit.StartErr)}
	case exit.TimedOut:
		reply.failure = fmt.Sprintf("--version gave no answer within %s", e.version)
	case exit.Signal != "":
		reply = versionReply{failure: "--version was killed by " + exit.Signal}
	case exit.Code != 0:
		// These two codes are a shell's or env's, for a program that it could not start.
		reply = versionReply{failure: fmt.Sprintf("--version exited with %d", exit.Code), ran: exit.Code != 126 && exit.Code != 127}
	default:
		reply.version = cmp.Or(findVersion(stdout.String()), findVersion(stderr.String()))
		return reply
	}
	if words := cmp.Or(strings.TrimSpace(stderr.String()), strings.TrimSpace(stdout.String())); words != "" {
		reply.failure += ": " + clip.Line(e.masker.String(words), maxMessage)
	}
	return reply
}
