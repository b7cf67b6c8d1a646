package checkpoint

import (
	"context"
	"crypto/sha1"
	"encoding/hex"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/vigil/vigil/internal/git"
)

// node is a captured file, link or non-empty directory. It is not changed once built, so snapshots share nodes.
type node struct {
	name     string
	mode     string
	id       string   // of a file or link
	fileStat fileStat // what the file looked like when id was computed; zero if that proves nothing
	children []*node  // sorted by name
}

// fileStat is the part of a file's metadata that changes when its content does.
type fileStat struct {
	inode             uint64
	size              int64
	modified, changed int64 // in Unix nanoseconds
	private           bool  // closed to other users
}

func (n *node) entries() []*node {
	if n == nil {
		return nil
	}
	return n.children
}

func (n *node) find(name string) (int, bool) {
	return slices.BinarySearchFunc(n.entries(), name, func(c *node, name string) int { return strings.Compare(c.name, name) })
}

func (n *node) child(name string) *node {
	if i, found := n.find(name); found {
		return n.children[i]
	}
	return nil
}

func (n *node) insert(path, mode, id string) {
	name, rest, nested := strings.Cut(path, "/")
	i, found := n.find(name)
	if !found {
		n.children = slices.Insert(n.children, i, &node{name: name, mode: git.ModeDir})
	}
	if c := n.children[i]; nested {
		c.insert(rest, mode, id)
	} else {
		c.mode, c.id = mode, id
	}
}

// edit puts a file or link at a path or, with no node, deletes all that is there.
type edit struct {
	path string
	node *node
}

// appendEdits adds what turns the directory before into after.
func appendEdits(edits []edit, prefix string, before, after *node) []edit {
	for _, old := range before.entries() {
		if now := after.child(old.name); now == nil || (now.mode == git.ModeDir) != (old.mode == git.ModeDir) {
			edits = append(edits, edit{path: prefix + old.name})
		}
	}
	for _, now := range after.entries() {
		switch old := before.child(now.name); {
		case old == now:
		case now.mode == git.ModeDir:
			edits = appendEdits(edits, prefix+now.name+"/", old, now)
		case old == nil || old.mode != now.mode || old.id != now.id:
			edits = append(edits, edit{path: prefix + now.name, node: now})
		}
	}
	return edits
}

var buffers = sync.Pool{New: func() any { return new([64 << 10]byte) }}

// hashBlob returns git's id for the next size bytes of content, or io.ErrUnexpectedEOF if there are fewer.
func hashBlob(ctx context.Context, content io.Reader, size int64) (string, error) {
	buffer := buffers.Get().(*[64 << 10]byte)
	defer buffers.Put(buffer)
	hash := sha1.New()
	fmt.Fprintf(hash, "blob %d\x00", size)
	for size > 0 {
		if err := ctx.Err(); err != nil {
			return "", err
		}
		n, err := io.ReadFull(content, buffer[:min(size, int64(len(buffer)))])
		if err == io.EOF {
			err = io.ErrUnexpectedEOF
		}
		if err != nil {
			return "", err
		}
		hash.Write(buffer[:n])
		size -= int64(n)
	}
	return hex.EncodeToString(hash.Sum(nil)), nil
}
