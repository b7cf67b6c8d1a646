//go:build realcli && linux

package e2e

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"image/color"
	"image/png"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/vigil/vigil/fakecli/modelserver"
	"github.com/vigil/vigil/runtree"
)

func TestRealAuditorSeesTheScreen(t *testing.T) {
	// The second keeps its file tools to the directories that it is told of.
	for _, agent := range []string{"claude", "gemini"} {
		t.Run(agent, func(t *testing.T) { auditTheScreen(t, agent) })
	}
}

// The display and its one window are services, so all of this is under the sandbox.
func auditTheScreen(t *testing.T, agent string) {
	r := newRealRig(t)
	display := 77
	for r.exists(fmt.Sprintf("/tmp/.X%d-lock", display)) || r.exists(fmt.Sprint("/tmp/.X11-unix/X", display)) {
		display++
	}
	r.env["DISPLAY"] = fmt.Sprint(":", display)
	// Xvfb compiles its keymap there when it is root's.
	r.set("sandbox.writable", []string{r.side, "/var/lib/xkb"})
	r.set("run.screenshot", true)
	r.write(".vigil/config.toml", `
[services.display]
command = "Xvfb $DISPLAY -screen 0 320x200x24 -nolisten tcp -noreset"
ready = "xwd -root -silent > /dev/null"
restart = false

[services.window]
command = "xlogo -geometry 320x200+0+0 -bg red -fg red"
ready = "xwd -name xlogo -silent > /dev/null"
`)
	lent := filepath.Join(r.state, "work", runID, "tmp", "shown", runtree.ScreenshotName)
	server := r.serve([]string{agent}, rule{Role: auditor, Contains: lent, Steps: steps{{Read: lent}}, Answer: verdict("pass", "met")})
	r.addAgent("scripted", "claude")
	contains(t, r.run(exitOK, "--agent", "scripted", "--auditor-agent", agent), "captured the screen with", "window is up (restarted for the latest work)")

	stored := r.read(r.runFile("episodes/2/images/screen.png"))
	shot, err := png.Decode(strings.NewReader(stored))
	must(t, err)
	equal(t, "the width", shot.Bounds().Dx(), 320)
	equal(t, "the middle", color.RGBAModel.Convert(shot.At(160, 100)), color.Color(color.RGBA{R: 255, A: 255}))
	equal(t, "the auditor's model got an image", slices.ContainsFunc(server.Requests(), func(request modelserver.Request) bool {
		return bytes.Contains(request.Body, []byte(base64.StdEncoding.EncodeToString([]byte(stored))[:16]))
	}), true)
	equal(t, "its tool's result is kept", r.exists(r.runFile("episodes/3/images/1.png")), agent == "claude")
}
