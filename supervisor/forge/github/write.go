package github

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"strings"

	"github.com/vigil/vigil/supervisor/forge"
)

// Find passes over the pull requests from other forks that have a branch of the same name.
func (c *Client) Find(ctx context.Context, request forge.Opening) (string, error) {
	filter := fmt.Sprintf(`.[] | select(.headRepositoryOwner.login == %q) | .url`, request.Head.Owner())
	return c.pullRequest(ctx, "list", request, request.Branch, "--json", "url,headRepositoryOwner", "--jq", filter)
}

// Open gives the pull request that the branch has already, if someone has opened one.
func (c *Client) Open(ctx context.Context, request forge.Opening) (string, error) {
	head, args := request.Branch, []string{"--title", request.Title, "--body-file", "-"}
	if request.Head != request.Base {
		head = request.Head.Owner() + ":" + head
	}
	if request.Into != "" {
		args = append(args, "--base", request.Into)
	}
	if request.Draft {
		args = append(args, "--draft")
	}
	address, err := c.pullRequest(ctx, "create", request, head, args...)
	if err != nil && strings.Contains(err.Error(), "already exists") {
		if found, _ := c.Find(ctx, request); found != "" {
			return found, nil
		}
	}
	return address, err
}

func (c *Client) pullRequest(ctx context.Context, verb string, request forge.Opening, head string, args ...string) (address string, _ error) {
	repository := request.Remote
	if request.Base.Host != "" {
		repository = request.Base.String()
	}
	gh := c.gh
	if verb == "create" {
		gh = gh.WithStdin(strings.NewReader(request.Body))
	}
	out, err := c.inRepository(ctx, gh, append([]string{"pr", verb, "--repo", repository, "--head", head}, args...)...)
	for word := range strings.FieldsSeq(out) {
		if strings.HasPrefix(word, "http") {
			address = cmp.Or(address, word)
		}
	}
	return address, err
}

type text struct {
	Body string `json:"body"`
}

// Describe replaces a pull request's description.
func (c *Client) Describe(ctx context.Context, request forge.Item, body string) error {
	_, err := c.call(ctx, request.Host, http.MethodPatch, fmt.Sprintf("repos/%s/pulls/%d", request.Path, request.Number), text{body})
	return err
}

// Reply uses REST, as GraphQL would put the reply in any review that the operator has begun, where nobody else sees it.
func (c *Client) Reply(ctx context.Context, request forge.Item, thread, body string) (string, error) {
	path := fmt.Sprintf("repos/%s/issues/%d/comments", request.Path, request.Number)
	if thread != "" {
		path = fmt.Sprintf("repos/%s/pulls/%d/comments/%s/replies", request.Path, request.Number, thread)
	}
	r, err := c.call(ctx, request.Host, http.MethodPost, path, text{body})
	var posted struct {
		URL string `json:"html_url"`
	}
	if err == nil {
		err = decode(r.body, &posted)
	}
	return posted.URL, err
}
