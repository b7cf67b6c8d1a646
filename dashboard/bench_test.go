//go:build unix

package dashboard

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/runtree"
)

// Each benchmark times its subject and its baseline in turns, so that load falls on both alike, and reports medians.

var modelText = strings.Repeat("A sentence of the kind that a model writes. ", 10)

// cost is time on the clock, and the whole process's CPU time.
type cost struct{ wall, cpu time.Duration }

func cpuTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func timed(do func()) cost {
	cpu, began := cpuTime(), time.Now()
	do()
	return cost{time.Since(began), cpuTime() - cpu}
}

func medianMS(costs []cost, of func(cost) time.Duration) float64 {
	times := each(costs, of)
	slices.Sort(times)
	return float64(times[len(times)/2]) / float64(time.Millisecond)
}

func compare(b *testing.B, subject, baseline func() cost) {
	var subjects, baselines []cost
	for b.Loop() {
		subjects, baselines = append(subjects, subject()), append(baselines, baseline())
	}
	wall, cpu := func(c cost) time.Duration { return c.wall }, func(c cost) time.Duration { return c.cpu }
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(medianMS(subjects, wall), "ms")
	b.ReportMetric(medianMS(baselines, wall), "baseline-ms")
	b.ReportMetric(medianMS(subjects, wall)/medianMS(baselines, wall), "x-baseline")
	b.ReportMetric(medianMS(subjects, cpu), "cpu-ms")
	b.ReportMetric(medianMS(subjects, cpu)/medianMS(baselines, cpu), "x-baseline-cpu")
}

// fetch times requests over loopback, up to their last byte.
func (s *site) fetch(paths ...string) cost {
	return timed(func() {
		for _, path := range paths {
			response, err := s.client.Do(s.request(http.MethodGet, path, ""))
			s.check(err)
			must(io.Copy(io.Discard, response.Body))
			s.check(response.Body.Close())
			s.equal(path, response.StatusCode, http.StatusOK)
		}
	})
}

func (s *site) longRun(id string, rounds int) *runtree.Run {
	var events []state.Event
	for n := 1; n <= rounds; n++ {
		events = append(events, wholeRound(n, n%3 != 0, modelText)...)
	}
	return s.newRun(id, append(events, completed)...)
}

func (s *site) thousandRuns() (dir string) {
	run := s.longRun("first", 3)
	s.copies(run, 999)
	s.equal("the runs", len(must(s.Home.List())), 1000)
	return filepath.Dir(run.Path())
}

// The baseline reads every summary file and parses nothing. The command, vigil list, holds nothing in memory.
// Cold is from the start of a server, which has its own first look at every run, to the end of its first list.
func BenchmarkList1000Runs(b *testing.B) {
	s := newSite(b)
	dir := s.thousandRuns()
	baseline := func() cost {
		return timed(func() {
			for _, entry := range must(os.ReadDir(dir)) {
				must(os.ReadFile(filepath.Join(dir, entry.Name(), "summary.json")))
			}
		})
	}
	b.Run("command", func(b *testing.B) {
		compare(b, func() cost { return timed(func() { must(json.Marshal(must(s.Home.List()))) }) }, baseline)
	})
	b.Run("cold", func(b *testing.B) {
		compare(b, func() cost {
			defer func() { s.stop() }()
			return timed(func() { s.serve().fetch("runs") })
		}, baseline)
	})
	b.Run("cached", func(b *testing.B) {
		s.serve().fetch("runs")
		compare(b, func() cost { return s.fetch("runs") }, baseline)
	})
}

// From before the write, whose sync is included for a record, to the client. The baseline is a bare request over loopback.
func BenchmarkEventLatency(b *testing.B) {
	s := newSite(b)
	run := s.longRun("a", 300)
	journal, steps := must(run.OpenWriter(b.Context())), must(run.CreateEpisodeFile(901, runtree.StepsFile))
	defer journal.Close()
	defer steps.Close()
	s.append(journal, state.Commanded{Command: state.Command{ID: "1", Verb: state.Resume}}, started(901, episode.Manager))
	s.serve()
	bare := httptest.NewServer(http.NotFoundHandler())
	defer bare.Close()
	for event, write := range map[string]func(){
		"record": func() { s.append(journal, state.Noted{Text: modelText}) },
		"step":   func() { s.addStep(steps, modelText) },
	} {
		b.Run(event, func(b *testing.B) {
			live := s.listen("runs/a/stream", "")
			defer live.Close()
			live.until("run", "")
			compare(b, func() cost {
				return timed(func() {
					write()
					live.until(event, "")
				})
			}, func() cost {
				return timed(func() {
					response, err := bare.Client().Head(bare.URL)
					s.check(err)
					s.check(response.Body.Close())
				})
			})
		})
	}
}

// The whole process's CPU time over 1,000 runs, one of them live, for long enough to take in every
// poll, scan and heartbeat. The viewer has the list and that run open; the baseline has no viewer.
func BenchmarkIdleViewer(b *testing.B) {
	s := newSite(b)
	s.thousandRuns()
	run := s.newRun("live", state.RoundStarted{Round: 1}, started(1, episode.Executor))
	s.check(must(run.CreateEpisodeFile(1, runtree.StepsFile)).Close())
	defer must(run.OpenWriter(b.Context())).Close()
	defer func(lock *runtree.Lock) { _ = lock.Release() }(must(run.LockSupervisor()))
	scheduler := s.Operator.Spawner.NewScheduler(s.Home, "", nil, 1)
	defer scheduler.Close()
	s.beside = append(s.beside, func(ctx context.Context, runs *runtree.Monitor) { scheduler.Run(ctx, runs, s.Say) })
	s.serve().fetch("runs")
	share := func() float64 {
		runtime.GC()
		idle := timed(func() { time.Sleep(runtree.ScanEvery) })
		return 100 * float64(idle.cpu) / float64(idle.wall)
	}
	share() // A server's start is no part of idling.
	var alone, viewed float64
	for b.Loop() {
		alone += share()
		list, live := s.listen("stream", ""), s.listen("runs/live/stream", "")
		list.next()
		live.until("run", "")
		viewed += share()
		_, _ = list.Close(), live.Close()
	}
	var memory runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&memory)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(viewed/float64(b.N), "%core")
	b.ReportMetric(alone/float64(b.N), "baseline-%core")
	b.ReportMetric(float64(memory.HeapAlloc)/1e6, "heap-MB")
}
