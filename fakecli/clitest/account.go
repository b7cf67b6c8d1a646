//go:build realcli

package clitest

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vigil/vigil/internal/sys/proc"
)

// Key is the dummy API key that every CLI gets.
const Key = "sk-dummy-5c1e7a90d3b6"

// Account is a scratch user with one git repository.
type Account struct {
	// Home is the account's HOME, where a test may plant configuration.
	Home string
	// Workspace is a repository with one commit, of README.md and go.mod.
	Workspace string
	// Env is the whole environment. It holds no key.
	Env map[string]string

	root string
}

// NewAccount fails the test unless it was started by scripts/real-cli.sh.
func NewAccount(t *testing.T) *Account {
	t.Helper()
	bin := requireIsolation(t)
	root, err := os.MkdirTemp("", "") //nolint:usetesting // t.TempDir is too long a path for the sockets that CLIs make.
	must(t, err)
	t.Cleanup(func() { must(t, os.RemoveAll(root)) })
	root, err = filepath.EvalSymlinks(root)
	must(t, err)
	goCommand, err := exec.LookPath("go")
	must(t, err)

	a := &Account{root: root}
	a.Home, a.Workspace = a.dir(t, "home"), a.dir(t, "workspace")
	a.Env = map[string]string{
		"HOME":   a.Home,
		"TMPDIR": a.dir(t, "tmp"),
		"PATH":   strings.Join([]string{bin, filepath.Dir(goCommand), "/usr/local/bin", "/usr/bin", "/bin"}, ":"),
		"LANG":   "C.UTF-8",
	}
	WriteFile(t, filepath.Join(a.Home, ".gitconfig"), "[user]\n\tname = Test\n\temail = test@example.com\n")
	WriteFile(t, filepath.Join(a.Workspace, "README.md"), readme)
	WriteFile(t, filepath.Join(a.Workspace, "go.mod"), goMod)
	a.Git(t, "init", "--quiet", "--initial-branch=main")
	a.Git(t, "add", ".")
	a.Git(t, "commit", "--quiet", "--message=Start")
	return a
}

const (
	readme = "A scratch project.\n"
	goMod  = "module example.com/scratch\n"
)

// requireIsolation returns the directory of the CLIs.
func requireIsolation(t *testing.T) string {
	t.Helper()
	const fix = "run this test through scripts/real-cli.sh"
	bin := os.Getenv("VIGIL_REAL_CLI_BIN")
	if bin == "" {
		t.Fatal("VIGIL_REAL_CLI_BIN is not set; " + fix)
	}
	interfaces, err := net.Interfaces()
	must(t, err)
	for _, i := range interfaces {
		// Some kernels put tunnel devices in every namespace, switched off.
		if i.Flags&net.FlagLoopback == 0 && i.Flags&net.FlagUp != 0 {
			t.Fatalf("the network interface %s is up; %s", i.Name, fix)
		}
	}
	return bin
}

// Git runs git in the workspace and returns its trimmed output.
func (a *Account) Git(t *testing.T, args ...string) string {
	t.Helper()
	cmd := exec.Command("git", args...)
	cmd.Dir, cmd.Env = a.Workspace, proc.Environ(a.Env)
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("git %q: %v\n%s", args, err, out)
	}
	return strings.TrimSpace(string(out))
}

func (a *Account) dir(t *testing.T, elem ...string) string {
	t.Helper()
	path := filepath.Join(a.root, filepath.Join(elem...))
	must(t, os.MkdirAll(path, 0o700))
	return path
}

// WriteFile writes a file, and makes the directories above it.
func WriteFile(t *testing.T, path, content string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(t, os.WriteFile(path, []byte(content), 0o600))
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
