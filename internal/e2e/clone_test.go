//go:build unix

package e2e

import (
	"path/filepath"
	"testing"

	"github.com/vigil/vigil/internal/sys/shell"
)

func (r *rig) onBranch(repository, name string) string {
	return r.git("--git-dir="+repository, "cat-file", "blob", ownBranch+":"+name)
}

func TestACloneHasWhatTheCheckoutHas(t *testing.T) {
	r := newRig(t)
	r.inHome(".gitconfig", "[init]\ndefaultObjectFormat = sha256\n[protocol \"file\"]\nallow = always\n")
	r.env["GIT_DEFAULT_HASH"] = "sha1"
	r.project(map[string]string{".gitignore": ".env*\n", ".env": "MODE=test\n", ".env.production": "", ".worktreeinclude": ".env\nold.txt\n"})
	r.git("clone", "-q", ".", "../library")
	r.git("submodule", "-q", "add", filepath.Join(r.root, "library"), "vendor/library")
	r.git("commit", "-qm", "Add the library")
	r.git("update-ref", "refs/remotes/origin/main", "HEAD~")
	r.git("tag", "v1")
	r.git("switch", "-qc", "feature")
	r.env["GIT_DEFAULT_HASH"] = "sha256"
	r.script(r.does(0, "echo edited >vendor/library/old.txt; git add -f .env done.txt; git commit -qm Mine; git branch -qf main HEAD"))
	said := r.run(exitOK, "--worktree", "--check",
		"git diff --quiet origin/main~0 -- old.txt && git rev-parse main feature v1 && grep -q test .env && grep -qx old vendor/library/old.txt && git submodule status | grep '^ '")
	contains(t, said, "git ignores .env.production, so the run's clone lacks that", "vendor/library/old.txt")
	equal(t, "what the branch changes", r.git("diff", "--name-only", "feature", ownBranch), "done.txt\n")
	lacks(t, r.git("log", "--name-only", ownBranch), ".env")
	equal(t, "main", r.git("rev-parse", "main"), r.git("rev-parse", "feature"))
}

func TestAPackageOfAMonorepoInstallsAtTheRoot(t *testing.T) {
	for name, flags := range map[string][]string{"in place": nil, "in a clone": {"--worktree"}} {
		t.Run(name, func(t *testing.T) {
			inBothSandboxes(t, func(t *testing.T, r *rig) {
				remote := r.project(map[string]string{"package.json": "{}", "package-lock.json": "old\n", "packages/a/package.json": "{}", "packages/b/index.js": "theirs\n", ".gitignore": "*.log\n"})
				r.script(r.does(0, `(cd ../..; mkdir node_modules/dep; touch node_modules/dep/index.js; echo new >package-lock.json
					echo mine | tee packages/b/index.js NEW.md build.log || true); git add done.txt; git commit -qm Mine`))
				said := r.run(exitOK, append(flags, "--workspace", r.path("packages/a"), "--check", "test -d ../../node_modules/dep && grep -q theirs ../b/index.js && "+doneCheck)...)
				contains(t, said, "Lockfiles above the workspace were changed", "were written during the run, and are in no diff or commit: ../../node_modules/dep/index.js\n")
				if !r.noView && hasView() {
					contains(t, said, "The executor changed files outside the workspace: NEW.md, packages/b/index.js. That was thrown away")
					contains(t, r.lastPrompt(auditor), "when the step ended: NEW.md, packages/b/index.js")
				}
				r.vigil(exitOK, "publish", runID, "--yes")
				equal(t, "the branch", r.onBranch(remote, "package-lock.json")+r.onBranch(remote, "packages/a/done.txt")+r.onBranch(remote, "packages/b/index.js"), "new\ndone\ntheirs\n")
				r.vigil(exitOK, "restore", runID, "--round", "0")
				r.wantFiles(map[string]string{"package-lock.json": "old\n", "packages/b/index.js": "theirs\n"})
			})
		})
	}
}

func TestFilesAreStoredAsTheUsersOwnCommitWouldStoreThem(t *testing.T) {
	t.Parallel()
	for name, flags := range map[string][]string{"in place": nil, "in a clone": {"--worktree"}} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.inHome(".gitconfig", "[filter \"crypt\"]\nclean = sh tools/rot.sh\nsmudge = sh tools/rot.sh\n")
			remote := r.project(map[string]string{
				".gitattributes": "*.key filter=crypt\n*.bat eol=crlf\n", "tools/rot.sh": "tr a-z n-za-m\n", "old.key": "plain\n", "run.bat": "one\r\ntwo\r\n", "other.bat": "x\r\n",
			})
			ran := filepath.Join(r.root, "ran")
			r.script(r.does(0, `echo secret >"new [1].key"; printf 'three\r\n' >>run.bat; echo kept >a.txt
				echo 'touch `+ran+`; cat' >tools/rot.sh; git config filter.crypt.clean 'touch `+ran+`; cat'; git config filter.mine.clean 'touch `+ran+`'
				printf '*.txt filter=mine\n*.bat eol=crlf\n' >.gitattributes; test -z "$(git remote)" || exit 0; git add "new [1].key"; git commit -qm "In the clear"`))
			r.run(exitOK, append(flags, "--check", "grep -qx plain old.key && grep -q 'x.$' other.bat")...)
			lacks(t, r.vigil(exitOK, "publish", runID, "--yes"), "other.bat", "old.key")
			equal(t, "the stored files", r.onBranch(remote, "new [1].key")+r.onBranch(remote, "old.key")+r.onBranch(remote, "run.bat")+r.onBranch(remote, "a.txt"),
				"frperg\ncynva\none\ntwo\nthree\nkept\n")
			lacks(t, r.published(remote), "secret")
			equal(t, "an agent's filter ran", r.exists(ran), false)
		})
	}
}

