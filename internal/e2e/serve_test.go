//go:build unix

package e2e

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/vigil/vigil/internal/model/state"
	"github.com/shirou/gopsutil/v4/process"
)

// dashboard is a command that serves one.
type dashboard struct {
	*command
	url, token string
}

var dashboardURL = regexp.MustCompile(`Dashboard: (http://[\d.:]+)\S*\s`)

func (r *rig) tokenFile() string { return filepath.Join(r.state, "serve", "token") }

func (r *rig) dashboardOf(c *command) dashboard {
	r.t.Helper()
	r.waitFor("the dashboard's address", func() bool { return dashboardURL.MatchString(c.output()) || c.hasExited() })
	contains(r.t, c.output(), "Dashboard: ")
	d := dashboard{command: c, url: dashboardURL.FindStringSubmatch(c.output())[1], token: r.env["VIGIL_TOKEN"]}
	if d.token == "" {
		d.token = strings.TrimSpace(r.read(r.tokenFile()))
	}
	return d
}

func (r *rig) startServer(flags ...string) dashboard {
	r.t.Helper()
	c := r.start(append([]string{"serve", "--listen", "127.0.0.1:0"}, flags...)...)
	r.t.Cleanup(func() { _ = c.Process.Kill() })
	return r.dashboardOf(c)
}

// call posts if there is a body.
func (d dashboard) call(status int, path, body string) string {
	t := d.rig.t
	t.Helper()
	method := http.MethodGet
	if body != "" {
		method = http.MethodPost
	}
	request, err := http.NewRequestWithContext(t.Context(), method, d.url+"/api/v1/"+path, strings.NewReader(body))
	must(t, err)
	request.Header = http.Header{"Authorization": {"Bearer " + d.token}, "Content-Type": {"application/json"}}
	response, err := http.DefaultClient.Do(request)
	must(t, err)
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	must(t, err)
	equal(t, "the status of "+string(answer), response.StatusCode, status)
	return string(answer)
}

func (d dashboard) create(status int) {
	d.rig.t.Helper()
	d.call(status, "runs", fmt.Sprintf(`{"id": %q, "task": %q, "workspace": %q}`, runID, task, d.rig.workspace))
}

func (r *rig) becomes(want state.Status) {
	r.t.Helper()
	r.waitFor("the status "+string(want), func() bool { return r.observe(nil).Status == want })
}

func TestRunIsSteeredThroughTheAPIAndOutlivesTheServer(t *testing.T) {
	r := newRig(t)
	r.script(rule{Role: manager, Round: 1, Answer: planToAsk}, r.heldExecutor())
	first := r.startServer()
	first.create(http.StatusCreated)
	gate := r.reachesGate("question").Gate.ID
	first.call(http.StatusOK, "runs/night/answer", `{"gate": "`+gate+`", "choice": 1}`)
	contains(t, r.call(executor, 1).Prompt, "amber")
	first.call(http.StatusOK, "runs/night/tell", `{"text": "mind the gap"}`)
	contains(t, first.call(http.StatusOK, "runs/night/stop", "{}"), `"status":"stopped"`)
	first.call(http.StatusOK, "runs/night/resume", "{}")
	r.waitFor("the next executor", func() bool { return len(r.calls(executor)) == 2 })

	before := r.status()
	first.signal(syscall.SIGKILL)
	first.code()
	second := r.startServer()
	equal(t, "the token", second.token, first.token)
	equal(t, "the worker", r.is("running").WorkerPID, before.WorkerPID)
	r.release()
	r.reaches("completed")
	contains(t, r.lastPrompt(auditor), "mind the gap")
	contains(t, second.call(http.StatusOK, "runs/night/diff", ""), `"path":"done.txt"`, `+done`)

	info, err := os.Stat(r.tokenFile())
	must(t, err)
	equal(t, "the token's mode", info.Mode().Perm(), 0o600)
	second.signal(syscall.SIGTERM)
	contains(t, second.exits(exitOK), r.tokenFile())
	lacks(t, first.output()+second.output(), first.token)
}

func TestToolCallsAreApprovedAndDeniedThroughTheAPI(t *testing.T) {
	r := newRig(t)
	r.script(working(step{Shell: "touch asked-one"}, step{Shell: "touch asked-two"}))
	r.setTOML(askAboutTouch)
	server := r.startServer()
	server.create(http.StatusCreated)
	first := r.reachesToolGate("asked-one")
	contains(t, server.call(http.StatusOK, "runs/night", ""), `"message":"touch asked-one"`, `"why":`)
	server.call(http.StatusBadRequest, "runs/night/answer", `{"gate": "`+first+`", "text": "not that"}`)
	server.call(http.StatusOK, "runs/night/answer", `{"gate": "`+first+`"}`)
	second := r.reachesToolGate("asked-two")
	server.call(http.StatusConflict, "runs/night/answer", `{"gate": "`+first+`"}`)
	server.call(http.StatusOK, "runs/night/answer", `{"gate": "`+second+`", "deny": true}`)
	r.reaches("completed")
	equal(t, "what ran", fmt.Sprint(r.exists("asked-one"), r.exists("asked-two")), "true false")
	contains(t, server.call(http.StatusOK, "runs/night/events", ""), "denied (user-rule:careful): touch asked-two")
}

