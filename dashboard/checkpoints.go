package dashboard

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"

	"github.com/vigil/vigil/internal/git/checkpoint"
	"github.com/vigil/vigil/runtree"
	"github.com/vigil/vigil/supervisor/operator"
)

var (
	diffLimits    = checkpoint.Limits{Files: 1000, BytesPerFile: 128 << 10, Bytes: 2 << 20, Renames: true}
	oneFileLimits = checkpoint.Limits{Files: 1, BytesPerFile: 8 << 20, Bytes: 8 << 20, Renames: true}
)

// openStore also finds the trees of checkpoints, by number: a request never names a tree itself.
func (s *server) openStore(c *runIndex, numbers ...int) (store checkpoint.Reader, trees []string, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, n := range numbers {
		tree, ok := c.checkpoints[n]
		if !ok {
			return store, nil, problemf(http.StatusNotFound, "run %s has no checkpoint %d", c.run.ID(), n)
		}
		trees = append(trees, tree)
	}
	git, err := s.Operator.Git()
	if err == nil {
		err = c.run.CheckStore()
	}
	return checkpoint.OpenReader(git, c.run.StorePath()), trees, err
}

func checkpointFileURL(run *runtree.Run, n int, path string) string {
	return runURL(run, "checkpoints/%d/file?path=%s", n, url.QueryEscape(path))
}

func (s *server) getDiff(w http.ResponseWriter, r *http.Request, c *runIndex) error {
	q := query{r: r}
	diff := diffJSON{From: q.number("from", 0), To: q.number("to", c.now().checkpoint), Files: []changeJSON{}}
	if q.err != nil {
		return q.err
	}
	// This holds before the first checkpoint too.
	if diff.From == 0 && diff.To == 0 {
		return reply(w, diff)
	}
	store, trees, err := s.openStore(c, diff.From, diff.To)
	if err != nil {
		return err
	}
	if !r.URL.Query().Has("from") {
		c.mu.Lock()
		trees[0] = c.origins[diff.To]
		c.mu.Unlock()
	}
	path, limits := r.URL.Query().Get("path"), diffLimits
	if path != "" {
		limits = oneFileLimits
	}
	patches, omitted, err := store.Patches(r.Context(), trees[0], trees[1], path, limits)
	if err != nil {
		return err
	}
	diff.Omitted = omitted
	for _, p := range patches {
		change := changeJSON{
			Path: p.Path, Status: p.Status, OldMode: p.OldMode, Mode: p.Mode, RenamedFrom: p.RenamedFrom,
			Added: p.Added, Removed: p.Removed, Binary: p.Binary, Patch: p.Hunks, Cut: p.Cut, Endings: p.Endings, OnlyEndings: p.OnlyEndings,
		}
		if p.Status != checkpoint.Deleted && p.Status != checkpoint.Ignored {
			change.Image, change.URL = p.Binary && namedAsImage(p.Path), checkpointFileURL(c.run, diff.To, p.Path)
		}
		diff.Files = append(diff.Files, change)
	}
	return reply(w, diff)
}

func (s *server) listCheckpointFiles(w http.ResponseWriter, r *http.Request, c *runIndex, n int) error {
	q := query{r: r}
	offset, limit := q.number("offset", 0), min(q.limit(maxPage), maxPage)
	if q.err != nil {
		return q.err
	}
	store, trees, err := s.openStore(c, n)
	if err != nil {
		return err
	}
	files, total := []fileJSON{}, 0
	err = store.Files(r.Context(), trees[0], func(file checkpoint.File) {
		total++
		if total > offset && len(files) < limit {
			files = append(files, fileJSON{Name: file.Path, Size: file.Size, Image: namedAsImage(file.Path), URL: checkpointFileURL(c.run, n, file.Path)})
		}
	})
	if err != nil {
		return err
	}
	w.Header().Set("X-Total-Count", strconv.Itoa(total))
	if total-offset > limit {
		linkNext(w, r, "offset", int64(offset+limit))
	}
	return reply(w, files)
}

func (s *server) getCheckpointFile(w http.ResponseWriter, r *http.Request, c *runIndex, n int) error {
	store, trees, err := s.openStore(c, n)
	if err != nil {
		return err
	}
	file, err := store.Find(r.Context(), trees[0], r.URL.Query().Get("path"))
	if err != nil {
		return notFound(err, c.run, "file %q in checkpoint %d", r.URL.Query().Get("path"), n)
	}
	begun := false
	err = store.Read(r.Context(), file, func(content io.Reader) error {
		err := sendFile(w, r, file.Path, file.Size, content)
		begun = err == nil
		return err
	})
	if begun {
		return nil
	}
	return err
}

// getPatch is what vigil diff prints into a pipe.
func (s *server) getPatch(w http.ResponseWriter, r *http.Request, c *runIndex) error {
	q := query{r: r}
	request := operator.Comparison{Point: operator.Point{Round: q.optional("round"), Checkpoint: q.optional("checkpoint")}, Paths: r.URL.Query()["path"]}
	if q.err != nil {
		return q.err
	}
	begun := false
	_, err := s.Operator.Diff(r.Context(), c.run, request, true, func(patch *bufio.Reader) error {
		begun = true
		w.Header().Set("Content-Type", "application/octet-stream")
		w.Header().Set("Content-Disposition", fmt.Sprintf("attachment; filename=%q", c.run.ID()+".patch"))
		_, err := io.Copy(w, patch)
		return err
	})
	if err != nil && begun {
		panic(http.ErrAbortHandler) // A patch that is cut short must not pass for a whole one.
	}
	return err
}
