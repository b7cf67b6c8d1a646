package git

import (
	"cmp"
	"context"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/vigil/vigil/internal/text/mask"
)

// FindSecrets names the files, and commit messages, that FindSecretHolders finds.
func (r Runner) FindSecrets(ctx context.Context, secrets []string, older, newer string) ([]string, error) {
	holders, err := r.FindSecretHolders(ctx, secrets, older, newer)
	return slices.Compact(slices.Sorted(maps.Values(holders))), err
}

// FindSecretHolders maps the id of each object that newer adds to older, and that holds one of the secrets, to a name for it. The two
// are both trees or both commits, and every commit between them is searched. A value that older holds too is no secret.
func (r Runner) FindSecretHolders(ctx context.Context, secrets []string, older, newer string) (map[string]string, error) {
	if older == newer || mask.New(secrets) == nil {
		return nil, nil
	}
	listed, err := r.Output(ctx, "rev-list", "--objects", newer, "^"+older)
	if err != nil {
		return nil, err
	}
	var ids, names []string
	for line := range strings.Lines(listed) {
		if id, name, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " "); IsObjectID(id) {
			ids, names = append(ids, id), append(names, cmp.Or(name, "the message of commit "+id[:12]))
		}
	}
	search := func(secrets []string) (map[string]string, error) {
		masker, found := mask.New(secrets), map[string]string{}
		err := r.ReadObjects(ctx, ids, func(i int, content io.Reader, _ int64) error {
			holds, err := masker.Finds(content)
			if holds {
				found[ids[i]] = names[i]
			}
			return err
		})
		return found, err
	}
	if found, err := search(secrets); err != nil || len(found) == 0 {
		return nil, err
	}
	oneLine := slices.DeleteFunc(slices.Clone(secrets), func(secret string) bool { return strings.Contains(secret, "\n") })
	old, err := r.WithStdin(strings.NewReader(strings.Join(oneLine, "\n"))).Lookup(ctx, "grep", "--no-color", "-I", "-h", "-F", "-f", "-", older)
	if err != nil && len(oneLine) > 0 {
		return nil, err
	}
	return search(slices.DeleteFunc(slices.Clone(secrets), func(secret string) bool { return strings.Contains(old, secret) }))
}
