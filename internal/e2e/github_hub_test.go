//go:build unix && github

package e2e

import (
	"cmp"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// hubData is what the mock GitHub holds. Its repositories are bare ones below Dir, at OWNER/NAME.git.
type hubData struct {
	Host, Dir string
	// Login is who Token belongs to. Writers may push to acme/shop, which takes the pull requests.
	Login, Token string
	Writers      []string
	PageSize     int
	Issues       []*hubIssue
	Pulls        []*hubPull
	Runs         []*hubRun
	Statuses     map[string]string
	LastID       int
}

const upstream = "acme/shop"

type hubComment struct {
	ID                   int
	Author, Body, Editor string
	// State is a review's.
	State string
	At    time.Time
}

type hubIssue struct {
	hubComment
	Number   int
	Title    string
	Closed   bool
	Comments []*hubComment
}

type hubPull struct {
	hubIssue
	From, Head, Base string
	Draft, NoEdits   bool
	Threads          []*hubThread
	Reviews          []*hubComment
}

type hubThread struct {
	Path     string
	Line     int
	Resolved bool
	Comments []*hubComment
}

type hubRun struct {
	ID, Workflow               int
	Commit, Status, Conclusion string
	Jobs                       []*hubJob
}

type hubJob struct {
	ID                    int
	Name, Conclusion, Log string
	// Step is how its one step ended.
	Step string
}

func (h *hubData) nextID() int {
	h.LastID++
	return 1<<32 + h.LastID
}

func (h *hubData) comment(author, body string) *hubComment {
	return &hubComment{ID: h.nextID(), Author: author, Body: body, At: time.Now()}
}

func (h *hubData) repoDir(path string) string { return filepath.Join(h.Dir, path+".git") }

func (h *hubData) git(path string, args ...string) (string, error) {
	cmd := exec.Command("git", append([]string{"--git-dir", h.repoDir(path)}, args...)...)
	cmd.Env = []string{"GIT_ALTERNATE_OBJECT_DIRECTORIES=" + h.repoDir(upstream) + "/objects"}
	out, err := cmd.Output()
	return strings.TrimSpace(string(out)), err
}

func (h *hubData) tip(path, branch string) string {
	commit, _ := h.git(path, "rev-parse", "-q", "--verify", "refs/heads/"+branch)
	return commit
}

func (h *hubData) pullURL(p *hubPull) string {
	return fmt.Sprintf("https://%s/%s/pull/%d", h.Host, upstream, p.Number)
}

func actorOf(login string) any {
	if name, isBot := strings.CutSuffix(login, "[bot]"); isBot {
		return object{"__typename": "Bot", "login": name}
	} else if login == "" {
		return nil
	}
	return object{"__typename": "User", "login": login, "id": "U_" + login, "name": login}
}

func (h *hubData) commentNodes(comments ...*hubComment) []object {
	nodes := []object{}
	for _, c := range comments {
		at := cmp.Or(c.At, time.Now()).UTC().Add(time.Second).Format(time.RFC3339)
		nodes = append(nodes, object{
			"id": fmt.Sprint("C_", c.ID), "fullDatabaseId": fmt.Sprint(c.ID), "url": fmt.Sprintf("https://%s/%s/c#%d", h.Host, upstream, c.ID),
			"body": c.Body, "createdAt": at, "submittedAt": at, "author": actorOf(c.Author), "editor": actorOf(c.Editor), "viewerDidAuthor": c.Author == h.Login,
			"isMinimized": false, "state": cmp.Or(c.State, "SUBMITTED"), "diffHunk": "@@ -1 +1 @@\n+the line", "authorCanPushToRepository": slices.Contains(h.Writers, c.Author),
		})
	}
	return nodes
}

func (h *hubData) issueNode(issue *hubIssue) object {
	node := h.commentNodes(&issue.hubComment)[0]
	node["number"], node["title"], node["comments"] = issue.Number, issue.Title, h.commentNodes(issue.Comments...)
	node["url"], node["state"] = fmt.Sprintf("https://%s/%s/issues/%d", h.Host, upstream, issue.Number), map[bool]string{false: "OPEN", true: "CLOSED"}[issue.Closed]
	return node
}

func (h *hubData) threadNodes(p *hubPull) []object {
	nodes := []object{}
	for _, t := range p.Threads {
		nodes = append(nodes, object{
			"__typename": "PullRequestReviewThread", "id": fmt.Sprint("T_", t.Comments[0].ID), "path": t.Path, "line": t.Line,
			"isResolved": t.Resolved, "isOutdated": false, "comments": h.commentNodes(t.Comments...),
		})
	}
	return nodes
}

func (h *hubData) pullNode(p *hubPull) object {
	node, head, reviews := h.issueNode(&p.hubIssue), h.tip(p.From, p.Head), h.commentNodes(p.Reviews...)
	for _, review := range reviews {
		review["commit"] = object{"oid": head}
	}
	owner, _, _ := strings.Cut(p.From, "/")
	for name, value := range (object{
		"url": h.pullURL(p), "headRefOid": head, "headRefName": p.Head, "baseRefName": p.Base, "isCrossRepository": p.From != upstream, "maintainerCanModify": !p.NoEdits,
		"headRepository": object{"nameWithOwner": p.From}, "headRepositoryOwner": actorOf(owner), "reviews": reviews, "reviewThreads": h.threadNodes(p),
		"mergeable": func(object) any {
			_, err := h.git(p.From, "merge-tree", "--write-tree", h.tip(upstream, p.Base), head)
			return map[bool]string{true: "MERGEABLE", false: "CONFLICTING"}[err == nil]
		},
	}) {
		node[name] = value
	}
	return node
}

func (h *hubData) pull(number any) *hubPull {
	if i := slices.IndexFunc(h.Pulls, func(p *hubPull) bool { return fmt.Sprint(p.Number) == fmt.Sprint(number) }); i >= 0 {
		return h.Pulls[i]
	}
	return nil
}

func (h *hubData) repositoryNode(arguments object) any {
	path := fmt.Sprint(arguments["owner"], "/", arguments["name"])
	if h.tip(path, "main") == "" {
		return missing("Could not resolve to a Repository with the name '" + path + "'.")
	}
	return object{
		"id": "R_" + path, "databaseId": 1, "name": arguments["name"], "owner": actorOf(fmt.Sprint(arguments["owner"])), "url": "https://" + h.Host + "/" + path,
		"viewerPermission": "WRITE", "defaultBranchRef": object{"name": "main"}, "description": "", "sshUrl": "git@" + h.Host + ":" + path + ".git",
		"hasIssuesEnabled": true, "hasWikiEnabled": false, "mergeCommitAllowed": true, "rebaseMergeAllowed": true, "squashMergeAllowed": true,
		"issue": func(arguments object) any {
			for _, issue := range h.Issues {
				if fmt.Sprint(issue.Number) == fmt.Sprint(arguments["number"]) {
					return h.issueNode(issue)
				}
			}
			return missing("Could not resolve to an Issue.")
		},
		"pullRequest": func(arguments object) any {
			if p := h.pull(arguments["number"]); p != nil {
				return h.pullNode(p)
			}
			return missing("Could not resolve to a PullRequest.")
		},
		"pullRequests": func(arguments object) any {
			nodes := []object{}
			for _, p := range h.Pulls {
				if p.Head == arguments["headRefName"] && !p.Closed {
					nodes = append(nodes, h.pullNode(p))
				}
			}
			return nodes
		},
	}
}

func (h *hubData) graphRoot() object {
	return object{
		"viewer": actorOf(h.Login), "repository": h.repositoryNode, "createPullRequest": h.createPull,
		"node": func(arguments object) any {
			for _, p := range h.Pulls {
				for _, thread := range h.threadNodes(p) {
					if thread["id"] == arguments["id"] {
						return thread
					}
				}
			}
			return missing("Could not resolve to a node.")
		},
	}
}

func (h *hubData) createPull(arguments object) any {
	input := arguments["input"].(object)
	p := &hubPull{From: upstream, Head: input["headRefName"].(string), Base: input["baseRefName"].(string), Draft: input["draft"] == true}
	if owner, branch, fromFork := strings.Cut(p.Head, ":"); fromFork {
		p.From, p.Head = owner+"/shop", branch
	}
	if input["repositoryId"] != "R_"+upstream || h.tip(p.From, p.Head) == "" {
		return missing(fmt.Sprint("No such branch, or the wrong repository: ", input["repositoryId"], " ", input["headRefName"]))
	}
	p.hubIssue = hubIssue{hubComment: *h.comment(h.Login, input["body"].(string)), Number: 100 + len(h.Pulls), Title: input["title"].(string)}
	h.Pulls = append(h.Pulls, p)
	return object{"pullRequest": h.pullNode(p)}
}
