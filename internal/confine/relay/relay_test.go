package relay

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func hook(args []string, stdin string) (code int, stdout, stderr string) {
	var out, errs bytes.Buffer
	code = Main(args, strings.NewReader(stdin), &out, &errs)
	return code, out.String(), errs.String()
}

func TestDecisionsReachTheHook(t *testing.T) {
	dir := filepath.Join(t.TempDir(), strings.Repeat("long", 40))
	if err := os.Mkdir(dir, 0o700); err != nil {
		t.Fatal(err)
	}
	socket := filepath.Join(dir, "hook.sock")
	server, err := Listen(socket, func(payload []byte, _ <-chan struct{}) Answer {
		return Answer{Allow: string(payload) == "good", Text: "saw " + string(payload)}
	})
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	ask, loaded := Argv(socket, time.Minute)

	if code, stdout, _ := hook(ask, "good"); code != 0 || stdout != "saw good" {
		t.Errorf("allowed call: exit %d, stdout %q", code, stdout)
	}
	if code, _, stderr := hook(ask, "bad"); code != denied || stderr != "saw bad\n" {
		t.Errorf("denied call: exit %d, stderr %q", code, stderr)
	}
	if code, _, stderr := hook(ask, strings.Repeat("x", maxPayload+1)); code != denied || !strings.Contains(stderr, "16 MB") {
		t.Errorf("oversized call: exit %d, stderr %.100q", code, stderr)
	}
	if server.Loaded() {
		t.Error("loaded before the hook said so")
	}
	if code, _, _ := hook(loaded, ""); code != 0 || !server.Loaded() {
		t.Errorf("after the report: exit %d, loaded %v", code, server.Loaded())
	}
}

func TestAnythingButATimelyYesIsANo(t *testing.T) {
	socket := filepath.Join(t.TempDir(), "hook.sock")
	asked := make(chan struct{}, 2)
	server, err := Listen(socket, func(_ []byte, closed <-chan struct{}) Answer {
		asked <- struct{}{}
		<-closed
		return Answer{}
	})
	if err != nil {
		t.Fatal(err)
	}
	impatient, _ := Argv(socket, time.Millisecond)
	if code, _, stderr := hook(impatient, "call"); code != denied || !strings.Contains(stderr, "in time") {
		t.Errorf("no answer: exit %d, stderr %q", code, stderr)
	}
	patient, _ := Argv(socket, time.Minute)
	codes := make(chan int)
	go func() {
		code, _, _ := hook(patient, "call")
		codes <- code
	}()
	<-asked
	<-asked
	server.Close()
	if code := <-codes; code != denied {
		t.Errorf("worker closing: exit %d", code)
	}
	for _, args := range [][]string{patient, nil, {"ask", socket, "soon"}} {
		if code, _, _ := hook(args, "call"); code != denied {
			t.Errorf("%q: exit %d", args, code)
		}
	}
}
