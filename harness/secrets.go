package harness

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/vigil/vigil/internal/git/branch"
	"github.com/vigil/vigil/internal/git/checkpoint"
	"github.com/vigil/vigil/internal/git/runstore"
	"github.com/vigil/vigil/internal/model/state"
)

// secretSearch prepares a search of a tree for the secrets that a commit of it would bring in. It is nil if none is needed.
func (w *worker) secretSearch(tree string) (func(context.Context, *checkpoint.Store) ([]string, error), error) {
	s := w.state
	if s.Source == nil || tree == w.searched {
		return nil, nil
	}
	secrets, origin := w.site().Secrets(), cmp.Or(s.Checkpoints.Origin.Tree, tree)
	// A file that came from a store without its secret is no more fit to be proven than it was.
	if s.Store != nil {
		secrets = append(secrets, runstore.Withheld)
	}
	if !s.InWorktree() || len(secrets) == 0 {
		return func(ctx context.Context, store *checkpoint.Store) ([]string, error) {
			return store.FindSecrets(ctx, secrets, origin, tree)
		}, nil
	}
	// What setup wrote goes on the branch too.
	repo, err := w.openBranch()
	work := branch.Work{From: s.Unchanged(), To: tree}
	return func(ctx context.Context, _ *checkpoint.Store) ([]string, error) {
		return repo.SecretsInWork(ctx, secrets, work)
	}, err
}

// unfitCommits says why the executor's own commits must not reach the user's branch, if that is so.
func unfitCommits(ctx context.Context, repo *branch.Repo, store *checkpoint.Store, secrets []string, tip, head, tree string) error {
	holders, err := repo.SecretsInCommits(ctx, secrets, tip, head)
	if err != nil {
		return err
	} else if holders != nil {
		return fmt.Errorf("a secret is in %s", state.NamesOf(holders))
	}
	if filtered, err := repo.FilteredOtherwise(ctx, tip, head, tree); err != nil || filtered != nil {
		return cmp.Or(err, fmt.Errorf("they hold other versions of files that a git filter stores: %s", state.NamesOf(filtered)))
	}
	written, err := repo.Written(ctx, tip, head)
	if outside := repo.Outside(ctx, written, tip, head, tree); outside != nil {
		return fmt.Errorf("they change files outside the workspace: %s", state.NamesOf(outside))
	}
	if ignored := slices.DeleteFunc(written, func(name string) bool { return !store.StaysIgnored(strings.TrimPrefix(name, repo.Prefix())) }); len(ignored) > 0 {
		return fmt.Errorf("they hold files that were ignored when the run began: %s", state.NamesOf(ignored))
	}
	return err
}
