package runtree

import (
	"bytes"
	"testing"

	"github.com/vigil/vigil/internal/model/state"
)

func TestIndexSeesDamageBehindARunThatItFollowed(t *testing.T) {
	home := newHome(t)
	run := newRun(t, home, "night", state.Noted{Text: "early"})
	index := must(home.newIndex())
	defer index.Close()
	journal := must(run.OpenWriter(t.Context()))
	if live := index.refresh("night"); live.Status != state.Running || index.refresh("night") != live {
		t.Fatalf("an unchanged live run reads as %+v, or as changed", live)
	}
	check(t, journal.Append(state.Ended{Status: state.Completed}))
	check(t, journal.Close())
	check(t, run.dir.Remove(summaryFile))
	overwrite(t, run, journalFile, bytes.Replace(content(run, journalFile), []byte("early"), []byte("EARLY"), 1))
	if got := index.refresh("night").Status; got != state.Damaged {
		t.Errorf("the run reads as %s", got)
	}
}
