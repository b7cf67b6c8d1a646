package sandbox

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vigil/vigil/internal/git/inspect"
	"github.com/vigil/vigil/internal/sys/paths"
)

var (
	devices    = strings.Fields(`/dev/null /dev/zero /dev/full /dev/random /dev/urandom /dev/tty /dev/ptmx /dev/pts`)
	systemTemp = strings.Fields(`/tmp /var/tmp /dev/shm`)
)

// rawMemory as a hole also splits /dev, and a split leaves out the disks,
// through which root could reach any file.
const rawMemory = "/dev/mem"

// candidate is a path that may become writable.
type candidate struct {
	resolvedPath
	kind kind
	make createAs
}

// kind is who wants a path written, which decides what may stand in its way.
type kind int

const (
	// named is by the user or the CLI.
	named kind = iota
	repository
	cache
	temp
)

type planner struct {
	Grant
	Ruleset
	// These are resolved. Programs is the directories on PATH.
	homes    []string
	programs []string
	store    string
	hidden   []string
	secluded []string

	candidates []candidate
	// agentWritable is what this or an earlier episode could write, so no link there is trusted.
	agentWritable []string
}

// Plan works out the rules for a grant. It writes nothing: the launcher makes what is missing.
func Plan(g Grant) (Ruleset, error) {
	s := Probe()
	if !s.Available {
		return Ruleset{}, errors.New("there is no sandbox: " + s.Why)
	}
	p := &planner{Grant: g, Ruleset: Ruleset{rules: rules{ABI: s.ABI, AbstractSockets: g.AbstractSockets}}}
	p.workspace, p.state = resolve(g.Workspace).path, resolve(g.State).path
	if err := p.checkPaths(); err != nil {
		return Ruleset{}, err
	}
	p.findCandidates()
	if err := p.hide(); err != nil {
		return Ruleset{}, err
	}
	if err := p.allowOwn(); err != nil {
		return Ruleset{}, err
	}
	p.allowReading()
	p.allowWriting()
	return p.Ruleset, nil
}

func (p *planner) checkPaths() error {
	for _, path := range slices.Concat([]string{p.Workspace, p.State}, p.Own, p.User.Writable, p.User.Readable) {
		if !filepath.IsAbs(path) {
			return fmt.Errorf("the sandbox needs absolute paths, and %q is not one", path)
		}
	}
	inPrivateState := within(p.workspace, p.state) && !p.isWork(p.workspace)
	if p.workspace == "" || p.state == "" || within(p.state, p.workspace) || inPrivateState {
		return fmt.Errorf("the sandbox cannot keep the workspace %s apart from vigil's state in %s; set VIGIL_HOME to a directory of its own", p.Workspace, p.State)
	}
	return nil
}

// isWork reports whether path is in the part of the state that agents may be given.
func (p *planner) isWork(path string) bool {
	work := filepath.Join(p.state, "work")
	return path != work && within(path, work)
}

// findCandidates finds all that might be written, before anything is granted.
func (p *planner) findCandidates() {
	p.homes = []string{resolve(p.Env["HOME"]).path, resolve(p.Operator["HOME"]).path}
	for _, dir := range filepath.SplitList(p.Env["PATH"]) {
		p.programs = append(p.programs, resolve(dir).path)
	}
	if root := inspect.Root(p.workspace); p.Repository == "" || root == resolve(p.Repository).path {
		p.store = inspect.Verified(root).CommonDir
	}
	for _, path := range p.Secluded {
		p.secluded = append(p.secluded, resolve(path).path)
	}
	p.readOnly = append([]string{p.state}, p.secluded...)
	p.agentWritable = []string{p.state, p.workspace, p.store}
	if !p.WriteWorkspace {
		p.readOnly = append(p.readOnly, p.workspace, p.store)
	} else if !within(p.store, p.workspace) {
		p.addCandidate(candidate{resolvedPath: resolvedPath{path: p.store}, kind: repository})
	}
	for _, path := range slices.Concat(p.User.Writable, p.CLI) {
		p.addCandidate(candidate{resolvedPath: resolve(path), kind: named, make: createAsFor(path)})
	}
	for _, path := range systemTemp {
		p.addCandidate(candidate{resolvedPath: resolve(path), kind: temp})
	}
	var goEnv map[string]string
	if file := resolve(goEnvFile(p.Env)); p.trusts(file) && !withinAny(file.path, p.agentWritable) {
		goEnv = readGoEnv(file.path)
	}
	for _, w := range caches(p.Env, goEnv) {
		p.addCandidate(w)
	}
}

func createAsFor(path string) createAs {
	if strings.Contains(strings.TrimLeft(filepath.Base(path), "."), ".") || within(path, "/dev") {
		return makeNothing
	}
	return makeDirectory
}

