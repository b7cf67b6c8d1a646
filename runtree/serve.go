package runtree

import (
	"context"
	"crypto/rand"
	"path/filepath"
	"strings"
)

const (
	queueLock     = serveDir + "/queue.lock"
	variablesFile = serveDir + "/variables.json"
)

// LockQueue makes this process the one server that starts queued runs, unless
// there is one. It gives its dashboard's address, and the names of its variables.
func (h *Home) LockQueue(address string, variables []string) (*Lock, error) {
	lock, err := h.dir.TryLock(queueLock)
	if err != nil {
		return nil, err
	}
	// Only warnings and links need the names and the address, so a failure is ignored.
	_ = writeJSONCache(h.dir, variablesFile, variables)
	_ = lock.Note([]byte(address))
	return &Lock{file: lock}, nil
}

// Server reports whether a server is starting queued runs, and its dashboard's address.
func (h *Home) Server() (address string, up bool) {
	held, note, err := h.dir.Holder(queueLock)
	if err != nil || !held {
		return "", false
	}
	return string(note), true
}

// ServerVariables names the variables of the server that last had the queue, if that is known.
func (h *Home) ServerVariables() (names []string, known bool) {
	known = readJSON(h.dir, variablesFile, &names) == nil
	return names, known
}

const (
	serveDir  = "serve"
	tokenFile = serveDir + "/token"
)

// TokenPath is where Token is kept. No agent may read it.
func (h *Home) TokenPath() string { return filepath.Join(h.Path(), filepath.FromSlash(tokenFile)) }

// Token is the dashboard's secret. It is made on first use, and again if its file is deleted or is a link.
func (h *Home) Token(ctx context.Context) (string, error) {
	lock, err := h.dir.Lock(ctx, tokenFile+".lock")
	if err != nil {
		return "", err
	}
	defer func() { _ = lock.Release() }()
	data, err := h.dir.ReadFile(tokenFile, 1<<10)
	if token := strings.TrimSpace(string(data)); err == nil && token != "" {
		return token, nil
	}
	token := rand.Text()
	return token, h.dir.WriteFile(tokenFile, []byte(token+"\n"))
}

// ForgeDir is for the programs that talk to a forge to run in. No agent may reach it.
func (h *Home) ForgeDir() (string, error) {
	const name = serveDir + "/forge"
	return filepath.Join(h.Path(), filepath.FromSlash(name)), h.dir.MkdirAll(name)
}
