package branch

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/vigil/vigil/internal/git"
	"github.com/vigil/vigil/internal/sys/nofollow"
)

const maxRefsFile = 16 << 20

// UnmergedRefs names a clone's branches, stash and detached HEAD that hold commits
// which neither head nor a branch of the user's own has.
func (r *Repo) UnmergedRefs(ctx context.Context, clone, head string) (names []string) {
	refs := readRefs(clone)
	for _, name := range slices.Sorted(maps.Keys(refs)) {
		if id := refs[name]; !r.isAncestor(ctx, id, head) && !r.user.MergedOrPushed(ctx, r.source, id) {
			names = append(names, strings.TrimPrefix(strings.TrimPrefix(name, "refs/"), "heads/"))
		}
	}
	return names
}

// readRefs reads git's files, as git itself must not run where an agent has been.
func readRefs(clone string) map[string]string {
	refs := map[string]string{}
	dir, err := nofollow.OpenRoot(clone)
	if err != nil {
		return refs
	}
	defer dir.Close()
	add := func(name, id string) {
		if id = strings.TrimSpace(id); git.IsObjectID(id) {
			refs[name] = id
		}
	}
	packed, _ := dir.ReadFile(".git/packed-refs", maxRefsFile)
	for line := range strings.Lines(string(packed)) {
		if id, name, _ := strings.Cut(strings.TrimSpace(line), " "); strings.HasPrefix(name, "refs/heads/") || name == "refs/stash" {
			add(name, id)
		}
	}
	for loose := []string{"HEAD", "refs/stash", "refs/heads"}; len(loose) > 0; loose = loose[1:] {
		id, _ := dir.ReadFile(".git/"+loose[0], 1<<10)
		add(loose[0], string(id))
		below, _ := dir.List(".git/" + loose[0])
		for _, name := range below {
			loose = append(loose, loose[0]+"/"+name)
		}
	}
	return refs
}
