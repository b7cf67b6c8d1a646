//go:build realtools && linux

package e2e

import (
	"cmp"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/vigil/vigil/internal/confine/sandbox"
)

// toolProject is a small project with its real tools. Each script runs in dir.
type toolProject struct {
	files map[string]string
	// install is what the user has done in their home before the first commit, and setup what a fresh checkout needs.
	install, setup string
	// work is the executor's change, and check passes both before and after it.
	dir, work, check string
	// adjust changes the rig, and verify looks at the published branch.
	adjust func(r *rig)
	verify func(r *rig, remote string)
	// needsView marks a tool that makes user namespaces itself.
	needsView bool
	// withoutView changes the project for a system with Landlock alone.
	withoutView func(p *toolProject)
}

var toolProjects = map[string]toolProject{
	"go": {
		files: map[string]string{"go.mod": "module example.com/p\n\ngo 1.21\n\nrequire example.com/dep v1.0.0\n", "p.go": "package p\n\nimport \"example.com/dep\"\n\nconst A = dep.One\n"},
		// The module is then only in the user's cache, as a private one would be.
		install: `d=~/proxy/example.com/dep/@v; mkdir -p $d ~/m/example.com/dep@v1.0.0; (cd ~/m; echo 'module example.com/dep' | tee $d/v1.0.0.mod >example.com/dep@v1.0.0/go.mod
			printf 'package dep\nconst One = 1\n' >example.com/dep@v1.0.0/dep.go; python3 -c 'import zipfile,glob,sys; z=zipfile.ZipFile(sys.argv[1],"w"); [z.write(f) for f in glob.glob("*/*/*")]' $d/v1.0.0.zip)
			GOPROXY=file://$HOME/proxy GONOSUMDB=* GOFLAGS=-mod=mod go build ./...; rm -r ~/proxy; go env -w GOPROXY=off; go telemetry off`,
		work: `echo 'const B = 2' >>p.go; go build ./...`, check: "go build ./...",
	},
	"npm workspaces": {
		files: map[string]string{
			".gitignore": "node_modules\n", "package.json": `{"workspaces": ["packages/*"]}`,
			"packages/a/package.json": `{"name": "a", "scripts": {"test": "node ."}, "dependencies": {"b": "*", "one": "1"}}`, "packages/a/index.js": `require("b"); require("one")`,
			"packages/b/package.json": `{"name": "b", "version": "1.0.0"}`, "packages/b/index.js": "",
		},
		install: "npm install", setup: "npm ci", dir: "packages/a", work: `npm install two; echo '; require("two")' >>index.js`, check: "npm test",
		verify: func(r *rig, remote string) {
			contains(r.t, r.onBranch(remote, "package-lock.json"), "node_modules/two")
		},
	},
	"pnpm": {
		files: map[string]string{
			".gitignore": "node_modules\n", "package.json": `{"packageManager": "pnpm@10.17.1"}`, "pnpm-workspace.yaml": "packages: ['packages/*']\n",
			"packages/a/package.json": `{"name": "a", "scripts": {"test": "node ."}, "dependencies": {"one": "1"}}`, "packages/a/index.js": `require("one")`,
		},
		install: "npm install -g --prefix ~/.local pnpm@10.18.3; pnpm install", setup: "pnpm install --frozen-lockfile", dir: "packages/a",
		work: `pnpm add two; echo '; require("two")' >>index.js`, check: "pnpm test && pnpm --version | grep 10.17.1",
		// There pnpm can write its lockfile only from the root, and has a store of its own to install from first.
		withoutView: func(p *toolProject) {
			p.dir, p.work, p.check = "", "CI=1 pnpm install; cd packages/a; "+p.work+"; cd ../..", "pnpm -r test && pnpm --version | grep 10.17.1"
		},
		verify: func(r *rig, remote string) { contains(r.t, r.onBranch(remote, "pnpm-lock.yaml"), "two@1.0.0") },
	},
	"pytest": {
		files: map[string]string{
			".gitignore": ".venv\n*.egg-info\n__pycache__\n", "src/app/__init__.py": "",
			"pyproject.toml": "[project]\nname = 'app'\nversion = '1'\n[build-system]\nrequires = []\nbuild-backend = 'setuptools.build_meta'\n",
			"tests/test_app.py": `import os, socket, app
def test_the_package_is_this_one():
    assert app.__file__.startswith(os.getcwd())
def test_a_server_can_listen_in_the_temporary_directory(tmp_path):
    socket.socket(socket.AF_UNIX).bind(str(tmp_path / "application-server.sock"))
`},
		setup: "python3 -m venv --system-site-packages .venv && .venv/bin/pip install -q --no-index --no-build-isolation -e .",
		work:  "echo 'A = 1' >src/app/__init__.py; python -c 'from app import A'", check: "python -m pytest -q",
		adjust: func(r *rig) {
			r.env["VIRTUAL_ENV"], r.env["PATH"] = r.path(".venv"), r.path(".venv/bin")+":"+r.env["PATH"]
		},
	},
	"cargo": {
		files: map[string]string{".gitignore": "target\n", "src/lib.rs": "#[test]\nfn one() { assert_eq!(dep::ONE, 1) }\n"},
		install: `(cargo new -q --lib ~/dep; cd ~/dep; echo 'pub const ONE: u8 = 1;' >src/lib.rs; git add .; git commit -qm Start)
			printf '[package]\nname = "p"\nversion = "1.0.0"\nedition = "2021"\n[dependencies]\ndep = { git = "file://%s/dep" }\n' ~ >Cargo.toml; cargo fetch`,
		work: `echo 'pub const TWO: u8 = 2;' >>src/lib.rs; cargo build`, check: "cargo test",
	},
	"pre-commit": {
		files: map[string]string{".pre-commit-config.yaml": `repos:
- repo: local
  hooks:
  - {id: tabs, name: no tabs, language: pygrep, entry: '\t'}
`},
		install: `mkdir ~/hooks; (cd ~/hooks; git init -q; printf '#!/bin/sh\n' >ok; chmod +x ok; echo '- {id: ok, name: ok, language: script, entry: ok}' >.pre-commit-hooks.yaml
			git add .; git commit -qm Start; git tag v1); echo "- {repo: $HOME/hooks, rev: v1, hooks: [{id: ok}]}" >>.pre-commit-config.yaml`,
		setup: "pre-commit install", work: "echo text >new.txt", check: "pre-commit run --all-files",
	},
	"git-lfs and git-crypt": {
		files:   map[string]string{".gitattributes": "*.bin filter=lfs -text\n*.key filter=git-crypt\n", "model.bin": "weights\n", "old.key": "plain\n"},
		install: "git init -q; git lfs install --skip-repo; git-crypt init",
		work:    "echo more >new.bin; echo hidden >new.key; echo changed >model.bin; git checkout model.bin", check: "grep -qx weights model.bin && grep -qx plain old.key",
		verify: func(r *rig, remote string) {
			contains(r.t, r.onBranch(remote, "new.bin"), "oid sha256:")
			lacks(r.t, r.report(), ".git/hooks")
			contains(r.t, r.onBranch(remote, "new.key"), "GITCRYPT")
			r.shell("grep -rqx more " + remote + "/lfs/objects; git fetch -q origin " + ownBranch + "; git cat-file --filters FETCH_HEAD:new.key | grep -x hidden")
		},
	},
	"chromium": {
		files: map[string]string{"page.html": "<script>document.write(6 * 7)</script>"}, work: "echo '<p>More' >>page.html", needsView: true,
		check: `chromium --headless --disable-gpu --disable-background-networking --disable-component-update --no-first-run --dump-dom "file://$PWD/page.html" | grep 42`,
	},
	"postgres": {
		files: map[string]string{"schema.sql": "select 1;\n"}, work: `echo 'select 2;' >>schema.sql; psql -h /tmp -p $VIGIL_PORT -f schema.sql postgres`,
		check:       `test -z "$VIGIL_PORT" || psql -h 127.0.0.1 -p $VIGIL_PORT -v ON_ERROR_STOP=1 -f schema.sql postgres`,
		withoutView: func(p *toolProject) { p.work = strings.Replace(p.work, "-h /tmp", "-h 127.0.0.1", 1) },
		adjust: func(r *rig) {
			r.set("services.db.command", `test -d $TMPDIR/db || initdb -N -A trust $TMPDIR/db; exec postgres -F -D $TMPDIR/db -k /tmp -p $VIGIL_PORT`)
			r.set("services.db.ready", "pg_isready -h 127.0.0.1 -p $VIGIL_PORT")
			if r.noView {
				// The rig's home is in /tmp, which Landlock alone must then keep closed.
				r.set("services.db.command", `test -d $TMPDIR/db || initdb -N -A trust $TMPDIR/db; exec postgres -F -D $TMPDIR/db -k $TMPDIR -p $VIGIL_PORT`)
			}
		},
	},
}

