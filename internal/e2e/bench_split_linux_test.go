package e2e

import (
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"
)

// split runs independent tasks with agents that each take a time, and gives how long that took and the bytes that it left.
func split(b *testing.B, tasks, parallel int, pause string) (took time.Duration, bytes int64) {
	b.Helper()
	r := newBench(b)
	var backlog []item
	for i := range tasks {
		backlog = append(backlog, item{id: fmt.Sprint("t", i)})
	}
	audit := strings.Replace(verdict("pass", "met"), "{", `{"reply": "Done.", `, 1)
	r.agent(map[string]string{manager: pause + says(planToSplit(backlog)), executor: pause + `echo done >"$VIGIL_RUN_ID.txt"; echo Done.`, auditor: pause + says(audit)})
	began := time.Now()
	run := r.startRun("--parallel", strconv.Itoa(parallel), "--check", "true")
	<-run.exited
	took = time.Since(began)
	run.exits(exitOK)
	equal(b, "commits", r.git("rev-list", "--count", "HEAD.."+ownBranch), fmt.Sprintln(tasks))
	for _, dir := range []string{filepath.Join(r.state, "runs"), filepath.Join(r.state, "work"), filepath.Join(r.state, "workspaces"), r.path(".git")} {
		for _, content := range r.files(dir) {
			bytes += int64(len(content))
		}
	}
	return took, bytes
}

func BenchmarkSplitSpeedup(b *testing.B) {
	for b.Loop() {
		serial, _ := split(b, 16, 1, "sleep 10; ")
		parallel, _ := split(b, 16, 4, "sleep 10; ")
		b.ReportMetric(serial.Seconds(), "s-serial")
		b.ReportMetric(parallel.Seconds(), "s-parallel")
		b.ReportMetric(float64(serial)/float64(parallel), "times-sooner")
	}
}

func BenchmarkSplitScale(b *testing.B) {
	for b.Loop() {
		few, fewBytes := split(b, 20, 4, "")
		many, manyBytes := split(b, 200, 4, "")
		b.ReportMetric(many.Seconds(), "s-for-200")
		b.ReportMetric(float64(manyBytes)/1e6, "MB-for-200")
		b.ReportMetric(float64(many)/float64(few), "times-the-time")
		b.ReportMetric(float64(manyBytes)/float64(fewBytes), "times-the-disk")
	}
}
