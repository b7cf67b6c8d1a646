package git

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/vigil/vigil/internal/text/match"
)

// The modes of a tree's entries. ModeNone stands for an entry that is not there.
const (
	ModeNone      = "000000"
	ModeDir       = "040000"
	ModeFile      = "100644"
	ModeExec      = "100755"
	ModeLink      = "120000"
	ModeSubmodule = "160000"
)

// EmptyTree is the id of the tree with no entries, which every repository knows.
const EmptyTree = "4b825dc642cb6eb9a060e54bf8d69288fbee4904"

var objectID = match.Regexp(`^[0-9a-f]{40}$`)

// IsObjectID reports whether text is a whole SHA-1 id.
func IsObjectID(text string) bool { return objectID().MatchString(text) }

// SplitNUL returns the non-empty items of a NUL-separated list, such as git prints with -z.
func SplitNUL(list string) []string {
	return strings.FieldsFunc(list, func(r rune) bool { return r == 0 })
}

// Object is what a tree holds at one path.
type Object struct{ Mode, ID string }

// Change is a path that differs between two trees.
type Change struct {
	Path     string
	From, To Object
}

// DiffTrees lists the files, links and submodules that differ, sorted by path. A rename is a deletion and an addition.
func (r Runner) DiffTrees(ctx context.Context, from, to string) (changes []Change, _ error) {
	out, err := r.Output(ctx, "diff-tree", "-r", "-z", "--raw", "--no-renames", "--ignore-submodules=none", from, to)
	if err != nil {
		return nil, err
	}
	for record := range slices.Chunk(SplitNUL(out), 2) {
		fields := strings.Fields(strings.TrimPrefix(record[0], ":"))
		if len(record) != 2 || len(fields) != 5 {
			return nil, fmt.Errorf("git diff-tree gave the unexpected record %q", record[0])
		}
		changes = append(changes, Change{Path: record[1], From: Object{fields[0], fields[2]}, To: Object{fields[1], fields[3]}})
	}
	return changes, nil
}

// Entry is one line of a tree's listing.
type Entry struct {
	Object
	Path string
	// Size is -1 unless the listing was asked for with -l and the entry is a blob that the repository has.
	Size int64
}

// ListTree calls visit with each entry that git ls-tree prints for args.
func (r Runner) ListTree(ctx context.Context, visit func(Entry), args ...string) error {
	return r.Stream(ctx, func(out *bufio.Reader) error {
		for {
			record, err := out.ReadString(0)
			if errors.Is(err, io.EOF) {
				return nil
			} else if err != nil {
				return err
			}
			header, path, _ := strings.Cut(strings.TrimSuffix(record, "\x00"), "\t")
			fields := strings.Fields(header)
			if len(fields) < 3 {
				return fmt.Errorf("git ls-tree gave the unexpected record %q", record)
			}
			size, err := strconv.ParseInt(strings.Join(fields[3:], ""), 10, 64)
			if err != nil {
				size = -1
			}
			visit(Entry{Object: Object{fields[0], fields[2]}, Path: path, Size: size})
		}
	}, append([]string{"ls-tree", "-z"}, args...)...)
}