// addCandidate drops what is too wide to give unasked.
func (p *planner) addCandidate(w candidate) {
	tooWide := append([]string{p.state}, p.homes...)
	switch w.kind {
	case temp:
		tooWide = append(tooWide, p.workspace)
	case cache:
		tooWide = slices.Concat(tooWide, p.readOnly, p.programs)
	}
	if w.path != "" && (w.kind == named || !holdsAny(w.path, tooWide)) {
		p.candidates = append(p.candidates, w)
		p.agentWritable = append(p.agentWritable, w.path)
	}
}

func (p *planner) trusts(r resolvedPath) bool {
	return r.path != "" && !slices.ContainsFunc(r.links, func(link string) bool {
		// No episode can add an entry to a directory above the state.
		dir := filepath.Dir(link)
		return withinAny(dir, p.agentWritable) && !within(filepath.Dir(p.state), dir)
	})
}

// trusted resolves the paths that no agent can have redirected.
func (p *planner) trusted(paths []string) (resolved []string) {
	for _, path := range paths {
		if r := resolve(path); p.trusts(r) {
			resolved = append(resolved, r.path)
		}
	}
	return resolved
}

func (p *planner) hide() error {
	readable := p.trusted(p.User.Readable)
	p.hideAll(slices.Concat(credentials(p.Env), credentials(p.Operator)), readable)
	p.hideAll(p.Logins, slices.Concat(readable, p.trusted(p.CLI), p.trusted(p.Links)))
	slices.Sort(p.hidden)
	p.hidden = slices.Compact(p.hidden)
	for _, path := range p.hidden {
		if within(path, p.workspace) {
			return fmt.Errorf("the workspace holds credentials, in %s, and the sandbox cannot hide them there; move them out, or add that path to [sandbox] readable in your config file", path)
		}
	}
	return nil
}

func (p *planner) hideAll(secrets, allowed []string) {
	for _, secret := range slices.Compact(slices.Sorted(slices.Values(secrets))) {
		if withinAny(resolve(secret).path, allowed) {
			continue
		}
		for _, path := range withLinks(secret, linkDepth) {
			target := resolve(path).path
			if target == "" || withinAny(target, allowed) || withinAny(target, public) || holdsAny(target, p.homes) {
				continue
			}
			cannotBeCreated := !p.unrestricted() && !withinAny(target, p.agentWritable)
			// A hole for what is not there would only get in the way of writing around it.
			if paths.Exists(target) || cannotBeCreated {
				p.hidden = append(p.hidden, target)
			}
		}
	}
}

func (p *planner) unrestricted() bool { return p.Unrestricted && p.WriteWorkspace }

// allow adds an area, with those of holes that lie inside it.
func (p *planner) allow(path string, a area, holes ...[]string) {
	a.Path = rawPath(path)
	for _, hole := range slices.Concat(holes...) {
		if hole != path && within(hole, path) {
			a.Holes = append(a.Holes, rawPath(hole))
		}
	}
	p.rules.Areas = append(p.rules.Areas, a)
}

func (p *planner) allowOwn() error {
	for _, path := range p.Own {
		r := resolve(path)
		if !p.isWork(r.path) || holdsAny(p.state, r.links) {
			return fmt.Errorf("%s is not a plain directory under %s, so the sandbox will not open it; remove any link there", path, filepath.Join(p.state, "work"))
		}
		p.allow(r.path, area{Read: true, Write: true, Make: makeDirectory}, p.readOnly)
	}
	return nil
}

func (p *planner) allowReading() {
	never := append([]string{p.state, rawMemory}, p.secluded...)
	p.allow("/", area{Read: true}, never, p.hidden)
	p.allow(p.workspace, area{Read: true, Write: p.WriteWorkspace})
	if original := resolve(p.Original).path; p.isWork(original) {
		p.allow(original, area{Read: true}, never)
	}
	for _, path := range p.trusted(p.User.Readable) {
		if !withinAny(path, never) {
			p.allow(path, area{Read: true}, never)
		}
	}
}

func (p *planner) allowWriting() {
	if p.unrestricted() {
		p.allow("/", area{Write: true}, p.readOnly, []string{rawMemory})
	}
	for _, path := range devices {
		p.allow(resolve(path).path, area{Read: true, Write: true})
	}
	byUser := p.trusted(p.User.Writable)
	for _, w := range p.candidates {
		if p.trusts(w.resolvedPath) && !withinAny(w.path, p.readOnly) && (!withinAny(w.path, p.hidden) || slices.Contains(byUser, w.path)) {
			p.allow(w.path, area{Read: true, Write: true, Make: w.make}, p.readOnly, p.hidden, []string{rawMemory})
		}
	}
}
