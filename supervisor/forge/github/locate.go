package github

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/supervisor/forge"
)

// Locate leaves the choice to gh, which is shown the checkout's remotes.
func (c *Client) Locate(ctx context.Context, remotes []state.Remote) (base, head forge.Repository, err error) {
	var pushed state.Remote
	for _, remote := range remotes {
		if remote.Push {
			pushed = remote
		}
	}
	named, _ := forge.ParseRemote(pushed.URL)
	base, err = c.view(ctx, remotes, strings.Fields(c.chosen)...)
	// Git may be set to reach GitHub by way of a mirror.
	if errors.Is(err, forge.ErrUnknownHost) && named.Host == "github.com" {
		base, err = c.view(ctx, nil, named.String())
	}
	if err != nil || named.Path == "" || strings.EqualFold(named.Path, base.Path) {
		return base, base, err
	}
	// It is a fork, or the same repository by an old name.
	head, err = c.view(ctx, nil, base.Host+"/"+named.Path)
	return base, head, err
}

func (c *Client) view(ctx context.Context, remotes []state.Remote, name ...string) (forge.Repository, error) {
	gh := c.gh
	for _, remote := range remotes {
		if gh = gh.WithSetting("remote."+remote.Name+".url", remote.URL); remote.Default != "" {
			gh = gh.WithSetting("remote."+remote.Name+".gh-resolved", remote.Default)
		}
	}
	out, err := c.inRepository(ctx, gh, append([]string{"repo", "view", "--json", "url", "--"}, name...)...)
	var found struct{ URL string }
	switch said := fmt.Sprint(err); {
	case strings.Contains(said, "none of the git remotes"), strings.Contains(said, "set the GH_HOST"):
		err = forge.ErrUnknownHost
	case strings.Contains(said, "Could not resolve to a Repository"):
		err = fmt.Errorf("%s: %w", strings.TrimPrefix(said, "gh repo: "), forge.ErrNotFound)
	case err == nil:
		err = decode([]byte(out), &found)
	}
	repository, _ := forge.ParseRemote(found.URL)
	return repository, err
}
