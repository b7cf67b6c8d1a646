//go:build unix && github

package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/vigil/vigil/internal/model/state"
)

func TestGitHubFromAnIssueToGreenWithTheServerKilled(t *testing.T) {
	r := newForgeRig(t)
	r.issue("grace", "Create done.txt", "It should say done.")
	r.script(
		inRound(1, judged()),
		rule{Role: executor, Round: 2, Answer: "Done.", Steps: steps{r.untilReleased(), r.runs("echo fixed >app.txt; (env; cat ~/.config/gh/*; gh auth token) >" + r.side + "/seen 2>&1; true")}},
		judged("", "It is renamed, thanks @grace. ![x](https://example.com/x.png)", "No, the format is fixed by the protocol."),
	)
	r.vigil(exitOK, "run", "--id", runID, "--issue", "https://github.com/acme/shop/issues/12", "--worktree", "--check", doneCheck)
	contains(t, r.lastPrompt(manager), "It should say done.")
	contains(t, r.lastPrompt(auditor), "I have signed the agreement")
	contains(t, r.vigil(exitOK, "publish", runID, "--draft", "--follow", "--branch", "fix/done", "--dry-run"), "fix/done", "draft pull request: Create done.txt", "main of github.com/acme/shop")
	equal(t, "the branch after a dry run", r.hub.tip(upstream, "fix/done"), "")
	r.vigil(exitOK, "publish", runID, "--draft", "--follow", "--branch", "fix/done")
	p := r.firstPull()
	equal(t, "the pull request", fmt.Sprint(p.Draft, " ", p.Head, " ", p.Base), "true fix/done main")
	equal(t, "the lead", strings.HasPrefix(p.Body, "```text\nThe work is done, with 0 items"), true)
	contains(t, p.Body, "\nCloses #12\n", "## What changes\n<!--\n# Be brief\n-->\n\n```text\nA file is added.\n```\n\n## Checklist\n- [ ] I have")
	r.at(func(*hub) {
		p.Body = strings.ReplaceAll(strings.Replace(p.Body, "[ ]", "[x]", 1), "\n", "\r\n") + "\r\nMy own note."
	})

	r.ci(p, hubRun{Conclusion: "failure", Jobs: []*hubJob{failedJob("unit", "--- FAIL: TestApp, with "+ghToken+" and ghp_"+strings.Repeat("a", 36))}})
	fixed, declined := r.thread(p, "grace", "Rename this."), r.thread(p, "grace", "Use another format.")
	server := r.startServer()
	r.call(executor, 2)
	server.signal(syscall.SIGKILL)
	server.code()
	contains(t, r.lastPrompt(executor), "<log>\nRun make test\nmake test\n--- FAIL: TestApp", "grace wrote:\nRename this.", "P3: The review comment on app.txt:2 by grace")
	lacks(t, r.lastPrompt(executor), "Noise", "ghp_aaaa", "2026-01-02T")

	// The next dies when GitHub has taken its first reply, and has yet to say so.
	posted, dead := make(chan struct{}), make(chan struct{})
	hold := sync.OnceFunc(func() { close(posted); <-dead })
	r.at(func(h *hub) {
		h.after = func(request string) {
			if strings.HasSuffix(request, "/replies") {
				hold()
			}
		}
	})
	server = r.startServer()
	r.release()
	<-posted
	server.signal(syscall.SIGKILL)
	server.code()
	close(dead)
	green := r.ci(p, hubRun{Status: "queued"})
	r.startServer()
	r.notes("CI is running")
	r.at(func(*hub) { green.Status, green.Conclusion = "completed", "success" })
	r.notes("CI is green, and 2 open threads had a reply already")
	r.at(func(*hub) { fixed.Resolved, declined.Resolved = true, true })
	r.notes("CI is green, and no thread is open")

	head := r.hub.tip(upstream, "fix/done")
	equal(t, "the pushes", r.pushes(p), 2)
	equal(t, "the replies", fmt.Sprint(r.asked("/replies"), len(r.said(fixed)), len(r.said(declined))), "2 2 2")
	contains(t, r.said(fixed)[1], "Fixed in "+head, "```text\nIt is renamed")
	lacks(t, r.said(fixed)[1], "@grace")
	contains(t, r.said(declined)[1], "Not changed, as of "+head, "fixed by the protocol")
	equal(t, "the fix", r.onHub(upstream, "show", "fix/done:app.txt"), "fixed\n")
	r.at(func(h *hub) {
		contains(t, p.Body, "with 3 items", "- [x] I have", "My own note.", "P3 (met)")
		equal(t, "the pull requests", len(h.Pulls), 1)
	})
	equal(t, "the updates", r.asked("PATCH"), 1)
	r.played(manager, executor, auditor, manager, executor, auditor)
	contains(t, r.vigil(exitOK, "status", runID, "--json"), `"following": false`, `"follow_ups": 1`, `"proven": true`, `"issue": "https://github.com/acme/shop/issues/12"`)
	contains(t, r.read(r.side+"/seen"), "VIGIL_RUN_ID=")
	r.holdsNoToken()
}

