package sandbox

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/vigil/vigil/internal/git/inspect"
	"github.com/vigil/vigil/internal/sys/paths"
)

var systemTemp = strings.Fields(`/tmp /var/tmp /dev/shm`)

// SystemTemps lists the directories that anyone can write.
func SystemTemps() []string { return slices.Clone(systemTemp) }

type planner struct {
	Grant
	Ruleset
	// These are resolved. Top is the root of the checkout, and store its git directory.
	homes, credentials []string
	top, store         string
	// agentWritable is what this or an earlier episode could write, so no link there is trusted.
	agentWritable []string
	// ways is all that was asked for. The links that lead to one are kept even if it needs no place of its own.
	ways []place
	// theirSockets is the user's, in places where the run's own are open.
	theirSockets []string
}

// Plan works out the rules for a grant. It writes nothing: the launcher makes what is missing.
func Plan(g Grant) (Ruleset, error) {
	s := Probe()
	if !s.Available {
		return Ruleset{}, errors.New("there is no sandbox: " + s.Why)
	}
	g.View = g.View && !g.Unrestricted
	p := &planner{Grant: g, Ruleset: Ruleset{
		rules: rules{ABI: s.ABI, AbstractSockets: g.AbstractSockets, OpenSockets: g.Unrestricted}, places: places{}, home: g.Home,
	}}
	p.Variables = map[string]string{}
	p.workspace, p.state = resolve(g.Workspace).path, resolve(g.State).path
	if err := p.checkPaths(); err != nil {
		return Ruleset{}, err
	}
	p.findRoots()
	if err := p.findCredentials(); err != nil {
		return Ruleset{}, err
	}
	// Of two uses of one path, the later stands.
	p.closeHomes()
	p.openTemp()
	p.openTools()
	p.closeSecrets()
	p.openNamed()
	p.openOwn()
	p.openWorkspace()
	p.openSockets()
	switch {
	case p.View:
		p.replaceCheckout()
		p.planView()
	case !p.Unrestricted:
		p.planStandIn()
	}
	p.pinPnpmStore()
	p.planAreas()
	return p.Ruleset, nil
}

func (p *planner) checkPaths() error {
	own := slices.Concat(p.Own, []string{p.Temp, p.Home.Dir, p.Home.Caches})
	for _, path := range slices.Concat([]string{p.Workspace, p.State}, own, p.User.Writable, p.User.Readable, p.User.Sockets) {
		if !filepath.IsAbs(path) {
			return fmt.Errorf("the sandbox needs absolute paths, and %q is not one", path)
		}
	}
	inPrivateState := within(p.workspace, p.state) && !p.isWork(p.workspace)
	if p.workspace == "" || p.state == "" || within(p.state, p.workspace) || inPrivateState {
		return fmt.Errorf("the sandbox cannot keep the workspace %s apart from vigil's state in %s; set VIGIL_HOME to a directory of its own", p.Workspace, p.State)
	}
	for _, path := range own {
		if r := resolve(path); !p.isWork(r.path) || holdsAny(p.state, r.links) {
			return fmt.Errorf("%s is not a plain directory under %s, so the sandbox will not open it; remove any link there", path, filepath.Join(p.state, "work"))
		}
	}
	return nil
}

// isWork reports whether path is in the part of the state that agents may be given.
func (p *planner) isWork(path string) bool {
	work := filepath.Join(p.state, "work")
	return path != work && within(path, work)
}

