//go:build unix

package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/runtree"
)

const hookSecret = "Zq81xTT0pw4n"

// receiver is a webhook on loopback, and gives the JSON that it is sent, a line each.
func (r *rig) receiver() (url string, received *transcript) {
	received = new(transcript)
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, request *http.Request) {
		if body, err := io.ReadAll(request.Body); err == nil && request.URL.Path == "/"+hookSecret {
			_, _ = received.Write(append(body, '\n'))
		}
	}))
	r.t.Cleanup(server.Close)
	return server.URL + "/" + hookSecret, received
}

// notices waits for n of them, and sums them up in sorted order.
func (r *rig) notices(received fmt.Stringer, n int) string {
	r.t.Helper()
	r.waitFor(fmt.Sprint(n, " notifications"), func() bool { return strings.Count(received.String(), "\n") >= n })
	var all []string
	for line := range strings.Lines(received.String()) {
		var notice struct{ Run, Event, Status string }
		must(r.t, json.Unmarshal([]byte(line), &notice))
		all = append(all, strings.TrimSpace(notice.Run+" "+notice.Event+" "+notice.Status))
	}
	slices.Sort(all)
	return strings.Join(all, ", ")
}

func TestLongThreeQueuedTasksOutliveTheServerAndEndAsThreeBranches(t *testing.T) {
	r := newRig(t)
	url, received := r.receiver()
	r.set("notify.kind", "webhook")
	r.set("notify.url", url)
	r.set("serve.max_parallel", 2)
	r.script(r.heldExecutor())
	remote := r.committed()
	r.write("old.txt", "not yet committed\n")
	checkout := func() string {
		return r.git("rev-parse", "--symbolic-full-name", "HEAD") + r.git("rev-parse", "HEAD") + r.git("status", "--porcelain", "--ignored") + r.git("diff")
	}
	before := checkout()
	ids := []string{runID, "second", "third"}
	for _, id := range ids {
		r.vigil(exitOK, "run", "--id", id, "--queue", "--worktree", "--check", doneCheck, task)
	}

	first := r.startServer()
	r.call(executor, 2)
	first.signal(syscall.SIGKILL)
	first.code()
	equal(t, "the run beyond the two slots", r.summary("third").Status, state.Queued)
	second := r.startServer()
	r.release()
	equal(t, "the notifications", r.notices(received, 3), "night end completed, second end completed, third end completed")
	contains(t, received.String(), second.url+"/#/runs/third")
	lacks(t, received.String(), second.token, hookSecret)

	opened := filepath.Join(r.side, "gh")
	r.write(filepath.Join(r.root, "bin", "gh"), "#!/bin/sh\ntest $2 = create || exit 0\necho \"$*\" >>"+opened+"; echo https://example.com/pull/1\n")
	for _, id := range ids {
		branch := "vigil/" + id
		equal(t, "the work on the branch", r.git("show", branch+":done.txt"), "done\n")
		r.waitFor(id+" to let go", func() bool { return !r.summary(id).Alive })
		contains(t, r.vigil(exitOK, "publish", id, "--pr"), "https://example.com/pull/1")
		equal(t, "the published branch", r.git("--git-dir="+remote, "rev-parse", branch), r.git("rev-parse", branch))
		equal(t, "its pull requests", strings.Count(r.read(opened), "--head "+branch+" "), 1)
	}
	equal(t, "the executors", len(r.calls(executor)), 3)
	equal(t, "the checkout", checkout(), before)
	r.waitFor("the runs' processes to go", func() bool { return len(r.processes()) == 1 })
	lacks(t, fmt.Sprint(r.files(filepath.Join(r.state, "runs"))), hookSecret)
	equal(t, "the notifications in the end", strings.Count(received.String(), "\n"), 3)
}

func TestANoticeOutlivesItsNotifierAndTheMachineAndACrashIsTold(t *testing.T) {
	r := newRig(t)
	told := filepath.Join(r.side, "told")
	r.write(told, "")
	// Only the shell that starts the run can find this program.
	r.write(filepath.Join(r.root, "bin", "tell-me"), "#!/bin/sh\ncat >>"+told+"\n")
	r.set("notify.kind", "command")
	r.set("notify.command", "tell-me")
	r.script(r.heldExecutor())
	hears := func(n int) string { return r.notices(fileText{r, told}, n) }
	notifier := func(not int) (pid int) {
		r.waitFor("a notifier", func() bool {
			r.withRun(func(run *runtree.Run) {
				for _, holder := range run.Notifiers() {
					pid = holder.Process.PID
				}
			})
			return pid != 0 && pid != not
		})
		return pid
	}
	r.run(exitOK, "--detach")
	r.call(executor, 1)
	r.crash()
	equal(t, "after a crash", hears(1), "night end interrupted")
	r.waitFor("the notifier to go", func() (gone bool) {
		r.withRun(func(run *runtree.Run) { gone = len(run.Notifiers()) == 0 })
		return gone
	})

	r.resume(exitOK, "--detach")
	r.call(executor, 2)
	first := notifier(0)
	r.kill(first)
	// Its successor is still there when the run ends, but never gets to say so.
	second := notifier(first)
	r.freeze(second)
	r.release()
	r.waitFor("the end", func() bool { s := r.summary(runID); return s.Status == state.Completed && !s.Alive })
	r.kill(second)
	r.env["PATH"] = "/usr/bin:/bin"
	r.startServer()
	equal(t, "once a server is up", hears(2), "night end completed, night end interrupted")
}

type fileText struct {
	r    *rig
	name string
}

func (f fileText) String() string { return f.r.read(f.name) }

func TestAGateIsToldOnceAndAFailureByTheSupervisorIsToldToo(t *testing.T) {
	r := newRig(t)
	url, received := r.receiver()
	r.env["NIGHT_HOOK"], r.env["PIPED"] = url, filepath.Join(r.root, "piped")
	r.script(rule{Role: manager, Answer: strings.Replace(planToAsk, "Which colour?", "$(echo expanded) "+url, 1)})
	config := r.env["VIGIL_CONFIG"]
	r.write(config, r.read(config)+`serve.public_url = "https://vigil.test"
notify = [{ kind = "webhook", url_env = "NIGHT_HOOK" }, { kind = "ntfy", url_env = "UNSET" }, { kind = "command", command = 'cat >> "$PIPED"', on = ["gate"] }]
`)
	run := r.startRun()
	r.notices(received, 1)
	contains(t, received.String(), `1. teal\n2. amber`)
	last := 0
	r.waitFor("the supervisor to give up", func() bool {
		if pid := r.observe(nil).Worker.Process.PID; pid != 0 && pid != last && pid != r.observe(nil).Supervisor.Process.PID {
			r.trySignal(pid, syscall.SIGKILL)
			last = pid
		}
		return run.hasExited()
	})
	run.exits(exitFailed)
	equal(t, "the notifications", r.notices(received, 2), "night end failed, night gate waiting")
	r.waitFor("the notifier to go", func() bool { return len(r.processes()) == 0 })
	piped := r.read(r.env["PIPED"])
	contains(t, piped, "$(echo expanded)", "https://vigil.test/#/runs/night")
	equal(t, "what the command was given", strings.Count(piped, "\n"), 1)
	lacks(t, piped+received.String()+r.read(r.runFile("journal.jsonl")), hookSecret)
	contains(t, r.read(r.runFile("worker.log")), "target 2 (ntfy) was not told", "UNSET is not set")
}
