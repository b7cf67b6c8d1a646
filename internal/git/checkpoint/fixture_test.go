package checkpoint

import (
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/vigil/vigil/internal/git"
	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/sys/ostest"
	"github.com/vigil/vigil/internal/sys/paths"
)

// files maps paths to content. Content "->x" is a link to x, and content that starts with "#!" is executable.
type files map[string]string

type fixture struct {
	testing.TB
	*Store
	home string
}

func newFixture(t testing.TB, content files) *fixture {
	t.Helper()
	program, err := exec.LookPath("git")
	if err != nil {
		t.Fatal(err)
	}
	base := paths.Resolved(t.TempDir())
	f := &fixture{TB: t, home: filepath.Join(base, "home")}
	opts := Options{
		Git: program, Dir: filepath.Join(base, "state", "store"), Workspace: filepath.Join(base, "outer", "work"),
		Marker: "VIGIL_TEST_MARKER=1", Home: map[string]string{"HOME": f.home},
	}
	f.must(os.MkdirAll(opts.Workspace, 0o755))
	f.open(opts)
	f.put(content)
	return f
}

func (f *fixture) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) open(opts Options) {
	f.Helper()
	var err error
	f.Store, err = Open(opts)
	f.must(err)
}

func (f *fixture) path(name string) string { return filepath.Join(f.opts.Workspace, name) }

func (f *fixture) put(content files) {
	f.Helper()
	for name, text := range content {
		path := f.path(name)
		f.must(os.MkdirAll(filepath.Dir(path), 0o755))
		f.must(os.RemoveAll(path))
		if target, isLink := strings.CutPrefix(text, "->"); isLink {
			ostest.NeedSymlinks(f.TB)
			f.must(os.Symlink(target, path))
		} else if strings.HasPrefix(text, "#!") {
			f.must(os.WriteFile(path, []byte(text), 0o755))
		} else {
			f.must(os.WriteFile(path, []byte(text), 0o644))
		}
	}
}

func (f *fixture) remove(names ...string) {
	f.Helper()
	for _, name := range names {
		f.must(os.RemoveAll(f.path(name)))
	}
}

// read returns all that is in a directory of the workspace, git directories included.
func (f *fixture) read(dir string) files {
	f.Helper()
	found := files{}
	f.must(filepath.WalkDir(f.path(dir), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		name := filepath.ToSlash(path[len(f.path(dir))+1:])
		if target, err := os.Readlink(path); err == nil {
			found[name] = "->" + filepath.ToSlash(target)
			return nil
		}
		data, err := os.ReadFile(path)
		found[name] = string(data)
		return err
	}))
	return found
}

func (f *fixture) wantOnDisk(want files) {
	f.Helper()
	got := f.read(".")
	maps.DeleteFunc(got, func(name, _ string) bool { return strings.HasPrefix(name, ".git/") })
	if !maps.Equal(got, want) {
		f.Errorf("the workspace holds\n%q, want\n%q", got, want)
	}
}

// run runs the user's git in a directory of the workspace.
func (f *fixture) run(dir string, args ...string) string {
	f.Helper()
	cmd := exec.Command(f.opts.Git, append([]string{"-c", "user.name=u", "-c", "user.email=u@example.com", "-c", "gc.auto=0", "-c", "maintenance.auto=false"}, args...)...)
	cmd.Dir = f.path(dir)
	cmd.Env = []string{"HOME=" + f.home, "GIT_CONFIG_NOSYSTEM=1", "PATH=" + os.Getenv("PATH")}
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		f.Fatalf("git %q: %v: %s", args, err, &stderr)
	}
	return string(out)
}

func (f *fixture) inStore(args ...string) string {
	f.Helper()
	return f.run("..", append([]string{"--git-dir=" + f.opts.Dir}, args...)...)
}

func (f *fixture) initRepo(dir string) { f.run(dir, "init", "-q", "--template=", "-b", "main") }

func (f *fixture) commitAll(dir string) {
	f.initRepo(dir)
	f.run(dir, "add", "-A")
	f.run(dir, "commit", "-qm", "start")
}

func (f *fixture) snap() string {
	f.Helper()
	snapshot, err := f.Snapshot(f.Context())
	f.must(err)
	return snapshot.Tree
}

func (f *fixture) listed(tree string) []string {
	f.Helper()
	return slices.Sorted(slices.Values(git.SplitNUL(f.inStore("ls-tree", "-r", "-z", "--name-only", tree))))
}

func (f *fixture) wantCaptured(want ...string) {
	f.Helper()
	slices.Sort(want)
	if got := f.listed(f.snap()); !slices.Equal(got, want) {
		f.Errorf("captured\n%q, want\n%q", got, want)
	}
}

func (f *fixture) wantChanges(from, to string, want ...Change) {
	f.Helper()
	if got, err := f.Changes(f.Context(), from, to); err != nil || !slices.Equal(got, want) {
		f.Errorf("Changes = %v, %v; want %v", got, err, want)
	}
}

func (f *fixture) restore(to string) RestoreResult {
	f.Helper()
	return f.restoreFrom(f.snap(), to)
}

func (f *fixture) restoreFrom(from, to string) RestoreResult {
	f.Helper()
	result, err := f.Restore(f.Context(), from, to)
	f.must(err)
	return result
}

// wantSetAside is wantOnDisk for a workspace in which these files, and no others, are where result says they went.
func (f *fixture) wantSetAside(result RestoreResult, setAside, rest files) {
	f.Helper()
	want := maps.Clone(rest)
	for name, text := range setAside {
		i := slices.IndexFunc(result.SetAside, func(d state.Displaced) bool { return strings.HasPrefix(name+"/", d.Path+"/") })
		if i < 0 {
			f.Fatalf("%s is not among %v", name, result.SetAside)
		}
		moved := result.SetAside[i]
		want[moved.Now+name[len(moved.Path):]] = text
		if asideDir, inAsideDir := strings.CutSuffix(moved.Now, "/"+moved.Path); inAsideDir {
			want[asideDir+"/"+ignoreFile] = "*\n"
		}
	}
	f.wantOnDisk(want)
}

// wrapGit reopens the store with a git that first runs some shell code.
func (f *fixture) wrapGit(code string) {
	ostest.NeedUnix(f.TB, "a shell script in git's place")
	opts := f.opts
	f.put(files{"../../git": "#!/bin/sh\n" + code + "\nexec '" + opts.Git + "' \"$@\"\n"})
	opts.Git = f.path("../../git")
	f.open(opts)
}