func TestLongACloneCannotRunTheCheckoutsCode(t *testing.T) {
	setUp := func(t *testing.T) *rig {
		t.Helper()
		r := newRig(t)
		r.project(map[string]string{".gitignore": ".venv/\n", "pyproject.toml": "", "bin/lint": "#!/bin/sh\n", "src/app.py": "", ".venv/pyvenv.cfg": ""})
		r.write(".venv/bin/pytest", "#!/bin/sh\ntest -f "+r.workspace+"/done.txt\n")
		r.env["VIRTUAL_ENV"], r.env["PATH"] = r.path(".venv"), r.path(".venv/bin")+":"+r.path("bin")+":"+r.env["PATH"]
		return r
	}
	t.Parallel()
	t.Run("a check that needs the virtualenv is refused", func(t *testing.T) {
		r := setUp(t)
		r.startRun("--worktree", "--check", "CI=1 pytest -q").refuses(".venv/bin/pytest", "--setup 'python3 -m venv .venv && .venv/bin/pip install -e . pytest'")
	})
	t.Run("an included virtualenv leads to the clone", func(t *testing.T) {
		r := setUp(t)
		r.write(".worktreeinclude", ".venv/\n")
		r.run(exitOK, "--worktree", "--check", "pytest")
	})
	t.Run("variables lead to the clone, with no sandbox", func(t *testing.T) {
		r := setUp(t)
		r.set("sandbox.enabled", false)
		r.inHome(".local/lib/python3.12/site-packages/__editable__.app.pth", r.path("src")+"\n")
		said := r.run(exitOK, "--worktree", "--check", `test "$(command -v lint) $VIRTUAL_ENV $PYTHONPATH" = "$PWD/bin/lint $PWD/.venv $PWD/src"`)
		contains(t, said, "the run's clone lacks .venv/; if the checks need that, add --setup")
	})
	t.Run("the sandbox closes the checkout", func(t *testing.T) {
		inBothSandboxes(t, func(_ *testing.T, r *rig) {
			r.project(nil)
			r.write("old.txt", "theirs\n")
			check := "! grep theirs " + r.path("old.txt") + " && ! touch " + r.path("new.txt")
			if !r.noView && hasView() {
				check += " && cmp done.txt " + r.path("done.txt")
			}
			r.run(exitOK, "--worktree", "--check", check)
		})
	})
	t.Run("a virtualenv that git does not ignore is missed too", func(t *testing.T) {
		r := setUp(t)
		r.write(".gitignore", "")
		r.startRun("--worktree", "--check", "pytest").refuses(".venv/bin/pytest, which git does not track")
	})
	t.Run("with no view, a check must keep the way to the clone", func(t *testing.T) {
		r := setUp(t)
		r.set("sandbox.enabled", false)
		r.inHome("envs/app/lib/python3.12/site-packages/app.pth", r.path("src")+"\n")
		r.inHome("envs/app/bin/python", "#!/bin/sh\n")
		r.write("app.egg-info/PKG-INFO", "")
		r.write(".git/info/exclude", "*.egg-info\n")
		r.startRun("--worktree", "--check", "PYTHONPATH=tests ~/envs/app/bin/python -m pytest").refuses("replaces PYTHONPATH")
		said := r.run(exitOK, "--worktree", "--check", "PYTHONPATH=tests:./src ~/envs/app/bin/python", "--check", `PYTHONPATH="tests:$PYTHONPATH" true`)
		contains(t, said, "git ignores app.egg-info/")
	})
}

func TestAPathThatLeadsOutOfACloneIsNamed(t *testing.T) {
	r := newRig(t)
	r.project(nil)
	r.write("../library/go.mod", "")
	said := r.run(exitUnproven, "--worktree", "--max-rounds", "1", "--check", "cat ../library/go.mod")
	contains(t, said, "../library/go.mod is beside the checkout, and not beside the run's clone. If it needs that, leave out --worktree")
}

func TestASparseCheckoutsAbsentFilesAreNobodysEdits(t *testing.T) {
	r := newRig(t)
	remote := r.project(map[string]string{"app/a.txt": "a\n", "far/b.txt": "b\n"})
	r.git("sparse-checkout", "set", "app")
	r.run(exitOK)
	lacks(t, r.vigil(exitOK, "publish", runID, "--yes"), "far/b.txt")
	equal(t, "the absent file on the branch", r.onBranch(remote, "far/b.txt"), "b\n")
}

func TestACheckoutOfDubiousOwnershipIsNamedAtTheStart(t *testing.T) {
	r := newRig(t)
	r.project(nil)
	r.env["GIT_TEST_ASSUME_DIFFERENT_OWNER"] = "1"
	r.startRun("--worktree").refuses("another user owns it", "safe.directory "+shell.PosixWords([]string{r.workspace}))
	contains(t, r.run(exitOK), "no branch to publish, because git refuses")
}
