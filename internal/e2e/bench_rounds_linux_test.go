package e2e

import (
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/runtree"
)

var longRounds = flag.Int("rounds", 1000, "the number of rounds in BenchmarkLongRun")

// window is how many rounds make one figure.
const window = 30

// roundTimes gives the time from each round's start to the next one's.
func (r bench) roundTimes() (times []time.Duration) {
	var last time.Time
	r.observe(func(record state.Record) {
		if _, started := record.Event.(state.RoundStarted); started {
			if !last.IsZero() {
				times = append(times, record.At.Sub(last))
			}
			last = record.At
		}
	})
	return times
}

// ringAt has the manager ring in these rounds.
func (r bench) ringAt(rounds ...int) {
	script := ""
	for _, round := range rounds {
		script += fmt.Sprintf(`[ "$opening" = "Role: manager. Round: %d." ] && %s; `, round, ring)
	}
	r.agent(map[string]string{manager: script + says(planToExecute)})
}

// sample takes the window between two rings: a round's CPU time in the worker
// and all that it starts, and the worker's megabytes at the end.
func (r bench) sample() (cpu time.Duration, memory float64) {
	r.awaitBell()
	var worker int
	r.withRun(func(run *runtree.Run) {
		live, err := run.Liveness()
		must(r.t, err)
		worker = live.Worker.Process.PID
	})
	before := r.familyCPU(worker)
	r.awaitBell()
	return (r.familyCPU(worker) - before) / window, r.megabytes(worker, "status", "VmRSS:")
}

// The baseline launches the same agent three times, and git status twice.
func BenchmarkRound(b *testing.B) {
	var rounds, roundsCPU, baselines, baselinesCPU []time.Duration
	for b.Loop() {
		r := newBench(b)
		r.ringAt(2, 2+window)
		run := r.startRun("--max-rounds", strconv.Itoa(5+window))
		cpu, _ := r.sample()
		roundsCPU = append(roundsCPU, cpu)
		run.exits(exitUnproven)
		rounds = append(rounds, r.roundTimes()...)
		for range window {
			var wall, cpu time.Duration
			add := func(moreWall, moreCPU time.Duration) { wall, cpu = wall+moreWall, cpu+moreCPU }
			for _, role := range []string{manager, executor, auditor} {
				add(r.launch("Role: "+role+".\n", r.agentArgv()...))
			}
			add(r.launch("", "git", "status"))
			add(r.launch("", "git", "status"))
			baselines, baselinesCPU = append(baselines, wall), append(baselinesCPU, cpu)
		}
	}
	compare(b, "ms", ms(median(rounds)), ms(median(baselines)))
	compare(b, "cpu-ms", ms(median(roundsCPU)), ms(median(baselinesCPU)))
}

// The figures of one long run. The baseline of each is the same figure at round 10.
func BenchmarkLongRun(b *testing.B) {
	const early = 10
	last, middle := *longRounds, min(300, *longRounds)
	long, short := newBench(b), newBench(b)
	short.run(exitUnproven, "--max-rounds", strconv.Itoa(early))

	long.ringAt(early, early+window, last-window, last)
	run := long.startRun("--max-rounds", strconv.Itoa(last+3))
	earlyCPU, earlyMemory := long.sample()
	lateCPU, lateMemory := long.sample()
	run.exits(exitUnproven)

	b.Run("round", func(b *testing.B) {
		times := long.roundTimes()
		compare(b, "ms", ms(median(times[last-window:last])), ms(median(times[early:early+window])))
		compare(b, "cpu-ms", ms(lateCPU), ms(earlyCPU))
		compare(b, "worker-MB", lateMemory, earlyMemory)
	})
	b.Run("prompt", func(b *testing.B) {
		size := func(round int) float64 {
			prompt := long.read(long.runFile(fmt.Sprintf("episodes/%d/%s", 3*round-2, runtree.PromptFile)))
			contains(b, prompt, fmt.Sprintf("Role: manager. Round: %d.", round))
			return float64(len(prompt)) / 1e3
		}
		compare(b, "KB", size(middle), size(early))
	})
	b.Run("directory", func(b *testing.B) {
		size, onDisk := long.sizeAfter(middle)
		earlySize, earlyOnDisk := long.sizeAfter(early)
		compare(b, "MB", size, earlySize)
		compare(b, "disk-MB", onDisk, earlyOnDisk)
	})
	b.Run("resume", func(b *testing.B) {
		inTurns(b, long.timeResume, short.timeResume)
	})
}

// sizeAfter is the run directory's megabytes, in files and in blocks, without what later rounds added.
func (r bench) sizeAfter(rounds int) (size, onDisk float64) {
	var journal int64
	r.withRun(func(run *runtree.Run) {
		reader := run.NewReader()
		_, err := reader.Observe(func(state.Record) {
			if reader.State().Round.N <= rounds {
				journal = reader.Offset()
			}
		})
		must(r.t, err)
	})
	bytes, blocks := journal, journal
	must(r.t, filepath.WalkDir(r.runFile(""), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Name() == "journal.jsonl" {
			return err
		}
		if episode, err := strconv.Atoi(entry.Name()); err == nil && episode > 3*rounds {
			return fs.SkipDir
		}
		info, err := os.Lstat(path)
		if err != nil {
			return err
		}
		if blocks += info.Sys().(*syscall.Stat_t).Blocks * 512; !info.IsDir() {
			bytes += info.Size()
		}
		return nil
	}))
	return float64(bytes) / 1e6, float64(blocks) / 1e6
}

// timeResume is from the start of vigil resume to the start of the next agent.
func (r bench) timeResume() time.Duration {
	r.agent(map[string]string{manager: ring + "; " + says(planToExecute)})
	began := time.Now()
	resume := r.start("resume", runID, "--rounds", "1")
	r.awaitBell()
	took := time.Since(began)
	resume.exits(exitUnproven)
	return took
}
