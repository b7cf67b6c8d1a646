//go:build unix && github

package e2e

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// It has the shape of no known token, so only gh can say that it is one.
const ghToken = "operators-login-7f3a9c1e"

// forgeRig is a machine whose checkout is of acme/shop, with gh signed in as ada. Grace and she may write there.
type forgeRig struct {
	*rig
	hub *hub
	// theirs is somebody else's clone.
	theirs string
}

func newForgeRig(t *testing.T) *forgeRig { return newForgeRigOn(t, "github.com") }

func newForgeRigOn(t *testing.T, host string) *forgeRig {
	r := &forgeRig{rig: newRig(t)}
	r.hub = &hub{
		hubData: hubData{Host: host, Dir: r.mkdir("home/hub"), Login: "ada", Token: ghToken, Writers: []string{"ada", "grace"}, PageSize: 100},
		fail:    func(problem any) { t.Error(problem) },
	}
	env, stop := r.hub.listen(filepath.Join(r.home, "mock.pem"))
	t.Cleanup(stop)
	maps.Copy(r.env, env)
	must(t, os.Symlink(os.Getenv("VIGIL_TEST_GH"), filepath.Join(r.root, "bin", "gh")))
	r.write(filepath.Join(r.home, ".config/gh/config.yml"), "version: 1\n")
	r.write(r.logins(), fmt.Sprintf("%s:\n  user: ada\n  oauth_token: %s\n  users:\n    ada:\n      oauth_token: %[2]s\n", host, ghToken))
	r.set("forge.poll", "100ms")

	r.write("app.txt", "one\ntwo\nthree\n")
	r.write(".github/PULL_REQUEST_TEMPLATE.md", "## What changes\r\n<!--\r\n# Be brief\r\n-->\r\n\r\n## Checklist\r\n- [ ] I have signed the agreement\r\n")
	must(t, os.RemoveAll(r.committed()))
	r.git("remote", "set-url", "origin", "https://"+host+"/"+upstream+".git")
	r.copyOnHub(r.workspace, upstream)
	r.git("update-ref", "refs/remotes/origin/main", "HEAD")
	r.theirs = filepath.Join(r.home, "theirs")
	r.git("clone", "-q", r.hub.repoDir(upstream), r.theirs)
	return r
}

func (r *forgeRig) logins() string { return filepath.Join(r.home, ".config/gh/hosts.yml") }

func (r *forgeRig) copyOnHub(from, path string) {
	r.git("clone", "-q", "--bare", "-c", "core.logAllRefUpdates=true", from, r.hub.repoDir(path))
}

// at changes or reads the mock.
func (r *forgeRig) at(do func(h *hub)) {
	r.hub.Lock()
	defer r.hub.Unlock()
	do(r.hub)
}

// theyPush commits files on a branch of a repository, which begins at main if it is new.
func (r *forgeRig) theyPush(path, branch string, files map[string]string) (commit string) {
	from := map[bool]string{true: "main", false: branch}[r.hub.tip(path, branch) == ""]
	r.git("-C", r.theirs, "fetch", "-q", r.hub.repoDir(path), from)
	r.git("-C", r.theirs, "checkout", "-q", "--detach", "FETCH_HEAD")
	for name, content := range files {
		r.write(filepath.Join(r.theirs, name), content)
	}
	r.git("-C", r.theirs, "add", ".")
	r.git("-C", r.theirs, "commit", "-qm", "Theirs")
	r.git("-C", r.theirs, "push", "-q", r.hub.repoDir(path), "HEAD:refs/heads/"+branch)
	return r.hub.tip(path, branch)
}

// openPull is pull request 7, from the branch feature.
func (r *forgeRig) openPull(from string, files map[string]string) *hubPull {
	if from != upstream {
		r.copyOnHub(r.hub.repoDir(upstream), from)
	}
	r.theyPush(from, "feature", files)
	p := &hubPull{hubIssue: hubIssue{Number: 7, Title: "A feature"}, From: from, Head: "feature", Base: "main"}
	r.at(func(h *hub) {
		p.hubComment = *h.comment("grace", "Their own words.")
		h.Pulls = append(h.Pulls, p)
	})
	return p
}

// thread takes pairs of an author and a comment.
func (r *forgeRig) thread(p *hubPull, said ...string) *hubThread {
	thread := &hubThread{Path: "app.txt", Line: 2}
	r.at(func(h *hub) {
		for pair := range slices.Chunk(said, 2) {
			thread.Comments = append(thread.Comments, h.comment(pair[0], pair[1]))
		}
		p.Threads = append(p.Threads, thread)
	})
	return thread
}

func (r *forgeRig) issue(author, title, body string) *hubIssue {
	issue := &hubIssue{Number: 12, Title: title}
	r.at(func(h *hub) {
		issue.hubComment = *h.comment(author, body)
		h.Issues = append(h.Issues, issue)
	})
	return issue
}

