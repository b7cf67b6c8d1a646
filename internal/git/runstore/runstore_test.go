package runstore

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/vigil/vigil/internal/git"
	"github.com/vigil/vigil/internal/git/branch"
	"github.com/vigil/vigil/internal/sys/ostest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// machine works in its own mirror.
type machine struct {
	Remote
	t *testing.T
}

func twoMachines(t *testing.T) (first, second machine) {
	ostest.NeedUnix(t, "a store on this disk")
	user, store := branch.Git{Path: must(exec.LookPath("git")), Env: map[string]string{"PATH": os.Getenv("PATH")}}, t.TempDir()
	must(0, Init(store, true, ""))
	return machine{must(Open(user, store, t.TempDir())), t}, machine{must(Open(user, store, t.TempDir())), t}
}

func (m machine) tree(files map[string]string) string {
	var entries strings.Builder
	repo := m.In(m.Mirror)
	for name, text := range files {
		fmt.Fprintf(&entries, "100644 blob %s\t%s\x00", must(repo.WithStdin(strings.NewReader(text)).Output(m.t.Context(), "hash-object", "-w", "--stdin")), name)
	}
	return must(repo.WithStdin(strings.NewReader(entries.String())).Output(m.t.Context(), "mktree", "-z"))
}

func (m machine) add(next Increment, others ...Update) (string, error) {
	commit, _, err := m.Commit(m.t.Context(), m.Mirror, next)
	must(0, err)
	return commit, m.Push(m.t.Context(), m.Mirror, append(others, Update{Ref: Head("a"), Commit: commit, Expect: &next.Parent})...)
}

func (m machine) replay(since string) (files []string, standIns map[string]string) {
	head := must(m.Fetch(m.t.Context(), Runs))[0].Commit
	standIns = must(m.Replay(m.t.Context(), since, head, func(file File) error {
		files = append(files, file.Name+"="+string(file.Data))
		return nil
	}))
	return files, standIns
}

func TestAChainIsReplayedInOrderFromAnyCommit(t *testing.T) {
	first, second := twoMachines(t)
	one := must(first.add(Increment{Files: []File{{Name: "z", Data: []byte("1\ndone\n\x00")}}}))
	must(first.add(Increment{Parent: one, Files: []File{{Name: "a/b", Data: []byte("2")}}}))
	for since, want := range map[string][]string{"": {"z=1\ndone\n\x00", "a/b=2"}, one: {"a/b=2"}} {
		if got, _ := second.replay(since); !slices.Equal(got, want) {
			t.Errorf("since %q: got %q", since, got)
		}
	}
}

func TestOfTwoMachinesThatAddToARunOneMovesNoRef(t *testing.T) {
	first, second := twoMachines(t)
	shared := must(first.add(Increment{}))
	second.replay("")
	won := must(first.add(Increment{Parent: shared, Files: []File{{Name: "first"}}}))
	note := Update{Ref: Notes("a") + "holder", Commit: must(second.Note(t.Context(), "second"))}
	if _, err := second.add(Increment{Parent: shared, Files: []File{{Name: "second"}}}, note); err == nil {
		t.Error("the second push was taken too")
	}
	if refs := must(second.Fetch(t.Context(), Runs)); len(refs) != 1 || refs[0].Commit != won {
		t.Errorf("the store has %v", refs)
	}
}

func TestNoSecretReachesTheStore(t *testing.T) {
	const secret = "dummy-0123456789-secret"
	first, second := twoMachines(t)
	held := "key=" + secret + "\n"
	tree := first.tree(map[string]string{"plain": "plain\n", "one": held, "its copy": held, "two\nlines": "other " + held, secret + ".txt": "named\n"})
	must(first.add(Increment{Objects: []string{tree}, Workspace: tree, Sent: git.EmptyTree, Secrets: []string{secret}}))
	if all := must(git.Private(first.user.Path, first.URL).Output(t.Context(), "cat-file", "--batch-all-objects", "--batch")); strings.Contains(all, secret) {
		t.Errorf("the store has:\n%s", all)
	}
	clean := "key=" + Withheld + "\n"
	_, standIns := second.replay("")
	if want := second.tree(map[string]string{"plain": "plain\n", "one": clean, "its copy": clean, "two\nlines": "other " + clean}); standIns[tree] != want {
		t.Errorf("the stand-ins are %v, and not %s", standIns, want)
	}
}

func TestAFetchGetsPastAKilledGitAndNamesAStoreThatIsGone(t *testing.T) {
	first, second := twoMachines(t)
	head := must(first.add(Increment{}))
	must(0, git.WriteFile(second.Mirror, Head("a")+".lock", ""))
	if refs := must(second.Fetch(t.Context(), Runs)); len(refs) != 1 || refs[0].Commit != head {
		t.Errorf("got %v", refs)
	}
	second.URL = filepath.Join(second.URL, "missing")
	_, err := second.Fetch(t.Context(), Runs)
	if down, is := errors.AsType[*UnreachableError](err); !is || down.URL != second.URL {
		t.Errorf("got %v", err)
	}
}
