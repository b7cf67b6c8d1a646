// Package git is the one place where vigil starts git, and reads what it prints.
//
// Git runs programs that a repository's configuration and hooks name, so every caller chooses how far it trusts the
// repository by the way it makes its Runner:
//
//   - Private is for a bare repository whose configuration vigil wrote. Git sees nothing of the user's.
//   - Untrusted is for questions about a checkout that an agent can write. Git sees nothing of the user's, and the
//     caller may only read.
//   - AsUser is for work that needs the user's configuration or credentials. No hook runs and no network is used.
//
// Nothing here writes to a clone that an agent has had. The worker does that with a shell command in the sandbox.
package git

import (
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/vigil/vigil/internal/sys/proc"
)

// Runner runs git in one repository. Its With methods return a changed copy, so it is safe to share.
type Runner struct {
	// Diagnose, if set, may give a better error for what a failed command printed. Otherwise it returns nil.
	Diagnose func(stderr string) error

	name    string // how errors name the program
	program string
	options []string // given before each command's own arguments
	dir     string
	env     map[string]string // the whole environment
	stdin   io.Reader
}

// noFetch keeps a partial clone from starting a program to fetch an object that it lacks.
var noFetch = []string{"GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=none"}

// repositoryVariables would point git at another repository.
var repositoryVariables = strings.Fields(`GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE GIT_COMMON_DIR GIT_OBJECT_DIRECTORY GIT_CONFIG
	GIT_ALTERNATE_OBJECT_DIRECTORIES GIT_NAMESPACE GIT_SHALLOW_FILE GIT_GRAFT_FILE GIT_PREFIX GIT_DEFAULT_HASH`)

func newRunner(program, dir string, env map[string]string) Runner {
	return Runner{name: "git", program: program, dir: dir, env: env}.WithEnv("LC_ALL=C", "GIT_OPTIONAL_LOCKS=0")
}

// Private runs program, an absolute path, in the bare repository gitDir. It inherits no variable, and reads neither
// the system's configuration nor the user's.
func Private(program, gitDir string) Runner {
	path := filepath.Dir(program) + string(filepath.ListSeparator) + systemPath
	return newRunner(program, gitDir, nil).WithEnv("GIT_DIR="+gitDir, "PATH="+path, "GIT_CONFIG_NOSYSTEM=1", "GIT_ATTR_NOSYSTEM=1")
}

// Untrusted is like Private, for commands that read only the refs, index or configuration of the checkout at root.
//
// Naming the git directory skips git's check of who owns it. That is safe because both ways in which such a command
// could start a configured program are turned off: the file system monitor, and the fetch of a missing object.
func Untrusted(program, root, gitDir string) Runner {
	r := Private(program, gitDir).WithEnv("GIT_WORK_TREE=" + root).WithEnv(noFetch...)
	r.dir, r.options = root, []string{"-c", "core.fsmonitor="}
	return r
}

// AsUser runs program in dir with the user's environment, and so with their configuration and credentials. Hooks, the
// file system monitor and automatic maintenance are off. So is every protocol, unless the caller sets
// GIT_ALLOW_PROTOCOL. Filters are not: a command that reads the work tree must turn them off with WithSetting.
func AsUser(program, dir string, env map[string]string) Runner {
	r := newRunner(program, dir, env).WithEnv("GIT_NO_REPLACE_OBJECTS=1").WithEnv(noFetch...)
	for _, name := range repositoryVariables {
		delete(r.env, name)
	}
	r.options = []string{
		"-c", "core.hooksPath=" + os.DevNull, "-c", "core.fsmonitor=", "-c", "gc.auto=0", "-c", "maintenance.auto=false",
		"-c", "core.fsync=committed", "-c", "core.commitGraph=false",
	}
	return r
}

// WithEnv sets variables, given as NAME=value. It skips an empty string.
func (r Runner) WithEnv(variables ...string) Runner {
	env := map[string]string{}
	maps.Copy(env, r.env)
	maps.Copy(env, proc.Variables(variables))
	r.env = env
	return r
}

// WithSetting overrides a setting. Unlike git -c, it takes a key that holds "=".
func (r Runner) WithSetting(key, value string) Runner {
	n, _ := strconv.Atoi(r.env["GIT_CONFIG_COUNT"])
	return r.WithEnv(fmt.Sprint("GIT_CONFIG_COUNT=", n+1), fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", n, key), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", n, value))
}

// WithStdin gives the command its input.
func (r Runner) WithStdin(stdin io.Reader) Runner {
	r.stdin = stdin
	return r
}

// WithProgram runs a program that calls git itself, such as gh, in the same directory and environment.
// Errors call it name, and options come before each command's arguments.
func (r Runner) WithProgram(name, program string, options ...string) Runner {
	r.name, r.program, r.options = name, program, options
	return r
}
