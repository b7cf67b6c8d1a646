package reach

import (
	"cmp"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/vigil/vigil/adapters"
	"github.com/vigil/vigil/internal/git/inspect"
	"github.com/vigil/vigil/internal/sys/paths"
	"github.com/vigil/vigil/internal/sys/proc"
)

// WorkDirs lists what builds and commits write outside the workspace: the tool
// caches, the repository's git directory and the user's own list. It leaves out any
// that would hand over the account's home or vigil's state. One may not exist yet.
func WorkDirs(req adapters.Request) []string {
	return safeToWrite(req, slices.Concat(caches(req.Env), gitDirs(req.Workspace), req.Writable))
}

// ProcessDirs lists, with links resolved, all that a CLI and whatever it starts may
// write. The system's scratch directories count unless they hold the workspace.
func ProcessDirs(req adapters.Request, scratch ...string) []string {
	dirs := slices.Concat(scratch, caches(req.Env), req.Writable)
	dirs = slices.DeleteFunc(safeToWrite(req, dirs), func(dir string) bool { return paths.Within(req.Workspace, paths.Resolved(dir)) })
	if req.Access != adapters.Read {
		dirs = slices.Concat(dirs, WorkDirs(req), []string{req.Workspace})
	}
	dirs = append(dirs, req.Temp)
	for i, dir := range dirs {
		dirs[i] = paths.Resolved(dir)
	}
	slices.Sort(dirs)
	return slices.Compact(dirs)
}

// safeToWrite keeps the directories that lie outside the workspace and hold neither the account's home nor vigil's state.
func safeToWrite(req adapters.Request, dirs []string) []string {
	guarded := Spellings(append([]string{req.Env["HOME"]}, req.Private...)...)
	return slices.DeleteFunc(dirs, func(dir string) bool {
		return !filepath.IsAbs(dir) || paths.Within(dir, req.Workspace) || slices.ContainsFunc(Spellings(dir), func(spelling string) bool {
			return slices.ContainsFunc(guarded, func(path string) bool { return paths.Within(path, spelling) })
		})
	})
}

func caches(env map[string]string) []string {
	home := env["HOME"]
	goPath, _, _ := strings.Cut(env["GOPATH"], string(filepath.ListSeparator))
	cargo := cmp.Or(env["CARGO_HOME"], paths.Below(home, ".cargo"))
	dirs := []string{cmp.Or(env["XDG_CACHE_HOME"], paths.Below(home, ".cache"))}
	if runtime.GOOS == "darwin" {
		dirs = append(dirs, paths.Below(home, "Library", "Caches"))
	}
	for _, name := range []string{"go-build", "npm-cache", "pnpm/store", "Yarn/Cache", "pip/Cache", "uv/cache"} {
		dirs = append(dirs, paths.Below(env["LOCALAPPDATA"], name))
	}
	for _, name := range []string{"GOCACHE", "GOMODCACHE", "GOTMPDIR", "PIP_CACHE_DIR", "UV_CACHE_DIR", "YARN_CACHE_FOLDER", "CARGO_TARGET_DIR", "CCACHE_DIR"} {
		dirs = append(dirs, env[name])
	}
	// Caches only: a tool's whole home also holds programs and settings that outlive the run.
	for _, cache := range []struct{ tool, dir string }{
		{"go", paths.Below(cmp.Or(goPath, paths.Below(home, "go")), "pkg")},
		{"npm", cmp.Or(env["npm_config_cache"], env["NPM_CONFIG_CACHE"], paths.Below(home, ".npm"))},
		{"pnpm", paths.Below(cmp.Or(env["XDG_DATA_HOME"], paths.Below(home, ".local", "share")), "pnpm", "store")},
		{"yarn", paths.Below(home, ".yarn", "berry")},
		{"bun", paths.Below(home, ".bun", "install", "cache")},
		{"cargo", paths.Below(cargo, "registry")},
		{"cargo", paths.Below(cargo, "git")},
		{"java", paths.Below(home, ".m2", "repository")},
		{"java", cmp.Or(env["GRADLE_USER_HOME"], paths.Below(home, ".gradle"))},
		{"dotnet", cmp.Or(env["NUGET_PACKAGES"], paths.Below(home, ".nuget", "packages"))},
	} {
		if _, err := proc.LookPath(cache.tool, env["PATH"]); err == nil || paths.Exists(cache.dir) {
			dirs = append(dirs, cache.dir)
		}
	}
	return dirs
}

// gitDirs finds where a subdirectory, a linked worktree or a submodule keeps its commits.
func gitDirs(workspace string) []string {
	repo := inspect.Verified(inspect.Root(workspace))
	// An agent can write whatever is in the workspace, so nothing there vouches for a directory outside it.
	if repo.GitDir == "" || paths.Within(repo.GitDir, workspace) {
		return nil
	}
	return slices.Compact([]string{repo.GitDir, repo.CommonDir})
}