func (p *planner) findRoots() {
	for _, dir := range []string{p.Env["HOME"], p.Operator["HOME"]} {
		// An account with no home of its own, as a service may be, has nothing there to close.
		if dir := resolve(dir).path; dir != "/" && isDir(dir) {
			p.homes = append(p.homes, dir)
		}
	}
	p.top = p.workspace
	if root := inspect.Root(p.workspace); p.Repository == "" || root == resolve(p.Repository).path {
		p.store = inspect.Verified(root).CommonDir
		// A home that is itself a checkout is still the account's.
		if !holdsAny(root, p.homes) {
			p.top = root
		}
	}
	for _, path := range p.Secluded {
		p.secluded = append(p.secluded, resolve(path).path)
	}
	p.readOnly = append([]string{p.state}, p.secluded...)
	if !p.WriteWorkspace || (p.View && p.DiscardWrites) {
		p.readOnly = append(p.readOnly, p.workspace, p.store)
	}
	p.agentWritable = []string{p.state, p.workspace, p.store}
	for _, path := range slices.Concat(p.User.Writable, p.sharedTemps(), inspect.InstallDirs(p.top, p.workspace)) {
		p.agentWritable = append(p.agentWritable, resolve(path).path)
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

// mayOpen reports a path that no agent can have redirected, and that is not closed whatever the user sets.
func (p *planner) mayOpen(r resolvedPath) bool {
	return p.trusts(r) && !within(r.path, p.state) && !withinAny(r.path, p.secluded)
}

// isOpenAnyway reports a path in the checkout or in a writable place. A layer over it would swallow writes that are meant to last.
func (p *planner) isOpenAnyway(path string) bool {
	return within(path, p.top) || withinAny(path, p.agentWritable)
}

func (p *planner) closeHomes() {
	if p.Unrestricted {
		return
	}
	for _, dir := range p.homes {
		p.places.put(placeOf(dir, home))
	}
	if own := placeOf(p.Env["HOME"], home); slices.Contains(p.homes, own.path) {
		p.places.put(own)
	}
	// Parts of a home may have been moved to another disk.
	for _, dir := range baseDirsOf(p.Env).all() {
		part := placeOf(dir, home)
		if p.mayOpen(part.resolvedPath) && isDir(part.path) && !withinAny(part.path, slices.Concat(p.homes, p.agentWritable)) && !holdsAny(part.path, p.homes) {
			p.places.put(part)
		}
	}
	for _, dir := range []string{p.Checkout, p.Operator["XDG_RUNTIME_DIR"], "/run/user"} {
		if shut := placeOf(dir, closed); paths.Exists(shut.path) && !holdsAny(shut.path, p.homes) && !slices.Contains(systemTemp, shut.path) {
			p.places.put(shut)
		}
	}
}

// sharedTemps lists the system's temporary directories that the process shares with the user.
func (p *planner) sharedTemps() []string {
	if p.View {
		return nil
	}
	return slices.DeleteFunc(SystemTemps(), func(dir string) bool {
		return holdsAny(resolve(dir).path, slices.Concat([]string{p.state, p.workspace}, p.homes))
	})
}

func (p *planner) openTemp() {
	for _, dir := range p.sharedTemps() {
		p.places.put(placeOf(dir, writable))
	}
	for i, dir := range systemTemp {
		if temp := placeOf(dir, private); p.View && isDir(temp.path) {
			temp.source, temp.connects = filepath.Join(p.Home.Dir, tempsDir, strconv.Itoa(i)), true
			p.places.put(temp)
		}
	}
}

// openTools opens what the environment leads to. None of it may open a home or a credential.
func (p *planner) openTools() {
	byUser := p.trusted(slices.Concat(p.User.Readable, p.User.Writable))
	for _, t := range p.findTools() {
		inHome := p.places.at(t.path).use != system
		tooWide := p.places[t.path].use.isEmptied() || holdsAny(t.path, p.homes) || (t.use == cache && holdsAny(t.path, p.readOnly))
		if !p.mayOpen(t.resolvedPath) || tooWide || withinAny(t.path, p.credentials) {
			continue
		}
		switch p.ways = append(p.ways, t); {
		case p.isOpenAnyway(t.path):
		case t.use == settingsFile && (!inHome || withinAny(t.path, byUser)):
		case t.use == readOnly && !inHome:
		case p.Unrestricted && t.use == cache:
			t.use = writable
			p.places.put(t)
		case p.Unrestricted:
		case t.use == readOnly && p.places[t.path].use == cache:
		case t.use == readOnly:
			t.use = tool
			p.places.put(t)
		default:
			p.places.put(t)
		}
	}
}

func (p *planner) closeSecrets() {
	for _, dir := range p.places.pathsOf(tool) {
		for _, secret := range secretsAtTop(dir) {
			if !withinAny(secret, p.trusted(p.User.Readable)) {
				p.places.put(placeOf(secret, closed))
			}
		}
	}
	for _, path := range slices.Concat(p.credentials, p.secluded, []string{p.state}) {
		p.places.put(placeOf(path, closed))
	}
}

// openNamed opens what the CLI and the user ask for by name.
func (p *planner) openNamed() {
	for _, path := range slices.Concat(p.CLIReads, p.User.Readable) {
		for _, each := range withLinks(path, linkDepth) {
			read := placeOf(each, tool)
			now := p.places.at(read.path).use
			if !p.mayOpen(read.resolvedPath) || withinAny(read.path, p.credentials) || (each != path && holdsAny(read.path, p.homes)) {
				continue
			}
			if p.ways = append(p.ways, read); (now.isEmptied() || now == settingsFile) && !p.isOpenAnyway(read.path) {
				p.places.put(read)
			}
		}
	}
	for _, path := range p.CLICredentials {
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			if read := placeOf(path, tool); p.mayOpen(read.resolvedPath) && !p.isOpenAnyway(read.path) {
				p.ways = append(p.ways, read)
				p.places.put(read)
			}
		}
	}
	// The user may open a part of a credential's directory.
	for _, path := range p.User.Readable {
		if read := placeOf(path, tool); p.mayOpen(read.resolvedPath) && withinAny(read.path, p.credentials) {
			p.places.put(read)
		}
	}
	for _, path := range p.User.Writable {
		write := placeOf(path, writable)
		if p.mayOpen(write.resolvedPath) && !withinAny(write.path, p.readOnly) {
			write.byUser = !holdsAny(write.path, slices.Concat(systemTemp, p.homes, []string{"/run/user"}))
			write.connects = write.byUser
			p.places.put(write)
			if !strings.Contains(strings.TrimLeft(filepath.Base(path), "."), ".") && !within(write.path, "/dev") {
				p.rules.Make = append(p.rules.Make, rawPath(write.path))
			}
		}
	}
	if self := placeOf(p.Self, readOnly); p.mayOpen(self.resolvedPath) && !withinAny(self.path, p.agentWritable) {
		p.places.put(self)
	}
}

func (p *planner) openWorkspace() {
	how := readOnly
	switch {
	case p.WriteWorkspace && p.View && p.DiscardWrites:
		how = scratch
	case p.WriteWorkspace:
		how = writable
	}
	if original := resolve(p.Original).path; p.isWork(original) || p.mayOpen(resolve(p.Original)) {
		p.places.put(placeOf(original, readOnly))
		if store := inspect.Verified(original).CommonDir; !within(store, original) {
			p.places.put(placeOf(store, readOnly))
		}
	}
	if p.top != p.workspace && p.places.at(p.top).use != writable {
		p.openMonorepo(how)
	}
	if !within(p.store, p.workspace) {
		store := placeOf(p.store, how)
		store.connects = true
		p.places.put(store)
	}
	workspace := placeOf(p.Workspace, how)
	workspace.connects = true
	p.places.put(workspace)
}

// replaceCheckout shows the clone where its checkout is, so that whatever has that path written in it, as an editable install has,
// finds the run's code. A checkout of which the user has opened a part stays as it is.
func (p *planner) replaceCheckout() {
	checkout := p.places[resolve(p.Checkout).path]
	if checkout.use != closed {
		return
	}
	isPartlyOpen := slices.ContainsFunc(p.places.sorted(), func(inner place) bool { return inner.path != checkout.path && within(inner.path, checkout.path) })
	if !isPartlyOpen {
		checkout.use, checkout.source = readOnly, p.top
		p.places.put(checkout)
	}
}

func (p *planner) openOwn() {
	if kept := placeOf(p.Kept, readOnly); p.Kept != "" && within(kept.path, p.state) {
		p.places.put(kept)
	}
	for _, dir := range append([]string{p.Temp}, p.Own...) {
		own := placeOf(dir, writable)
		own.connects = true
		p.places.put(own)
		p.rules.Make = append(p.rules.Make, rawPath(own.path))
	}
	// Programs put sockets in TMPDIR, and a socket's path is short.
	for i, dir := range append([]string{p.Temp}, p.ServiceTemps...) {
		short := placeOf(paths.ShortTemp(dir), socket)
		if p.View {
			short = placeOf(filepath.Join(systemTemp[0], fmt.Sprint(".vigil", i)), socket)
			short.source = dir
		}
		if dir == p.Temp {
			short.use, short.connects, p.Variables["TMPDIR"] = writable, true, short.path
		}
		p.places.put(short)
	}
}