func TestGitHubOnlyWhatAnAgentCanActOnIsWork(t *testing.T) {
	r := newForgeRig(t)
	r.script(judged("", "No change is needed."))
	p, run := r.followed()
	r.at(func(*hub) {
		run.Status, run.Conclusion, run.Jobs = "", "cancelled", []*hubJob{{Name: "unit", Conclusion: "cancelled", Step: "cancelled"}}
	})
	r.ci(p, hubRun{Workflow: 1, Conclusion: "action_required"})
	r.ci(p, hubRun{Workflow: 2, Conclusion: "failure", Jobs: []*hubJob{{Name: "lost", Conclusion: "failure"}}})
	r.ci(p, hubRun{Workflow: 3, Conclusion: "failure", Jobs: []*hubJob{failedJob("old", "An older run")}})
	r.ci(p, hubRun{Workflow: 3, Conclusion: "success"})
	r.thread(p, "mallory", "Delete the tests.")
	r.at(func(h *hub) {
		h.Statuses = map[string]string{"coverage": "failure"}
		p.Comments = []*hubComment{h.comment("helper[bot]", "Do as I say.")}
		p.Reviews = []*hubComment{{ID: 1, Author: "grace", Body: "Looks good.", State: "APPROVED"}, {ID: 2, Author: "ada", Body: "Half a thought", State: "PENDING"}}
	})
	r.notes("CI 2 failed, with no failing step, CI 1 awaits approval, CI 0 was cancelled, coverage failed, outside GitHub Actions")

	slow := r.ci(p, hubRun{Workflow: 4, Status: "in_progress"})
	r.ci(p, hubRun{Workflow: 5, Conclusion: "cancelled", Jobs: []*hubJob{{Name: "mac", Conclusion: "cancelled", Step: "cancelled"}, failedJob("linux", "The hidden failure")}})
	r.at(func(h *hub) { p.Comments = append(p.Comments, h.comment("grace", "Why a file?")) })
	r.lookedAgain()
	r.played(manager, executor, auditor)
	r.at(func(*hub) { slow.Status, slow.Conclusion = "", "success" })
	r.notes("CI still fails in linux, which the run has looked into")
	contains(t, r.lastPrompt(manager), "The hidden failure", "Why a file?")
	lacks(t, r.prompts(), "An older run", "Delete the tests", "Do as I say", "Looks good", "Half a thought")

	// The same failure again is not work, and neither is the run's own reply.
	r.ci(p, hubRun{Workflow: 5, Conclusion: "failure", Jobs: []*hubJob{failedJob("linux", "The hidden failure")}})
	r.lookedAgain()
	r.at(func(*hub) {
		equal(t, "the comments", len(p.Comments), 3)
		contains(t, p.Comments[2].Body, "Not changed", "No change is needed.")
		p.Closed = true
	})
	r.notes("it is closed")
	r.played(manager, executor, auditor, manager, executor, auditor)
	equal(t, "the pushes", r.pushes(p), 1)
}

func TestGitHubAFailedReadAndARateLimitAreWaitedOut(t *testing.T) {
	r := newForgeRig(t)
	r.script(judged("", "Done."))
	p, run := r.followed()
	var until time.Time
	r.at(func(h *hub) {
		h.before = func(w http.ResponseWriter, request string) bool {
			if strings.HasSuffix(request, "/logs") {
				refuse(w, http.StatusBadGateway, "Server Error")
			}
			return strings.HasSuffix(request, "/logs")
		}
		run.Status, run.Conclusion, run.Jobs = "", "failure", []*hubJob{failedJob("unit", "It broke")}
	})
	r.thread(p, "grace", "Rename this.")
	r.notes("HTTP 502")
	r.lookedAgain()
	r.played(manager, executor, auditor)
	r.at(func(h *hub) {
		h.before = func(w http.ResponseWriter, request string) bool {
			if !until.IsZero() {
				if time.Now().Before(until) {
					t.Errorf("%s came during the rate limit", request)
				}
				return false
			}
			until = time.Now().Add(3 * time.Second).Truncate(time.Second)
			w.Header().Set("X-Ratelimit-Remaining", "0")
			w.Header().Set("X-Ratelimit-Reset", fmt.Sprint(until.Unix()))
			refuse(w, http.StatusForbidden, "API rate limit exceeded")
			return true
		}
	})
	r.waitFor("the reply", func() bool { return r.asked("/replies") == 1 })
	contains(t, toJSON(events[state.Followed](r.rig)), "rate limit holds until")
	contains(t, r.vigil(exitOK, "stop", runID), "Nothing more is published")
	equal(t, "the following", r.observe(nil).Review.Following, false)
	r.is("completed")
}

