package e2e

import (
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/vigil/vigil/internal/confine/relay"
	"github.com/vigil/vigil/internal/model/state"
)

func wallOnly(wall, _ time.Duration) time.Duration { return wall }

// A live worker judges a shell command. The baseline is vigil version.
func BenchmarkHook(b *testing.B) {
	r := newBench(b)
	r.script(r.heldExecutor())
	run := r.startRun("--agent", "claude")
	r.call(executor, 1)
	ask, _ := relay.Argv(filepath.Join(r.state, "work", runID, "hook.sock"), *patience)
	hook := slices.Concat([]string{vigilPath, "hook"}, ask)
	call := fmt.Sprintf(`{"hook_event_name": "PreToolUse", "cwd": %q, "tool_name": "Bash", "tool_input": {"command": "go test ./... 2>&1 | tail -20"}}`, r.workspace)
	inTurns(b,
		func() time.Duration { return wallOnly(r.launch(call, hook...)) },
		func() time.Duration { return wallOnly(r.launch("", vigilPath, "version")) })
	r.release()
	run.exits(exitOK)
}

// From the start of vigil answer to the start of the next agent. The baseline is vigil version and then that agent.
func BenchmarkAnswer(b *testing.B) {
	r := newBench(b)
	r.agent(map[string]string{manager: ring + "; " + says(planToAsk)})
	run := r.startRun("--max-rounds", "1000")
	r.awaitBell()
	inTurns(b, func() time.Duration {
		r.becomes(state.Waiting)
		began := time.Now()
		answer := r.start("answer", runID, "teal")
		r.awaitBell()
		took := time.Since(began)
		answer.exits(exitOK)
		return took
	}, func() time.Duration {
		r.becomes(state.Waiting)
		return wallOnly(r.launch("", vigilPath, "version")) + wallOnly(r.launch("Role: auditor.\n", r.agentArgv()...))
	})
	r.vigil(exitOK, "abort", runID)
	run.exits(exitUnproven)
}

// The manager floods and then plans, and the executor's start shows that the plan was read.
// The baseline is the worker's peak with a manager that only plans.
func BenchmarkFloodedWorker(b *testing.B) {
	peak := func(b *testing.B, flood string) float64 {
		r := newBench(b)
		r.agent(map[string]string{manager: flood + "; echo; " + says(planToExecute), executor: ring + "; exec sleep 600"})
		run := r.startRun()
		r.awaitBell()
		equal(b, "the managers", r.cast(manager), "instant")
		memory := r.megabytes(r.status().WorkerPID, "status", "VmHWM:")
		r.vigil(exitOK, "abort", runID)
		run.exits(exitUnproven)
		return memory
	}
	for name, flood := range map[string]string{
		"200MB":     "yes " + strings.Repeat("chatter-", 12) + " | head -c 200000000",
		"73MB-line": `head -c 73000000 /dev/zero | tr '\0' x`,
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				compare(b, "peak-MB", peak(b, flood), peak(b, ":"))
			}
		})
	}
}

// Fifty runs wait on their executors, and then all complete. The figures are the mean for one run's
// supervisor and worker. The baseline is the server, before it has any run.
func BenchmarkFiftyRuns(b *testing.B) {
	const runs, idleFor = 50, 10 * time.Second
	for b.Loop() {
		r := newBench(b)
		hold := r.fifo("hold")
		r.agent(map[string]string{executor: ring + `; read -r _ <"$1/hold"; echo done >done.txt; echo done`, auditor: says(verdict("pass", "met"))})
		r.set("serve.workspace_roots", []string{r.mkdir("projects")})
		r.set("serve.max_parallel", runs)
		server := r.startServer()
		idle := func(pids ...int) (resident, proportional, percent float64) {
			time.Sleep(time.Second) // for what the last start set off
			var cpu time.Duration
			for _, pid := range pids {
				cpu -= r.ownCPU(pid)
			}
			began := time.Now()
			time.Sleep(idleFor)
			for _, pid := range pids {
				cpu += r.ownCPU(pid)
			}
			percent = 100 * float64(cpu) / float64(time.Since(began))
			for _, pid := range pids {
				resident += r.megabytes(pid, "smaps_rollup", "Rss:")
				proportional += r.megabytes(pid, "smaps_rollup", "Pss:")
			}
			return resident, proportional, percent
		}
		baseResident, _, basePercent := idle(server.Process.Pid)

		for i := range runs {
			server.call(http.StatusCreated, "runs", fmt.Sprintf(`{"id": "run%d", "task": %q, "workspace": %q}`, i, task, r.mkdir(fmt.Sprint("projects/", i))))
		}
		var pids []int
		for range runs {
			r.awaitBell()
		}
		for i := range runs {
			var s status
			r.decode(&s, "status", fmt.Sprint("run", i))
			pids = append(pids, s.SupervisorPID, s.WorkerPID)
		}
		resident, proportional, percent := idle(pids...)
		compare(b, "rss-MB", resident/runs, baseResident)
		compare(b, "%core", percent/runs, basePercent)
		b.ReportMetric(proportional/runs, "pss-MB")

		_, err := hold.WriteString(strings.Repeat("\n", runs))
		must(b, err)
		r.waitFor("every run to complete", func() bool {
			return strings.Count(server.call(http.StatusOK, "runs", ""), `"status":"completed"`) == runs
		})
	}
}

// The time from the checkpoint after the audit to the closing proof's record, on 50,000 files of which the run changes one.
func BenchmarkClosingProof(b *testing.B) {
	r := newBench(b)
	for i := range 50_000 {
		r.write(fmt.Sprintf("d%d/d%d/f%d.go", i/1000, i/25, i), fmt.Sprintln("file", i))
	}
	r.write(".gitignore", ".env\n")
	r.write(".env", "mine\n")
	r.git("add", ".")
	r.git("commit", "-qm", "Many")
	r.agent(map[string]string{auditor: says(verdict("pass", "met"))})
	r.run(exitOK, "--check", "true")
	inTurns(b, func() (took time.Duration) {
		r.resume(exitOK, "--rounds", "1", "Once more.")
		var last time.Time
		r.observe(func(record state.Record) {
			if _, isProof := record.Event.(state.ClosingProof); isProof {
				took = record.At.Sub(last)
			}
			last = record.At
		})
		return took
	}, func() time.Duration { return wallOnly(r.launch("", "git", "status", "--porcelain")) })
}
