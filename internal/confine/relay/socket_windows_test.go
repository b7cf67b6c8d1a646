package relay

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestAWrongKeyGetsNoDecision(t *testing.T) {
	socket := filepath.Join(t.TempDir(), "hook.sock")
	server, err := Listen(socket, func([]byte, <-chan struct{}) Answer { return Answer{Allow: true} })
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	text, _ := os.ReadFile(socket)
	address, key, _ := strings.Cut(string(text), " ")
	if err := os.WriteFile(socket, []byte(address+" "+strings.Repeat("x", len(key))), 0o600); err != nil {
		t.Fatal(err)
	}
	if askWorker(socket, strings.NewReader("call"), time.Minute).Allow || askWorker(socket, nil, time.Minute).Allow || server.Loaded() {
		t.Error("a caller without the key was heard")
	}
}
