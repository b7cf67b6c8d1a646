package reach

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/vigil/vigil/adapters"
	"github.com/vigil/vigil/adapters/internal/conformance"
	"github.com/vigil/vigil/internal/sys/ostest"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestCachesNeverCoverTheHomeOrTheState(t *testing.T) {
	req := conformance.Request(t)
	home := req.Env["HOME"]
	must(t, os.Mkdir(filepath.Join(home, ".npm"), 0o700))
	link := filepath.Join(home, "link")
	if ostest.HasSymlinks() {
		must(t, os.Symlink(req.Private[0], link))
	} else {
		link = req.Private[0]
	}
	req.Env["GOCACHE"], req.Env["GOMODCACHE"], req.Env["GOTMPDIR"], req.Env["UV_CACHE_DIR"] = "off", ostest.Abs("/opt/modules"), home, link

	got := slices.DeleteFunc(WorkDirs(req), func(dir string) bool { return filepath.Base(dir) == "Caches" })
	if want := []string{filepath.Join(home, ".cache"), ostest.Abs("/opt/modules"), filepath.Join(home, ".npm")}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestGitDirs(t *testing.T) {
	ostest.SkipOnWine(t, ostest.BorrowsGit)
	req := conformance.Request(t)
	main, base := req.Workspace, filepath.Dir(req.Workspace)
	linked, forged := filepath.Join(base, "linked"), filepath.Join(base, "forged")
	for _, args := range [][]string{
		{"init"},
		{"-c", "user.name=T", "-c", "user.email=t@example.com", "commit", "--allow-empty", "--message=Start"},
		{"worktree", "add", linked},
		{"-c", "protocol.file.allow=always", "submodule", "add", main, "part"},
	} {
		cmd := exec.Command("git", args...)
		cmd.Dir, cmd.Env = main, []string{"HOME=" + req.Env["HOME"], "PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"}
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("git %q: %v\n%s", args, err, out)
		}
	}
	store := filepath.Join(main, ".git")
	must(t, os.MkdirAll(filepath.Join(main, "sub", ".git"), 0o700))
	must(t, os.WriteFile(filepath.Join(store, "worktrees", "linked", "commondir"), []byte(req.Temp), 0o600))
	must(t, os.Mkdir(forged, 0o700))
	must(t, os.WriteFile(filepath.Join(forged, ".git"), []byte("gitdir: "+store+"\n"), 0o600))

	for workspace, want := range map[string][]string{
		main:                        nil,
		filepath.Join(main, "sub"):  {store},
		filepath.Join(main, "part"): {filepath.Join(store, "modules", "part")},
		linked:                      {filepath.Join(store, "worktrees", "linked"), store},
		forged:                      nil,
	} {
		req.Workspace, req.Env = workspace, nil
		if got := WorkDirs(req); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", workspace, got, want)
		}
	}
}

func TestDeniedCommandsLeaveToAHookWhatItMayAllow(t *testing.T) {
	for _, c := range []struct {
		req       adapters.Request
		push, api bool
	}{
		{adapters.Request{RemoteWrites: true}, true, true},
		{adapters.Request{Hook: &adapters.Hook{}}, true, false},
		{adapters.Request{Hook: &adapters.Hook{}, RemoteWrites: true}, false, false},
	} {
		if got := DeniedCommands(c.req); slices.Contains(got, "git push") != c.push || slices.Contains(got, "gh api") != c.api {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestScratchIsClosedIfItHoldsWhatIsGuarded(t *testing.T) {
	req := conformance.Request(t)
	above := req.Workspace
	req.Workspace = filepath.Join(above, "project")
	for _, req.Access = range []adapters.Access{adapters.Read, adapters.Edit} {
		for scratch, want := range map[string]bool{req.Home: true, above: false, req.Env["HOME"]: false, req.Private[0]: false} {
			if got := ProcessDirs(req, scratch); slices.Contains(got, scratch) != want {
				t.Errorf("access %d with the scratch directory %s: got %q", req.Access, scratch, got)
			}
		}
	}
}
