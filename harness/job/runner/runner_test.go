package runner

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/sys/ostest"
	"github.com/vigil/vigil/internal/sys/proc"
)

func TestAnEpisodeIsStoredAndReplays(t *testing.T) {
	tr := newTrial(t, "call:make return:make complain:warning tokens:500000 result:built")
	result := tr.play(t)
	wantAnswer(t, result, "built")
	if !result.UsedTools || !slices.Equal(result.Actions, []string{"Bash make"}) || result.Outcome.Usage.CostUSD != nil {
		t.Errorf("got %+v", result)
	}
	stream := line("call", "make") + line("return", "make") + line("tokens", "500000") + line("result", "built")
	if tr.stream.String() != stream || tr.stderr.String() != "warning" || strings.Count(tr.steps.String(), "\n") != 4 {
		t.Errorf("stream %q, stderr %q, steps %q", &tr.stream, &tr.stderr, &tr.steps)
	}
	for n := range len(stream) + 1 {
		replayed, err := Replay(tiny, strings.NewReader(stream[:n]), time.Now())
		finished := n >= len(stream)-1
		if err != nil || finished && !reflect.DeepEqual(replayed, result) || !finished && (!replayed.Cut || replayed.Outcome.Failure != nil) {
			t.Errorf("replay of %d bytes: %+v, %v", n, replayed, err)
		}
	}
}

func TestUsageIsPriced(t *testing.T) {
	tr := newTrial(t, "tokens:500000 tokens:1000000 result:done")
	tr.Rate.Price = &episode.Price{Output: 4}
	var costs []float64
	tr.Usage = func(u episode.Usage) { costs = append(costs, u.KnownCost()) }
	if cost := tr.play(t).Outcome.Usage.KnownCost(); cost != 4 || !slices.Equal(costs, []float64{2, 4}) {
		t.Errorf("cost %v, running %v", cost, costs)
	}
	own := episode.Usage{OutputTokens: 1e6, CostUSD: new(1.5)}
	if tr.Rate.Fill(own).KnownCost() != 1.5 || tr.Rate.Fill(episode.Usage{}).CostUSD != nil {
		t.Error("a price replaced a reported cost, or made an unknown one free")
	}
}