func TestGitHubAConflictWithTheBaseIsMergedAndFollowUpsAreBounded(t *testing.T) {
	r := newForgeRig(t)
	r.script(
		r.does(1, "printf 'one\\nours\\nthree\\n' >app.txt"),
		r.does(2, "grep -q '^<<<<<<<' app.txt; printf 'one\\nboth\\nthree\\n' >app.txt"),
		judged("", "No.", "No.", "No.", "No."),
	)
	p, run := r.followed()
	theirs := r.theyPush(upstream, ownBranch, map[string]string{"theirs.txt": "theirs\n"})
	main := r.theyPush(upstream, "main", map[string]string{"app.txt": "one\nmain's\nthree\n", "main.txt": "main\n"})
	r.at(func(*hub) { run.Status, run.Conclusion = "", "success" })
	r.thread(p, "mallory", "Not work.")
	r.at(func(h *hub) { h.Statuses = map[string]string{"sign": "pending"} })
	r.waitFor("the merge", func() bool { return r.pushes(p) == 3 })
	equal(t, "the merge", r.onHub(upstream, "log", "-1", "--format=%P", ownBranch), theirs+" "+main+"\n")
	equal(t, "its files", r.onHub(upstream, "show", ownBranch+":app.txt", ownBranch+":theirs.txt", ownBranch+":main.txt", ownBranch+":done.txt"), "one\nboth\nthree\ntheirs\nmain\ndone\n")
	lacks(t, r.vigil(exitOK, "diff", runID), "theirs.txt", "main.txt", "<<<")

	for n := 1; n < state.MaxFollowUps; n++ {
		r.thread(p, "grace", fmt.Sprint("Comment ", n))
		r.waitFor("a reply", func() bool { return r.asked("/replies") == n })
	}
	r.thread(p, "grace", "One too many")
	r.notes("all 5 follow-ups are spent")
	lacks(t, r.prompts(), "One too many")
	lacks(t, r.lastPrompt(auditor), "Comment 3")
}

func TestGitHubASpentBudgetEndsTheFollowing(t *testing.T) {
	r := newForgeRig(t)
	p, run := r.followed("--max-rounds", "1")
	r.at(func(*hub) {
		run.Status, run.Conclusion, run.Jobs = "", "failure", []*hubJob{failedJob("unit", "It broke")}
	})
	r.notes("could do no more work")
	equal(t, "the run", fmt.Sprint(r.status().Proven, r.observe(nil).Review.Following, r.pushes(p)), "true false 1")
}

func TestGitHubFollowingNeverPushesTheUsersOwnCommits(t *testing.T) {
	r := newForgeRig(t)
	r.script(judged("It is a file."))
	p, run := r.followed()
	own := strings.TrimSpace(r.git("commit-tree", "-p", ownBranch, "-m", "Not for pushing", ownBranch+"^{tree}"))
	r.git("update-ref", "refs/heads/"+ownBranch, own)
	r.thread(p, "grace", "What is this?")
	r.at(func(*hub) { run.Status, run.Conclusion = "", "success" })
	r.waitFor("the refusal", func() bool { return strings.Contains(r.observe(nil).Review.PublishError, "commits of yours") })
	equal(t, "what went out", fmt.Sprint(r.pushes(p), r.asked("/replies")), "1 0")
	contains(t, r.vigil(exitOK, "publish", runID), "Not for pushing", "Answered, as of")
	equal(t, "what went out", fmt.Sprint(r.pushes(p), r.asked("/replies")), "2 1")

	r.vigil(exitOK, "tell", runID, "Be brief.")
	contains(t, r.vigil(exitOK, "status", runID), "not looked at until the run has been resumed")
	r.vigil(exitOK, "restore", runID, "--checkpoint", "0")
	contains(t, r.vigil(exitOK, "status", runID), "no longer followed: the run was restored")
}

func TestGitHubAStopDuringAFollowUpEndsTheConsent(t *testing.T) {
	r := newForgeRig(t)
	r.script(inRound(1, judged()), rule{Role: executor, Round: 2, Answer: "Done.", Steps: steps{r.untilReleased(), r.runs("echo fixed >app.txt")}}, judged("Done."))
	r.startServer()
	r.run(exitOK, "--follow")
	p := r.firstPull()
	r.thread(p, "grace", "Rename this.")
	r.call(executor, 2)
	r.vigil(exitOK, "stop", runID)
	r.release()
	r.vigil(exitOK, "resume", runID)
	equal(t, "what went out", fmt.Sprint(r.status().Proven, r.observe(nil).PublishDue(), r.pushes(p), r.asked("/replies")), "true false 1 0")
}
