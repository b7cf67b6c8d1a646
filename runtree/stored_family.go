package runtree

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/vigil/vigil/internal/model/state"
)

// Unfinished tells the children that a run may still need from those that have landed or been dropped.
func Unfinished(s *state.State) func(id string) bool {
	var finished []string
	for _, task := range s.Tasks.List {
		if task.Status == state.TaskLanded || task.Status == state.TaskDropped {
			finished = append(finished, task.Run)
		}
	}
	return func(id string) bool { return !slices.Contains(finished, id) }
}

// SyncChildren is Sync for the wanted children of a run, be they in the store or only here so far.
func (s *RunStore) SyncChildren(ctx context.Context, parent *Run, wanted func(id string) bool) error {
	heads, err := s.Heads(ctx, parent.id+".")
	if err != nil {
		return err
	}
	err = parent.EachChild(func(child *Run) error {
		heads[child.id] += ""
		return nil
	})
	for id, head := range heads {
		if !wanted(id) {
			continue
		} else if syncErr := s.Sync(ctx, id, head, ""); !errors.Is(syncErr, ErrClash) && !errors.Is(syncErr, ErrRemoved) {
			err = errors.Join(err, syncErr)
		}
	}
	return err
}

// SyncKin is Sync for the runs that a child shares its budget with, and for one whose work it starts from.
func (s *RunStore) SyncKin(ctx context.Context, child *Run) error {
	parent := child.spec.Parent.Run
	heads, err := s.Heads(ctx, parent, parent+".")
	if err != nil {
		return err
	}
	// A parent pushes just after it has made its child, and one that is a moment behind knows only of fewer children.
	if err := s.Sync(ctx, parent, heads[parent], ""); err != nil {
		return err
	}
	kin := s.home.shareOf(parent).Running
	if carried := child.spec.Carried; carried != nil {
		kin = append(kin, carried.Run)
	}
	for _, id := range kin {
		if id != child.id && heads[id] != "" {
			err = errors.Join(err, s.Sync(ctx, id, heads[id], ""))
		}
	}
	return err
}

// IdleCopies lists the copies of a fleet's runs that the store has whole, and in whose family nothing has changed here since a time.
func (h *Home) IdleCopies(since time.Time) (idle []string) {
	ids, _ := h.dir.List(runsDir) // What cannot be read is kept.
	families, busy := map[string][]string{}, map[string]bool{}
	for _, id := range ids {
		run, err := h.Open(id)
		if err != nil {
			continue
		}
		family := cmp.Or(run.spec.Parent, &state.Parent{Run: id}).Run
		c, cursorErr := run.cursor()
		live, err := run.Liveness()
		whole := cursorErr == nil && c.Built == c.Stored && c.Journal == run.Stamp().Size
		families[family] = append(families[family], id)
		busy[family] = busy[family] || !run.spec.InFleet() || !whole || err != nil || live.Alive() || stampOf(run.pathOf(cursorFile)).Modified > since.UnixNano()
		_ = run.Close()
	}
	for family, members := range families {
		if !busy[family] {
			idle = append(idle, members...)
		}
	}
	return idle
}
