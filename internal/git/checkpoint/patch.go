package checkpoint

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"slices"
)

// PatchForm says how a whole patch is written.
type PatchForm struct {
	// Prefix comes before each path.
	Prefix string
	// An Exact patch holds binary files too, and git apply takes it.
	Exact bool
	// Only, if set, picks the files.
	Only func(name string) bool
}

// WholePatch gives read the uncut patch between two snapshots.
func (r Reader) WholePatch(ctx context.Context, from, to string, form PatchForm, read func(*bufio.Reader) error) error {
	if err := validateTrees(from, to); err != nil {
		return err
	}
	return r.streamPatch(ctx, from, to, form, read)
}

// streamPatch gives read the patch between two snapshots, less the files that are newly ignored.
func (r Reader) streamPatch(ctx context.Context, from, to string, form PatchForm, read func(*bufio.Reader) error) (err error) {
	var differences []difference
	// Few stores have a newly ignored file, and the rest need not run this extra git.
	if names, _ := r.readList(newlyIgnoredList); len(names) > 0 || form.Only != nil {
		if differences, err = r.differences(ctx, from, to); err != nil {
			return err
		}
	}
	args := []string{"diff-tree", "-r", "-p", "--no-ext-diff", "--no-textconv", "--src-prefix=a/" + form.Prefix, "--dst-prefix=b/" + form.Prefix, from, to}
	if form.Exact {
		args = slices.Insert(args, 1, "--binary")
	}
	dropped := make([]bool, len(differences))
	for i, d := range differences {
		dropped[i] = d.newlyIgnored || (form.Only != nil && !form.Only(d.Path))
	}
	if slices.Contains(dropped, true) {
		// Git must find no renames: it could take a dropped file for the source of one.
		return r.git.Stream(ctx, func(out *bufio.Reader) error {
			return read(bufio.NewReaderSize(&patchFilter{patch: newPatchScanner(out), dropped: dropped}, out.Size()))
		}, args...)
	}
	// Git puts no prefix on the lines that name a rename.
	if form.Prefix == "" {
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

// patchFilter drops some files from a patch, by their places in it.
type patchFilter struct {
	patch   *patchScanner
	dropped []bool
	unread  []byte
}

func (f *patchFilter) Read(into []byte) (int, error) {
	for len(f.unread) == 0 {
		switch {
		case !f.patch.scan():
			return 0, f.patch.readErr
		case f.patch.file >= len(f.dropped):
			return 0, io.ErrUnexpectedEOF
		case !f.dropped[f.patch.file]:
			f.unread = f.patch.piece
		}
	}
	n := copy(into, f.unread)
	f.unread = f.unread[n:]
	return n, nil
}
