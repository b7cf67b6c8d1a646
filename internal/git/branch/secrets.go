package branch

import "context"

// SecretsInTree names the files that a tree adds to the base, and that hold one of the secrets.
func (r *Repo) SecretsInTree(ctx context.Context, secrets []string, tree string) ([]string, error) {
	return r.bare.FindSecrets(ctx, secrets, r.source.Base+"^{tree}", tree)
}

// SecretsInCommits names the files and messages that hold one of the secrets, in every commit after since and up to another.
func (r *Repo) SecretsInCommits(ctx context.Context, secrets []string, since, commit string) ([]string, error) {
	return r.bare.FindSecrets(ctx, secrets, since, commit)
}
