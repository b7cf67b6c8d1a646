package runtree

import (
	"bytes"
	"testing"
	"time"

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

func TestAScanMissesNothingFromBeforeItWasAskedFor(t *testing.T) {
	home := newHome(t)
	run := newRun(t, home, "night", state.Ended{Status: state.Stopped})
	index := must(home.newIndex())
	defer index.Close()
	longAgo := time.Now().Add(-time.Minute)
	must(index.Scan(longAgo))
	write(t, run, state.Ended{Status: state.Failed})
	if got := must(index.Scan(longAgo))[0].Status; got != state.Stopped {
		t.Errorf("the run was read again, as %s", got)
	}
	if got := must(index.Scan(time.Now()))[0].Status; got != state.Failed {
		t.Errorf("the run reads as %s", got)
	}
}
