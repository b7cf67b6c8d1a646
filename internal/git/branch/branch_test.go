package branch

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/vigil/vigil/internal/model/state"
)

type fixture struct {
	*testing.T
	Git
	dir string
}

func newFixture(t *testing.T) fixture {
	t.Parallel()
	program, err := exec.LookPath("git")
	if err != nil {
		t.Fatal(err)
	}
	f := fixture{T: t, Git: Git{Path: program, Env: map[string]string{"HOME": t.TempDir(), "PATH": os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM": "1"}}}
	f.dir, err = filepath.EvalSymlinks(t.TempDir())
	f.must(err)
	f.git("init", "-q", "--template=", "-b", "main")
	return f
}

func (f fixture) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f fixture) refuses(err error, words string) {
	f.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		f.Fatalf("got %v, want a refusal with %q", err, words)
	}
}

func (f fixture) git(args ...string) string {
	f.Helper()
	out, err := f.in(f.dir).Output(f.Context(), append([]string{"-c", "user.name=Ada", "-c", "user.email=ada@example.com"}, args...)...)
	f.must(err)
	return out
}

// stage writes files, given as names and contents, and returns the tree with them.
func (f fixture) stage(files ...string) string {
	f.Helper()
	for i := 0; i < len(files); i += 2 {
		name := filepath.Join(f.dir, files[i])
		f.must(os.MkdirAll(filepath.Dir(name), 0o700))
		f.must(os.WriteFile(name, []byte(files[i+1]), 0o700))
	}
	f.git("add", ".")
	return f.git("write-tree")
}

// open commits what is staged, and begins a run there. The repository stands in for the store.
func (f fixture) open(workspace string) (*state.Source, *Repo) {
	f.Helper()
	f.git("commit", "-qm", "First")
	source, err := f.Describe(f.Context(), filepath.Join(f.dir, workspace), "run", "")
	f.must(err)
	repo, err := f.Open(source, f.TempDir(), source.GitDir)
	f.must(err)
	return source, repo
}

func TestRemoteIsStoredWithoutCredentials(t *testing.T) {
	for url, want := range map[string]string{
		"https://ada:p@ss/word@example.com/a.git": "https://example.com/a.git",
		"https://token@example.com/a.git?key=k":   "https://example.com/a.git",
		"ssh://git:word@example.com:22/a.git":     "ssh://git@example.com:22/a.git",
		"ssh://git@example.com:22/a.git":          "ssh://git@example.com:22/a.git",
		"git@example.com:a.git":                   "git@example.com:a.git",
		"../a.git":                                "/src/a.git",
	} {
		if got := withoutCredentials(url, "/src/shop"); got != want {
			t.Errorf("%s became %s, want %s", url, got, want)
		}
	}
}

func TestWhatCannotBeClonedIsRefused(t *testing.T) {
	f := newFixture(t)
	_, err := f.Describe(t.Context(), f.dir, "run", "")
	f.refuses(err, "no commit yet")
	f.stage("sub/a", "a")
	source, _ := f.open("sub")
	f.must(f.ValidateClone(t.Context(), source))
	f.git("branch", "vigil/run")
	f.refuses(f.ValidateClone(t.Context(), source), "vigil/run is in the way")
}

func TestBranchThatTheUserHasTakenIsLeftAlone(t *testing.T) {
	f := newFixture(t)
	f.stage("a", "0")
	source, repo := f.open(".")
	source.Worktree = true
	first, err := repo.Commit(t.Context(), f.stage("a", "1"), []string{source.Base}, "One", time.Now())
	f.must(err)
	second, err := repo.Commit(t.Context(), f.stage("a", "2"), []string{first}, "Two", time.Now())
	f.must(err)
	f.must(repo.Deliver(t.Context(), first, ""))
	f.must(repo.Deliver(t.Context(), first, ""))
	f.git("checkout", "-qf", source.Branch)
	f.refuses(repo.Deliver(t.Context(), second, first), "checked out")
	f.git("checkout", "-q", "main")
	f.git("branch", "-f", source.Branch, "main")
	f.refuses(repo.Deliver(t.Context(), second, first), "moved")
	if at := f.git("rev-parse", source.Branch); at != source.Base {
		t.Errorf("the branch moved to %s", at)
	}
	if f.MergedOrPushed(t.Context(), source, second) {
		t.Error("a commit on no branch counts as taken")
	}
	f.git("merge", "-q", second)
	if !f.MergedOrPushed(t.Context(), source, second) {
		t.Error("a merged commit does not count as taken")
	}

	// A user who caught up by hand is followed again, unless they added to the branch.
	third, err := repo.Commit(t.Context(), f.stage("a", "3"), []string{second}, "Three", time.Now())
	f.must(err)
	f.git("branch", "-f", source.Branch, f.git("commit-tree", "-m", "Mine", "-p", second, second+"^{tree}"))
	f.refuses(repo.Deliver(t.Context(), third, first), "moved")
	commits := []state.Committed{{Commit: first}, {Commit: second, Checkpoint: state.Checkpoint{Tree: "forked"}}, {Commit: third}}
	theirs := repo.UserCommits(t.Context(), state.Branch{Delivered: first, Tip: commits[2], Commits: commits})
	if theirs == nil || theirs.Fork != "forked" || repo.CountCommits(t.Context(), third, theirs.Commit) != 1 {
		t.Errorf("the user has one commit of their own, after the second, not %+v", theirs)
	}
	f.git("branch", "-f", source.Branch, second)

	// A lock stays if it is for a commit of the user's, and goes if a killed delivery left it.
	lock := filepath.Join(source.GitDir, "refs/heads", source.Branch+".lock")
	f.must(os.WriteFile(lock, []byte(theirs.Commit+"\n"), 0o600))
	f.refuses(repo.Deliver(t.Context(), third, first), "lock")
	f.must(os.WriteFile(lock, []byte(third+"\n"), 0o600))
	f.must(repo.Deliver(t.Context(), third, first))
	if f.MergedOrPushed(t.Context(), source, third) {
		t.Error("a commit on the run's branch alone counts as taken")
	}
}

func TestWhatOnlyHistoryHoldsIsShownAndVetted(t *testing.T) {
	f := newFixture(t)
	before := f.stage("a", "0", "sub/.gitattributes", "*.key filter=crypt\n")
	source, repo := f.open(".")
	source.Worktree = true
	if got := strings.Join(f.CloneWarnings(t.Context(), source), "\n"); !strings.Contains(got, noEmail) || strings.Contains(got, "uncommitted") {
		t.Errorf("the warnings are %q, want the one on identity", got)
	}
	addedAndRemoved := func(name string) (Contents, error) {
		added := f.git("commit-tree", "-m", "Add", "-p", source.Base, f.stage(name, "secret"))
		return repo.Contents(t.Context(), f.git("commit-tree", "-m", "Remove", "-p", added, before), "", "")
	}
	if c, err := addedAndRemoved("a.env"); err != nil || c.Files != nil || strings.Join(c.HistoryOnly, " ") != "a.env" {
		t.Errorf("got %+v (%v), want only a.env in passing", c, err)
	}
	_, err := addedAndRemoved("sub/a.key")
	f.refuses(err, "needs the git filter crypt")
}

func TestAPullRequestIsForABranchThatTheRemoteHas(t *testing.T) {
	f := newFixture(t)
	f.stage("a", "0")
	f.open(".")
	for _, step := range [][2]string{
		{"remote add origin ../remote.git", "main"},
		{"update-ref refs/remotes/origin/trunk HEAD", ""},
		{"config branch.main.merge refs/heads/trunk", "trunk"},
		{"update-ref refs/remotes/origin/main HEAD", "main"},
		{"checkout -q --detach", ""},
	} {
		f.git(strings.Fields(step[0])...)
		source, err := f.Describe(t.Context(), f.dir, "run", "")
		if f.must(err); source.BaseBranch != step[1] {
			t.Errorf("after git %s the base is %q, want %q", step[0], source.BaseBranch, step[1])
		}
	}
}

func TestRewrittenHistoryIsMergedAndABadPackRefused(t *testing.T) {
	f := newFixture(t)
	f.stage("a", "0")
	source, repo := f.open(".")
	tip, err := repo.Commit(t.Context(), f.stage("a", "1"), []string{source.Base}, "Round", time.Now())
	f.must(err)
	head := f.git("commit-tree", "-m", "Amended", "-p", source.Base, f.stage("a", "2"))
	var pack strings.Builder
	f.must(repo.Pack(t.Context(), head, "", &pack))
	parents, err := repo.ImportPack(t.Context(), strings.NewReader(pack.String()), head, tip)
	if err != nil || strings.Join(parents, " ") != tip+" "+head {
		t.Errorf("the parents are %v (%v), want the tip and the head", parents, err)
	}
	_, err = repo.ImportPack(t.Context(), strings.NewReader("no pack at all"), head, tip)
	f.refuses(err, "index-pack")
}

func TestCheckoutRunCommitsOnlyWhatItChanged(t *testing.T) {
	f := newFixture(t)
	f.stage("top", "0", "sub/both", "0", "sub/mine", "0", ".gitattributes", "*.key filter=crypt\n")
	source, repo := f.open("sub")
	look := func(files ...string) string { return f.git("rev-parse", f.stage(files...)+":sub") }
	origin := look("sub/both", "1", "sub/mine", "1")
	tree, err := repo.Tree(t.Context(), Work{From: origin, To: look("sub/both", "2", "sub/new", "2")})
	f.must(err)
	commit, err := repo.Commit(t.Context(), tree, []string{source.Base}, "Work", time.Now())
	f.must(err)
	c, err := repo.Contents(t.Context(), commit, origin, "")
	f.must(err)
	got := strings.Join(c.Files, " ") + "; " + strings.Join(c.Included, " ") + "; " + strings.Join(c.LeftOut, " ")
	if want := "sub/both sub/new; sub/both; sub/mine"; got != want {
		t.Errorf("files, included and left out are %q, want %q", got, want)
	}
	tree, err = repo.Tree(t.Context(), Work{From: origin, To: look("sub/a.key", "plain")})
	f.must(err)
	commit, err = repo.Commit(t.Context(), tree, []string{commit}, "More", time.Now())
	f.must(err)
	_, err = repo.Contents(t.Context(), commit, origin, "")
	f.refuses(err, "needs the git filter crypt")
}

func TestTheProjectsConfigIsNotLeftBehind(t *testing.T) {
	f := newFixture(t)
	f.stage("a", "0")
	source, _ := f.open(".")
	f.must(os.Mkdir(filepath.Join(f.dir, ".vigil"), 0o700))
	for want, name := range []string{"config.toml", "check.sh"} {
		f.must(os.WriteFile(filepath.Join(f.dir, ".vigil", name), nil, 0o600))
		if n, err := f.uncommitted(t.Context(), source); n != want || err != nil {
			t.Errorf("with %s, %d paths are uncommitted (%v), want %d", name, n, err, want)
		}
	}
}

func TestLookingAtTheCheckoutRunsNoFilter(t *testing.T) {
	f := newFixture(t)
	f.stage("a", "0", ".gitattributes", "* filter=a=b\n")
	source, _ := f.open(".")
	ran := filepath.Join(t.TempDir(), "ran")
	f.git("config", "filter.a=b.clean", "touch "+ran+"; cat")
	f.must(os.WriteFile(filepath.Join(f.dir, "a"), []byte("1"), 0o700))
	f.must(os.Chtimes(filepath.Join(f.dir, "a"), time.Time{}, time.Unix(1, 0)))
	if n, err := f.uncommitted(t.Context(), source); n != 1 || err != nil {
		t.Errorf("%d paths are uncommitted (%v), want 1", n, err)
	}
	if _, err := os.Stat(ran); err == nil {
		t.Error("the filter ran")
	}
}
