package codex

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vigil/vigil/adapters"
	"github.com/vigil/vigil/adapters/internal/reach"
	"github.com/vigil/vigil/internal/git/inspect"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/sys/paths"
)

// confine sets up Codex's sandbox. Read access keeps it even when unconfined:
// nothing else stops the shell, which is Codex's only way to read, from writing.
func (p *plan) confine() {
	mayWrite := p.req.Access >= adapters.Shell
	// It cannot start inside vigil's, which then does its job.
	if p.req.Sandboxed || (mayWrite && p.req.Unconfined) {
		p.config.Permissions = ":danger-full-access"
		return
	}
	paths := map[string]string{":root": "read"}
	if mayWrite {
		for _, dir := range p.writableDirs() {
			paths[dir] = "write"
			// These mount points stay if Codex ends while a command is running.
			for _, name := range []string{".agents", ".aws", ".codex", ".git"} {
				p.LeftoverDirs = append(p.LeftoverDirs, filepath.Join(dir, name))
			}
		}
		p.disableGoVCSStamp()
	}
	if p.req.OnWindows() {
		// This one needs no administrator to set it up. It limits writes, and cannot hide a file.
		p.config.Windows = &windowsConfig{Sandbox: "unelevated"}
	} else {
		p.hideSecrets(paths)
	}
	p.config.Permissions = ownName
	p.config.Profiles = map[string]profile{ownName: {Filesystem: paths, Network: toggle{mayWrite}}}
}

func (p *plan) hideSecrets(paths map[string]string) {
	for _, dir := range p.req.Private {
		paths[resolve(dir)] = "deny"
	}
	if login, ok := p.account.find(loginFile); ok {
		paths[resolve(login)] = "deny"
		if p.account.login().payer() == settings.Subscription {
			paths[filepath.Join(resolve(p.req.Home), homeName, loginFile)] = "deny"
		}
	}
}

// writableDirs lists only directories that exist and that a command cannot swap
// for a link: Codex resolves each one again for every command, and would open
// the link's target. That is also why .agents, .aws and .codex are not listed,
// although Codex then keeps empty ones in the workspace while a command runs.
func (p *plan) writableDirs() []string {
	runCaches := filepath.Join(p.req.Home, "caches")
	p.Files = append(p.Files, adapters.File{Path: runCaches, Dir: true})
	open := []string{p.req.Workspace, p.req.Temp, runCaches}
	// Codex makes a writable directory's .git read-only unless it is listed too.
	wanted := append(reach.WorkDirs(p.req), filepath.Join(p.req.Workspace, ".git"))
	slices.Sort(wanted)
	var linked []string
	for _, dir := range wanted {
		if info, err := os.Stat(dir); err != nil || !info.IsDir() {
			continue
		}
		switch {
		case !anyHolds(open, dir) && !anyHolds(linked, dir):
			// Any link on the way to it is the user's own.
			open, linked = append(open, resolve(dir)), append(linked, dir)
		case resolve(dir) == dir:
			// Listing every level makes each a mount point, which cannot be renamed.
			for ; !slices.Contains(open, dir); dir = filepath.Dir(dir) {
				open = append(open, dir)
			}
		}
	}
	p.moveClosedCaches(open, runCaches)
	return open
}

// moveClosedCaches gives the run a substitute for each everyday cache that the
// sandbox leaves closed, most often because the account has none yet.
func (p *plan) moveClosedCaches(open []string, runCaches string) {
	env := p.req.Env
	goPath, _, _ := strings.Cut(cmp.Or(env["GOPATH"], filepath.Join(env["HOME"], "go")), string(filepath.ListSeparator))
	for variable, dir := range map[string]string{
		"XDG_CACHE_HOME":   cmp.Or(env["XDG_CACHE_HOME"], filepath.Join(env["HOME"], ".cache")),
		"npm_config_cache": cmp.Or(env["npm_config_cache"], env["NPM_CONFIG_CACHE"], filepath.Join(env["HOME"], ".npm")),
		"GOPATH":           filepath.Join(goPath, "pkg"),
		"GOCACHE":          env["GOCACHE"],
		"GOMODCACHE":       env["GOMODCACHE"],
	} {
		if filepath.IsAbs(dir) && !anyHolds(open, resolve(dir)) {
			p.config.Shell.Set[variable] = filepath.Join(runCaches, strings.ToLower(variable))
		}
	}
}

// disableGoVCSStamp keeps Go from taking the empty .git that the sandbox mounts in a
// workspace outside git for a broken repository, and refusing to build.
func (p *plan) disableGoVCSStamp() {
	if _, err := os.Stat(filepath.Join(inspect.Root(p.req.Workspace), ".git", "HEAD")); errors.Is(err, fs.ErrNotExist) {
		p.config.Shell.Set["GOFLAGS"] = strings.TrimSpace(p.req.Env["GOFLAGS"] + " -buildvcs=false")
	}
}

func (p *plan) denyRemoteWrites() {
	const rule = `prefix_rule(pattern=["%s"], decision="forbidden", justification="Writing to a remote is for the operator to do.")` + "\n"
	var rules []byte
	for _, command := range reach.DeniedCommands(p.req) {
		rules = fmt.Appendf(rules, rule, strings.ReplaceAll(command, " ", `", "`))
	}
	if len(rules) > 0 {
		p.addFile(filepath.Join("rules", "default.rules"), rules)
	}
}

// resolve follows the links in a path, if it exists.
func resolve(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return filepath.Clean(path)
}

func anyHolds(dirs []string, path string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return paths.Within(path, dir) })
}
