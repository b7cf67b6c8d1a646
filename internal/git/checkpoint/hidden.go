package checkpoint

import (
	"os"
	"slices"

	"github.com/vigil/vigil/internal/git"
)

// hiddenList names each file that was still there when a snapshot first left it out for being ignored.
const hiddenList = "hidden"

// noteHidden notes those files of old, which was captured at path and is now ignored, that are still there.
func (sc *scanner) noteHidden(path string, old *node) {
	switch info, err := os.Lstat(path); {
	case err != nil || info.IsDir() != (old.mode == git.ModeDir):
	case info.IsDir():
		for _, child := range old.children {
			sc.noteHidden(path+"/"+child.name, child)
		}
	default:
		sc.note(&sc.hidden, path)
	}
}

// markHidden tells the files that tree to lacks because it ignores them from those that were deleted.
func (r Reader) markHidden(differences []difference, to string) error {
	if !slices.ContainsFunc(differences, func(d difference) bool { return d.To.Mode == git.ModeNone }) {
		return nil
	}
	hidden, err := r.readSet(hiddenList)
	if err != nil || len(hidden) == 0 {
		return err
	}
	leftOut, err := r.readSet(leftOutDir + "/" + to)
	for i, d := range differences {
		differences[i].hidden = d.To.Mode == git.ModeNone && hidden[d.Path] && atOrAbove(d.Path, func(p string) bool { return leftOut[p] })
	}
	return err
}
