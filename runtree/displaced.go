package runtree

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/vigil/vigil/internal/git/checkpoint"
)

const maxDisplaced = 100

// SetAside is all that restores and the guard have moved out of their way in the workspace, and that is still there.
type SetAside struct {
	// Moved are the newest of Count.
	Moved []checkpoint.Displaced `json:"moved,omitempty"`
	Count int                    `json:"count,omitempty"`
}

// NoteSetAside journals what is set aside, if that has changed.
func (w *Writer) NoteSetAside(all []checkpoint.Displaced) error {
	event, known := SetAside{Moved: all[:min(len(all), maxDisplaced)], Count: len(all)}, w.State().SetAside
	if event.Count == known.Count && slices.Equal(event.Moved, known.Moved) {
		return nil
	}
	return w.Append(event)
}

func (SetAside) name() string                  { return "set_aside" }
func (e SetAside) apply(s *State, _ time.Time) { s.SetAside = e }

// Words implements BranchEvent.
func (e SetAside) Words() (string, bool) {
	if e.Count == 0 {
		return "nothing is set aside any more", false
	}
	var moves []string
	for _, moved := range e.Moved {
		moves = append(moves, moved.String())
	}
	if more := e.Count - len(e.Moved); more > 0 {
		moves = append(moves, fmt.Sprintf("and %d more are in .vigil-displaced-*", more))
	}
	return "set aside what no checkpoint holds: " + strings.Join(moves, "; "), true
}

// caveats has one line for each place, which it names first, as a long line is cut.
func (e SetAside) caveats() (lines []string) {
	last := ""
	for _, moved := range e.Moved {
		if place := strings.TrimSuffix(moved.Now, "/"+moved.Path); lines != nil && place == last {
			lines[len(lines)-1] += ", " + moved.Path
		} else {
			lines, last = append(lines, "Putting files back set aside, in "+place+", what no checkpoint holds: "+moved.Path), place
		}
	}
	if more := e.Count - len(e.Moved); more > 0 {
		lines = append(lines, fmt.Sprintf("%d more paths are set aside in .vigil-displaced-*", more))
	}
	return lines
}
