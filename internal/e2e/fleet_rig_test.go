//go:build linux && fleet

package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// The test's own network namespace is the hub, at this address. Each worker has another, joined to it by one link.
const (
	hubAddress      = "10.99.0.1"
	temporalAddress = hubAddress + ":7233"
	fleetStore      = "git://" + hubAddress + "/store.git"
)

// fleetRig is an operator's machine, with Temporal and a store beside it.
type fleetRig struct {
	*rig
	temporal *command
	nodes    map[string]*node
}

// node is a worker's machine.
type node struct {
	*rig
	link, namespace string
	worker          *command
}

func ip(t testing.TB, script string) {
	t.Helper()
	if out, err := exec.Command("sh", "-ec", script).CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", script, err, out)
	}
}

// program prepares another one than vigil.
func (r *rig) program(path string, args ...string) *command {
	c := r.prepare()
	c.Path, c.Args = path, append([]string{path}, args...)
	return c
}

func fleetPath() string { return filepath.Join(filepath.Dir(vigilPath), "vigil-fleet") }

func newFleetRig(t testing.TB) *fleetRig {
	f := &fleetRig{rig: newSerialRig(t), nodes: map[string]*node{}}
	f.project(map[string]string{"app.txt": "app\n"})
	f.newStore()
	f.set("run.store_poll", "500ms")
	t.Cleanup(f.powerOff)
	ip(t, "ip address replace "+hubAddress+"/32 dev lo")
	daemon := f.program("/usr/bin/git", "daemon", "--verbose", "--reuseaddr", "--export-all", "--enable=receive-pack", "--listen="+hubAddress, "--base-path="+f.root).begin()
	daemon.waitToSay("Ready to rumble")
	f.startTemporal()
	return f
}

func (f *fleetRig) startTemporal() {
	f.temporal = f.program(os.Getenv("VIGIL_TEST_TEMPORAL"), "server", "start-dev", "--headless", "--ip", "0.0.0.0", "--db-filename", filepath.Join(f.root, "temporal.db")).begin()
	f.waitFor("Temporal", func() bool { return f.askTemporal("operator", "namespace", "describe").code() == 0 })
}

func (f *fleetRig) askTemporal(args ...string) *command {
	return f.program(os.Getenv("VIGIL_TEST_TEMPORAL"), append(args, "--address", temporalAddress)...).begin()
}

func (f *fleetRig) addNode(name string) *node {
	n := &node{rig: f.machine(name), link: "to-" + name}
	// A process of the hub's keeps the namespace through a power cut.
	keeper := f.program("/usr/bin/unshare", "--net", "sh", "-c", "echo ready; exec sleep 3600").begin()
	keeper.waitToSay("ready")
	n.namespace, f.nodes[name] = fmt.Sprint(keeper.Process.Pid), n
	ip(f.t, fmt.Sprintf(`ip link add name %[1]s type veth peer name eth0 netns %[2]s; ip address add 10.99.%[3]d.1/24 dev %[1]s; ip link set %[1]s up
		nsenter -t %[2]s -n sh -ec 'ip link set lo up; ip address add 10.99.%[3]d.2/24 dev eth0; ip link set eth0 up; ip route add default via 10.99.%[3]d.1'`,
		n.link, n.namespace, len(f.nodes)))
	f.t.Cleanup(func() {
		n.powerOff()
		ip(f.t, "ip link delete "+n.link)
	})
	n.startWorker()
	return n
}

func (n *node) startWorker() {
	n.worker = n.program("/usr/bin/nsenter", "-t", n.namespace, "-n", fleetPath(), "worker", "--store", fleetStore, "--address", temporalAddress, "--timeout", "6s", "--poll", "500ms").begin()
	n.worker.waitToSay("Taking runs")
}

func (n *node) drain() {
	n.worker.signal(syscall.SIGTERM)
	n.worker.waitToSay("Draining")
}

// taskOf is in every prompt of the run with this id.
func taskOf(id string) string { return "Create done.txt, for " + id + "." }

func (f *fleetRig) submit(id string, flags ...string) {
	out := f.program(fleetPath(), append([]string{"submit", "--store", fleetStore, "--id", id, taskOf(id)}, flags...)...).begin()
	out.exits(exitOK)
	equal(f.t, "what submit prints", strings.TrimSpace(out.stdout.String()), id)
}

type storedStatus struct {
	status
	Store struct{ Machine string }
}

// await waits for a run to stand as wanted, as the operator sees it.
func (f *fleetRig) await(id, what string, holds func(storedStatus) bool) (s storedStatus) {
	f.t.Helper()
	f.waitFor("run "+id+" to be "+what, func() bool {
		time.Sleep(200 * time.Millisecond) // Each look is a fetch, which the workers' cores can spare only so often.
		s = storedStatus{}
		f.decode(&s, "status", id)
		return holds(s)
	})
	return s
}

func (f *fleetRig) completes(id string) storedStatus {
	f.t.Helper()
	return f.await(id, "proven", func(s storedStatus) bool { return s.Proven })
}

// executing waits for a run's first executor, and gives its machine.
func (f *fleetRig) executing(id string) *node {
	f.t.Helper()
	f.waitFor("the executor of "+id, func() bool { return strings.Contains(f.rolesFor(taskOf(id)), executor) })
	return f.nodes[f.await(id, "on a machine", func(s storedStatus) bool { return s.Store.Machine != "" }).Store.Machine]
}

// heldOnce is a run's first executor, which works once it is released by that id.
func (f *fleetRig) heldOnce(id string) rule {
	return rule{Role: executor, Contains: taskOf(id), Times: 1, Steps: steps{{AwaitFile: filepath.Join(f.side, id)}, writes("done.txt", "done\n")}, Answer: "Done."}
}

func (f *fleetRig) releaseRun(id string) { f.write(filepath.Join(f.side, id), "") }
