package checkpoint

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"sync"

	"github.com/vigil/vigil/internal/git"
)

// errImport marks a failure of the store, as opposed to one in reading the workspace.
var errImport = errors.New("cannot write to the checkpoint store")

// importer feeds one git fast-import, started only when there is something to store. It writes one pack and no ref.
type importer struct {
	store Reader

	mu     sync.Mutex
	finish func() error // nil unless git is running
	in     *bufio.Writer
	out    bytes.Buffer
}

func (im *importer) running() bool { return im.finish != nil }

func (im *importer) start(ctx context.Context) error {
	if im.running() {
		return nil
	}
	// Without this glibc returns zlib's buffers to the kernel after every object, which dominates a large import.
	runner := im.store.git.WithEnv("MALLOC_TOP_PAD_=4194304")
	stdin, finish, err := runner.Start(ctx, &im.out, "fast-import", "--quiet", "--done", "--depth=0")
	if err != nil {
		return fmt.Errorf("%w: %w", errImport, err)
	}
	im.finish, im.in = finish, bufio.NewWriterSize(stdin, 64<<10)
	return nil
}

// blob stores the next size bytes of content and returns their id.
func (im *importer) blob(ctx context.Context, content io.Reader, size int64) (string, error) {
	im.mu.Lock()
	defer im.mu.Unlock()
	if err := im.start(ctx); err != nil {
		return "", err
	}
	fmt.Fprintf(im.in, "blob\ndata %d\n", size)
	unread := &io.LimitedReader{R: content, N: size}
	id, err := hashBlob(ctx, io.TeeReader(unread, im.in), size)
	// Git was promised size bytes. If the file fell short they make a blob that no tree refers to.
	for unread.N > 0 && ctx.Err() == nil && im.in.WriteByte(0) == nil {
		unread.N--
	}
	if im.in.WriteByte('\n') != nil {
		return "", errImport
	}
	return id, err
}

// commit stores the tree that edits make of base (empty for none), ends the import and makes it durable.
// The commit has no parent and a fixed date, so one tree always has the same commit.
func (im *importer) commit(ctx context.Context, base string, edits []edit) (tree, commit string, err error) {
	if err := im.start(ctx); err != nil {
		return "", "", err
	}
	im.print("commit refs/import\nmark :1\ncommitter vigil <> 0 +0000\ndata 11\ncheckpoint\n")
	if base != "" && base != git.EmptyTree {
		im.print("M 040000 " + base + " \"\"\n")
	}
	for _, e := range edits {
		if e.node == nil {
			im.print("D " + git.QuotePath(e.path) + "\n")
		} else {
			im.print("M " + e.node.mode + " " + e.node.id + " " + git.QuotePath(e.path) + "\n")
		}
	}
	im.print("ls \"\"\n\nget-mark :1\nreset refs/import\n\ndone\n")
	_ = im.in.Flush() // Without its "done" git fails, and says why.
	if err := im.wait(); err != nil {
		return "", "", fmt.Errorf("%w: %w", errImport, err)
	}
	answer := strings.Fields(im.out.String())
	if len(answer) < 4 || validateTrees(answer[2], answer[len(answer)-1]) != nil {
		return "", "", fmt.Errorf("git fast-import gave the unexpected answer %q", &im.out)
	}
	return answer[2], answer[len(answer)-1], syncPacks(im.store.dir)
}

// syncPacks is needed because git syncs a pack but not its name.
func syncPacks(store string) error { return syncDir(filepath.Join(store, packDir)) }

// print leaves errors to the final wait: the buffered writer drops everything after the first.
func (im *importer) print(text string) { _, _ = im.in.WriteString(text) }

// wait ends git's input and reaps it, if it runs.
func (im *importer) wait() error {
	if !im.running() {
		return nil
	}
	defer func() { im.finish = nil }()
	return im.finish()
}
