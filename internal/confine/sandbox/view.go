package sandbox

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Home.Dir has a directory for each layer, and these.
const (
	tempsDir = ".tmp"
	// stageDir is where the launcher mounts its own notes.
	stageDir = ".stage"
	// scratchDir, inside a layer, has the places whose writes last for one process.
	scratchDir = "scratch"
	// Each place in a layer has these two.
	upperDir, workDir = "upper", "work"
)

// view is the mounts that give a process its own picture of the file system, outermost first.
type view struct {
	Dir    rawPath `json:"dir"`
	Mounts []mount `json:"mounts"`
	// Clear lists the directories in Dir to empty first.
	Clear   []rawPath `json:"clear,omitempty"`
	Durable bool      `json:"durable,omitempty"`
}

type mountKind string

const (
	// asHome is layers over nothing but the ways to the mounts inside it, and asLayers is layers over the source.
	asHome   mountKind = "home"
	asLayers mountKind = "layers"
	// asEmpty covers a directory or a file.
	asEmpty    mountKind = "empty"
	asReadOnly mountKind = "read-only"
	asWritable mountKind = "writable"
	// asSettings is a copy of the source without its tokens.
	asSettings mountKind = "settings"
	// asLink is no mount, but a symbolic link to Source.
	asLink mountKind = "link"
)

type mount struct {
	Path   rawPath   `json:"path"`
	Kind   mountKind `json:"kind"`
	Source rawPath   `json:"source,omitempty"`
	// Layers are in the view's Dir, lowest first. The last is written.
	Layers []rawPath `json:"layers,omitempty"`
	// In is the emptied directory that holds Path, where the way to it has to be made.
	In rawPath `json:"in,omitempty"`
}

// layerKey names a place's directory in a layer.
func layerKey(path string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(path)))[:12] }

func (h Home) top() string { return h.Layers[len(h.Layers)-1] }

func (r Ruleset) scratchLayer(path string) string {
	return filepath.Join(r.home.Dir, r.home.top(), scratchDir, layerKey(path))
}

func (p *planner) planView() {
	v := &view{Dir: rawPath(resolve(p.Home.Dir).path), Durable: p.Home.Durable, Clear: []rawPath{rawPath(filepath.Join(p.Home.top(), scratchDir))}}
	if p.Home.Fresh {
		v.Clear = []rawPath{rawPath(p.Home.top())}
	}
	p.dropNeedless()
	links := map[string]bool{}
	for _, place := range p.places.sorted() {
		if place.use == private {
			p.rules.Make = append(p.rules.Make, rawPath(place.source))
		}
		if m, needed := p.mountFor(place); needed {
			v.Mounts = append(v.Mounts, m)
		}
	}
	for _, place := range append(p.places.sorted(), p.ways...) {
		for _, link := range place.links {
			links[link] = links[link] || place.use != closed
		}
	}
	for link, wanted := range links {
		if target, err := os.Readlink(link); wanted && err == nil && p.places.at(link).use.isEmptied() {
			v.Mounts = append(v.Mounts, mount{Path: rawPath(link), Kind: asLink, Source: rawPath(target), In: rawPath(p.places.at(link).path)})
		}
	}
	slices.SortFunc(v.Mounts, func(a, b mount) int { return cmp.Compare(a.Path, b.Path) })
	p.rules.View, p.rules.Make = v, append(p.rules.Make, v.Dir+"/"+stageDir)
}

// dropNeedless removes the places that would change nothing, so that each one left that is emptied has a mount.
func (p *planner) dropNeedless() {
	for _, place := range p.places.sorted() {
		outer := p.places.above(place.path).use
		switch absent := place.missing; {
		case place.use == cache && outer == system && absent:
			// A variable has put it outside the home, and a layer needs something to go over.
			p.rules.Make = append(p.rules.Make, rawPath(place.path))
		case absent && (place.use == tool || place.use == cache || place.use == closed), place.use == closed && outer.isEmptied() && place.path != p.state:
			delete(p.places, place.path)
		}
	}
}

func (p *planner) mountFor(place place) (m mount, needed bool) {
	outer := p.places.above(place.path)
	m = mount{Path: rawPath(place.path), Source: rawPath(cmp.Or(place.source, place.path))}
	if outer.use.isEmptied() || (place.source != "" && place.use != private) {
		m.In = rawPath(cmp.Or(outer.path, "/"))
	}
	switch place.use {
	case system:
	case closed:
		m.Kind = asEmpty
	case settingsFile:
		m.Kind = asSettings
	case private:
		m.Kind = asWritable
	case writable:
		m.Kind = asWritable
		return m, m.In != "" || (outer.use != system && outer.use != writable)
	case readOnly:
		m.Kind = asReadOnly
	case socket:
		m.Kind = asReadOnly
		return m, m.In != "" || outer.use.isLayered()
	case scratch:
		m.Kind, m.Layers = asLayers, []rawPath{rawPath(filepath.Join(p.Home.top(), scratchDir, layerKey(place.path)))}
	case home, tool, cache:
		if m.Kind = asLayers; place.use == home {
			m.Kind = asHome
		}
		for _, layer := range p.Home.Layers {
			m.Layers = append(m.Layers, rawPath(filepath.Join(layer, layerKey(place.path))))
		}
		return m, place.use == home || (outer.use != tool && outer.use != cache)
	}
	return m, m.Kind != ""
}

// WorkspaceLayer is the directory that has what a process with DiscardWrites wrote in the workspace, as an overlay
// file system keeps it. It is empty if the process wrote the workspace itself, or could not write it.
func (r Ruleset) WorkspaceLayer() string { return r.upperOf(r.workspace) }

// OuterLayer is the same for the rest of a checkout of which the workspace is a part, whose top it gives too.
func (r Ruleset) OuterLayer() (upper, top string) {
	top = r.places.above(r.workspace).path
	return r.upperOf(top), top
}

func (r Ruleset) upperOf(path string) string {
	if r.places[path].use != scratch {
		return ""
	}
	return filepath.Join(r.scratchLayer(path), upperDir)
}

// HomeChanged reports whether processes with this Ruleset's Home have left anything there, or in their /tmp.
func (r Ruleset) HomeChanged() bool {
	if r.rules.StandIn != nil {
		return r.rules.StandIn.changed()
	}
	for _, place := range r.places {
		switch {
		case r.rules.View == nil:
		case place.use == private && holdsFiles(place.source, place.path):
			return true
		case (place.use == home || place.use == tool || place.use == cache) && holdsFiles(filepath.Join(r.home.Dir, r.home.top(), layerKey(place.path), upperDir), ""):
			return true
		}
	}
	return false
}

// holdsFiles reports anything in dir but directories, and the empty files and links that lead to a mount of something in actual.
func holdsFiles(dir, actual string) (found bool) {
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error { // It gives no error of its own.
		if err != nil {
			found = !errors.Is(err, fs.ErrNotExist)
		} else if info, err := entry.Info(); err == nil && !entry.IsDir() {
			_, missing := os.Lstat(actual + strings.TrimPrefix(path, dir))
			found = actual == "" || missing != nil || (info.Size() > 0 && entry.Type() != fs.ModeSymlink)
		}
		if found {
			return fs.SkipAll
		}
		return nil
	})
	return found
}
