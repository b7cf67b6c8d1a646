package inspect

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vigil/vigil/internal/sys/paths"
)

const (
	// maxEntries bounds each tree of hooks, and .vigil, so that flooding one hides nothing in another.
	maxEntries = 1000
	// maxHashed is about how many bytes one call reads. Further files are known by size and time.
	maxHashed = 32 << 20
	// tooManyFiles marks a place that was not read to its end, which is itself a change.
	tooManyFiles = " (too many files to compare)"
)

// Controls maps the name of each file that could later run code with the operator's
// rights to a hash of it: git's hooks, config and attributes, the files that say
// where those are, and all of .vigil. An agent chooses the names, so they are
// not fit to show as they are.
func Controls(workspace string) map[string]string {
	h := &hasher{inventory: newInventory(workspace), sums: map[string]string{}}
	for _, config := range h.configs {
		h.file(config.path)
	}
	for _, path := range h.files {
		h.file(path)
	}
	h.tree(filepath.Join(h.workspace, ".vigil"), true)
	for _, dir := range h.hooks {
		// core.hooksPath may name a directory that holds far more than hooks.
		h.tree(dir, filepath.Base(dir) == "hooks")
	}
	if h.truncated {
		h.sums[".git"+tooManyFiles] = "unread"
	}
	return h.sums
}

// Changed compares two results of Controls, in sorted lines such as "added .git/hooks/pre-commit".
func Changed(before, after map[string]string) []string {
	var lines []string
	for name, sum := range after {
		if old, ok := before[name]; !ok {
			lines = append(lines, "added "+name)
		} else if old != sum {
			lines = append(lines, "changed "+name)
		}
	}
	for name := range before {
		if _, ok := after[name]; !ok {
			lines = append(lines, "removed "+name)
		}
	}
	slices.Sort(lines)
	return lines
}

type hasher struct {
	*inventory
	sums   map[string]string
	hashed int
}

func (h *hasher) tree(top string, deep bool) {
	h.file(top)
	if target := paths.Resolved(top); paths.Within(target, h.workspace) {
		top = target
	}
	left := maxEntries
	for queue := []string{top}; len(queue) > 0; queue = queue[1:] {
		entries, tooMany := list(queue[0], left)
		if tooMany {
			h.sums[h.name(queue[0])+tooManyFiles] = "unread"
		}
		left -= len(entries)
		for _, e := range entries {
			path := filepath.Join(queue[0], e.Name())
			isSample := filepath.Base(top) == "hooks" && strings.HasSuffix(path, ".sample")
			if e.IsDir() && deep {
				queue = append(queue, path)
			} else if !isSample {
				h.file(path)
			}
		}
	}
}

// file records anything but a directory. A link is known by its text.
func (h *hasher) file(path string) {
	info, err := os.Lstat(path)
	if err != nil || info.IsDir() {
		return
	}
	sum := sha256.New()
	fmt.Fprintln(sum, info.Mode()&(fs.ModeType|0o100), info.Size())
	var content []byte
	if target, err := os.Readlink(path); err == nil {
		content = []byte(target)
	} else if h.hashed < maxHashed {
		content = read(path)
	}
	h.hashed += len(content)
	sum.Write(content)
	if int64(len(content)) < info.Size() {
		fmt.Fprintln(sum, info.ModTime().UnixNano())
	}
	h.sums[h.name(path)] = fmt.Sprintf("%x", sum.Sum(nil))
}
