//go:build unix

package dashboard

import (
	"net/http"
	"slices"
	"testing"

	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/runtree"
)

func TestARoundLeadsToItsScreenshot(t *testing.T) {
	s := newSite(t).serve()
	run := s.newRun("night", slices.Insert(wholeRound(1, true, "said"), 1, state.Event(state.Screenshot{Episode: 2, Tool: "grim"}))...)
	s.check(run.KeepImage(2, runtree.ScreenshotName, []byte(png)))
	round := decode[roundJSON](s.get("runs/night/rounds/1").is(http.StatusOK, "captured the screen with grim"))
	s.equal("the screenshot", round.Screenshot, apiRoot+"/runs/night/episodes/2/images/screen.png")
	s.get("runs/night/episodes/2/images/screen.png").is(http.StatusOK, png)
	for _, name := range []string{"1.png", "..%2Fprompt.md"} {
		s.get("runs/night/episodes/2/images/" + name).is(http.StatusNotFound)
	}
}
