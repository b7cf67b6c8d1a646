package checkpoint

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/vigil/vigil/internal/git"
	"github.com/vigil/vigil/internal/sys/ostest"
)

func TestTreeIsTheOneGitWouldWrite(t *testing.T) {
	f := newFixture(t, nil)
	if tree := f.snap(); tree != git.EmptyTree {
		t.Errorf("an empty workspace gave %s", tree)
	}
	f.put(files{"a.b": "", "a/b": "x", "a0": "", "big": strings.Repeat("0123456789", 20000)})
	if !ostest.Windows {
		f.put(files{"a/b": "#!x", "a0": "->a"})
		f.must(ostest.Mkfifo(f.path("fifo")))
		f.must(ostest.Mkfifo(f.path("a/.gitignore")))
	}
	tree := f.snap()
	f.remove("a/.gitignore")
	f.commitAll(".")
	if want := strings.TrimSpace(f.run(".", "rev-parse", "HEAD^{tree}")); tree != want || f.snap() != want {
		t.Errorf("tree %s, want %s", tree, want)
	}
	f.remove("a.b", "a", "a0", "big")
	if tree := f.snap(); tree != git.EmptyTree {
		t.Errorf("an emptied workspace gave %s", tree)
	}
}

func TestUsersGitIsNeitherChangedNorObeyed(t *testing.T) {
	f := newFixture(t, files{"a.txt": "one\n", ".gitignore": "*.log\n", "x.log": ""})
	f.commitAll(".")
	f.put(files{"a.txt": "stashed\n"})
	f.run(".", "stash", "-q")
	before := f.snap()
	exact := files{
		".gitattributes": "* text eol=crlf ident filter=trap diff=trap working-tree-encoding=UTF-16\n",
		"a.txt":          "staged\r\nmixed\n$Id: kept $\n",
	}
	f.put(files{"a.txt": exact["a.txt"]})
	f.run(".", "add", "a.txt")
	f.put(exact)

	trap, sprung := f.path("../trap"), f.path("../sprung")
	script := "#!/bin/sh\necho >'" + sprung + "'\n"
	config := strings.ReplaceAll("[core]\nfsmonitor=T\npager=T\nautocrlf=true\n[filter \"trap\"]\nclean=T\nsmudge=T\n"+
		"[diff \"trap\"]\ntextconv=T\ncommand=T\n[diff]\nexternal=T\n", "=T", "="+filepath.ToSlash(trap))
	f.put(files{
		"../trap": script, ".git/hooks/reference-transaction": script, ".git/hooks/post-index-change": script,
		".git/config": f.read(".git")["config"] + config, "../../home/.gitconfig": config,
	})
	userGit := f.read(".git")

	f.open(f.opts)
	after := f.snap()
	f.must(f.Keep(t.Context(), "run", 1, after))
	_, err := f.UserRefs(t.Context())
	f.must(err)
	if patch, _, err := f.Diff(t.Context(), before, after, 9999); err != nil || !strings.Contains(patch, "+staged\r\n") {
		t.Errorf("Diff = %q, %v", patch, err)
	}
	f.restore(before)
	f.restore(after)

	f.wantOnDisk(files{".gitattributes": exact[".gitattributes"], "a.txt": exact["a.txt"], ".gitignore": "*.log\n", "x.log": ""})
	if !maps.Equal(f.read(".git"), userGit) {
		t.Error("the user's git directory changed")
	}
	if _, err := os.Stat(sprung); err == nil {
		t.Error("a configured program ran")
	}
}

func TestSameSizeEditWithItsTimePutBackIsSeen(t *testing.T) {
	// The bubble's clock starts in 2000, when every file looks too fresh to trust; a century on, none does.
	for _, wait := range []time.Duration{0, 100 * 365 * 24 * time.Hour} {
		synctest.Test(t, func(t *testing.T) {
			time.Sleep(wait)
			f := newFixture(t, files{"a": "one"})
			info, err := os.Stat(f.path("a"))
			f.must(err)
			before := f.snap()
			first := f.latest.root.child("a")
			if trusted := first.fileStat != (fileStat{}); trusted != (wait > 0) {
				t.Fatalf("after %v the fileStat is %v", wait, first.fileStat)
			}
			for sameTick := true; sameTick; {
				f.must(os.WriteFile(f.path("a"), []byte("two"), 0o644))
				f.must(os.Chtimes(f.path("a"), info.ModTime(), info.ModTime()))
				dir, err := openDir(f.path("."))
				f.must(err)
				_, now, err := statAt(dir, "a")
				f.must(errors.Join(err, dir.Close()))
				sameTick = now.changed == first.fileStat.changed
			}
			f.wantChanges(before, f.snap(), Change{Path: "a", Status: "modified"})
		})
	}
}