func TestEnvironmentIsLayered(t *testing.T) {
	tr := newTrial(t, "env")
	tr.Request.Env = map[string]string{"A": "request", "B": "request", "TMPDIR": "/shared"}
	tr.Launch.Env = map[string]string{"B": "launch"}
	workspace, _ := filepath.EvalSymlinks(tr.Request.Workspace)
	got := strings.Split(tr.play(t).Outcome.Answer, "\n")
	want := []string{"A=request", "B=launch", "TMPDIR=" + tr.Request.Temp, "PWD=" + workspace, tr.Marker}
	if ostest.Windows { // Its programs get more, and in another order.
		got = slices.DeleteFunc(got, func(pair string) bool { return !slices.Contains(want, pair) })
		slices.Sort(got)
		slices.Sort(want)
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestALongPromptArrivesByteForByte(t *testing.T) {
	tr := newTrial(t, "digest")
	tr.Launch.Stdin = strings.Repeat("%OS% \"é\"\r\n\x00\xff$x\n", 1<<16)
	wantAnswer(t, tr.play(t), fmt.Sprintf("%x", sha256.Sum256([]byte(tr.Launch.Stdin))))
}

func TestASilentCLIIsEnded(t *testing.T) {
	const brief = 50 * time.Millisecond
	for _, c := range []struct {
		script string
		limits settings.Watchdog
		want   string
	}{
		{"stay", settings.Watchdog{FirstOutput: brief}, "nothing for 50ms (the first-output limit)"},
		{"text:hello chatter", settings.Watchdog{Idle: brief}, "(the idle limit)"},
		{"call:make stay", settings.Watchdog{ToolIdle: brief}, "(the tool idle limit)"},
	} {
		tr := newTrial(t, c.script)
		tr.Watchdog = c.limits
		// On Windows a CLI that has only just started does not hear that it is asked to end.
		tr.stopGrace, tr.leftoverGrace = time.Second, time.Second
		wantFailure(t, tr.play(t), episode.Timeout, c.want)
	}
}

func TestAQuietBuildIsNotIdle(t *testing.T) {
	tr := newTrial(t, "call:make pause:200 result:built")
	tr.Watchdog = settings.Watchdog{Idle: 50 * time.Millisecond, ToolIdle: time.Hour}
	tr.watchFrom("make")
	wantAnswer(t, tr.play(t), "built")
}

func TestATimeoutIsNotBlamedOnTheProvider(t *testing.T) {
	tr := newTrial(t, "onterm:error call:edit tokens:9 stay")
	tr.Timeout = 50 * time.Millisecond
	tr.watchFrom("usage")
	result := tr.play(t)
	wantFailure(t, result, episode.Timeout, "timeout of 50ms")
	if result.Outcome.Usage.OutputTokens != 9 || !result.UsedTools || !strings.Contains(tr.stream.String(), "at the end") {
		t.Errorf("got %+v with stream %q", result, &tr.stream)
	}
}

func TestALingeringCLIKeepsItsResult(t *testing.T) {
	tr := newTrial(t, "onterm:error result:done stay")
	tr.exitWait = 30 * time.Millisecond
	wantAnswer(t, tr.play(t), "done")

	tr = newTrial(t, "deaf result:done stay")
	tr.exitWait, tr.leftoverGrace = 30*time.Millisecond, 10*time.Millisecond
	wantAnswer(t, tr.play(t), "done")
}

func TestTheLastResultCounts(t *testing.T) {
	tr := newTrial(t, "result:first text:working pause:200 result:last")
	tr.exitWait = 50 * time.Millisecond
	tr.watchFrom("working")
	wantAnswer(t, tr.play(t), "last")
}

func TestEveryEndingLeavesNoProcess(t *testing.T) {
	bystander, err := proc.Spawn([]string{self, "fake", "stay"}, "", nil)
	must(err)
	defer func() { must(bystander.Identity().Kill()); bystander.Exit() }()

	for name, c := range map[string]struct {
		script string
		cut    bool
		act    func(*trial)
	}{
		"exit, with a child holding stdout": {"daemon result:done", false, func(*trial) {}},
		"killed":                            {"daemon die", false, func(*trial) {}},
		"stop":                              {"daemon text:ready stay", true, func(tr *trial) { close(tr.stop) }},
		"abort":                             {"deaf daemon text:ready stay", true, func(tr *trial) { close(tr.abort) }},
	} {
		t.Run(name, func(t *testing.T) {
			tr := newTrial(t, c.script)
			tr.once("ready", func() { c.act(tr) })
			if result := tr.play(t); result.Cut != c.cut {
				t.Errorf("got %+v", result)
			}
			var daemon record
			must(json.NewDecoder(strings.NewReader(tr.stream.String())).Decode(&daemon))
			var left proc.Identity
			must(json.Unmarshal([]byte(daemon.Text), &left))
			if left.Alive() || !bystander.Identity().Alive() {
				t.Error("the daemon was left, or the bystander ended")
			}
		})
	}
}

func TestStop(t *testing.T) {
	stopped := func(script string) Result {
		tr := newTrial(t, script)
		tr.stopGrace = 30 * time.Second
		if strings.HasPrefix(script, "deaf") {
			tr.stopGrace = 10 * time.Millisecond
		}
		tr.once("ready", func() { close(tr.stop) })
		return tr.play(t)
	}
	for _, script := range []string{"deaf tokens:3 text:ready stay", "onterm:error tokens:3 text:ready stay"} {
		if got := stopped(script); !got.Cut || !reflect.DeepEqual(got.Outcome, episode.Outcome{Usage: episode.Usage{OutputTokens: 3}}) {
			t.Errorf("%s: got %+v", script, got)
		}
	}
	wantAnswer(t, stopped("onterm:error result:ready stay"), "ready")
	wantAnswer(t, stopped("onterm:result text:ready stay"), "at the end")
	wantFailure(t, stopped("error:ready stay"), episode.Network, "ready")

	tr := newTrial(t, "result:unwanted")
	close(tr.stop)
	if result, err := Run(tr.Job); err != nil || !result.Cut || tr.root.PID != 0 {
		t.Errorf("a stopped job was started: %+v, %v", result, err)
	}
}

func TestAbortHurriesAStop(t *testing.T) {
	tr := newTrial(t, "deaf text:ready stay result:outlasted")
	tr.once("ready", func() {
		close(tr.stop)
		time.AfterFunc(20*time.Millisecond, func() { close(tr.abort) })
	})
	if result := tr.play(t); !result.Cut {
		t.Errorf("got %+v", result)
	}
}

func TestHowTheProcessEnded(t *testing.T) {
	result := newTrial(t, "tokens:2 die").play(t)
	wantFailure(t, result, episode.Other, "SIGKILL")
	if result.Outcome.Failure.Cause != episode.Killed || result.Outcome.Usage.OutputTokens != 2 {
		t.Errorf("got %+v", result.Outcome)
	}
	wantAnswer(t, newTrial(t, "result:done die").play(t), "done")
	wantFailure(t, newTrial(t, "complain:broken exit:3").play(t), episode.Other, "exit 3: broken")

	tr := newTrial(t, "")
	tr.Request.Agent.Argv = []string{filepath.Join(t.TempDir(), "uninstalled"+filepath.Ext(self))}
	_, err := Run(tr.Job)
	if _, ok := errors.AsType[*StartError](err); !ok || !errors.Is(err, os.ErrNotExist) {
		t.Errorf("got %v", err)
	}
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, syscall.ENOSPC }

func TestAFullDiskEndsTheEpisode(t *testing.T) {
	for i := range 3 {
		tr := newTrial(t, "tokens:2 complain:x stay result:outlasted")
		*[]*io.Writer{&tr.Stream, &tr.Steps, &tr.Stderr}[i] = fullDisk{}
		result, err := tr.run(tr.Job)
		if !errors.Is(err, syscall.ENOSPC) || !result.Cut || result.Outcome.Usage.OutputTokens != 2 || tr.root.Alive() {
			t.Errorf("writer %d: got %+v, %v", i, result, err)
		}
	}
}

func TestALogIsFollowedAsItGrows(t *testing.T) {
	for _, absolute := range []bool{false, true} {
		tr := newTrial(t, "result:stdout log:c/1.jsonl text:early await:seen result:late")
		tr.Request.Temp = filepath.Join(tr.Request.Temp, "odd[name")
		if tr.Launch.Log = "*/*.jsonl"; absolute {
			tr.Launch.Log = filepath.Join(tr.Request.Temp, tr.Launch.Log)
		}
		outside := filepath.Join(t.TempDir(), "outside")
		decoys := filepath.Join(tr.Request.Temp, "b")
		must(errors.Join(os.MkdirAll(decoys, 0o700), os.WriteFile(outside, []byte("private\n"), 0o600)))
		plantFifos(filepath.Join(tr.Request.Temp, "a"), filepath.Join(decoys, "1.jsonl"))
		plantLinks(map[string]string{filepath.Join(decoys, "2.jsonl"): outside})
		tr.once("early", func() { must(os.WriteFile(filepath.Join(tr.Request.Workspace, "seen"), nil, 0o600)) })
		wantAnswer(t, tr.play(t), "late")
		if want := line("text", "early") + line("result", "late"); tr.stream.String() != want {
			t.Errorf("stream %q", &tr.stream)
		}
	}
}