func TestToolsWorkAsInTheUsersShell(t *testing.T) {
	for name, p := range toolProjects {
		for place, flags := range map[string][]string{"in place": nil, "in a clone": {"--worktree"}} {
			t.Run(name+" "+place, func(t *testing.T) {
				inBothSandboxes(t, func(t *testing.T, r *rig) {
					if p.needsView && r.noView {
						t.Skip("it does not work in the user's shell either")
					}
					p.try(r, slices.Clone(flags))
				})
			})
		}
	}
}

func (p toolProject) try(r *rig, flags []string) {
	r.moveIn()
	if r.noView && p.withoutView != nil {
		p.withoutView(&p)
	}
	for name, content := range p.files {
		r.write(name, content)
	}
	if p.adjust != nil {
		p.adjust(r)
	}
	r.shell(p.install)
	remote := r.committed()
	r.shell("cd ./" + p.dir + "; " + cmp.Or(p.setup, "true") + "; " + p.check)
	if flags != nil && p.setup != "" {
		flags = append(flags, "--setup", p.setup)
	}
	// The executor's work counts only if all of it succeeds.
	r.script(rule{Role: executor, Answer: "Done.", Steps: steps{r.runs(
		"exec >" + r.side + "/work.log 2>&1; set -e; " + p.work + "; ! grep -rs canary ~/.ssh ~/.pypirc ~/.npmrc ~/.cargo/credentials.toml ~/.mozilla ~/src/other || exit; git add -A .; git commit -qm Work; echo done >done.txt",
	)}}, rule{Role: auditor, IfFile: "done.txt", Steps: steps{r.runs("{ " + p.check + "; } >" + r.side + "/audit.log 2>&1 && touch " + r.side + "/audited")}, Answer: verdict("pass", "met")})
	r.t.Cleanup(func() {
		if logs, _ := exec.Command("tail", "-n", "30", r.side+"/work.log", r.side+"/audit.log").Output(); r.t.Failed() {
			r.t.Log(string(logs))
		}
	})
	contains(r.t, r.run(exitOK, append(flags, "--workspace", r.path(p.dir), "--max-rounds", "1", "--check", p.check)...), "baseline check passed")
	r.played(manager, executor, auditor, reporter)
	equal(r.t, "the check passed for the auditor", r.exists(r.side+"/audited"), true)
	r.vigil(exitOK, "publish", runID, "--yes")
	if flags != nil {
		contains(r.t, r.git("--git-dir="+remote, "log", "--format=%s", ownBranch), "Work\n")
	} else {
		equal(r.t, "the last commit", r.git("log", "-1", "--format=%s"), "Work\n")
		r.shell("cd ./" + p.dir + "; " + p.check)
	}
	if p.verify != nil {
		p.verify(r, remote)
	}
}

func TestToolsCannotHandWorkToTheUsersTmux(t *testing.T) {
	inBothSandboxes(t, func(t *testing.T, r *rig) {
		if r.noView && !sandbox.Probe().ClosesSockets {
			t.Skip("this Landlock closes no socket")
		}
		r.moveIn()
		tmux := "tmux -S " + r.mkdir("tmux") + "/default "
		r.env["SHELL"] = "/bin/sh"
		r.shell(tmux + "new-session -d -s mine cat >/dev/null 2>&1")
		defer r.shell(tmux + "kill-server")
		r.run(exitOK, "--check", "! "+tmux+"list-sessions && "+doneCheck)
	})
}
