package operator

import (
	"bufio"
	"context"
	"math"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vigil/vigil/internal/git/checkpoint"
	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/sys/paths"
	"github.com/vigil/vigil/runtree"
)

// Comparison asks what a run has changed: in one round, or from the start to a checkpoint or to the latest.
// It takes only the journal and the store, so the run may be live.
type Comparison struct {
	Point
	// Paths, if any, are the files and directories to keep to.
	Paths []string
}

// compared is a Comparison, looked up.
type compared struct {
	store    checkpoint.Reader
	from, to string
	// prefix is the workspace's path in its repository, and changes those that were asked for.
	prefix  string
	changes []checkpoint.Change
	only    func(name string) bool
}

func (o Operator) compare(ctx context.Context, run *runtree.Run, request Comparison) (c compared, _ error) {
	git, err := o.Git()
	if err != nil {
		return c, err
	}
	from, to, err := request.span(run)
	if err != nil {
		return c, err
	}
	c = compared{store: checkpoint.OpenReader(git, run.StorePath()), from: from.Tree, to: to.Tree}
	spec := run.Spec()
	if rel, err := filepath.Rel(spec.Repository, spec.Workspace); spec.Repository != "" && err == nil && rel != "." {
		c.prefix = filepath.ToSlash(rel) + "/"
	}
	if c.changes, err = c.store.Changes(ctx, c.from, c.to); err != nil || len(request.Paths) == 0 {
		return c, err
	}
	wanted := map[string]bool{}
	for _, given := range request.Paths {
		names, found := spellings(spec, c.prefix, given), false
		for _, change := range c.changes {
			if slices.ContainsFunc(names, func(name string) bool { return name == "." || strings.HasPrefix(change.Path+"/", name+"/") }) {
				wanted[change.Path], found = true, true
			}
		}
		if !found {
			return c, invalidf("run %s changed no file at %s; vigil diff %[1]s --stat lists those that it did", run.ID(), given)
		}
	}
	c.only = func(name string) bool { return wanted[name] }
	c.changes = slices.DeleteFunc(c.changes, func(change checkpoint.Change) bool { return !wanted[change.Path] })
	return c, nil
}

// spellings is what a path may mean in the workspace: from here if that is in the project, or else as the list of files or the patch has it.
func spellings(spec state.Spec, prefix, given string) []string {
	absolute, _ := filepath.Abs(given) // Without it, the path is not from here.
	roots := []string{spec.Workspace}
	if spec.InWorktree() {
		roots = append(roots, filepath.Join(spec.Source.Repository, prefix))
	}
	var names []string
	for _, root := range roots {
		if rel, err := filepath.Rel(root, paths.Resolved(absolute)); err == nil && filepath.IsLocal(rel) {
			names = append(names, filepath.ToSlash(rel))
		}
	}
	if name := path.Clean(filepath.ToSlash(given)); name != "." || names == nil {
		names = append(names, name, strings.TrimPrefix(name, prefix))
	}
	return names
}

// Diff hands read the patch. It returns the files that have come to be ignored, which the patch leaves out.
func (o Operator) Diff(ctx context.Context, run *runtree.Run, request Comparison, exact bool, read func(*bufio.Reader) error) (ignored []string, _ error) {
	c, err := o.compare(ctx, run, request)
	if err != nil {
		return nil, err
	}
	for _, change := range c.changes {
		if change.Status == checkpoint.Ignored {
			ignored = append(ignored, change.Path)
		}
	}
	// git apply takes paths from the top of the repository, and passes over the rest in silence.
	return ignored, c.store.WholePatch(ctx, c.from, c.to, checkpoint.PatchForm{Prefix: c.prefix, Exact: exact, Only: c.only}, read)
}

// DiffStat counts the lines of each changed file.
func (o Operator) DiffStat(ctx context.Context, run *runtree.Run, request Comparison) ([]checkpoint.Patch, error) {
	c, err := o.compare(ctx, run, request)
	if err != nil {
		return nil, err
	}
	files, _, err := c.store.Patches(ctx, c.from, c.to, "", checkpoint.Limits{Files: math.MaxInt, Renames: c.only == nil})
	return slices.DeleteFunc(files, func(file checkpoint.Patch) bool { return c.only != nil && !c.only(file.Path) }), err
}
