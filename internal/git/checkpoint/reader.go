package checkpoint

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"strings"

	"github.com/vigil/vigil/internal/git"
	"github.com/vigil/vigil/internal/text/match"
)

// Reader looks at the snapshots in a store. It writes nothing and never touches
// the workspace, so it may be used while a worker has the store open.
type Reader struct {
	dir string
	git git.Runner
	// recent is nil unless the Reader is a Store's.
	recent *recentTrees
}

// OpenReader takes the absolute paths of git and of the store.
func OpenReader(program, dir string) Reader { return Reader{dir: dir, git: storeGit(program, dir)} }

// Mode is what a snapshot holds at a path. It is empty for nothing.
type Mode string

// The modes.
const (
	PlainFile  Mode = "file"
	Executable Mode = "executable"
	Symlink    Mode = "link"
)

var modeNames = map[string]Mode{git.ModeFile: PlainFile, git.ModeExec: Executable, git.ModeLink: Symlink}

// Patch is one changed file, for a person to read.
type Patch struct {
	Change
	OldMode, Mode Mode
	// RenamedFrom is the path that this added one had before. The patch is then from that file, which has none of its own.
	RenamedFrom string
	// Endings says how the changed lines' endings changed, if they did, and OnlyEndings that nothing else did.
	Endings     string
	OnlyEndings bool
	// Added and Removed count lines in all of the patch, even if Hunks is Cut.
	Added, Removed int
	Binary         bool
	Hunks          string
	Cut            bool
}

// Limits bounds what Patches returns.
type Limits struct {
	Files, BytesPerFile, Bytes int
	// Renames lists a renamed file once. Without it, that is a deletion and an addition.
	Renames bool
}

// Patches compares two snapshots, or with a path only that file. It also counts the files that the limits left out.
func (r Reader) Patches(ctx context.Context, from, to, path string, limits Limits) (patches []Patch, omitted int, err error) {
	differences, err := r.differences(ctx, from, to)
	var sources map[string]string
	if err == nil && limits.Renames {
		sources, err = r.renames(ctx, from, to, differences)
	}
	moved := map[string]git.Object{}
	for _, source := range sources {
		moved[source] = git.Object{}
	}
	for _, d := range differences {
		if _, isSource := moved[d.Path]; isSource {
			moved[d.Path] = d.From
		}
	}
	for _, d := range differences {
		_, isSource := moved[d.Path]
		switch source := sources[d.Path]; {
		case isSource, path != "" && d.Path != path:
		case len(patches) == limits.Files:
			omitted++
		default:
			patches = append(patches, Patch{Change: d.change(), OldMode: modeNames[cmp.Or(moved[source], d.From).Mode], Mode: modeNames[d.To.Mode], RenamedFrom: source})
		}
	}
	if err != nil || len(patches) == 0 {
		return nil, omitted, err
	}
	args := []string{"diff-tree", "-r", "-p", map[bool]string{true: "--no-renames", false: "-M"}[len(sources) == 0], "--no-ext-diff", "--no-textconv", from, to, "--"}
	if path != "" {
		args = append(args, ":(literal)"+path, ":(literal)"+cmp.Or(sources[path], path))
	}
	return patches, omitted, r.git.Stream(ctx, func(out *bufio.Reader) error { return fillPatches(patches, newPatchScanner(out), limits) }, args...)
}

