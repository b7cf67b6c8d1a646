package runner

import (
	"strings"
	"testing"
	"time"

	"github.com/vigil/vigil/adapters"
	"github.com/vigil/vigil/internal/model/episode"
)

type quittingAdapter struct{ tinyAdapter }

func (quittingAdapter) NewDecoder() adapters.Decoder { return &quittingDecoder{} }

type quittingDecoder struct{ tinyDecoder }

func (d *quittingDecoder) GaveUp() bool { return d.last.Type == "error" }

func TestADecoderThatGivesUpEndsTheCLI(t *testing.T) {
	adapter := quittingAdapter{tiny}
	tr := newTrial(t, "deaf error:looping text:again error:later await:never")
	tr.Adapter, tr.leftoverGrace = adapter, 10*time.Millisecond
	wantFailure(t, tr.play(t), episode.Network, "looping")

	replayed, err := Replay(adapter, strings.NewReader(line("error", "looping")+line("text", "again")), time.Now())
	if err != nil {
		t.Fatal(err)
	}
	wantFailure(t, replayed, episode.Network, "looping")
}
