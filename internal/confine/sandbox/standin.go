package sandbox

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vigil/vigil/internal/git/inspect"
	"github.com/vigil/vigil/internal/sys/paths"
)

// standIn is the directory that HOME names where there is no view. It has links to the places that are open,
// copies of the settings, and links to the project's own caches. A tool that knows nothing of it can write what it likes there.
type standIn struct {
	Dir     rawPath `json:"dir"`
	Fresh   bool    `json:"fresh,omitempty"`
	Entries []entry `json:"entries"`
}

type entryKind string

const (
	entryDir      entryKind = "dir"
	entryLink     entryKind = "link"
	entrySettings entryKind = "settings"
	entryCache    entryKind = "cache"
)

// entry is one name in a standIn, and the path that it links to or is a copy of.
type entry struct {
	Name   rawPath   `json:"name"`
	Kind   entryKind `json:"kind"`
	Source rawPath   `json:"source,omitempty"`
	// Seed is the parts of the user's cache, in SeedFrom, that the project's starts with.
	Seed     []string `json:"seed,omitempty"`
	SeedFrom rawPath  `json:"seed_from,omitempty"`
}

// elsewhere, in a standIn, has what variables place outside the home.
const elsewhere = ".elsewhere"

func (p *planner) planStandIn() {
	// Layers cannot be stacked here, so all that last share the lowest.
	layer := p.Home.Layers[0]
	if p.Home.Fresh {
		layer = p.Home.top()
	}
	dir, caches := filepath.Join(resolve(p.Home.Dir).path, layer, "home"), resolve(p.Home.Caches).path
	moved := p.moveVariables(dir)
	entries := map[string]entry{}
	for _, way := range p.ways {
		if name := p.standInName(way.named); withinAny(way.named, moved) && name != "" && len(way.links) > 0 && paths.Exists(way.path) && !p.places.at(way.path).use.isEmptied() {
			entries[name] = entry{Name: rawPath(name), Kind: entryLink, Source: rawPath(way.path)}
		}
	}
	for _, place := range p.places.sorted() {
		e := entry{Name: rawPath(p.standInName(place.named)), Kind: entryLink, Source: rawPath(place.path)}
		switch {
		case place.use.isEmptied() || !withinAny(place.named, moved) || within(place.path, p.state) || e.Name == "":
			continue
		case place.use == cache:
			e.Kind, e.Source = entryCache, rawPath(filepath.Join(caches, layerKey(place.named)))
			if paths.Exists(place.path) {
				e.Seed, e.SeedFrom = place.seed, rawPath(place.path)
			}
		case !paths.Exists(place.path) && place.use != writable:
			continue
		case place.use == settingsFile:
			e.Kind = entrySettings
		}
		entries[string(e.Name)] = e
	}
	for _, path := range moved {
		if name := p.standInName(path); name != "" && entries[name].Kind == "" {
			entries[name] = entry{Name: rawPath(name), Kind: entryDir}
		}
	}
	p.rules.StandIn = &standIn{Dir: rawPath(dir), Fresh: p.Home.Fresh, Entries: p.unfold(entries)}
	p.places.put(place{resolvedPath: resolvedPath{path: dir}, use: writable, connects: true})
	for _, e := range p.rules.StandIn.Entries {
		if e.Kind == entryCache {
			p.places.put(place{resolvedPath: resolvedPath{path: string(e.Source)}, use: writable, connects: true})
		}
	}
}

func (p *planner) standInName(path string) string {
	if home := filepath.Clean(p.Env["HOME"]); within(path, home) && home != "/" {
		return strings.TrimPrefix(path[len(home):], "/")
	}
	return elsewhere + path
}

// moveVariables points into dir each variable that leads to the home, a cache or a settings file, and lists the paths that they had.
func (p *planner) moveVariables(dir string) (moved []string) {
	var standsIn []string
	for _, place := range p.places {
		if place.use == cache || place.use == settingsFile {
			standsIn = append(standsIn, place.named)
		}
	}
	for name, value := range p.toolEnv() {
		list := filepath.SplitList(value)
		for i, path := range list {
			path = filepath.Clean(path)
			isBase := strings.HasPrefix(name, "XDG_") && strings.HasSuffix(name, "_HOME")
			if filepath.IsAbs(path) && path != "/" && name != "PATH" && name != "TMPDIR" && (isBase || holdsAny(path, standsIn)) {
				moved, list[i] = append(moved, path), filepath.Join(dir, p.standInName(path))
				p.Variables[name] = strings.Join(list, string(filepath.ListSeparator))
			}
		}
	}
	// Java asks the system for the home.
	p.Variables["HOME"] = dir
	p.Variables["MAVEN_OPTS"] = strings.TrimSpace(p.Env["MAVEN_OPTS"] + " -Duser.home=" + dir)
	p.Variables["GRADLE_USER_HOME"] = cmp.Or(p.Variables["GRADLE_USER_HOME"], filepath.Join(dir, ".gradle"))
	return append(moved, filepath.Clean(p.Env["HOME"]))
}

// unfold lists the entries, outermost first. A link to a tool's directory becomes a directory of links, so that the tool can add
// to it, and so on down to any copy or cache inside.
func (p *planner) unfold(entries map[string]entry) (list []entry) {
	var inner []string
	for name, e := range entries {
		if e.Kind != entryLink {
			inner = append(inner, "/"+name)
		}
	}
	var leaves []string
	for left := slices.Sorted(maps.Keys(entries)); len(left) > 0; left = left[1:] {
		e := entries[left[0]]
		name, source := "/"+left[0], string(e.Source)
		if withinAny(name, leaves) {
			continue
		}
		isTool := p.places[source].use == tool && !isProgramDir(source)
		if e.Kind == entryLink && p.places.at(source).use != writable && isDir(source) && (isTool || holdsAny(name, inner)) {
			children, _ := os.ReadDir(source) // What cannot be listed cannot be used.
			for _, child := range children {
				if below, target := left[0]+"/"+child.Name(), filepath.Join(source, child.Name()); entries[below].Kind == "" && p.places.at(target).use != closed {
					entries[below], left = entry{Name: rawPath(below), Kind: entryLink, Source: rawPath(target)}, append(left, below)
				}
			}
			slices.Sort(left[1:])
			e = entry{Name: e.Name, Kind: entryDir}
		}
		if list = append(list, e); e.Kind != entryDir {
			leaves = append(leaves, name)
		}
	}
	return list
}

// changed reports anything in the stand-in or its caches that the launcher did not put there.
func (s *standIn) changed() (found bool) {
	made := map[string]entry{}
	for _, e := range s.Entries {
		if made[filepath.Join(string(s.Dir), string(e.Name))] = e; e.Kind == entryCache && holdsFiles(string(e.Source), "") {
			return true
		}
	}
	_ = filepath.WalkDir(string(s.Dir), func(path string, each fs.DirEntry, err error) error { // It gives no error of its own.
		switch target, _ := os.Readlink(path); {
		case err != nil:
			found = !errors.Is(err, fs.ErrNotExist)
		case each.IsDir() || target != "":
			// A link that only another of the run's processes needs leads out of the stand-in, as these all do.
			found = within(target, string(s.Dir)) || (target != "" && !filepath.IsAbs(target))
		default:
			found = made[path].Kind != entrySettings || !bytes.Equal(inspect.ReadStart(path, false, maxSettings), readSettings(string(made[path].Source)))
		}
		if found {
			return fs.SkipAll
		}
		return nil
	})
	return found
}
