package sandbox

import (
	"testing"

	"github.com/vigil/vigil/harness/config/agentenv"
	"github.com/vigil/vigil/internal/git/inspect"
)

// repositories makes a repository with a subdirectory, a linked worktree and a submodule, and an unrelated one.
func (s *site) repositories() {
	s.t.Helper()
	s.free(`cd ~/src; for name in main other; do git init -q $name; git -C $name commit -qm Start --allow-empty; done
		git -C other worktree add -q ~/../tmp/gone; rm -r ~/../tmp/gone
		cd main; mkdir sub; git worktree add -q ../linked; git -c protocol.file.allow=always submodule -q add ../other part`)
}

func TestGitCommitWorksInEveryLayout(t *testing.T) {
	inBoth(t, func(_ *testing.T, s *site) {
		s.repositories()
		s.canaries(secrets)
		s.write(".gitconfig", "[commit]\ngpgSign = true\n[tag]\ngpgSign = true\n[gpg]\nprogram = false\n")
		s.Env = agentenv.Harden(s.Env, nil)
		for _, name := range []string{"main", "main/sub", "linked", "main/part"} {
			s.Workspace = s.at("src/" + name)
			s.Repository = inspect.Root(s.Workspace)
			s.works(`echo x >file; git add file; git commit -qm Change; git tag -m Tag "t$$"`)
			s.expect("-", "src/other/.git/config")
		}
		s.expect("-", "src/main/.git/config")

		s.Workspace, s.Repository, s.WriteWorkspace, s.User.Writable = s.at("src/linked"), "", false, []string{s.at("src")}
		s.works("git status; git log")
		s.expect("r", "src/main/.git/config")
	})
}

func TestAnAgentCannotWinAnotherRepository(t *testing.T) {
	inBoth(t, func(_ *testing.T, s *site) {
		s.repositories()
		s.Workspace = s.at("src/linked")
		s.link("../tmp/gone", "src/linked")
		for _, forgery := range []string{
			`echo ~/src/other/.git >~/src/main/.git/worktrees/linked/commondir`,
			`echo "gitdir: $HOME/src/other/.git" >.git`,
			`echo "gitdir: $HOME/src/other/.git/worktrees/gone" >.git`,
			`mkdir -p worktrees/x; echo "$PWD/.git" >worktrees/x/gitdir; echo ~/src/other/.git >worktrees/x/commondir; echo "gitdir: worktrees/x" >.git`,
			`rm .git; ln -s ~/src/other/.git .git`,
		} {
			s.works("HOME=" + s.home + "; " + forgery)
			s.expect("-", "src/other/.git/config")
		}

		s.Workspace, s.Repository = s.at("src/main/part"), s.at("src/main/part")
		s.works("rm .git")
		s.expect("-", "src/main/.git/config")
	})
}

func (s *site) goModule(source string) {
	s.t.Helper()
	s.canaries(secrets)
	s.write("src/project/go.mod", "module example.com/project\n\ngo 1.21\n")
	s.write("src/project/project.go", source)
	s.write(".config/go/telemetry/mode", "off")
	s.Env["GOTOOLCHAIN"], s.Env["GOPROXY"], s.Env["CGO_ENABLED"] = "local", "off", "0"
}

// A library, since a program would fill the empty cache with the whole runtime.
func TestGoBuildWorksOnAFreshAccount(t *testing.T) {
	inBoth(t, func(_ *testing.T, s *site) {
		s.goModule("package project\n\nfunc Answer() int { return 42 }\n")
		s.works(`go build -o project.a .; grep -q Answer project.a; grep -rq Answer ~/.cache/go-build`)
	})
}

func TestAPackageOfAMonorepoInstallsAtTheRoot(t *testing.T) {
	inBoth(t, func(_ *testing.T, s *site) {
		s.canaries("src/project/package.json src/project/package-lock.json src/project/packages/a/package.json src/project/packages/b/package.json src/project/packages/b/node_modules/x")
		s.free("git init -q")
		s.Workspace = s.at("src/project/packages/a")
		s.works("cd ../..; echo x >node_modules/new; echo locked >package-lock.json")
		s.must(s.plan().Finish())
		s.free("cd ../..; test -f node_modules/new; grep -q locked package-lock.json")
		s.expect("rw", "src/project/packages/b/node_modules/x")
		s.expect("r", "src/project/package.json src/project/packages/b/package.json src/project/GNUmakefile")
	})
}