// fillPatches gives each of patches its part of git's patch, whose files come in the same order.
func fillPatches(patches []Patch, in *patchScanner, limits Limits) error {
	hunks, total := make([][]byte, len(patches)), 0
	sides := make([][2]side, len(patches))
	for in.scan() && in.file < len(patches) {
		patch := &patches[in.file]
		if patch.Status == Ignored {
			continue
		}
		switch {
		case !in.startsLine:
		case !in.inHunks:
			patch.Binary = patch.Binary || bytes.HasPrefix(in.piece, []byte("Binary files "))
		case in.piece[0] == '+':
			patch.Added++
			sides[in.file][1].add(in.piece[1:])
		case in.piece[0] == '-':
			patch.Removed++
			sides[in.file][0].add(in.piece[1:])
		}
		if in.inHunks && !patch.Cut {
			patch.Cut = len(hunks[in.file])+len(in.piece) > limits.BytesPerFile || total+len(in.piece) > limits.Bytes
			if !patch.Cut {
				hunks[in.file] = append(hunks[in.file], in.piece...)
				total += len(in.piece)
			}
		}
	}
	for i := range patches {
		patch, before, after := &patches[i], sides[i][0], sides[i][1]
		if patch.Hunks = readable(hunks[i]); patch.Added > 0 && patch.Removed > 0 && before.hasCRLF != after.hasCRLF {
			patch.Endings, patch.OnlyEndings = map[bool]string{true: "CRLF to LF", false: "LF to CRLF"}[before.hasCRLF], before.sum == after.sum
		}
	}
	return in.err()
}

// side sums up the lines that a patch removes, or those that it adds, apart from their endings.
type side struct {
	hasCRLF bool
	sum     uint32
}

func (s *side) add(line []byte) {
	text, isCRLF := bytes.CutSuffix(line, []byte("\r\n"))
	s.hasCRLF, s.sum = s.hasCRLF || isCRLF, crc32.Update(s.sum^1, crc32.IEEETable, bytes.TrimSuffix(text, []byte("\n")))
}

// File is a file in a snapshot, or a link, whose content is then its target.
type File struct {
	Path     string
	Size     int64
	mode, id string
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
	if err := validateTrees(tree); err != nil {
		return err
	}
	return r.git.ListTree(ctx, func(entry git.Entry) {
		if entry.Mode != git.ModeDir {
			visit(File{Path: entry.Path, Size: max(entry.Size, 0), mode: entry.Mode, id: entry.ID})
		}
	}, append([]string{"-l"}, args...)...)
}

// Read hands a file's exact bytes to read.
func (r Reader) Read(ctx context.Context, file File, read func(io.Reader) error) error {
	return r.git.Stream(ctx, func(out *bufio.Reader) error { return read(out) }, "cat-file", "blob", file.id)
}

// ReadFile gives the first megabyte of a file in a snapshot, or else a link's target.
func (r Reader) ReadFile(ctx context.Context, tree, path string) (content []byte, isLink bool, _ error) {
	file, err := r.Find(ctx, tree, path)
	if err != nil {
		return nil, false, err
	}
	err = r.Read(ctx, file, func(in io.Reader) (err error) {
		content, err = io.ReadAll(io.LimitReader(in, 1<<20))
		return err
	})
	return content, file.mode == git.ModeLink, err
}

// FindSecrets is git.Runner.FindSecrets for two snapshots.
func (r Reader) FindSecrets(ctx context.Context, secrets []string, from, to string) ([]string, error) {
	return r.git.FindSecrets(ctx, secrets, from, to)
}

// ErrLost is wrapped by the error of a call that needs something which the store no longer has.
var ErrLost = errors.New("checkpoints are lost")

// missingObject matches what git prints when the store, or an object in it, is gone.
var missingObject = match.Regexp(`(?i)bad (tree )?object|bad file|not a tree object|not a valid object|unable to read (tree|[0-9a-f]{40})|not a git repository`)

// Lost is the error for the store in dir, when it is missing or lacks part of a snapshot.
func Lost(dir string) error {
	return fmt.Errorf("%w: their store %s was deleted or damaged; only a backup of it can bring them back", ErrLost, dir)
}

// storeGit runs git in the store, and reports a missing object as Lost.
func storeGit(program, dir string) git.Runner {
	runner := git.Private(program, dir)
	runner.Diagnose = func(stderr string) error {
		if missingObject().MatchString(stderr) {
			return Lost(dir)
		}
		return nil
	}
	return runner
}
