//go:build linux && fleet

package e2e

import (
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/vigil/vigil/fakecli"
	"github.com/vigil/vigil/internal/model/state"
)

const (
	once    = "manager executor auditor reporter"
	cutOnce = "manager executor executor auditor reporter"
)

func TestFleetOutlivesItsMachines(t *testing.T) {
	f := newFleetRig(t)
	rules := []rule{f.heldOnce("killed"), f.heldOnce("cut"), f.heldOnce("restart"), f.heldOnce("drained")}
	rules = append(rules,
		rule{Role: manager, Contains: taskOf("asks"), Times: 1, Answer: planToAsk},
		rule{Role: executor, Contains: taskOf("asks"), Times: 1, Steps: steps{{Shell: "touch approved"}, writes("done.txt", "done\n")}, Answer: "Done."},
		rule{Role: manager, Contains: taskOf("limited"), Fault: &fakecli.Fault{Kind: fakecli.UsageLimit}},
		rule{Role: manager, Contains: taskOf("split"), Lacks: inChild, Round: 1, Answer: planToSplit(items("a", "b", "c"))},
		f.held("a"), f.held("b"), f.held("c"), rule{Role: auditor, Contains: taskOf("split"), Answer: verdict("pass", "met")},
	)
	f.script(rules...)
	for _, name := range []string{"one", "two", "three"} {
		n := f.addNode(name)
		config := filepath.Join(n.home, "config.toml")
		n.write(config, n.read(config)+"[[policy.rules]]\ndecision = 'ask'\ncommand = 'touch *'\n")
	}

	t.Log("A worker is killed in the middle of an episode.")
	f.submit("killed")
	dead := f.executing("killed")
	dead.powerOff()
	f.completes("killed")
	equal(t, "the episodes", f.rolesFor(taskOf("killed")), cutOnce)
	dead.startWorker()

	t.Log("One is cut off, finishes its episode, and comes back.")
	f.submit("cut")
	alone := f.executing("cut")
	ip(t, "ip link set "+alone.link+" down")
	f.completes("cut")
	f.releaseRun("cut")
	f.waitFor("the old owner to want an auditor", func() bool { return alone.observeRun("cut", nil).Episodes.Count == 3 })
	ip(t, "ip link set "+alone.link+" up")
	f.waitFor("the old owner to give up", func() bool { return !alone.observeRun("cut", nil).Alive() })
	equal(t, "the episodes", f.rolesFor(taskOf("cut")), cutOnce)

	t.Log("Temporal is restarted.")
	f.submit("restart")
	f.executing("restart")
	f.temporal.signal(syscall.SIGKILL)
	f.temporal.code()
	f.releaseRun("restart")
	f.completes("restart")
	f.submit("meanwhile")
	f.startTemporal()
	f.completes("meanwhile")
	equal(t, "the episodes", f.rolesFor(taskOf("restart"))+", "+f.rolesFor(taskOf("meanwhile")), once+", "+once)

	t.Log("Runs at a gate and at a usage limit hold no slot, so three children can work at once, on three machines.")
	f.submit("asks")
	f.await("asks", "at rest at its gate", func(s storedStatus) bool { return s.Status == "waiting" && s.Store.Machine == "" })
	f.submit("split", "--parallel", "3")
	f.waitFor("three children", func() bool { return strings.Count(f.rolesFor(taskOf("split")), executor) == 3 })
	f.release()
	f.completes("split")
	equal(t, "the branch", f.git("show", "vigil/split:a.txt", "vigil/split:b.txt", "vigil/split:c.txt"), "a\nb\nc\n")
	equal(t, "the episodes", f.rolesFor(inTask("b")), "executor auditor")

	t.Log("The dashboard answers a question and a tool call.")
	desk := f.machine("desk")
	desk.env["VIGIL_TOKEN"] = strings.Repeat("t", 40)
	server := desk.start("serve", "--listen", "127.0.0.1:7420", "--store", fleetStore)
	t.Cleanup(desk.powerOff)
	server.waitToSay("Dashboard")
	ask := func(method, path, body string) string {
		request, err := http.NewRequestWithContext(t.Context(), method, "http://127.0.0.1:7420/api/v1/"+path, strings.NewReader(body))
		must(t, err)
		request.Header = http.Header{"Authorization": {"Bearer " + desk.env["VIGIL_TOKEN"]}, "Content-Type": {"application/json"}, "Idempotency-Key": {path + body}}
		response, err := http.DefaultClient.Do(request)
		must(t, err)
		defer response.Body.Close()
		text, err := io.ReadAll(response.Body)
		must(t, err)
		return fmt.Sprint(response.StatusCode, " ", string(text))
	}
	for gate, answer := range []string{`{"gate": "g1", "text": "teal"}`, `{"gate": "g2"}`} {
		f.waitFor("the gate", func() bool {
			return strings.Contains(ask("GET", "runs/asks", ""), fmt.Sprintf(`"gate":{"id":"g%d"`, gate+1))
		})
		for range 2 {
			equal(t, "the answer's status", ask("POST", "runs/asks/answer", answer)[:3], "200")
		}
	}
	f.completes("asks")
	equal(t, "the approved call's work", f.git("show", "vigil/asks:approved"), "")
	equal(t, "the commands", len(f.observeRun("asks", nil).Commands.Receipts), 2)
	contains(t, ask("GET", "runs", ""), `"id":"killed"`, `"machine":"`)
	contains(t, ask("GET", "runs/killed/diff", ""), "+done")

	t.Log("A worker that drains hands its run on, and loses no episode.")
	f.submit("drained")
	leaving := f.executing("drained")
	leaving.drain()
	f.waitFor("the request to leave", func() bool { return leaving.exists(filepath.Join(leaving.state, "runs/drained/leave")) })
	f.releaseRun("drained")
	leaving.worker.exits(exitOK)
	equal(t, "its last machine is the one that left", f.nodes[f.completes("drained").Store.Machine] == leaving, false)
	equal(t, "the episodes", f.rolesFor(taskOf("drained")), once)

	f.submit("limited")
	f.await("limited", "at rest until its limit ends", func(s storedStatus) bool { return s.Status == "retrying" && s.Store.Machine == "" })
	contains(t, ask("POST", "runs/limited/stop", "{}")+f.vigil(exitOK, "stop", "limited"), "stopped")

	for _, id := range []string{"killed", "cut", "restart", "meanwhile", "split", "asks", "drained"} {
		ends := 0
		f.observeRun(id, func(record state.Record) {
			if _, isEnd := record.Event.(state.Ended); isEnd {
				ends++
			}
		})
		equal(t, "the ends of "+id, ends, 1)
	}
	f.waitFor("every workflow's end", func() bool {
		return !strings.Contains(f.askTemporal("workflow", "list", "--query", "ExecutionStatus='Running'").exits(0), "vigil/")
	})
	payloads := regexp.MustCompile(`"data": *"([^"]+)"`).FindAllStringSubmatch(f.askTemporal("workflow", "show", "-w", "vigil/asks", "-o", "json").exits(0), -1)
	equal(t, "there are payloads", len(payloads) > 3, true)
	allowed := regexp.MustCompile(`^("asks"|"AwaitWithTimeout"|"[0-9a-f]{40}"|\{"run":"asks","timeout_ns":\d+\}|\{("over":true|"wake_at":"[-:.+TZ\d]+")?\})$`)
	for _, payload := range payloads {
		data, err := base64.StdEncoding.DecodeString(payload[1])
		equal(t, "only ids, hashes and times are in "+string(data), err == nil && allowed.Match(data), true)
	}
}

