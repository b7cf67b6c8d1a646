package checkpoint

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strconv"
	"strings"
)

// Reader looks at the snapshots in a store. It writes nothing and never touches
// the workspace, so it may be used while a worker has the store open.
type Reader struct{ store *Store }

// OpenReader takes the absolute paths of git and of the store.
func OpenReader(git, dir string) Reader { return Reader{&Store{opts: Options{Git: git, Dir: dir}}} }

// Mode is what a snapshot holds at a path: "file", "executable", "link", or "" for nothing.
type Mode string

var modeNames = map[string]Mode{modeFile: "file", modeExec: "executable", modeLink: "link"}

// Patch is one changed file, for a person to read.
type Patch struct {
	Change
	OldMode, Mode Mode
	// RenamedFrom is the deleted path that held exactly what this added one holds.
	RenamedFrom string
	// Added and Removed count lines in all of the patch, even if Hunks is Cut.
	Added, Removed int
	Binary         bool
	Hunks          string
	Cut            bool
}

// Room bounds what Patches returns.
type Room struct{ Files, BytesPerFile, Bytes int }

// Patches compares two snapshots, or with a path only that file. It also counts the files that found no room.
func (r Reader) Patches(ctx context.Context, from, to, path string, room Room) (patches []Patch, omitted int, err error) {
	differences, err := r.store.differences(ctx, from, to)
	sources := renames(differences)
	args := []string{"diff-tree", "-r", "-p", "--no-renames", "--no-ext-diff", "--no-textconv", from, to, "--"}
	for _, d := range differences {
		switch {
		case path != "" && d.path != path:
		case len(patches) == room.Files:
			omitted++
		default:
			patches = append(patches, Patch{Change: d.change(), OldMode: modeNames[d.from.mode], Mode: modeNames[d.to.mode], RenamedFrom: sources[d.path]})
		}
	}
	if err != nil || len(patches) == 0 {
		return nil, omitted, err
	}
	if path != "" {
		args = append(args, ":(literal)"+path)
	}
	splitter := splitter{patches: patches, room: room, file: -1}
	return patches, omitted, r.store.git(ctx, args...).stream(ctx, splitter.read)
}

// splitter deals git's patch out to the files, which come in the same order.
type splitter struct {
	patches []Patch
	room    Room
	file    int
	heading string
	inHunks bool
	hunks   []byte
}

func (s *splitter) read(out *bufio.Reader) error {
	defer s.finishFile()
	for lineStart := true; ; {
		piece, err := out.ReadSlice('\n')
		if lineStart && bytes.HasPrefix(piece, []byte("diff --git ")) {
			// A file that became a link, or the reverse, has two parts under the same heading.
			if s.inHunks = false; string(piece) != s.heading {
				s.finishFile()
				s.file, s.heading = s.file+1, string(piece)
			}
		}
		if s.file >= len(s.patches) {
			return nil
		} else if s.file >= 0 && len(piece) > 0 && s.patches[s.file].Status != Ignored {
			s.add(piece, lineStart)
		}
		switch lineStart = err == nil; {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil && !errors.Is(err, bufio.ErrBufferFull):
			return err
		}
	}
}

func (s *splitter) add(piece []byte, lineStart bool) {
	patch := &s.patches[s.file]
	switch {
	case !lineStart:
	case piece[0] == '@':
		s.inHunks = true
	case !s.inHunks:
		patch.Binary = patch.Binary || bytes.HasPrefix(piece, []byte("Binary files "))
	case piece[0] == '+':
		patch.Added++
	case piece[0] == '-':
		patch.Removed++
	}
	if !s.inHunks {
		return
	}
	if patch.Cut = patch.Cut || len(s.hunks)+len(piece) > min(s.room.BytesPerFile, s.room.Bytes); !patch.Cut {
		s.hunks = append(s.hunks, piece...)
	}
}

func (s *splitter) finishFile() {
	if s.file >= 0 && s.file < len(s.patches) {
		s.patches[s.file].Hunks = readable(s.hunks)
	}
	s.room.Bytes -= len(s.hunks)
	s.hunks = s.hunks[:0]
}

// File is a file in a snapshot, or a link, whose content is then its target.
type File struct {
	Path string
	Size int64
	id   string
}

// Files calls visit with each file in a snapshot, in the order of their paths.
func (r Reader) Files(ctx context.Context, tree string, visit func(File)) error {
	return r.list(ctx, tree, visit, "-r", tree)
}

// Find returns the file at exactly this path. Its error wraps fs.ErrNotExist if there is none.
func (r Reader) Find(ctx context.Context, tree, path string) (found File, err error) {
	if fs.ValidPath(strings.ToValidUTF8(path, "?")) && !strings.ContainsRune(path, 0) {
		err = r.list(ctx, tree, func(file File) {
			if file.Path == path {
				found = file
			}
		}, tree, "--", ":(literal)"+path)
	}
	if err == nil && found.id == "" {
		err = fmt.Errorf("the checkpoint has no file %q: %w", path, fs.ErrNotExist)
	}
	return found, err
}

func (r Reader) list(ctx context.Context, tree string, visit func(File), args ...string) error {
	if err := checkTrees(tree); err != nil {
		return err
	}
	return r.store.git(ctx, append([]string{"ls-tree", "-z", "-l"}, args...)...).stream(ctx, func(out *bufio.Reader) error {
		for {
			record, err := out.ReadString(0)
			if err == io.EOF {
				return nil
			} else if err != nil {
				return err
			}
			meta, path, _ := strings.Cut(record[:len(record)-1], "\t")
			if fields := strings.Fields(meta); len(fields) == 4 && fields[1] == "blob" {
				size, _ := strconv.ParseInt(fields[3], 10, 64)
				visit(File{Path: path, Size: size, id: fields[2]})
			}
		}
	})
}

// Read hands a file's exact bytes to read.
func (r Reader) Read(ctx context.Context, file File, read func(io.Reader) error) error {
	return r.store.git(ctx, "cat-file", "blob", file.id).stream(ctx, func(out *bufio.Reader) error { return read(out) })
}
