package sandbox

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vigil/vigil/internal/sys/paths"
	"github.com/vigil/vigil/internal/sys/proc"
)

// toolCaches is what one family of tools writes outside a project. A tool's
// whole home is never listed: it also holds programs and settings.
type toolCaches struct {
	// programs are those that show the family to be installed.
	programs    string
	dirs, files []string
}

// caches lists those that exist, and those to make for the tools that are installed.
func caches(env, goEnv map[string]string) []candidate {
	var candidates []candidate
	for _, family := range cachesByFamily(env, goEnv) {
		installed := slices.ContainsFunc(strings.Fields(family.programs), func(program string) bool {
			_, err := proc.LookPath(program, env["PATH"])
			return err == nil
		})
		for i, path := range slices.Concat(family.dirs, family.files) {
			if filepath.IsAbs(path) && (installed || paths.Exists(path)) {
				w := candidate{resolvedPath: resolve(path), kind: cache, make: makeDirectory}
				if i >= len(family.dirs) {
					w.make = makeFile
				}
				candidates = append(candidates, w)
			}
		}
	}
	return candidates
}

func cachesByFamily(env, goEnv map[string]string) []toolCaches {
	home := env["HOME"]
	if !paths.Exists(home) {
		home = ""
	}
	// at is the place that a variable names, or else the usual one.
	at := func(variable, dir, name string) string {
		return cmp.Or(env[variable], goEnv[variable], below(dir, name))
	}
	each := func(dir, names string) (paths []string) {
		for _, name := range strings.Fields(names) {
			paths = append(paths, below(dir, name))
		}
		return paths
	}
	xdg, data, state := at("XDG_CACHE_HOME", home, ".cache"), at("XDG_DATA_HOME", home, ".local/share"), at("XDG_STATE_HOME", home, ".local/state")
	goPath, _, _ := strings.Cut(at("GOPATH", home, "go"), string(filepath.ListSeparator))
	cargo := at("CARGO_HOME", home, ".cargo")
	return []toolCaches{
		{programs: "go", dirs: append(each(xdg, "golangci-lint staticcheck gopls goimports"),
			at("GOCACHE", xdg, "go-build"), at("GOMODCACHE", goPath, "pkg/mod"), below(goPath, "pkg/sumdb"), at("GOTMPDIR", "", ""), env["GOCOVERDIR"])},
		{programs: "node npm", dirs: append(each(xdg, "node-gyp typescript prisma Cypress puppeteer"),
			cmp.Or(env["npm_config_cache"], at("NPM_CONFIG_CACHE", home, ".npm")),
			at("COREPACK_HOME", xdg, "node/corepack"), at("PLAYWRIGHT_BROWSERS_PATH", xdg, "ms-playwright"))},
		{programs: "yarn corepack", dirs: []string{at("YARN_CACHE_FOLDER", xdg, "yarn"),
			cmp.Or(env["YARN_GLOBAL_FOLDER"], below(env["XDG_DATA_HOME"], "yarn/berry"), below(home, ".yarn/berry"))}},
		{programs: "pnpm corepack", dirs: []string{below(xdg, "pnpm"), below(state, "pnpm"),
			cmp.Or(env["npm_config_store_dir"], at("NPM_CONFIG_STORE_DIR", at("PNPM_HOME", data, "pnpm"), "store"))}},
		{programs: "bun", dirs: []string{at("BUN_INSTALL_CACHE_DIR", at("BUN_INSTALL", home, ".bun"), "install/cache")}},
		{programs: "deno", dirs: []string{at("DENO_DIR", xdg, "deno")}},
		{programs: "python3 python pip uv", dirs: append(each(xdg, "pip-tools black pylint"),
			at("PIP_CACHE_DIR", xdg, "pip"), at("UV_CACHE_DIR", xdg, "uv"), below(data, "virtualenv"), env["PYTHONPYCACHEPREFIX"])},
		{programs: "poetry", dirs: []string{at("POETRY_CACHE_DIR", xdg, "pypoetry")}},
		{programs: "pipenv", dirs: []string{at("PIPENV_CACHE_DIR", xdg, "pipenv")}},
		{programs: "pdm", dirs: []string{below(xdg, "pdm")}},
		{programs: "cargo", dirs: append(each(cargo, "registry git"), env["CARGO_TARGET_DIR"]), files: each(cargo, ".package-cache .package-cache-mutate")},
		{programs: "sccache", dirs: []string{below(xdg, "sccache")}},
		{programs: "ccache", dirs: []string{at("CCACHE_DIR", xdg, "ccache")}},
		{programs: "java", dirs: slices.Concat(each(home, ".m2/repository .m2/wrapper"),
			each(at("GRADLE_USER_HOME", home, ".gradle"), "caches wrapper daemon native jdks notifications workers .tmp"))},
		{programs: "sbt cs", dirs: append(each(home, ".ivy2/cache .sbt/boot"), below(xdg, "coursier"))},
		{programs: "dotnet", dirs: []string{at("NUGET_PACKAGES", home, ".nuget/packages"), below(data, "NuGet")}},
		{programs: "composer", dirs: []string{below(xdg, "composer")}},
		{programs: "bundle", dirs: []string{below(home, ".bundle/cache"), below(xdg, "gem")}},
		{programs: "mix", dirs: []string{below(at("HEX_HOME", home, ".hex"), "packages")}},
		{programs: "zig", dirs: []string{below(xdg, "zig")}},
		{programs: "bazel bazelisk", dirs: each(xdg, "bazel bazelisk")},
	}
}

// goEnvFile is where "go env -w" writes.
func goEnvFile(env map[string]string) string {
	return cmp.Or(env["GOENV"], below(cmp.Or(env["XDG_CONFIG_HOME"], below(env["HOME"], ".config")), "go/env"))
}

func readGoEnv(path string) map[string]string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	content, _ := os.ReadFile(path) // Go, too, does without a file that it cannot read
	values := map[string]string{}
	for line := range strings.Lines(string(content)) {
		if name, value, ok := strings.Cut(strings.TrimSpace(line), "="); ok && strings.HasPrefix(name, "GO") {
			values[name] = value
		}
	}
	return values
}
