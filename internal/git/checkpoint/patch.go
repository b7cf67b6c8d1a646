package checkpoint

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"slices"
)

// WholePatch gives read the uncut patch between two snapshots, with prefix before each path.
// An exact one holds binary files too, and git apply takes it.
func (r Reader) WholePatch(ctx context.Context, from, to, prefix string, exact bool, read func(*bufio.Reader) error) error {
	if err := validateTrees(from, to); err != nil {
		return err
	}
	options := []string{"--src-prefix=a/" + prefix, "--dst-prefix=b/" + prefix}
	if exact {
		options = append(options, "--binary")
	}
	findRenames := prefix == "" // Git puts no prefix on the lines that name a rename.
	return r.streamPatch(ctx, from, to, findRenames, options, read)
}

// streamPatch gives read the patch between two snapshots, less the files that are newly ignored.
func (r Reader) streamPatch(ctx context.Context, from, to string, findRenames bool, options []string, read func(*bufio.Reader) error) (err error) {
	var differences []difference
	// Few stores have a newly ignored file, and the rest need not run this extra git.
	if names, _ := r.readList(newlyIgnoredList); len(names) > 0 {
		if differences, err = r.differences(ctx, from, to); err != nil {
			return err
		}
	}
	args := slices.Concat([]string{"diff-tree", "-r", "-p", "--no-ext-diff", "--no-textconv"}, options, []string{from, to})
	if slices.ContainsFunc(differences, func(d difference) bool { return d.newlyIgnored }) {
		// Git must find no renames: it could take a newly ignored file for the source of one.
		return r.git.Stream(ctx, func(out *bufio.Reader) error {
			return read(bufio.NewReaderSize(&patchFilter{patch: newPatchScanner(out), differences: differences}, out.Size()))
		}, args...)
	}
	if findRenames {
		args = slices.Insert(args, 1, "-M")
	}
	return r.git.Stream(ctx, read, args...)
}

// patchScanner reads a patch line by line, and a very long line in several pieces.
type patchScanner struct {
	piece      []byte // valid until the next scan
	startsLine bool
	inHunks    bool // the piece is past its section's header
	// section counts "diff --git" lines from 0, and file counts files. They differ after a file that became a link,
	// or the reverse, which has two sections under the same line.
	section, file int

	in      *bufio.Reader
	heading string
	readErr error
}

func newPatchScanner(in *bufio.Reader) *patchScanner {
	return &patchScanner{in: in, section: -1, file: -1}
}

// scan moves to the next piece, and reports whether there is one.
func (p *patchScanner) scan() bool {
	for p.readErr == nil || errors.Is(p.readErr, bufio.ErrBufferFull) {
		p.startsLine = p.readErr == nil
		p.piece, p.readErr = p.in.ReadSlice('\n')
		switch {
		case p.startsLine && bytes.HasPrefix(p.piece, []byte("diff --git ")):
			p.section, p.inHunks = p.section+1, false
			if string(p.piece) != p.heading {
				p.file, p.heading = p.file+1, string(p.piece)
			}
		case p.startsLine && bytes.HasPrefix(p.piece, []byte("@@ ")):
			p.inHunks = true
		}
		if p.file >= 0 && len(p.piece) > 0 {
			return true
		}
	}
	return false
}

// err is the failure that stopped the scan, if any.
func (p *patchScanner) err() error {
	if errors.Is(p.readErr, io.EOF) || errors.Is(p.readErr, bufio.ErrBufferFull) {
		return nil
	}
	return p.readErr
}

// patchFilter drops the newly ignored files from a patch, whose files come in the order of differences.
type patchFilter struct {
	patch       *patchScanner
	differences []difference
	unread      []byte
}

func (f *patchFilter) Read(into []byte) (int, error) {
	for len(f.unread) == 0 {
		switch {
		case !f.patch.scan():
			return 0, f.patch.readErr
		case f.patch.file >= len(f.differences):
			return 0, io.ErrUnexpectedEOF
		case !f.differences[f.patch.file].newlyIgnored:
			f.unread = f.patch.piece
		}
	}
	n := copy(into, f.unread)
	f.unread = f.unread[n:]
	return n, nil
}
