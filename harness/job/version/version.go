// Package version asks a program for its version, and judges an agent CLI's against those that vigil has been run with.
package version

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/vigil/vigil/adapters"
	"github.com/vigil/vigil/harness/job/process"
	"github.com/vigil/vigil/internal/text/clip"
	"github.com/vigil/vigil/internal/text/release"
)

const (
	maxOutput    = 16 << 10
	usualTimeout = 10 * time.Second
)

// Reply is what a program did with --version.
type Reply struct {
	// Version is empty if the program named none.
	Version string
	// Failure is empty if the program succeeded. Words is then what it said.
	Failure, Words string
	// Ran means that the program itself got as far as reading its arguments.
	Ran bool
}

// Ask runs the job's Argv with --version.
func Ask(job process.Job) Reply {
	stdout, stderr := clip.Buffer{Head: maxOutput}, clip.Buffer{Head: maxOutput}
	job.Argv, job.Stdout, job.Stderr = slices.Concat(job.Argv, []string{"--version"}), &stdout, &stderr
	job.Timeout, job.Grace = cmp.Or(job.Timeout, usualTimeout), time.Second
	exit, _ := job.Run() // A process that outlives a kill says nothing of the version.
	reply := Reply{Ran: true, Words: cmp.Or(strings.TrimSpace(stderr.String()), strings.TrimSpace(stdout.String()))}
	switch {
	case errors.Is(exit.StartErr, fs.ErrNotExist):
		return Reply{Failure: "it cannot start, because its interpreter is missing"}
	case exit.StartErr != nil:
		return Reply{Failure: fmt.Sprintf("it cannot start: %v", exit.StartErr)}
	case exit.TimedOut:
		reply.Failure = fmt.Sprintf("--version gave no answer within %s", job.Timeout)
	case exit.Signal != "":
		reply.Failure, reply.Ran = "--version was killed by "+exit.Signal, false
	case exit.Code != 0:
		// These two codes are a shell's or env's, for a program that it could not start.
		reply.Failure, reply.Ran = fmt.Sprintf("--version exited with %d", exit.Code), exit.Code != 126 && exit.Code != 127
	default:
		return Reply{Version: cmp.Or(release.Find(stdout.String()), release.Find(stderr.String())), Ran: true}
	}
	return reply
}

// TooOld reports a version from before the oldest that has been run. One that is not known is given its chance.
func TooOld(traits adapters.Traits, version string) bool {
	return version != "" && traits.OldestVersion != "" && release.Older(version, traits.OldestVersion)
}

// Doubt says how a version differs from the tested one, and how to get that. It is empty if it is not known to differ.
func Doubt(traits adapters.Traits, version string) string {
	if version == "" || version == traits.TestedVersion {
		return ""
	}
	relation := "newer"
	if release.Older(version, traits.TestedVersion) {
		relation = "older"
	}
	return fmt.Sprintf("%s is version %s, %s than the tested %s; if this goes on, run `%s`", traits.Name, version, relation, traits.TestedVersion, traits.InstallTested())
}