// ci adds a run on the pull request's head.
func (r *forgeRig) ci(p *hubPull, run hubRun) *hubRun {
	r.at(func(h *hub) {
		run.ID, run.Commit = h.nextID(), h.tip(p.From, p.Head)
		for _, job := range run.Jobs {
			job.ID = h.nextID()
		}
		h.Runs = append(h.Runs, &run)
	})
	return &run
}

func failedJob(name, words string) *hubJob {
	var log strings.Builder
	for _, line := range []string{
		"##[group]Run actions/checkout@v5", "Noise from the checkout", "##[endgroup]", "##[group]Run make test", "\x1b[36;1mmake test\x1b[0m", "##[endgroup]",
		words, "##[error]Process completed with exit code 2.", "Post job cleanup.", "Noise from the cleanup",
	} {
		log.WriteString("2026-01-02T03:04:05.1234567Z " + line + "\r\n")
	}
	return &hubJob{Name: name, Conclusion: "failure", Step: "failure", Log: "\ufeff" + log.String()}
}

// judged is an audit that finds R1 met, and P1 onward each fixed, or declined where the reply says so.
func judged(replies ...string) rule {
	findings := []object{{"id": "R1", "status": "met"}}
	for i, reply := range replies {
		outcome := map[bool]string{true: "declined", false: "fixed"}[strings.HasPrefix(reply, "No")]
		if reply == "It is a file." {
			outcome = "answered"
		}
		findings = append(findings, object{"id": fmt.Sprint("P", i+1), "status": "met", "outcome": outcome, "reply": reply})
	}
	return rule{Role: auditor, Answer: toJSON(object{
		"step": "pass", "integrity": "clean", "contract": "aligned", "summary": "Audited.", "requirements": findings,
		"reply": fmt.Sprintf("The work is done, with %d items of feedback.", len(replies)), "description": []object{{"heading": "What changes", "text": "A file is added."}},
	})}
}

func inRound(round int, played rule) rule {
	played.Round = round
	return played
}

// said lists the comments of a thread.
func (r *forgeRig) said(thread *hubThread) (bodies []string) {
	r.at(func(*hub) {
		for _, comment := range thread.Comments {
			bodies = append(bodies, comment.Body)
		}
	})
	return bodies
}

// asked counts the requests with these words in their method and path.
func (r *forgeRig) asked(words string) (n int) {
	r.at(func(h *hub) {
		for _, request := range h.requests {
			n += strings.Count(request, words)
		}
	})
	return n
}

func (r *forgeRig) onHub(path string, args ...string) string {
	return r.git(append([]string{"--git-dir", r.hub.repoDir(path)}, args...)...)
}

func (r *forgeRig) pushes(p *hubPull) int {
	return strings.Count(r.onHub(p.From, "reflog", "refs/heads/"+p.Head), "\n")
}

func (r *forgeRig) runOnPull(code int, flags ...string) string {
	r.t.Helper()
	return r.vigil(code, append([]string{"run", "--id", runID, "--no-wait", "--pr", "7"}, flags...)...)
}

// firstPull waits for vigil to have opened one.
func (r *forgeRig) firstPull() (p *hubPull) {
	r.t.Helper()
	r.waitFor("a pull request", func() bool {
		r.at(func(h *hub) { p = h.pull(100) })
		return p != nil
	})
	return p
}

// followed is a proven run whose new pull request a server follows, with CI under way.
func (r *forgeRig) followed(flags ...string) (*hubPull, *hubRun) {
	r.t.Helper()
	r.run(exitOK, append(flags, "--worktree")...)
	contains(r.t, r.vigil(exitOK, "publish", runID, "--follow"), "no server is up", "is followed")
	p := r.firstPull()
	run := r.ci(p, hubRun{Status: "in_progress"})
	r.startServer()
	r.notes("CI is running")
	return p, run
}

// notes waits until the following stands as these words say.
func (r *forgeRig) notes(words string) {
	r.t.Helper()
	r.waitFor("the note "+words, func() bool { return strings.Contains(r.observe(nil).Review.Note, words) })
}

// lookedAgain waits until the server has read the pull request afresh, and acted on that.
func (r *forgeRig) lookedAgain() {
	r.t.Helper()
	before := r.asked("/status")
	r.waitFor("more readings", func() bool { return r.asked("/status") >= before+3 })
}

// holdsNoToken searches all that agents were given or could read, and all that the run has stored.
func (r *forgeRig) holdsNoToken() {
	r.t.Helper()
	for _, dir := range []string{r.state + "/runs", r.state + "/work", r.side} {
		for name, content := range r.files(dir) {
			if strings.Contains(content, ghToken) {
				r.t.Errorf("the token is in %s/%s", dir, name)
			}
		}
	}
}
