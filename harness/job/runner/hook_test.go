package runner

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vigil/vigil/adapters"
	"github.com/vigil/vigil/internal/model/episode"
)

func TestTheEpisodeFollowsOnlyARehearsalThatBringsTheProof(t *testing.T) {
	rehearsed := func(rehearsal string) (*trial, Result) {
		tr := newTrial(t, "result:performed")
		tr.Launch.DryRun = strings.Fields(rehearsal)
		tr.HookLoaded = func() bool {
			_, err := os.Stat(filepath.Join(tr.Request.Temp, "proof"))
			return err == nil
		}
		return tr, tr.play(t)
	}
	tr, result := rehearsed("error:rehearsed complain:rehearsed log:proof exit:1")
	wantAnswer(t, result, "performed")
	if stored := tr.stream.String() + tr.stderr.String() + tr.steps.String(); strings.Contains(stored, "rehearsed") {
		t.Errorf("the rehearsal was stored: %s", stored)
	}

	tr, result = rehearsed("error:rehearsed complain:rehearsed exit:1")
	wantFailure(t, result, episode.Network, "rehearsed")
	if tr.stream.String() != line("error", "rehearsed") || tr.stderr.String() != "rehearsed" || !strings.Contains(tr.steps.String(), "rehearsed") {
		t.Errorf("stored %q, %q and %q", tr.stream.String(), tr.stderr.String(), tr.steps.String())
	}
}

type provingAdapter struct{ tinyAdapter }

func (provingAdapter) NewDecoder() adapters.Decoder { return &provingDecoder{} }

type provingDecoder struct{ tinyDecoder }

func (d *provingDecoder) HookShouldBeLoaded() bool { return d.last.Type == "ready" }

func TestAProofThatIsDueEndsTheCLI(t *testing.T) {
	play := func(script string, loaded bool) Result {
		tr := newTrial(t, script)
		tr.Adapter, tr.HookLoaded = provingAdapter{tiny}, func() bool { return loaded }
		return tr.play(t)
	}
	wantFailure(t, play("ready await:never", false), episode.Other, "vigil's hook")
	wantFailure(t, play("call:early await:never", false), episode.Other, "vigil's hook")
	wantAnswer(t, play("ready call:a result:done", true), "done")
	wantFailure(t, play("error:refused", false), episode.Network, "refused")
}
