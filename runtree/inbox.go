package runtree

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"time"

	"github.com/vigil/vigil/internal/model/state"
)

const inboxDir = "inbox"

// Send leaves a command for the journal's writer and returns its id. It is
// applied once however often the same id is sent, and whoever crashes.
func (r *Run) Send(command state.Command) (string, error) {
	if command.ID == "" {
		command.ID = strings.ToLower(rand.Text()[:12])
	}
	data, err := json.Marshal(command)
	if err != nil {
		return "", err
	}
	if err := r.dir.MkdirAll(inboxDir); err != nil {
		return "", err
	}
	name := fmt.Sprintf("%s/%020d-%s.json", inboxDir, time.Now().UnixNano(), pathKey(command.ID))
	return command.ID, r.dir.WriteFile(name, data)
}

// ApplyInbox journals the waiting commands, oldest first, and counts them.
func (w *Writer) ApplyInbox() (int, error) {
	run := w.reader.run
	names, err := run.dir.List(inboxDir)
	if errors.Is(err, fs.ErrNotExist) {
		return 0, nil
	} else if err != nil {
		return 0, err
	}
	applied := 0
	for _, name := range names {
		if strings.HasPrefix(name, ".") {
			continue // Still being written.
		}
		name = inboxDir + "/" + name
		var command state.Command
		if readErr := readJSON(run.dir, name, &command); readErr != nil || command.ID == "" {
			err = w.Append(state.Noted{Text: "ignored " + name + ", which is not a command"})
		} else if _, done := w.State().Commands.Receipts[command.ID]; !done {
			err = w.Append(w.State().Consider(command))
			applied++
		}
		if err != nil {
			return applied, err
		}
		if err := run.dir.RemoveAll(name); err != nil {
			return applied, err
		}
	}
	return applied, nil
}
