//go:build unix

package gemini

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/vigil/vigil/adapters"
	"github.com/vigil/vigil/adapters/internal/conformance"
	"github.com/vigil/vigil/internal/sys/paths"
)

// pathRules are the paths that a profile names, by what it says of them.
type pathRules struct{ creatable, writable, hidden []string }

// readProfile fails on a rule that it does not know, or that comes out of order.
func readProfile(t *testing.T, launch adapters.Launch) (rules pathRules) {
	t.Helper()
	if len(launch.Wrapper) != 4 || !slices.Equal(launch.Wrapper, []string{"/usr/bin/sandbox-exec", "-f", launch.Wrapper[2], "--"}) {
		t.Fatalf("the CLI starts under %q", launch.Wrapper)
	}
	at := slices.IndexFunc(launch.Files, func(f adapters.File) bool { return f.Path == launch.Wrapper[2] })
	if at < 0 {
		t.Fatal("the profile is not written")
	}
	rest := strings.TrimPrefix(string(launch.Files[at].Content), profileStart)
	take := func(before, after string) (named []string) {
		for strings.HasPrefix(rest, before) {
			quoted, err := strconv.QuotedPrefix(rest[len(before):])
			must(t, err)
			path, err := strconv.Unquote(quoted)
			must(t, err)
			next, whole := strings.CutPrefix(rest, before+quoted+after+"\n")
			if !whole {
				t.Fatalf("a rule is malformed: %s", rest)
			}
			named, rest = append(named, path), next
		}
		return named
	}
	rules.creatable = take("(allow file-write-create (require-all (vnode-type DIRECTORY) (literal ", ")))")
	rules.writable = take("(allow file-write* (subpath ", "))")
	rules.hidden = take("(deny file-read* file-write* (subpath ", "))")
	if rest != "" {
		t.Fatalf("the profile goes on with %s", rest)
	}
	return rules
}

func TestSeatbeltIsForMacOSUnlessTurnedOff(t *testing.T) {
	for name, c := range map[string]struct {
		change func(*adapters.Request)
		want   bool
	}{
		"macOS":         {func(*adapters.Request) {}, true},
		"full access":   {func(r *adapters.Request) { r.Unconfined = true }, false},
		"sandbox off":   {func(r *adapters.Request) { r.NoSandbox = true }, false},
		"vigil's is on": {func(r *adapters.Request) { r.Sandboxed = true }, false},
		"Linux":         {func(r *adapters.Request) { r.System = "linux" }, false},
		"Windows":       {func(r *adapters.Request) { r.System = "windows" }, false},
	} {
		req := conformance.Request(t)
		req.System = "darwin"
		c.change(&req)
		launch, _ := launched(t, req)
		if (len(launch.Wrapper) > 0) != c.want || (launch.Env["SANDBOX"] == "sandbox-exec") != c.want {
			t.Errorf("%s: the CLI starts under %q, with SANDBOX=%s", name, launch.Wrapper, launch.Env["SANDBOX"])
		}
	}
}

func TestSeatbeltProfileFollowsAccess(t *testing.T) {
	req := conformance.Request(t)
	root, home, state := filepath.Dir(req.Workspace), req.Env["HOME"], req.Private[0]
	repository, odd, link := req.Workspace, filepath.Join(root, `a "b" \ é`), filepath.Join(root, "link")
	plant(t, repository, ".git/HEAD", "")
	plant(t, repository, "part/README", "")
	must(t, os.Symlink(root, link))
	req.System, req.Workspace = "darwin", filepath.Join(repository, "part")
	req.Private, req.Writable = []string{filepath.Join(link, filepath.Base(state))}, []string{filepath.Join(link, filepath.Base(odd)), home}
	req.Env["GOMODCACHE"] = filepath.Join(home, "go", "pkg", "mod")

	for _, req.Access = range []adapters.Access{adapters.Read, adapters.Shell, adapters.Edit} {
		launch, _ := launched(t, req)
		rules, works := readProfile(t, launch), req.Access != adapters.Read
		for path, want := range map[string]bool{
			req.Workspace: works, filepath.Join(repository, ".git"): works,
			req.Temp: true, odd: true, req.Env["GOMODCACHE"]: true, filepath.Join(home, ".cache"): true,
			home: false, repository: false, state: false, req.Home: false,
		} {
			if slices.ContainsFunc(rules.writable, func(dir string) bool { return paths.Within(path, dir) }) != want {
				t.Errorf("access %d: whether %s is writable is %t", req.Access, path, !want)
			}
		}
		if !slices.Equal(rules.hidden, []string{state}) {
			t.Errorf("access %d hides %q", req.Access, rules.hidden)
		}
		if !slices.Contains(rules.creatable, filepath.Join(home, "go")) || slices.Contains(rules.creatable, home) {
			t.Errorf("access %d may make %q", req.Access, rules.creatable)
		}
	}
}
