package checkpoint

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/vigil/vigil/internal/git"
)

// timestampResolution exceeds the coarsest file system clock. A file that changed this recently could change again and
// keep its fileStat, so it is read again by the next scan.
const timestampResolution = 3 * time.Second

// errChanged says that a path changed while it was being read.
var errChanged = errors.New("changed while being read")

// scanner is one parallel walk of the workspace. Its paths are absolute; those of directories end in a slash.
type scanner struct {
	importer     *importer
	sizeCount    *sizeCount   // if set, files are only counted
	validateSize func() error // called before a scan reads much
	staysIgnored func(name string) bool
	isDuplicate  func(name, id string) bool
	alsoTracked  map[string]bool
	workspace    string
	stableBefore int64 // a file that changed after this time, in Unix nanoseconds, is read again next time
	lastAttempt  bool
	slots        chan struct{}
	fail         context.CancelCauseFunc

	root         *node
	sawChange    atomic.Bool
	filesRead    atomic.Int64
	bytesRead    atomic.Int64
	mu           sync.Mutex
	skipped      []string
	newlyIgnored []string // see newlyIgnoredList
	private      []string // see privateList
	leftOut      []string // ignored and unreadable paths; with a final slash, directories that hold nothing captured
}

func (s *Store) scan(ctx context.Context, im *importer, previous *node, lastAttempt bool) (*scanner, error) {
	sc := &scanner{importer: im, lastAttempt: lastAttempt, validateSize: sync.OnceValue(func() error { return s.validateSize(ctx, previous) })}
	return sc, s.walk(ctx, sc, previous)
}

func (s *Store) walk(ctx context.Context, sc *scanner, previous *node) error {
	workspace, err := s.workspace()
	if err != nil {
		return err
	}
	dir, err := openDir(workspace)
	if err != nil {
		return err
	}
	defer dir.Close()
	sc.workspace, sc.staysIgnored, sc.alsoTracked = withSlash(workspace), s.isPinned, s.tracked
	sc.isDuplicate = s.duplicateFinder(ctx, previous)
	sc.stableBefore = time.Now().Add(-timestampResolution).UnixNano()
	sc.slots = make(chan struct{}, min(2*runtime.GOMAXPROCS(0), 16))
	// The importer outlives this scan, so git runs under ctx, and a second context stops the scan when it fails.
	failed, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	sc.fail = fail
	children, err := sc.directory(ctx, failed, dir, sc.workspace, s.outerScope(ctx, sc.workspace), previous)
	if err := cmp.Or(context.Cause(failed), err); err != nil {
		return err
	}
	sc.root = &node{mode: git.ModeDir, children: children}
	_, err = s.workspace()
	return err
}

func (sc *scanner) directory(ctx, failed context.Context, dir *os.File, path string, outer scope, previous *node) ([]*node, error) {
	entries, err := dir.ReadDir(-1)
	if err != nil {
		return nil, err
	}
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	in := outer.enter(ctx, path, func(name string) bool {
		return slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == name })
	})
	children := make([]*node, len(entries))
	var workers sync.WaitGroup
	for i, entry := range entries {
		if failed.Err() != nil {
			workers.Wait()
			return nil, context.Cause(failed)
		}
		name := entry.Name()
		child, old := path+name, previous.child(name)
		ignored := in.ignores(child, name, entry.IsDir())
		switch {
		case name == gitEntry:
		case sc.staysIgnored(child[len(sc.workspace):]), ignored && !sc.tracked(ctx, in, child, old):
			sc.note(&sc.leftOut, child)
			if old != nil {
				sc.noteNewlyIgnored(child, old)
			}
		case strings.EqualFold(name, gitEntry), entry.Type() == fs.ModeSymlink && strings.EqualFold(name, ".gitmodules"):
			sc.skip(child) // Git refuses to store these.
		case isReservedName(name):
			sc.skip(child)
		case entry.IsDir():
			inner := in
			inner.ignored = ignored
			sc.runMaybeParallel(&workers, func() {
				found, err := sc.subdirectory(ctx, failed, dir, name, child+"/", inner, old)
				children[i] = sc.nodeAfterRead(child, found, old, err)
			})
		case sc.sizeCount != nil:
			sc.nodeAfterRead(child, nil, nil, sc.sizeCount.add(dir, name, child[len(sc.workspace):], old))
		default:
			found, err := sc.file(ctx, dir, name, child, old)
			children[i] = sc.nodeAfterRead(child, found, old, err)
		}
	}
	workers.Wait()
	return slices.DeleteFunc(children, func(n *node) bool { return n == nil }), nil
}

