package inspect

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/vigil/vigil/internal/sys/paths"
)

// fixture is a directory with a repository, main, that has a submodule and a linked worktree.
type fixture struct {
	t    *testing.T
	base string
}

func newFixture(t *testing.T) fixture {
	t.Helper()
	f := fixture{t, paths.Resolved(t.TempDir())}
	f.run(".", `for name in main other; do git init -q $name; mkdir -p $name/.git/hooks $name/.git/info; git -C $name commit -qm Start --allow-empty; done
		cd main; mkdir sub; git worktree add -q ../linked; git -c protocol.file.allow=always submodule -q add ../other lib/part`)
	return f
}

func (f fixture) at(name string) string { return filepath.Join(f.base, name) }

func (f fixture) run(dir, script string) {
	f.t.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir, cmd.Env = f.at(dir), []string{"HOME=" + f.base, "PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=T", "GIT_AUTHOR_EMAIL=t@example.com", "GIT_COMMITTER_NAME=T", "GIT_COMMITTER_EMAIL=t@example.com"}
	if out, err := cmd.CombinedOutput(); err != nil {
		f.t.Fatalf("%s: %v\n%s", script, err, out)
	}
}

func TestVerified(t *testing.T) {
	f := newFixture(t)
	f.run(".", `mkdir forged aliased main/sub/.git; echo "gitdir: ../main/.git" >forged/.git; ln -s ../main/.git aliased/.git`)
	for workspace, want := range map[string]string{
		"main": "main/.git", "main/sub": "main/.git", "linked": "main/.git", "main/lib/part": "main/.git/modules/lib/part", "forged": "", "aliased": "",
	} {
		if got := strings.TrimPrefix(Verified(Root(f.at(workspace))).CommonDir, f.base+"/"); got != want {
			t.Errorf("%s: got %q, want %q", workspace, got, want)
		}
	}
}

func TestControlsNoticeWhatIsPlanted(t *testing.T) {
	f := newFixture(t)
	for _, c := range []struct{ workspace, script, want string }{
		{"main", `echo x >file; git add file; git commit -qm Work; git branch topic; git gc -q; touch .git/config`, ""},
		{"main", `echo a >.git/hooks/pre-commit`, "added .git/hooks/pre-commit"},
		{"main", `echo b >.git/hooks/pre-commit`, "changed .git/hooks/pre-commit"},
		{"main", `chmod +x .git/hooks/pre-commit`, "changed .git/hooks/pre-commit"},
		{"main", `rm .git/hooks/pre-commit; mkfifo .git/hooks/pipe; ln -s /dev/zero .git/hooks/zero`, "added .git/hooks/pipe, added .git/hooks/zero, removed .git/hooks/pre-commit"},
		{"main", `echo x >.git/info/attributes; echo >.git/config.worktree`, "added .git/config.worktree, added .git/info/attributes"},
		{"main", `printf '[Core] HooksPath = "my \\\nhooks" ; note\n[includeIf "gitdir:/"]\n\tpath = ../extra\n[include]\npath = config\n' >>.git/config`, "changed .git/config"},
		{"main", `mkdir 'my hooks'; echo x >'my hooks/pre-push'; echo >extra`, "added extra, added my hooks/pre-push"},
		{"main", `git -C lib/part config core.pager less; echo >>lib/part/.git`, "changed .git/modules/lib/part/config, changed lib/part/.git"},
		{"main", `rm .gitmodules; mkdir -p .git/modules/lib/part/hooks; echo >.git/modules/lib/part/hooks/x`, "added .git/modules/lib/part/hooks/x, removed lib/part/.git"},
		{"main", `mkdir -p .vigil/deep; echo >.vigil/deep/x.sample`, "added .vigil/deep/x.sample"},
		{"main", `mkdir .vigil/flood; cd .vigil/flood; touch $(seq 1001); echo >../config.toml`, "added .vigil/config.toml, added .vigil/flood (too many files to compare)"},
		{"main/sub", `echo >../.git/hooks/post-merge`, "added " + f.at("main/.git/hooks/post-merge")},
		{"linked", `echo >../main/.git/worktrees/linked/config.worktree; echo >>.git`, "added " + f.at("main/.git/worktrees/linked/config.worktree") + ", changed .git"},
		{"other", `echo . >.git/commondir`, "added .git/commondir"},
		{"other", `rm -r .git/hooks; mkdir scripts; ln -s ../scripts .git/hooks; echo >scripts/pre-commit`, "added .git/hooks, added scripts/pre-commit"},
	} {
		before := Controls(f.at(c.workspace))
		f.run(c.workspace, c.script)
		if got := strings.Join(Changed(before, Controls(f.at(c.workspace))), ", "); got != c.want {
			t.Errorf("%s\n got %q\nwant %q", c.script, got, c.want)
		}
	}
}

func TestWarningsNameThePlaceAndNeverTheSecret(t *testing.T) {
	f := newFixture(t)
	f.run("main", `git remote add ssh ssh://git@example.com:22/r; git remote add user https://me@example.com:8443/r; git config http.extraheader ""`)
	if got := Warnings(f.at("main")); got != nil {
		t.Fatalf("a clean checkout gave %q", got)
	}
	f.run("main", `git remote add origin https://me:CANARY@example.com/r
		git remote add token https://CANARY_0123456789abcdef@example.com/r
		git config url.https://x:CANARY@example.com/.insteadOf https://example.com/
		git config include.path more; git config -f .git/more http.https://example.com/.extraHeader "AUTHORIZATION: basic CANARY"
		git -C lib/part remote set-url origin https://me:CANARY@example.com/part`)
	var got []string
	for _, warning := range Warnings(f.at("main")) {
		file, _, _ := strings.Cut(warning, " ")
		_, setting, _ := strings.Cut(warning, " in ")
		setting, _, _ = strings.Cut(setting, ",")
		if got = append(got, file+" "+setting); strings.Contains(warning, "CANARY") {
			t.Errorf("quoted the secret: %s", warning)
		}
	}
	want := []string{".git/config remote.origin.url", ".git/config remote.token.url", ".git/config url.insteadof",
		".git/modules/lib/part/config remote.origin.url", ".git/more http.extraheader"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestNoLockfileLiesAboveTheCheckout(t *testing.T) {
	outer := t.TempDir()
	top := filepath.Join(outer, "repo")
	if err := errors.Join(os.Mkdir(top, 0o700), os.WriteFile(filepath.Join(outer, "Cargo.toml"), nil, 0o600), os.WriteFile(filepath.Join(top, "Cargo.toml"), nil, 0o600)); err != nil {
		t.Fatal(err)
	}
	if got := Lockfiles(top, filepath.Join(top, "crates", "a")); !slices.Equal(got, []string{filepath.Join(top, "Cargo.lock")}) {
		t.Errorf("got %q", got)
	}
}
