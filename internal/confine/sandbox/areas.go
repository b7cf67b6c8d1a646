package sandbox

import (
	"os"
	"slices"
	"strings"

	"github.com/vigil/vigil/internal/sys/paths"
)

// The versions of Landlock that added something in use here.
const (
	abiRefer    = 2
	abiTruncate = 3
	abiScopes   = 6
	abiSockets  = 9
)

var devices = strings.Fields(`/dev/null /dev/zero /dev/full /dev/random /dev/urandom /dev/tty /dev/ptmx /dev/pts`)

// rawMemory as a hole also splits /dev, and a split leaves out the disks,
// through which root could reach any file.
const rawMemory = "/dev/mem"

// planAreas turns the places into Landlock's rules. In a view the mounts close what is to be closed, so no hole is needed for it.
func (p *planner) planAreas() {
	unreadable, unwritable := []string{rawMemory}, []string{rawMemory}
	if !p.View {
		unreadable = append(unreadable, p.places.pathsOf(closed, home, settingsFile)...)
		unwritable = slices.Concat(unreadable, p.readOnly)
	}
	p.allow("/", area{Read: true}, unreadable)
	if p.Unrestricted && p.WriteWorkspace {
		p.allow("/", area{Write: true}, append([]string{rawMemory}, p.readOnly...))
	}
	for _, path := range devices {
		p.allow(resolve(path).path, area{Read: true, Write: true}, nil)
	}
	// A browser sets up its own sandbox there. Root could set the kernel's options.
	if os.Geteuid() != 0 {
		p.allow("/proc", area{Write: true}, nil)
	}
	for _, place := range p.places.sorted() {
		layered := p.View && (place.use == home || place.use == private || place.use.isLayered())
		switch connect := place.connects || place.use == socket; {
		case place.use == writable || layered:
			if p.allow(place.path, area{Read: true, Write: true}, unwritable); connect {
				p.allow(place.path, area{Connect: true}, slices.Concat(unwritable, p.theirSockets))
			}
		case connect:
			p.allow(place.path, area{Read: place.use != socket, Connect: true}, unreadable)
		case !p.View && (place.use == readOnly || place.use.isLayered()) && paths.Exists(place.path):
			p.allow(place.path, area{Read: true}, unreadable)
		}
	}
}

// allow adds an area, with those of holes that lie inside it.
func (p *planner) allow(path string, a area, holes []string) {
	a.Path = rawPath(path)
	for _, hole := range holes {
		if hole != path && within(hole, path) {
			a.Holes = append(a.Holes, rawPath(hole))
		}
	}
	p.rules.Areas = append(p.rules.Areas, a)
}
