package sandbox

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vigil/vigil/internal/git/inspect"
	"github.com/vigil/vigil/internal/sys/paths"
	"github.com/vigil/vigil/internal/text/match"
)

// findTools lists what the process's programs and variables lead to. A readOnly one needs opening only if it is in a home.
func (p *planner) findTools() []place {
	env := p.toolEnv()
	r := reach{planner: p, seen: map[string]bool{}, shared: slices.Concat(p.places.pathsOf(home, private), p.homes)}
	for _, dir := range append(baseDirsOf(env).all(), below(env["HOME"], ".local")) {
		r.shared = append(r.shared, resolve(dir).path)
	}
	for _, path := range p.Programs {
		r.program(path, 0)
		// An agent that is a script may have other files beside it.
		if file := resolve(path).path; paths.Exists(file) && !isDir(file) {
			r.open(filepath.Dir(file), readOnly)
		}
	}
	for _, named := range pathInCommand().FindAllStringSubmatch(strings.Join(p.Commands, "\n"), -1) {
		info, err := os.Stat(named[1])
		if err == nil && info.Mode().IsRegular() && p.places.at(resolve(named[1]).path).use == private && (info.Mode()&0o100 != 0 || scriptName().MatchString(named[1])) {
			r.open(named[1], readOnly)
		}
	}
	// Only the agent itself may come from the checkout behind a clone.
	r.checkout = resolve(p.Checkout).path
	for _, dir := range filepath.SplitList(env["PATH"]) {
		r.searchDir(dir)
	}
	for _, name := range slices.Sorted(maps.Keys(env)) {
		for _, path := range filepath.SplitList(env[name]) {
			r.variable(name, path)
		}
	}
	return append(r.found, knownTools(env)...)
}

var (
	pathInCommand = match.Regexp(`(?:^|[\s"'=])(/[^\s"';|&<>()]+)`)
	scriptName    = match.Regexp(`\.(sh|bash|py|[cm]?js|rb|pl)$`)
)

// reach follows an environment into the home.
type reach struct {
	*planner
	// shared is the directories that hold many programs' files, so that no one program opens them.
	shared   []string
	checkout string
	seen     map[string]bool
	found    []place
}

func (r *reach) open(path string, u use) {
	if p := placeOf(path, u); !slices.Contains(r.shared, p.path) && !within(p.path, r.checkout) {
		r.found = append(r.found, p)
	}
}

var (
	cacheVariable = match.Regexp(`(?i)CACHE(_DIR|_FOLDER|PREFIX)?$|STORE_DIR$|^(CCACHE|SCCACHE|DENO)_DIR$|^NUGET_PACKAGES$`)
	homeVariable  = match.Regexp(`_HOME$|_FOLDER$|^PLAYWRIGHT_BROWSERS_PATH$`)
	// These name places that are opened in part or not at all.
	skippedVariable = match.Regexp(`^(HOME|PATH|TMPDIR|TE?MP|(OLD)?PWD|XDG_\w+|GOPATH|GOENV)$`)
)

func (r *reach) variable(name, path string) {
	switch {
	case !filepath.IsAbs(path) || skippedVariable().MatchString(name):
	case cacheVariable().MatchString(name):
		r.open(path, cache)
	case homeVariable().MatchString(name) && isDir(path):
		r.open(path, tool)
	default:
		r.program(path, 0)
		if name == "VIRTUAL_ENV" {
			r.searchDir(filepath.Join(path, "bin"))
		}
	}
}

var systemPrograms = strings.Fields(`/usr/bin /usr/sbin /bin /sbin`)

// searchDir opens a directory of programs, and what each of them leads to.
func (r *reach) searchDir(dir string) {
	found := resolve(dir)
	if r.seen[found.path] || !r.trusts(found) || withinAny(found.path, r.agentWritable) || slices.Contains(systemPrograms, found.path) {
		return
	}
	r.seen[found.path] = true
	r.open(dir, readOnly)
	isInstalled := r.openInstallation(found.path)
	entries, _ := os.ReadDir(dir) // Nobody can search what cannot be listed.
	for _, entry := range entries {
		// An installation's own scripts run on what it has.
		if entry.Type() == fs.ModeSymlink || (entry.Type().IsRegular() && !isInstalled) {
			r.program(filepath.Join(dir, entry.Name()), 0)
		}
	}
}

func isProgramDir(dir string) bool {
	return slices.Contains([]string{"bin", "sbin", "shims", "condabin"}, filepath.Base(dir))
}

// installationSigns are found beside the programs of something that is installed, and not beside those of a tool that only keeps its login there.
var installationSigns = strings.Fields(`lib lib64 libexec versions installs toolchains pyvenv.cfg VERSION packages`)

// openInstallation opens the package or prefix that a directory belongs to, and reports whether there is one.
func (r *reach) openInstallation(dir string) bool {
	if modules, _, found := strings.Cut(dir+"/", "/node_modules/"); found {
		r.open(modules+"/node_modules", readOnly)
		return true
	}
	prefix := filepath.Dir(dir)
	if !isProgramDir(dir) || slices.Contains(r.shared, prefix) {
		return false
	}
	if slices.ContainsFunc(installationSigns, func(sign string) bool { return paths.Exists(filepath.Join(prefix, sign)) }) {
		r.open(prefix, readOnly)
		return true
	}
	return false
}

// program opens a file, what is installed with it, and the interpreter that it names.
func (r *reach) program(path string, depth int) {
	const deepest = 3
	file := resolve(path)
	if depth > deepest || !r.trusts(file) || withinAny(file.path, r.agentWritable) || !paths.Exists(file.path) {
		return
	}
	r.open(path, readOnly)
	if isDir(file.path) {
		return
	}
	// A link may lead through several installations, as from a virtualenv to its Python.
	for _, step := range append(slices.Clone(file.links), file.path) {
		dir := filepath.Dir(step)
		if r.seen[dir] || r.places.at(dir).use == system {
			continue
		}
		switch isOwnDir := step == file.path && (len(file.links) > 0 || depth > 0) && strings.Contains(dir, "/."); {
		case r.openInstallation(dir):
			if isProgramDir(dir) {
				r.searchDir(dir)
			}
		case isOwnDir:
			r.open(dir, readOnly)
		}
	}
	if r.places.at(file.path).use == system {
		return
	}
	for _, next := range r.runsOf(file.path) {
		if !r.seen[next] {
			r.seen[next] = true
			r.program(next, depth+1)
		}
	}
}

var execLine = match.Regexp(`(?m)^\s*(?:\w+=\S*\s+)*exec\s.*`)

// runsOf lists what a script hands over to: its interpreter, and for a wrapper the files on its exec line.
func (r *reach) runsOf(path string) (next []string) {
	const longestWrapper = 2 << 10
	script, isScript := strings.CutPrefix(string(inspect.ReadStart(path, false, longestWrapper)), "#!")
	if words := strings.Fields(script); isScript && len(words) > 0 {
		next = words[:1]
		wrapped := strings.NewReplacer("$HOME/", r.Env["HOME"]+"/", "${HOME}/", r.Env["HOME"]+"/", "~/", r.Env["HOME"]+"/").Replace(execLine().FindString(script))
		for _, named := range pathInCommand().FindAllStringSubmatch(wrapped, -1) {
			if !isDir(named[1]) {
				next = append(next, named[1])
			}
		}
	}
	return next
}
