package github

import (
	"context"
	"errors"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/vigil/vigil/supervisor/forge"
)

const commentFields = `id body createdAt viewerDidAuthor author { __typename login } editor { __typename login }`

type comment struct {
	ID, URL, Body                string
	CreatedAt                    time.Time
	ViewerDidAuthor, IsMinimized bool
	// Author is zero for a deleted account, and Editor if there has been no edit.
	Author, Editor actor
	// These are only in a review, or in a comment on code.
	State, FullDatabaseID, DiffHunk string
	SubmittedAt                     time.Time
	AuthorCanPushToRepository       bool
	Commit                          struct{ OID string }
}

type actor struct {
	Type  string `json:"__typename"`
	Login string
}

func (a actor) name() string {
	switch {
	case a.Login == "":
		return "a deleted account"
	case a.Type == "Bot":
		return a.Login + "[bot]"
	}
	return a.Login
}

// access is whether someone could write to a repository, when that was last asked.
type access struct {
	writes bool
	at     time.Time
}

// authors decides whose words count in one reading. Its first error stays.
type authors struct {
	*Client
	repository forge.Repository
	// writers is the operator, and those who are already known to have write access.
	writers []string
	err     error
}

// read leaves out what is hidden, and what its author has yet to submit.
func (a *authors) read(ctx context.Context, comments ...comment) (read []forge.Comment) {
	for _, c := range comments {
		if !c.IsMinimized && c.State != "PENDING" {
			trusted := a.trusts(ctx, c.Author) && (c.Editor == actor{} || a.trusts(ctx, c.Editor))
			if c.SubmittedAt.After(c.CreatedAt) {
				c.CreatedAt = c.SubmittedAt
			}
			read = append(read, forge.Comment{ID: c.ID, URL: c.URL, Author: c.Author.name(), Body: c.Body, Trusted: trusted, Own: c.ViewerDidAuthor, At: c.CreatedAt})
		}
	}
	return read
}

// trusts does not go by the label that GitHub shows beside a name, as a member or a collaborator may only be able to read.
func (a *authors) trusts(ctx context.Context, who actor) bool {
	const keptFor = 10 * time.Minute
	isWho := func(name string) bool { return strings.EqualFold(strings.TrimSuffix(name, "[bot]"), who.Login) }
	key := a.repository.String() + " " + who.Login
	switch {
	case who.Type == "Bot":
		return slices.ContainsFunc(a.Bots, isWho)
	case who.Type != "User" || a.err != nil:
		return false
	case strings.EqualFold(who.Login, a.repository.Owner()), slices.Contains(a.writers, who.Login):
		return true
	case time.Since(a.access[key].at) < keptFor:
		return a.access[key].writes
	}
	var found struct{ Permission string }
	_, err := a.get(ctx, a.repository.Host, "repos/"+a.repository.Path+"/collaborators/"+url.PathEscape(who.Login)+"/permission", &found)
	// Only those with write access may ask, so a contributor knows the writers only by their reviews.
	if err != nil && !errors.Is(err, forge.ErrNotFound) && !errors.Is(err, errForbidden) {
		a.err = err
		return false
	}
	a.access[key] = access{writes: found.Permission == "admin" || found.Permission == "write", at: time.Now()}
	return a.access[key].writes
}
