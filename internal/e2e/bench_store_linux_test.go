package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/vigil/vigil/internal/model/state"
)

// BenchmarkPush compares the last rounds of a stored run with its early ones. The time is from
// the record of an episode's start, which the agent waits to have pushed, until the store takes it.
func BenchmarkPush(b *testing.B) {
	const early, last, span = 10, 300, 20
	for _, files := range []int{0, 50_000} {
		b.Run(fmt.Sprint("files=", files), func(b *testing.B) {
			r := newBench(b)
			for i := range files {
				r.write(fmt.Sprintf("d%d/d%d/f%d.go", i/1000, i/25, i), fmt.Sprintln("file", i))
			}
			r.git("add", ".")
			r.git("commit", "--allow-empty", "-qm", "Many")
			store, log := r.newStore(), filepath.Join(r.side, "pushes")
			r.set("run.store_poll", "5s")
			hook := filepath.Join(store, "hooks/pre-receive")
			r.write(hook, fmt.Sprintf("#!/bin/sh\necho $(date +%%s%%N) $(find \"$GIT_QUARANTINE_PATH\" -type f -exec cat {} + | wc -c) >>%s\n", log))
			must(b, os.Chmod(hook, 0o700))
			r.ringAt(last + 1)
			run := r.startRun("--store", store, "--max-rounds", strconv.Itoa(last+1))
			r.awaitBell()
			run.exits(exitUnproven)

			var starts []time.Time
			r.observe(func(record state.Record) {
				if _, started := record.Event.(state.EpisodeStarted); started {
					starts = append(starts, record.At)
				}
			})
			pushes := r.read(log)
			lateMS, lateKB := pushCost(b, pushes, starts[3*(last-span):3*last+1])
			earlyMS, earlyKB := pushCost(b, pushes, starts[3*early:3*(early+span)+1])
			compare(b, "ms", lateMS, earlyMS)
			compare(b, "KB", lateKB, earlyKB)
		})
	}
}

// pushCost gives the median time of the push after each start but the last, and the kilobytes of all pushes for each episode.
func pushCost(b *testing.B, pushes string, starts []time.Time) (millis, kilobytes float64) {
	var times []time.Duration
	for line := range strings.Lines(pushes) {
		var nanos, size int64
		_, err := fmt.Sscan(line, &nanos, &size)
		must(b, err)
		if at := time.Unix(0, nanos); at.After(starts[0]) && at.Before(starts[len(starts)-1]) {
			if kilobytes += float64(size) / 1e3; at.After(starts[len(times)]) {
				times = append(times, at.Sub(starts[len(times)]))
			}
		}
	}
	return ms(median(times)), kilobytes / float64(len(times))
}
