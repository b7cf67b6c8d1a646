package e2e

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/vigil/vigil/internal/sys/proc"
)

// bench is a rig with a small repository, the sandbox, and a shell script for an agent.
type bench struct {
	*rig
	// bell is a FIFO that an agent rings, which tells when it started with no polling.
	bell *os.File
}

const (
	ring = `echo >"$1/bell"`
	// bellPatience is enough for a thousand rounds on a busy machine.
	bellPatience = 20 * time.Minute
)

func newBench(b *testing.B) bench {
	needSandbox(b)
	r := bench{rig: newSerialRig(b)}
	r.bell = r.fifo("bell")
	r.set("run.agent", "instant")
	r.set("agents.instant.kind", "command")
	r.set("agents.instant.argv", r.agentArgv())
	r.agent(nil)
	for i := range 20 {
		r.write(fmt.Sprintf("src/file%d.txt", i), strings.Repeat(fmt.Sprintln("A line of file", i), 100))
	}
	r.git("init", "-q")
	r.git("add", ".")
	r.git("commit", "-qm", "Begin")
	return r
}

func (r bench) fifo(name string) *os.File {
	path := filepath.Join(r.side, name)
	must(r.t, syscall.Mkfifo(path, 0o600))
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	must(r.t, err)
	r.t.Cleanup(func() { _ = file.Close() })
	return file
}

func (r bench) agentArgv() []string {
	return []string{"/bin/sh", filepath.Join(r.side, "agent.sh"), r.side}
}

func says(answer string) string { return "echo " + shellWords([]string{answer}) }

// agent sets what each role does. By default every round changes a file and
// passes an audit of 2 KB, and the task is never done.
func (r bench) agent(roles map[string]string) {
	audit := strings.Replace(verdict("pass", "unmet"), "Audited.", strings.Repeat("A sentence of the kind that an auditor writes. ", 40), 1)
	usual := map[string]string{
		manager: says(planToExecute), executor: `echo "$opening" >step.txt; echo "I wrote: $opening"`, auditor: says(audit), reporter: says(report),
	}
	script := "read -r opening\ncase $opening in\n"
	for role, action := range usual {
		if own, ok := roles[role]; ok {
			action = own
		}
		script += fmt.Sprintf("*%s*) %s ;;\n", role, action)
	}
	r.write(r.agentArgv()[1], script+"esac\n")
}

func (r bench) awaitBell() {
	r.t.Helper()
	must(r.t, r.bell.SetReadDeadline(time.Now().Add(bellPatience)))
	_, err := io.ReadFull(r.bell, make([]byte, 1))
	must(r.t, err)
}

// launch runs a program to its end, and gives the time that it took and its CPU time.
func (r bench) launch(stdin string, argv ...string) (wall, cpu time.Duration) {
	r.t.Helper()
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdin = r.workspace, proc.Environ(r.env), strings.NewReader(stdin)
	began := time.Now()
	if out, err := cmd.CombinedOutput(); err != nil {
		r.t.Fatalf("%q: %v\n%s", argv, err, out)
	}
	return time.Since(began), cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
}

// procNumber reads the number after a label in one of a process's files.
func (r bench) procNumber(pid int, file, label string) (number float64) {
	r.t.Helper()
	_, rest, _ := strings.Cut(r.read(fmt.Sprintf("/proc/%d/%s", pid, file)), label)
	_, err := fmt.Sscan(rest, &number)
	must(r.t, err)
	return number
}

func (r bench) megabytes(pid int, file, label string) float64 {
	return r.procNumber(pid, file, label) * 1024 / 1e6
}

// ownCPU is exact, where the process's own total counts in ticks of 10 ms.
func (r bench) ownCPU(pid int) (total time.Duration) {
	threads, err := os.ReadDir(fmt.Sprintf("/proc/%d/task", pid))
	must(r.t, err)
	for _, thread := range threads {
		total += time.Duration(r.procNumber(pid, "task/"+thread.Name()+"/schedstat", ""))
	}
	return total
}

// familyCPU includes the children that have ended.
func (r bench) familyCPU(pid int) (total time.Duration) {
	_, stat, _ := strings.Cut(r.read(fmt.Sprintf("/proc/%d/stat", pid)), ") ")
	for _, field := range strings.Fields(stat)[11:15] {
		ticks, err := strconv.Atoi(field)
		must(r.t, err)
		total += time.Duration(ticks) * 10 * time.Millisecond
	}
	return total
}

func median(times []time.Duration) time.Duration {
	return slices.Sorted(slices.Values(times))[len(times)/2]
}

func ms(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }

// compare reports a figure beside its baseline.
func compare(b *testing.B, unit string, figure, baseline float64) {
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(figure, unit)
	b.ReportMetric(baseline, unit+"-baseline")
	b.ReportMetric(figure/baseline, unit+"-ratio")
}

// inTurns times a subject and its baseline alternately, so that load falls on both alike.
func inTurns(b *testing.B, subject, baseline func() time.Duration) {
	var subjects, baselines []time.Duration
	for b.Loop() {
		subjects, baselines = append(subjects, subject()), append(baselines, baseline())
	}
	compare(b, "ms", ms(median(subjects)), ms(median(baselines)))
}
