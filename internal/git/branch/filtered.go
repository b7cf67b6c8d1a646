package branch

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vigil/vigil/internal/text/match"
)

// FilteredOtherwise names the files that the commits after since, up to head, write under a filter, and otherwise than tree has them.
// An agent made those commits, so its own settings decided what was stored.
func (r *Repo) FilteredOtherwise(ctx context.Context, since, head, tree string) (names []string, _ error) {
	if r.source.Conversion == nil || len(filters(r.source.Conversion)) == 0 {
		return nil, nil
	}
	written, err := r.Written(ctx, since, head)
	for _, rulesOf := range []string{r.source.Base, tree} {
		err = cmp.Or(err, r.withConverter(ctx, rulesOf, func(c converter) error {
			rules, err := c.attributes(ctx, written)
			for name, filter := range rules {
				if filters(r.source.Conversion)[filter] != "" && !r.onlyAs(ctx, since, head, name, tree) {
					names = append(names, name)
				}
			}
			return err
		}))
	}
	slices.Sort(names)
	return slices.Compact(names), err
}

// onlyAs reports whether every one of some commits that writes a file writes it as tree has it.
func (r *Repo) onlyAs(ctx context.Context, since, head, name, tree string) bool {
	wanted := r.bare.OutputOrEmpty(ctx, "rev-parse", "-q", "--verify", tree+":"+name)
	commits, err := r.bare.Output(ctx, "rev-list", "--full-history", since+".."+head, "--", ":(literal)"+name)
	return err == nil && !slices.ContainsFunc(strings.Fields(commits), func(commit string) bool {
		return r.bare.OutputOrEmpty(ctx, "rev-parse", "-q", "--verify", commit+":"+name) != wanted
	})
}

// pushLargeFiles sends the remote the LFS objects that a commit adds. Git's hook would, but no hook runs.
func (r *Repo) pushLargeFiles(ctx context.Context, commit string) error {
	if r.source.Conversion == nil || filters(r.source.Conversion)["lfs"] == "" {
		return nil
	}
	pointers, err := r.log(ctx, r.source.Base, commit, "-p", "--text", "--no-ext-diff", "--no-textconv", "--format=", "-G^oid sha256:")
	var objects []string
	for _, found := range lfsObject().FindAllStringSubmatch(pointers, -1) {
		objects = append(objects, found[1])
	}
	if err != nil || objects == nil {
		return err
	}
	// With the base as HEAD, no .lfsconfig of an agent's says where they go. The user's own config has their credentials.
	return r.withConverter(ctx, r.source.Base, func(c converter) error {
		url, user := r.source.Remote, converting(r.user.in(c.work), r.source)
		if filepath.IsAbs(url) {
			url = "file://" + filepath.ToSlash(url)
		}
		// A remote on this machine would take the setting for its own.
		if strings.HasPrefix(url, "file://") {
			if err := os.Symlink(user.OutputOrEmpty(ctx, "config", "lfs.storage"), filepath.Join(c.gitDir, "lfs")); err != nil {
				return err
			}
			user = user.WithSetting("lfs.storage", "lfs")
		}
		user = user.WithSetting("remote.origin.url", url).
			WithEnv("GIT_DIR="+c.gitDir, "GIT_WORK_TREE="+c.work, "GIT_OBJECT_DIRECTORY="+filepath.Join(r.dir, "objects"), pushProtocols)
		return user.Run(ctx, nil, append([]string{"lfs", "push", "--object-id", "origin"}, objects...)...)
	})
}

var lfsObject = match.Regexp(`(?m)^\+oid sha256:([0-9a-f]{64})$`)

// Prefix is the workspace's path in the repository, as in state.Source.
func (r *Repo) Prefix() string { return r.source.Prefix }

// Outside keeps those of the written files that are not in the workspace, and that the commits write otherwise than tree has them.
func (r *Repo) Outside(ctx context.Context, written []string, since, head, tree string) (names []string) {
	for _, name := range written {
		if !strings.HasPrefix(name, r.source.Prefix) && !r.onlyAs(ctx, since, head, name, tree) {
			names = append(names, name)
		}
	}
	return names
}
