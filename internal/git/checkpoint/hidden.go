package checkpoint

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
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

// streamPatch hands read the patch between two snapshots, less the files that have only come to be ignored.
func (r Reader) streamPatch(ctx context.Context, from, to string, findRenames bool, options []string, read func(*bufio.Reader) error) (err error) {
	var differences []difference
	// Few stores have a hidden file, and the rest are spared a git.
	if hidden, _ := r.readList(hiddenList); len(hidden) > 0 {
		if differences, err = r.differences(ctx, from, to); err != nil {
			return err
		}
	}
	args := slices.Concat([]string{"diff-tree", "-r", "-p", "--no-ext-diff", "--no-textconv"}, options, []string{from, to})
	if slices.ContainsFunc(differences, func(d difference) bool { return d.hidden }) {
		// Git must find no renames: it could take a hidden file for the source of one.
		return r.git.Stream(ctx, func(out *bufio.Reader) error {
			return read(bufio.NewReaderSize(&withoutHidden{patch: out, differences: differences}, out.Size()))
		}, args...)
	}
	if findRenames {
		args = slices.Insert(args, 1, "-M")
	}
	return r.git.Stream(ctx, read, args...)
}

// withoutHidden filters a patch, whose files come in the order of differences.
type withoutHidden struct {
	patch       *bufio.Reader
	differences []difference
	heading     string
	skipping    bool
	midLine     bool
	unread      []byte
	err         error
}

func (w *withoutHidden) Read(into []byte) (int, error) {
	for len(w.unread) == 0 {
		if w.err != nil {
			return 0, w.err
		}
		piece, err := w.patch.ReadSlice('\n')
		// A file that became a link, or the reverse, has two parts under the same heading.
		if !w.midLine && bytes.HasPrefix(piece, []byte("diff --git ")) && string(piece) != w.heading {
			if len(w.differences) == 0 {
				return 0, io.ErrUnexpectedEOF
			}
			w.heading, w.skipping, w.differences = string(piece), w.differences[0].hidden, w.differences[1:]
		}
		if w.midLine = errors.Is(err, bufio.ErrBufferFull); !w.midLine {
			w.err = err
		}
		if !w.skipping {
			w.unread = piece
		}
	}
	n := copy(into, w.unread)
	w.unread = w.unread[n:]
	return n, nil
}
