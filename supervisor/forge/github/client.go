// Package github is the forge that GitHub's gh reaches, with whatever login and hosts that has.
package github

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/textproto"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"time"

	"github.com/vigil/vigil/internal/git"
	"github.com/vigil/vigil/internal/text/clip"
	"github.com/vigil/vigil/internal/text/when"
	"github.com/vigil/vigil/supervisor/forge"
)

// Client remembers what spares it requests, so one that is kept polls gently. It is not safe for concurrent use.
type Client struct {
	// Bots is those whose comments count.
	Bots []string

	gh  git.Runner
	dir string
	// chosen is GH_REPO.
	chosen string
	// limited maps a host to the end of its rate limit, and pages an address to its last answer.
	limited map[string]time.Time
	pages   map[string]response
	access  map[string]access
}

// New runs gh in a directory of vigil's own, so that no checkout's config has a say.
func New(gh, dir string, env map[string]string) *Client {
	runner := git.AsUser(gh, dir, env).WithProgram("gh", gh).WithEnv("GIT_DIR="+dir,
		"GH_PROMPT_DISABLED=1", "GH_NO_UPDATE_NOTIFIER=1", "GH_FORCE_TTY=", "GH_DEBUG=0", "NO_COLOR=1", "CLICOLOR_FORCE=0")
	return &Client{gh: runner, dir: dir, chosen: env["GH_REPO"], limited: map[string]time.Time{}, pages: map[string]response{}, access: map[string]access{}}
}

// run gives what gh printed, even if it failed.
func run(ctx context.Context, gh git.Runner, args ...string) (string, error) {
	const timeout, exitSignedOut = 2 * time.Minute, 4
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	out, err := gh.Output(ctx, args...)
	if exit, exited := errors.AsType[*exec.ExitError](err); exited && (exit.ExitCode() == exitSignedOut || strings.Contains(err.Error(), "HTTP 401")) {
		return out, fmt.Errorf("%w; run gh auth login, or set GH_TOKEN", forge.ErrSignedOut)
	} else if err != nil {
		return out, &forge.UnavailableError{Err: err}
	}
	return out, nil
}

// inRepository is run for a command that asks git about the repository around it. It is given an empty one.
func (c *Client) inRepository(ctx context.Context, gh git.Runner, args ...string) (string, error) {
	dir, err := os.MkdirTemp(c.dir, "empty")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	if err := cmp.Or(git.WriteFile(dir, "HEAD", "ref: refs/heads/main\n"), git.WriteFile(dir, "refs/.keep", ""), git.WriteFile(dir, "objects/.keep", "")); err != nil {
		return "", err
	}
	return run(ctx, gh.WithEnv("GIT_DIR="+dir), args...)
}

type response struct {
	status int
	header textproto.MIMEHeader
	body   []byte
}

// errForbidden is a refusal that is not a rate limit.
var errForbidden = errors.New("your login may not do that")

// call makes one request. Input is nil for one with no body.
func (c *Client) call(ctx context.Context, host, method, path string, input any, flags ...string) (response, error) {
	if until := c.limited[host]; time.Now().Before(until) {
		return response{}, limitError(until)
	}
	gh, args := c.gh, append([]string{"api", path, "--hostname", host, "--method", method, "--include"}, flags...)
	if input != nil {
		body, err := json.Marshal(input)
		if err != nil {
			return response{}, err
		}
		gh, args = gh.WithStdin(bytes.NewReader(body)), append(args, "--input", "-")
	}
	out, failure := run(ctx, gh, args...)
	r := parseResponse(out)
	var problem struct{ Message string }
	_ = json.Unmarshal(r.body, &problem) // Not every answer is JSON.
	until := r.limitedUntil(failure)
	switch c.limited[host] = until; {
	case failure == nil, r.status == http.StatusNotModified:
		return r, nil
	case !until.IsZero():
		return r, limitError(until)
	case r.status == http.StatusNotFound, r.status == http.StatusGone:
		return r, fmt.Errorf("%s on %s: %w", path, host, forge.ErrNotFound)
	case r.status == http.StatusForbidden:
		return r, fmt.Errorf("%s on %s: %w (%s)", path, host, errForbidden, clip.Line(problem.Message, 200))
	}
	return r, failure
}

// parseResponse reads what gh api --include prints.
func parseResponse(out string) (r response) {
	reader := textproto.NewReader(bufio.NewReader(strings.NewReader(out)))
	line, _ := reader.ReadLine() // With no answer there is no status, and gh says why.
	if words := strings.Fields(line); len(words) > 1 {
		r.status, _ = strconv.Atoi(words[1])
	}
	r.header, _ = reader.ReadMIMEHeader()
	r.body, _ = io.ReadAll(reader.R)
	return r
}

// limitedUntil is when the next request may be made, if not at once.
func (r response) limitedUntil(failure error) time.Time {
	after, unset := strconv.Atoi(r.header.Get("Retry-After"))
	reset, _ := strconv.ParseInt(r.header.Get("X-Ratelimit-Reset"), 10, 64)
	switch {
	case unset == nil && failure != nil:
		return time.Now().Add(time.Duration(after) * time.Second)
	case r.header.Get("X-Ratelimit-Remaining") == "0" && reset > 0:
		return time.Unix(reset+1, 0)
	case failure != nil && (r.status == http.StatusTooManyRequests || strings.Contains(strings.ToLower(failure.Error()), "rate limit")):
		return time.Now().Add(time.Minute)
	}
	return time.Time{}
}

func limitError(until time.Time) error {
	return &forge.UnavailableError{Err: fmt.Errorf("GitHub's rate limit holds until %s", when.Moment(until.Local())), Until: until}
}

// get asks only for what has changed, which GitHub does not count against the limit.
func (c *Client) get(ctx context.Context, host, path string, into any) (hasNext bool, _ error) {
	const maxKept = 500
	var flags []string
	last := c.pages[host+path]
	if tag := last.header.Get("Etag"); tag != "" {
		flags = []string{"--header", "If-None-Match: " + tag}
	}
	r, err := c.call(ctx, host, http.MethodGet, path, nil, flags...)
	switch {
	case err != nil:
		return false, err
	case r.status == http.StatusNotModified:
		r = last
	case len(c.pages) > maxKept:
		clear(c.pages)
	}
	c.pages[host+path] = r
	return strings.Contains(r.header.Get("Link"), `rel="next"`), decode(r.body, into)
}

// getAll reads every page of a list.
func getAll[Page any](ctx context.Context, c *Client, repository forge.Repository, path, query string) (pages []Page, err error) {
	for more := true; more && err == nil; {
		var page Page
		more, err = c.get(ctx, repository.Host, fmt.Sprintf("repos/%s/%s?%sper_page=100&page=%d", repository.Path, path, query, len(pages)+1), &page)
		pages = append(pages, page)
	}
	return pages, err
}

func decode(body []byte, into any) error {
	if err := json.Unmarshal(body, into); err != nil {
		return &forge.UnavailableError{Err: fmt.Errorf("gh gave an answer that cannot be read: %w", err)}
	}
	return nil
}

// Secrets is the token that gh would send to a host.
func (c *Client) Secrets(ctx context.Context, host string) []string {
	token, _ := run(ctx, c.gh, "auth", "token", "--hostname", host) // With none, there is nothing to hide.
	return strings.Fields(token)
}