func TestFleetDevNeedsNoSetup(t *testing.T) {
	r := newSerialRig(t)
	r.project(map[string]string{"app.txt": "app\n"})
	r.env["PATH"] += ":" + filepath.Dir(os.Getenv("VIGIL_TEST_TEMPORAL"))
	dev := r.program(fleetPath(), "dev").begin()
	dev.waitToSay("Taking runs")
	store := regexp.MustCompile(`submit --store '?([^' ]+)`).FindStringSubmatch(dev.output())[1]
	r.program(fleetPath(), "submit", "--store", store, "--id", runID, task).begin().exits(exitOK)
	r.set("run.store_poll", "200ms")
	contains(t, r.vigil(exitOK, "logs", "-f", runID), "completed")
	equal(t, "the branch", r.git("show", ownBranch+":done.txt"), "done\n")
	contains(t, r.vigil(exitOK, "diff", runID), "+done")
	dev.signal(syscall.SIGINT)
	dev.exits(exitOK)
}

// BenchmarkFleet reports how long 30 runs take whose agents work for 10 s in all.
func BenchmarkFleet(b *testing.B) {
	for _, workers := range []int{1, 3} {
		b.Run(fmt.Sprint("workers=", workers), func(b *testing.B) {
			f := newFleetRig(b)
			f.set("run.store_poll", "5s")
			f.script(rule{Role: executor, Steps: steps{{Pause: 10 * time.Second}, writes("done.txt", "done\n")}, Answer: "Done."})
			for n := range workers {
				f.addNode(fmt.Sprint("n", n))
			}
			for batch := 0; b.Loop(); batch++ {
				for n := range 30 {
					f.submit(fmt.Sprintf("r%d-%02d", batch, n))
				}
				for n := range 30 {
					id := fmt.Sprintf("r%d-%02d", batch, n)
					for !strings.HasSuffix(f.rolesFor(taskOf(id)), reporter) {
						time.Sleep(time.Second)
					}
					f.completes(id)
				}
			}
		})
	}
}