// runMaybeParallel runs work on another goroutine if a slot is free, and otherwise on this one.
func (sc *scanner) runMaybeParallel(workers *sync.WaitGroup, work func()) {
	select {
	case sc.slots <- struct{}{}:
		workers.Go(func() {
			work()
			<-sc.slots
		})
	default:
		work()
	}
}

func (sc *scanner) subdirectory(ctx, failed context.Context, parent *os.File, name, path string, in scope, old *node) (*node, error) {
	dir, err := openAt(parent, name, true)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	children, err := sc.directory(ctx, failed, dir, path, in, old)
	if err != nil || len(children) == 0 {
		sc.note(&sc.leftOut, path)
		return nil, err
	}
	sc.notePrivateDir(dir, path)
	return &node{name: name, mode: git.ModeDir, children: children}, nil
}

// tracked reports whether a repository tracks path or something below it. If an index cannot be read, what was
// captured before is taken to be tracked still.
func (sc *scanner) tracked(ctx context.Context, in scope, path string, old *node) bool {
	for repo := in.repo; repo != nil; repo = repo.outer {
		tracked, err := repo.tracks(ctx, path)
		if err != nil {
			sc.note(&sc.skipped, repo.indexPath())
			tracked = old != nil
		}
		if tracked {
			return true
		}
	}
	return sc.alsoTracked[path[len(sc.workspace):]]
}

// nodeAfterRead decides what the snapshot holds for a path, given how reading it went.
func (sc *scanner) nodeAfterRead(path string, found, old *node, err error) *node {
	switch {
	case err == nil:
		return found
	case errors.Is(err, errImport), errors.Is(err, ErrTooLarge), isOutOfResources(err):
		sc.fail(err)
	case isMissing(err):
		sc.sawChange.Store(true)
		return nil
	case errors.Is(err, errChanged), errors.Is(err, io.ErrUnexpectedEOF):
		sc.sawChange.Store(true)
	}
	sc.skip(path)
	return old
}

func (sc *scanner) skip(path string) {
	sc.note(&sc.skipped, path)
	sc.note(&sc.leftOut, path)
}

func (sc *scanner) note(list *[]string, path string) {
	sc.mu.Lock()
	defer sc.mu.Unlock()
	*list = append(*list, strings.TrimPrefix(path, sc.workspace))
}

// file captures a file or link. For a special file it returns nothing.
func (sc *scanner) file(ctx context.Context, dir *os.File, name, path string, old *node) (*node, error) {
	mode, before, err := statAt(dir, name)
	switch {
	case err != nil || mode == git.ModeNone:
		return nil, err
	case mode == git.ModeDir:
		return nil, errChanged
	case old != nil && old.mode == mode && old.fileStat == before:
		return old, nil
	case before.size > maxFileSize:
		return nil, errFileTooLarge
	}
	files, bytes := sc.filesRead.Add(1), sc.bytesRead.Add(before.size)
	if files > uncountedFiles || bytes > uncountedBytes {
		if err := sc.validateSize(); err != nil {
			sc.fail(err)
			return nil, err
		}
	}
	content, size, release, err := openContent(dir, name, mode, before.size)
	if err != nil {
		return nil, err
	}
	defer release()
	found := &node{name: name, mode: mode}
	if found.id, err = hashBlob(ctx, io.NewSectionReader(content, 0, size), size); err != nil {
		return nil, err
	}
	// On the final scan a file that is still being written, such as a log, is taken as far as it had got.
	unchanged := func() bool {
		_, after, err := statAt(dir, name)
		return sc.lastAttempt || (err == nil && after == before)
	}
	if !unchanged() {
		return nil, errChanged
	}
	if old == nil && sc.isDuplicate(path[len(sc.workspace):], found.id) {
		sc.note(&sc.leftOut, path)
		return nil, nil
	}
	if old == nil || old.id != found.id {
		if found.id, err = sc.importer.blob(ctx, io.NewSectionReader(content, 0, size), size); err != nil {
			return nil, err
		}
		if !unchanged() {
			return nil, errChanged
		}
	}
	if before.private {
		sc.note(&sc.private, privateFile(path, found.id))
	}
	if before.changed < sc.stableBefore {
		found.fileStat = before
	}
	return found, nil
}

// openContent gives what git stores for a file of the given size or for a link.
func openContent(dir *os.File, name, mode string, fileSize int64) (content io.ReaderAt, size int64, release func(), err error) {
	if mode == git.ModeLink {
		target, err := readlinkAt(dir, name)
		return strings.NewReader(target), int64(len(target)), func() {}, err
	}
	file, err := openAt(dir, name, false)
	return file, fileSize, func() { file.Close() }, err
}

func withSlash(dir string) string { return strings.TrimSuffix(filepath.ToSlash(dir), "/") + "/" }
