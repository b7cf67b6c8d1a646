package checkpoint

import (
	"slices"
	"strings"

	"github.com/vigil/vigil/internal/text/match"
)

// purpose is what an ignored file or directory is for. Only an ordinary one is known file by file.
type purpose uint8

// These values are stored in inventories.
const (
	ordinary purpose = iota
	// cache holds what a tool can make again.
	cache
	// dependencies holds other people's code, which a package manager put there.
	dependencies
	// crowded is an ordinary directory with too many files to list.
	crowded
)

// alwaysIgnored are left out wherever they are, unless tracked. Names that could also be source, such as build, are not here.
var alwaysIgnored = map[string]purpose{
	"node_modules": dependencies, ".venv": dependencies, ".tox": dependencies, ".nox": dependencies, ".eggs": dependencies,
	".pnpm-store": dependencies, ".terraform": dependencies,
	"__pycache__": cache, ".pytest_cache": cache, ".mypy_cache": cache, ".ruff_cache": cache, ".hypothesis": cache,
	".pytype": cache, ".pyre": cache, ".ipynb_checkpoints": cache, ".coverage": cache, ".eslintcache": cache, ".nyc_output": cache,
	".parcel-cache": cache, ".turbo": cache, ".next": cache, ".nuxt": cache, ".svelte-kit": cache, ".sass-cache": cache,
	".gradle": cache, ".dart_tool": cache, ".stack-work": cache, ".zig-cache": cache, ".DS_Store": cache, "Thumbs.db": cache,
}

// whenIgnored are directories that have a purpose only if the project ignores them.
var whenIgnored = map[string]purpose{
	"vendor": dependencies, "bower_components": dependencies, "Pods": dependencies, "__pypackages__": dependencies,
	".yarn": dependencies, ".pixi": dependencies, ".bundle": dependencies, ".direnv": dependencies,
	".cache": cache, ".vite": cache, ".vite-temp": cache, ".ccache": cache,
}

// purposeOf judges an ignored entry by its name. holds reports whether a directory has a certain entry, and is nil for a file.
func purposeOf(name string, holds func(name string) bool) purpose {
	switch {
	case alwaysIgnored[name] != ordinary || holds == nil:
		return alwaysIgnored[name]
	case holds("pyvenv.cfg") || holds("conda-meta"):
		return dependencies
	case name == "target" && holds("CACHEDIR.TAG"):
		return cache
	}
	return whenIgnored[name]
}

// mayBeSource reports a directory that has a cache's or a dependency directory's name, but no sign of a tool having made it.
func mayBeSource(name string, children []string) bool {
	madeByTool := slices.ContainsFunc([]string{"modules.txt", "autoload.php", "bundle"}, func(sign string) bool { return slices.Contains(children, sign) })
	return name == ".cache" || (name == "vendor" && !madeByTool)
}

// isOurs reports a name that vigil itself puts in a workspace.
func isOurs(name string) bool { return name == restoreTemp || strings.HasPrefix(name, asidePrefix) }

// buildOutput matches what a build or a test run has most likely made. It is kept like any other ignored file,
// but comes last in lists, and does not keep a run from being removed.
var buildOutput = match.Regexp(`(^|/)(dist|build|out|target|bin|obj|coverage|htmlcov|logs?|tmp|test-results|\.cache|[^/]*\.egg-info)/` +
	`|\.(o|a|so|exe|class|pyc|log|out|map|tsbuildinfo)$`)
