//go:build realcli

package clitest

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vigil/vigil/fakecli"
	"github.com/vigil/vigil/internal/sys/proc"
)

// A new pin fails here until the fake CLI has been brought up to that version.
func TestRealVersionsAreTheOnesThatAreFaked(t *testing.T) {
	if os.Getenv("VIGIL_CLIS") != "pinned" {
		t.Skip("the fakes follow the pinned versions")
	}
	a := NewAccount(t)
	pins, err := filepath.Glob("../../scripts/clis/*/package.json")
	if err != nil || len(pins) == 0 {
		t.Fatal("no pins:", err)
	}
	for _, pin := range pins {
		name := filepath.Base(filepath.Dir(pin))
		cmd := exec.Command(filepath.Join(requireIsolation(t), name), "--version")
		cmd.Dir, cmd.Env = a.Workspace, proc.Environ(a.Env)
		installed, err := cmd.Output()
		var faked strings.Builder
		fakecli.Main([]string{name, "", "--version"}, nil, &faked, &faked)
		if err != nil || string(installed) != faked.String() {
			t.Errorf("%s prints %q (%v), and its fake %q", name, installed, err, &faked)
		}
	}
}
