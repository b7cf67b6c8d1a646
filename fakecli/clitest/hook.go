//go:build realcli

package clitest

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/vigil/vigil/adapters"
	"github.com/vigil/vigil/internal/confine/relay"
	"github.com/vigil/vigil/internal/model/episode"
)

const (
	hookArgument = "serve-test-hook"
	hookTimeout  = 12 * time.Minute
)

// Every test binary that imports this package doubles as vigil hook.
func init() {
	if len(os.Args) > 1 && os.Args[1] == hookArgument {
		os.Exit(relay.Main(os.Args[2:], os.Stdin, os.Stdout, os.Stderr))
	}
}

// hookServer stands for the worker's end of the hook.
type hookServer struct {
	socket string
	server *relay.Server

	mu    sync.Mutex
	calls []episode.ToolUse
}

func (a *Account) newHookServer(t *testing.T) (*hookServer, *adapters.Hook) {
	t.Helper()
	self, err := os.Executable()
	must(t, err)
	g := &hookServer{socket: filepath.Join(a.dir(t, "state", "work", "run"), rand.Text()[:8])}
	ask, loaded := relay.Argv(g.socket, hookTimeout-time.Minute)
	program := []string{self, hookArgument}
	return g, &adapters.Hook{Argv: slices.Concat(program, ask), Loaded: slices.Concat(program, loaded), Timeout: hookTimeout}
}

func (g *hookServer) listen(t *testing.T, adapter adapters.Hooked, request adapters.Request, decide func(episode.ToolUse) string) {
	t.Helper()
	var err error
	g.server, err = relay.Listen(g.socket, func(payload []byte, _ <-chan struct{}) relay.Answer {
		use, err := adapter.ReadCall(request, payload)
		if err != nil {
			t.Logf("the hook's payload could not be read: %v: %.1000s", err, payload)
			return relay.Answer{Text: err.Error()}
		}
		g.mu.Lock()
		g.calls = append(g.calls, use)
		g.mu.Unlock()
		if decide != nil {
			if denial := decide(use); denial != "" {
				return relay.Answer{Text: denial}
			}
		}
		return relay.Answer{Allow: true, Text: adapter.Permit()}
	})
	must(t, err)
}
