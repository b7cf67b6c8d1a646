package core_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/vigil/vigil/harness/internal/core"
	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/runtree"
)

// complete plays agents whose second attempt is right, and reports whether the run got there.
func complete(m *sim) bool {
	for range 20 {
		if !m.run() {
			return false
		}
		switch action := m.waitingOn.(type) {
		case core.Exit:
			return m.state.Status == state.Completed
		case core.RunEpisode:
			text := map[episode.Role]string{episode.Manager: planText("execute", "R1"), episode.Auditor: auditText("fail", "clean", "aligned")}[action.Role]
			if action.Role == episode.Executor {
				m.tree += "+"
			} else if action.Role == episode.Auditor && m.state.Round.N > 1 {
				text = auditText("pass", "clean", "aligned", "R1=met")
			}
			m.finish(state.EpisodeEnded{Text: text})
		}
	}
	return false
}

func TestJournalCutAtEveryByteLoadsAndResumes(t *testing.T) {
	s := baseSettings()
	s.Checks = []string{"test"}
	whole := newSim(s)
	if !complete(whole) {
		t.Fatalf("the uncut run does not complete: %q", whole.said)
	}
	run := store(t, whole)
	path := filepath.Join(run.Path(), "journal.jsonl")
	journal, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	records := int64(len(whole.events) + 1)
	for size := len(journal); size >= 0; size-- {
		if size < len(journal) && journal[size] == '\n' {
			records--
		}
		if err := os.Truncate(path, int64(size)); err != nil {
			t.Fatal(err)
		}
		seen, err := run.Observe()
		if err != nil || seen.Seq != records {
			t.Fatalf("cut at byte %d: want %d records, got %+v, %v", size, records, seen.State, err)
		}
		resumed := newSim(s)
		resumed.state, resumed.tree = seen.State, whole.tree
		resumed.record(state.WorkerStarted{})
		if !complete(resumed) {
			t.Fatalf("cut at byte %d: the run does not complete: %q", size, resumed.said)
		}
	}
}

func store(t *testing.T, m *sim) *runtree.Run {
	home, err := runtree.OpenHome(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = home.Close() })
	spec := m.state.Spec
	spec.Workspace = t.TempDir()
	run, start, err := home.Reserve(t.Context(), spec)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = start.Release(), run.Close() })
	journal, err := run.OpenWriter(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer journal.Close()
	for _, event := range m.events {
		if err := journal.Append(event); err != nil {
			t.Fatal(err)
		}
	}
	return run
}
