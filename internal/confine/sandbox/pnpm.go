package sandbox

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vigil/vigil/internal/git/inspect"
	"github.com/vigil/vigil/internal/sys/paths"
	"github.com/vigil/vigil/internal/text/match"
)

var storeSetting = match.Regexp(`(?m)^\s*store(?:-d|D)ir\s*[=:]\s*["']?([^"'\r\n]+)`)

// pnpmStore is where the user's pnpm keeps packages.
func pnpmStore(env map[string]string) string {
	xdg := baseDirsOf(env)
	store := cmp.Or(env["pnpm_config_store_dir"], env["npm_config_store_dir"], env["NPM_CONFIG_STORE_DIR"])
	for _, file := range []string{below(env["HOME"], ".npmrc"), below(xdg.config, "pnpm/rc"), below(xdg.config, "pnpm/config.yaml")} {
		if set := storeSetting().FindSubmatch(inspect.ReadStart(file, true, maxSettings)); set != nil && store == "" {
			store = strings.Replace(strings.TrimSpace(string(set[1])), "~/", env["HOME"]+"/", 1)
		}
	}
	return cmp.Or(store, below(cmp.Or(env["PNPM_HOME"], below(xdg.data, "pnpm")), "store"))
}

// pinPnpmStore names the store for a project that uses pnpm. When it cannot make a hard link from there, as across mounts,
// pnpm would otherwise start a new store in the project, and refuse the dependencies that are installed.
func (p *planner) pinPnpmStore() {
	store := pnpmStore(p.Env)
	usesPnpm := slices.ContainsFunc([]string{p.top, p.workspace}, func(dir string) bool {
		return paths.Exists(filepath.Join(dir, "pnpm-lock.yaml")) || paths.Exists(filepath.Join(dir, "pnpm-workspace.yaml"))
	})
	if !usesPnpm || p.Unrestricted || store == "" {
		return
	}
	if !p.View {
		store = filepath.Join(resolve(p.Home.Caches).path, layerKey(filepath.Clean(store)))
	}
	p.Variables["npm_config_store_dir"], p.Variables["pnpm_config_store_dir"] = store, store
}