func TestUnreadablePathsAreListedAndKept(t *testing.T) {
	ostest.NeedUnix(t, "modes that forbid reading")
	if os.Geteuid() == 0 {
		t.Skip("root can read everything")
	}
	f := newFixture(t, files{"file": "1", "dir/file": "2", "listable/file": "3", "never": "4"})
	f.must(os.Chmod(f.path("never"), 0))
	before := f.snap()
	for name, mode := range map[string]os.FileMode{"file": 0, "dir": 0, "listable": 0o400} {
		f.must(os.Chmod(f.path(name), mode))
		t.Cleanup(func() { f.must(os.Chmod(f.path(name), 0o700)) })
	}
	f.open(f.opts)
	got, err := f.Snapshot(t.Context())
	if err != nil || got.Tree != before || !slices.Equal(got.Skipped, []string{"dir", "file", "listable/file", "never"}) {
		t.Errorf("Snapshot = %v, %v; want tree %s", got, err, before)
	}
	f.must(os.Chmod(f.path("never"), 0o600))
	f.restore(before)
	if _, err := os.Stat(f.path("never")); err != nil {
		t.Errorf("a file that only became readable was deleted: %v", err)
	}
}

// churn keeps writing, truncating and deleting files in dir until the returned function is called.
func churn(dir string) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var worker sync.WaitGroup
	worker.Go(func() {
		for i := 0; ctx.Err() == nil; i++ {
			_ = os.MkdirAll(dir+"/sub", 0o755)
			_ = os.WriteFile(fmt.Sprintf("%s/sub/%d", dir, i%5), make([]byte, i%7*30000), 0o644)
			if i%11 == 0 {
				_ = os.RemoveAll(dir)
			}
		}
	})
	return func() { cancel(); worker.Wait() }
}

func TestChurningBuildDirectory(t *testing.T) {
	f := newFixture(t, files{".gitignore": "build/\n", "main.c": "x"})
	before := f.snap()
	stop := churn(f.path("build"))
	defer stop()
	for range 10 {
		if got, err := f.Snapshot(t.Context()); err != nil || got.Tree != before || len(got.Skipped) > 0 {
			t.Fatalf("while ignored: %v, %v", got, err)
		}
	}
	f.remove(".gitignore")
	for range 10 {
		f.snap()
	}
	stop()
	f.inStore("fsck", "--strict")
	settled := f.snap()
	f.commitAll(".")
	if want := strings.TrimSpace(f.run(".", "rev-parse", "HEAD^{tree}")); settled != want {
		t.Errorf("once settled: %s, want %s", settled, want)
	}
}

func TestFileThatShrinksLeavesTheImportUsable(t *testing.T) {
	im := &importer{store: newFixture(t, nil).Reader}
	if _, err := im.blob(t.Context(), strings.NewReader("short"), 100000); err == nil || errors.Is(err, errImport) {
		t.Errorf("blob = %v, want a read error", err)
	}
	if _, _, err := im.commit(t.Context(), "", nil); err != nil {
		t.Error(err)
	}
}

func TestGitStartsSeldomAndCarriesOnlyTheMarker(t *testing.T) {
	t.Setenv("VIGIL_TEST_LEAK", "leak")
	f := newFixture(t, files{".gitignore": "*.log\n", "x.log": "", "a": "1"})
	f.commitAll(".")
	f.wrapGit(`echo "$1 $VIGIL_TEST_MARKER$VIGIL_TEST_LEAK" >>'` + f.path("../calls") + "'")
	f.snap()
	f.remove("../calls")
	f.must(f.Keep(t.Context(), "run", 0, f.snap()))
	f.put(files{"a": "2"})
	f.must(f.Keep(t.Context(), "run", 1, f.snap()))
	if calls := f.read("..")["calls"]; calls != "fast-import 1\n" {
		t.Errorf("git was started as %q", calls)
	}
}

func TestFailedSnapshotSaysWhyAndCanBeRepeated(t *testing.T) {
	f := newFixture(t, files{"big": strings.Repeat("x", 1<<20), "../full": ""})
	f.wrapGit("if [ -e '" + f.path("../full") + "' ]; then echo 'No space left' >&2; exit 128; fi")
	if _, err := f.Snapshot(t.Context()); err == nil || !strings.Contains(err.Error(), "No space left") {
		t.Errorf("Snapshot = %v", err)
	}
	f.remove("../full")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := f.Snapshot(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled Snapshot = %v", err)
	}
	f.wantCaptured("big")
}

