package branch

import (
	"cmp"
	"context"
)

// SecretsInWork names the files that a checkpoint has changed since the clone was checked out, and that hold one of the secrets.
func (r *Repo) SecretsInWork(ctx context.Context, secrets []string, work Work) ([]string, error) {
	return r.bare.FindSecrets(ctx, secrets, cmp.Or(work.From, r.workspaceIn(ctx, r.source.Base)), work.To)
}

// SecretsInCommits names the files and messages that hold one of the secrets, in every commit after since and up to another.
func (r *Repo) SecretsInCommits(ctx context.Context, secrets []string, since, commit string) ([]string, error) {
	return r.bare.FindSecrets(ctx, secrets, since, commit)
}
