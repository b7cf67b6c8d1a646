package github

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/vigil/vigil/supervisor/forge"
)

const (
	remarks = `comments(first: 100, after: $comments) { nodes { ` + commentFields + ` url isMinimized } ` + pageInfo + ` }`
	onCode  = `{ nodes { ` + commentFields + ` url isMinimized state fullDatabaseId diffHunk } ` + pageInfo + ` }`

	issueQuery = `query($owner: String!, $name: String!, $number: Int!, $comments: String) {
		viewer { login }
		repository(owner: $owner, name: $name) { issue(number: $number) { ` + commentFields + ` url title state ` + remarks + ` } } }`

	pullRequestQuery = `query($owner: String!, $name: String!, $number: Int!, $comments: String, $reviews: String, $threads: String) {
		viewer { login }
		repository(owner: $owner, name: $name) { pullRequest(number: $number) {
			body state mergeable headRefOid headRefName baseRefName isCrossRepository maintainerCanModify headRepository { nameWithOwner } ` + remarks + `
			reviews(first: 100, after: $reviews) { nodes { ` + commentFields + ` url isMinimized state submittedAt authorCanPushToRepository commit { oid } } ` + pageInfo + ` }
			reviewThreads(first: 100, after: $threads) {
				nodes { id isResolved isOutdated path line originalLine comments(first: 50) ` + onCode + ` } ` + pageInfo + ` } } } }`

	threadQuery = `query($id: ID!, $comments: String) { node(id: $id) { ... on PullRequestReviewThread { comments(first: 100, after: $comments) ` + onCode + ` } } }`
)

type issueData struct {
	Viewer     actor
	Repository struct {
		Issue struct {
			comment
			Title    string
			Comments connection[comment]
		}
	}
}

// Issue reads an issue.
func (c *Client) Issue(ctx context.Context, item forge.Item, home forge.Repository) (_ forge.Issue, err error) {
	var data issueData
	var comments []comment
	for v, more := variablesOf(item), true; more; {
		if data, err = query[issueData](ctx, c, item, issueQuery, v); err != nil {
			return forge.Issue{}, err
		}
		more = false
		data.Repository.Issue.Comments.take(&comments, &v.Comments, &more)
	}
	found, who := data.Repository.Issue, authors{Client: c, repository: home, writers: []string{data.Viewer.Login}}
	issue := forge.Issue{Comment: who.read(ctx, found.comment)[0], Title: found.Title, Open: found.State == "OPEN", Comments: who.read(ctx, comments...)}
	return issue, who.err
}

type pullRequestData struct {
	Viewer     actor
	Repository struct {
		PullRequest struct {
			Body, State, Mergeable, HeadRefOID, HeadRefName, BaseRefName string
			IsCrossRepository, MaintainerCanModify                       bool
			HeadRepository                                               struct{ NameWithOwner string }
			Comments, Reviews                                            connection[comment]
			ReviewThreads                                                connection[thread]
		}
	}
}

type thread struct {
	ID, Path               string
	Line, OriginalLine     int
	IsResolved, IsOutdated bool
	Comments               connection[comment]
}

// PullRequest reads a pull request.
func (c *Client) PullRequest(ctx context.Context, item forge.Item) (_ forge.PullRequest, err error) {
	var data pullRequestData
	var comments, reviews []comment
	var threads []thread
	found := &data.Repository.PullRequest
	for v, more := variablesOf(item), true; more; {
		if data, err = query[pullRequestData](ctx, c, item, pullRequestQuery, v); err != nil {
			return forge.PullRequest{}, err
		}
		more = false
		found.Comments.take(&comments, &v.Comments, &more)
		found.Reviews.take(&reviews, &v.Reviews, &more)
		found.ReviewThreads.take(&threads, &v.Threads, &more)
	}
	pr := forge.PullRequest{Item: item, Body: found.Body, State: strings.ToLower(found.State), Head: found.HeadRefOID, Branch: found.HeadRefName, Into: found.BaseRefName}
	if name := found.HeadRepository.NameWithOwner; name != "" {
		pr.From = forge.Repository{Host: item.Host, Path: name}
	}
	pr.Foreign = found.IsCrossRepository && !strings.EqualFold(pr.From.Owner(), data.Viewer.Login)
	if pr.Closed = pr.Foreign && !found.MaintainerCanModify; found.Mergeable != "UNKNOWN" {
		pr.Conflicts = new(found.Mergeable == "CONFLICTING")
	}
	who := &authors{Client: c, repository: item.Repository, writers: []string{data.Viewer.Login}}
	pr.Remarks = readReviews(ctx, who, reviews, pr.Head)
	for _, remark := range who.read(ctx, comments...) {
		pr.Remarks = append(pr.Remarks, forge.Remark{Comment: remark})
	}
	for _, t := range threads {
		read, err := readThread(ctx, who, item, t)
		if err != nil {
			return forge.PullRequest{}, fmt.Errorf("read a thread: %w", err)
		}
		pr.Threads = append(pr.Threads, read)
	}
	return pr, who.err
}

// readReviews leaves out those that approve, and those that have been dismissed or followed by an approval.
func readReviews(ctx context.Context, who *authors, reviews []comment, head string) (remarks []forge.Remark) {
	for _, review := range reviews {
		if review.AuthorCanPushToRepository && review.Author.Type == "User" {
			who.writers = append(who.writers, review.Author.Login)
		}
	}
	for i, review := range reviews {
		approved := slices.ContainsFunc(reviews[i:], func(later comment) bool { return later.Author == review.Author && later.State == "APPROVED" })
		if review.Body != "" && review.State != "DISMISSED" && !approved {
			for _, read := range who.read(ctx, review) {
				remarks = append(remarks, forge.Remark{Comment: read, Blocks: review.State == "CHANGES_REQUESTED" && review.Commit.OID == head})
			}
		}
	}
	return remarks
}

func readThread(ctx context.Context, who *authors, item forge.Item, t thread) (forge.Thread, error) {
	var comments []comment
	v, more := variables{ID: t.ID}, false
	for t.Comments.take(&comments, &v.Comments, &more); more; {
		data, err := query[struct{ Node thread }](ctx, who.Client, item, threadQuery, v)
		if err != nil {
			return forge.Thread{}, err
		}
		more = false
		data.Node.Comments.take(&comments, &v.Comments, &more)
	}
	read := forge.Thread{Path: t.Path, Line: cmp.Or(t.Line, t.OriginalLine), Resolved: t.IsResolved, Outdated: t.IsOutdated, Comments: who.read(ctx, comments...)}
	if len(comments) > 0 {
		read.ID, read.Hunk = comments[0].FullDatabaseID, comments[0].DiffHunk
	}
	return read, nil
}
