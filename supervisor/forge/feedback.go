package forge

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/text/clip"
	"github.com/vigil/vigil/internal/text/match"
)

// Work is what a pull request calls for, and why the rest of it does not.
type Work struct {
	Feedback []state.Feedback
	// Failures has the job of each failure among the feedback, by its key. Their logs have yet to be read.
	Failures map[string]Failure
	// Answered counts the open threads that wait for their reviewers.
	Answered int
	// Ignored names those whose comments were left out.
	Ignored []string
}

// maxFeedback is how much one reading takes on. The rest waits for the next.
const maxFeedback = 40

// FindWork picks what an agent can act on, less what has been read before. Remarks count only from a time on, as nobody resolves them.
func FindWork(pr PullRequest, ci CI, since time.Time, read []string) Work {
	work, answered := Work{Failures: map[string]Failure{}}, pr.Replies()
	add := func(item state.Feedback) (isNew bool) {
		_, isAnswered := answered[item.Key]
		if isNew = !isAnswered && !slices.Contains(read, item.Key); isNew && len(work.Feedback) < maxFeedback {
			work.Feedback = append(work.Feedback, item)
		}
		return isNew
	}
	if pr.Conflicts != nil && *pr.Conflicts {
		add(state.Feedback{Kind: state.Conflict, Key: key("conflict", pr.Head), Subject: "conflict with the branch " + clip.Line(pr.Into, 100)})
	}
	for _, failure := range ci.Failures {
		subject := fmt.Sprintf("failure of the CI job %q (workflow %q, step %q)", clip.Line(failure.Job, 100), clip.Line(failure.Workflow, 100), clip.Line(failure.Step, 100))
		// Running the job again on the same commit makes nothing new.
		item := state.Feedback{Kind: state.FailedCI, Key: key(pr.Head, failure.Workflow, failure.Job, failure.Step), Subject: subject, URL: failure.URL}
		if _, listed := work.Failures[item.Key]; !listed && add(item) {
			work.Failures[item.Key] = failure
		}
	}
	for _, thread := range pr.Threads {
		if thread.Resolved {
			continue
		}
		if item, trusted := work.readThread(thread); trusted && !add(item) {
			work.Answered++
		}
	}
	for _, remark := range pr.Remarks {
		switch {
		case remark.answers() != "", strings.TrimSpace(remark.Body) == "", remark.At.Before(since) && !remark.Blocks:
		case !remark.Trusted:
			work.Ignored = append(work.Ignored, remark.Author)
		default:
			add(state.Feedback{Kind: state.Remark, Key: key(remark.ID, remark.Body), Subject: "comment" + remark.byline(), Text: remark.quoted(), URL: remark.URL})
		}
	}
	work.Ignored = slices.Compact(slices.Sorted(slices.Values(work.Ignored)))
	return work
}

// readThread keeps only the trusted comments, and reports whether there are any.
func (w *Work) readThread(thread Thread) (_ state.Feedback, trusted bool) {
	item, place := state.Feedback{Kind: state.Thread, ReplyTo: thread.ID}, clip.Line(thread.Path, 200)
	if thread.Line > 0 {
		place += fmt.Sprint(":", thread.Line)
	}
	said, parts := []string{thread.ID}, []string{}
	if lines := strings.Split(thread.Hunk, "\n"); thread.Hunk != "" {
		lead := map[bool]string{false: "The diff there:", true: "The diff there at the time, which has changed since:"}[thread.Outdated]
		parts = append(parts, lead+"\n"+clip.Middle(strings.Join(lines[max(len(lines)-8, 0):], "\n"), 1000))
	}
	for _, comment := range thread.Comments {
		switch {
		case comment.answers() != "":
			parts = append(parts, "The earlier reply of a run like this one:\n"+strings.TrimSpace(marker().ReplaceAllString(comment.Body, "")))
		case !comment.Trusted:
			parts, w.Ignored = append(parts, "(A comment by someone without write access is left out.)"), append(w.Ignored, comment.Author)
		default:
			said, parts = append(said, comment.ID, comment.Body), append(parts, comment.quoted())
			item.Subject, item.URL = "review comment on "+place+comment.byline(), comment.URL
		}
	}
	item.Key, item.Text = key(said...), strings.Join(parts, "\n\n")
	return item, len(said) > 1
}

func (c Comment) byline() string { return fmt.Sprintf(" by %s (%q)", c.Author, clip.Line(c.Body, 80)) }

func (c Comment) quoted() string {
	return c.Author + " wrote:\n" + strings.TrimSpace(strings.ReplaceAll(c.Body, "\r\n", "\n"))
}

func key(parts ...string) string {
	return fmt.Sprintf("%.10x", sha256.Sum256([]byte(strings.Join(parts, "\x00"))))
}

// A reply ends with the key of what it answers. So the forge itself knows what has been answered, whatever became of the run.
var marker = match.Regexp(`(?:^|\n)<!-- vigil reply ([0-9a-f]{20}) -->\s*$`)

// Marked ends a reply with the key of the feedback that it answers.
func Marked(body, key string) string { return body + "\n<!-- vigil reply " + key + " -->\n" }

// answers gives that key, if the comment is such a reply. A stranger's claim to be one counts for nothing.
func (c Comment) answers() string {
	if found := marker().FindStringSubmatch(c.Body); found != nil && (c.Trusted || c.Own) {
		return found[1]
	}
	return ""
}

// Replies maps the key of all feedback that has been answered to the address of the reply.
func (pr PullRequest) Replies() map[string]string {
	replies := map[string]string{}
	for _, thread := range pr.Threads {
		for _, comment := range thread.Comments {
			replies[comment.answers()] = comment.URL
		}
	}
	for _, remark := range pr.Remarks {
		replies[remark.answers()] = remark.URL
	}
	return replies
}

// Fit shortens the texts until together they leave room in a task, the longest first.
func Fit(items []state.Feedback) {
	const room, most = 128 << 10, 16 << 10
	size := func(limit int) (total int) {
		for _, item := range items {
			total += min(len(item.Text), limit)
		}
		return total
	}
	limit := most
	for size(limit) > room {
		limit -= limit / 8
	}
	for i, item := range items {
		if items[i].Text = clip.Middle(item.Text, limit); item.Kind == state.FailedCI {
			items[i].Text = excerpt(item.Text, limit)
		}
	}
}
