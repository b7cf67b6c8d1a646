package checkpoint

import (
	"os"
	"slices"

	"github.com/vigil/vigil/internal/git"
)

// A file is newly ignored if an earlier snapshot holds it and an ignore rule has since come to cover it. Git would show
// it as deleted.
//
// newlyIgnoredList names each file that was still there when a snapshot first left it out for being ignored.
const newlyIgnoredList = "hidden"

// noteNewlyIgnored notes those files of old, which was captured at path and is now ignored, that are still there.
func (sc *scanner) noteNewlyIgnored(path string, old *node) {
	info, err := os.Lstat(path)
	switch {
	case err != nil || info.IsDir() != (old.mode == git.ModeDir):
	case info.IsDir():
		for _, child := range old.children {
			sc.noteNewlyIgnored(path+"/"+child.name, child)
		}
	default:
		sc.note(&sc.newlyIgnored, path)
	}
}

// markNewlyIgnored marks the files that the later tree, to, lacks because they are ignored rather than deleted.
func (r Reader) markNewlyIgnored(differences []difference, to string) error {
	if !slices.ContainsFunc(differences, func(d difference) bool { return d.To.Mode == git.ModeNone }) {
		return nil
	}
	newlyIgnored, err := r.readSet(newlyIgnoredList)
	if err != nil || len(newlyIgnored) == 0 {
		return err
	}
	leftOut, err := r.readSet(leftOutDir + "/" + to)
	for i, d := range differences {
		differences[i].newlyIgnored = d.To.Mode == git.ModeNone && newlyIgnored[d.Path] && atOrAbove(d.Path, func(p string) bool { return leftOut[p] })
	}
	return err
}