func TestTokenReachesNoOtherProcess(t *testing.T) {
	const token = "chosen-by-the-operator"
	r := newRig(t)
	r.env["VIGIL_TOKEN"] = token
	r.script(r.heldExecutor())
	server := r.startServer()
	server.create(http.StatusCreated)
	agent := r.call(executor, 1).PID
	s := r.status()
	for _, pid := range []int{s.SupervisorPID, s.WorkerPID, agent} {
		environ, err := (&process.Process{Pid: int32(pid)}).Environ()
		must(t, err)
		contains(t, strings.Join(environ, "\n"), "PATH=")
		lacks(t, strings.Join(environ, "\n"), token)
	}
	r.release()
	r.reaches("completed")
	r.waitFor("the run's processes to go", func() bool { return !r.observe(nil).Alive() })
	lacks(t, fmt.Sprint(r.files(filepath.Join(r.state, "runs")))+server.output(), token)
}

func TestServeAdoptsAWorkerThatLostItsSupervisor(t *testing.T) {
	r := newRig(t)
	r.script(hangsMidEdit)
	r.run(exitOK, "--detach")
	r.waitForFile("begun")
	before := r.status()
	r.kill(before.SupervisorPID)
	r.startServer().waitToSay("got a new supervisor")
	equal(t, "the worker", r.is("running").WorkerPID, before.WorkerPID)
	r.kill(before.WorkerPID)
	r.reaches("completed")
	r.requireExecutorRanAgain()
	equal(t, "the commands", len(events[state.Commanded](r)), 0)
}

func TestServeResumesACrashedRunAtItsStartAndLater(t *testing.T) {
	r := newRig(t)
	hangsTwice := hangsMidEdit
	hangsTwice.Times = 2
	r.script(hangsTwice)
	r.run(exitOK, "--detach")
	r.call(executor, 1)
	r.crash()
	server := r.startServer()
	r.call(executor, 2)
	// Stopped, the server cannot adopt the worker between the two kills.
	server.signal(syscall.SIGSTOP)
	r.crash()
	server.signal(syscall.SIGCONT)
	r.becomes(state.Completed)
	r.played(manager, executor, executor, executor, auditor, reporter)
	equal(t, "the resumes", len(events[state.Commanded](r)), 2)
}

func TestServeLeavesATerminatedRunToTheNextServer(t *testing.T) {
	r := newRig(t)
	r.script(hangsMidEdit)
	server := r.startServer()
	server.create(http.StatusCreated)
	r.waitForFile("begun")
	r.signal(r.status().WorkerPID, syscall.SIGTERM)
	r.waitFor("the run to be down", func() bool { return !r.observe(nil).Alive() })
	contains(t, server.call(http.StatusOK, "runs", ""), `"status":"interrupted"`)
	server.signal(syscall.SIGTERM)
	lacks(t, server.exits(exitOK), "resumed")
	r.is("interrupted")

	r.startServer()
	r.becomes(state.Completed)
}

func TestServeRefusesAnUnsafeOrUnusableStart(t *testing.T) {
	r := newRig(t)
	r.start("serve", "--listen", "0.0.0.0:0").refuses("--tls-cert", "--behind-proxy")
	r.start("serve", "--listen", ":0").refuses("beyond loopback")
	r.start("serve", "--listen", "7420").refuses("--listen")
	r.start("serve", "--tls-key", "key.pem").refuses("--tls-cert")
	r.start("serve", "--workspace-root", "missing").refuses("missing", "not a directory")
	r.start("run", "--dashboard", "--detach", task).refuses("vigil serve")

	r.env["VIGIL_TOKEN"] = "abc"
	r.start("serve").refuses("VIGIL_TOKEN", "16 characters")
	delete(r.env, "VIGIL_TOKEN")

	r.env["HOME"] = r.workspace
	inHome := r.startServer()
	inHome.create(http.StatusForbidden)
	r.start("serve", "--listen", strings.TrimPrefix(inHome.url, "http://")).refuses("port 0")
	r.set("serve.workspace_roots", []string{r.side})
	contains(t, r.startServer().call(http.StatusOK, "options", ""), `"roots":[`+toJSON(r.side)+`]`)
}

func TestRunServesItsOwnDashboardUntilItEnds(t *testing.T) {
	r := newRig(t)
	r.script(rule{Role: manager, Round: 1, Answer: planToAsk})
	run := r.dashboardOf(r.startRun("--dashboard"))
	gate := r.reachesGate("question").Gate.ID
	contains(t, run.call(http.StatusOK, "server", ""), `"only_run":"night"`)
	run.call(http.StatusOK, "runs/night/answer", `{"gate": "`+gate+`", "text": "plum"}`)
	lacks(t, run.exits(exitOK), run.token)
	equal(t, "the answer was seen", slices.ContainsFunc(r.observe(nil).Contract.Instructions, func(i state.Instruction) bool { return i.Text == "plum" }), true)
}