func TestOpenHealsTheStore(t *testing.T) {
	f := newFixture(t, files{"a": "1"})
	f.snap()
	packs, err := filepath.Glob(f.opts.Dir + "/objects/pack/*.pack")
	f.must(err)
	f.put(files{"b": "2"})
	tree := f.snap()
	debris := []string{"config.lock", "refs/heads/latest.lock", "refs/heads/emptied", "objects/pack/tmp_pack_x", "objects/pack/pack-1.pack"}
	for _, name := range append(debris, "HEAD", "config") {
		f.must(os.WriteFile(filepath.Join(f.opts.Dir, name), nil, 0o600))
	}
	f.remove("../../state/store/objects/pack/" + filepath.Base(packs[0]))
	f.open(f.opts)
	for _, name := range debris {
		if _, err := os.Stat(filepath.Join(f.opts.Dir, name)); err == nil {
			t.Errorf("%s is still there", name)
		}
	}
	if f.snap() != tree || f.inStore("show", tree+":a") != "1" {
		t.Error("the lost content was not stored again")
	}
	f.inStore("fsck", "--strict")
}

func TestSmallPacksAreMergedWithoutLoss(t *testing.T) {
	noise := make([]byte, 64<<10)
	_, _ = rand.Read(noise)
	f := newFixture(t, files{"a": "0", "large": string(noise)})
	trees := []string{f.snap()}
	packs := func() []string {
		found, _ := filepath.Glob(f.opts.Dir + "/objects/pack/*.pack")
		return found
	}
	large := packs()[0]
	for len(trees) <= maxPacks {
		f.put(files{"a": fmt.Sprint(len(trees))})
		trees = append(trees, f.snap())
	}
	if left := packs(); len(left) != 2 || !slices.Contains(left, large) {
		t.Errorf("the packs are %q, want %s and one more", left, large)
	}
	var names []string
	var want string
	for i, tree := range trees {
		names, want = append(names, tree+":a"), want+fmt.Sprint(i)
	}
	if got := f.inStore(append([]string{"show"}, names...)...); got != want {
		t.Errorf("the snapshots hold %q, want %q", got, want)
	}
	f.inStore("fsck", "--strict")
}

func TestKeep(t *testing.T) {
	f := newFixture(t, nil)
	empty := f.snap()
	f.put(files{"a": "1"})
	first := f.snap()
	f.put(files{"a": "2"})
	for _, tree := range []string{f.snap(), first, first, empty} {
		f.must(f.Keep(t.Context(), "run-1.x", 3, tree))
		if got := f.inStore("rev-parse", "refs/vigil/run-1.x/3^{commit}^{tree}"); got != tree+"\n" {
			t.Errorf("kept %s, want %s", got, tree)
		}
	}
	for _, run := range []string{"", "-x", "a/b", "a..b", "a.", "a.lock", "a\n"} {
		if f.Keep(t.Context(), run, 0, first) == nil {
			t.Errorf("run id %q was accepted", run)
		}
	}
	for _, tree := range []string{"", "--all", strings.Repeat("1", 40)} {
		if _, err := f.Restore(t.Context(), first, tree); err == nil || f.Keep(t.Context(), "run", 0, tree) == nil {
			t.Errorf("tree %q was accepted", tree)
		}
	}
}

func TestWorkspaceGoneOrHoldingTheStore(t *testing.T) {
	f := newFixture(t, files{"a": "1"})
	inside := f.opts
	if inside.Dir = f.path("new/store"); ostest.HasSymlinks() {
		f.put(files{"../link": "->work"})
		inside.Dir = f.path("../link/new/store")
	}
	if _, err := Open(inside); err == nil {
		t.Error("a store inside the workspace was accepted")
	}
	tree := f.snap()
	f.remove(".")
	f.open(f.opts)
	_, snapshotErr := f.Snapshot(t.Context())
	_, refsErr := f.UserRefs(t.Context())
	_, restoreErr := f.Restore(t.Context(), git.EmptyTree, tree)
	for _, err := range []error{snapshotErr, refsErr, restoreErr} {
		if !errors.Is(err, ErrWorkspaceGone) {
			t.Errorf("got %v", err)
		}
	}
	f.wantChanges(git.EmptyTree, tree, Change{Path: "a", Status: "added"})
}
