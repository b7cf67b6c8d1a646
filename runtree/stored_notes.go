package runtree

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/vigil/vigil/internal/git/runstore"
	"github.com/vigil/vigil/internal/model/state"
)

func holderRef(id string) string { return runstore.Notes(id) + "holder" }

func commandRef(id, command string) string { return runstore.Notes(id) + "command-" + pathKey(command) }

func dueRef(queue, id string) string { return runstore.Due + cmp.Or(queue, "-") + "/" + id }

// call is the update that tells a fleet to look at a run. Each differs from the last.
func (s *RunStore) call(ctx context.Context, queue, id string) (runstore.Update, error) {
	commit, err := s.remote.Note(ctx, rand.Text())
	return runstore.Update{Ref: dueRef(queue, id), Commit: commit}, err
}

// Calls maps each run that wants a machine from a task queue to a hash, which changes whenever it asks again.
func (s *RunStore) Calls(ctx context.Context, queue, onlyID string) (map[string]string, error) {
	refs, err := s.remote.Fetch(ctx, dueRef(queue, onlyID))
	calls := map[string]string{}
	for _, ref := range refs {
		if id := strings.TrimPrefix(ref.Name, dueRef(queue, "")); CheckID(id) == nil {
			calls[id] = ref.Commit
		}
	}
	return calls, err
}

// ClearCall removes one that has been seen to. One that is newer stays.
func (s *RunStore) ClearCall(ctx context.Context, queue, id, hash string) {
	if hash != "" {
		_ = s.remote.Push(ctx, s.remote.Mirror, runstore.Update{Ref: dueRef(queue, id), Expect: &hash}) // A call too many costs one look.
	}
}

// Post leaves a command for the machine that has the run.
func (s *RunStore) Post(ctx context.Context, run *Run, command state.Command) error {
	if command.Settings != nil {
		command.Settings = new(command.Settings.Portable())
	}
	data, err := json.Marshal(posted{Command: command, At: time.Now().UTC()})
	if err != nil {
		return err
	}
	commit, err := s.remote.Note(ctx, string(data))
	updates := []runstore.Update{{Ref: commandRef(run.id, command.ID), Commit: commit}}
	// That machine may be about to give the run up.
	if err == nil && run.spec.InFleet() {
		var call runstore.Update
		call, err = s.call(ctx, run.spec.Store.TaskQueue, run.id)
		updates = append(updates, call)
	}
	if err != nil {
		return err
	}
	return s.remote.Push(ctx, s.remote.Mirror, updates...)
}

type posted struct {
	state.Command
	At time.Time `json:"at"`
}

// Collect gives the commands that wait for a run which this machine has, oldest first. It fails with ErrFenced or ErrRemoved if it no longer does.
func (s *RunStore) Collect(ctx context.Context, run *Run) (commands []state.Command, _ error) {
	c, cursorErr := run.cursor()
	refs, err := s.remote.Fetch(ctx, runstore.Notes(run.id))
	if err := cmp.Or(cursorErr, err); err != nil {
		return nil, err
	}
	var holder string
	var waiting []posted
	for _, ref := range refs {
		var note posted
		if ref.Name == holderRef(run.id) {
			holder = strings.TrimSpace(ref.Message)
		} else if json.Unmarshal([]byte(ref.Message), &note) == nil && note.ID != "" && ref.Name == commandRef(run.id, note.ID) && note.Base == nil && note.Feedback == nil {
			waiting = append(waiting, note)
		}
	}
	switch {
	case c.Stored != c.Built || c.Stored == "": // The next push finds out.
	case holder == "":
		return nil, ErrRemoved
	case holder != s.Here:
		return nil, ErrFenced
	}
	slices.SortFunc(waiting, func(a, b posted) int { return a.At.Compare(b.At) })
	for _, note := range waiting {
		commands = append(commands, note.Command)
	}
	return commands, nil
}

// Acknowledge removes a posted command, once the store's journal has it.
func (s *RunStore) Acknowledge(ctx context.Context, run *Run, command string) {
	_ = s.remote.Push(ctx, s.remote.Mirror, runstore.Update{Ref: commandRef(run.id, command)}) // It is never applied twice.
}
