package runtree

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/sys/ostest"
)

var threeRounds = []state.Event{state.RoundStarted{Round: 1}, state.RoundStarted{Round: 2}, state.RoundStarted{Round: 3}}

func TestATornLastRecordIsCutOffBeforeTheNextAppend(t *testing.T) {
	for name, tail := range map[string]string{
		"half a record":     `{"seq":5,"at":"20`,
		"zeros":             "\x00\x00\x00\x00",
		"a hole and an end": "\x00\x00\x00\x00\"sum\":\"00000000\"}\n",
	} {
		run := newRun(t, newHome(t), "run", threeRounds...)
		whole := content(run, journalFile)
		torn := append(slices.Clone(whole), tail...)
		overwrite(t, run, journalFile, torn)
		if seen := must(run.Observe()); seen.Round.N != 3 || !bytes.Equal(content(run, journalFile), torn) {
			t.Errorf("%s: reading gave round %d, or changed the file", name, seen.Round.N)
		}
		write(t, run, state.RoundStarted{Round: 4})
		if after := content(run, journalFile); must(run.Observe()).Round.N != 4 || !bytes.HasPrefix(after, whole) || bytes.Contains(after, []byte{0}) {
			t.Errorf("%s: after an append the journal is %q", name, after)
		}
	}
}

func TestDamageAndNewerFormatsAreRefusedAndLeftAlone(t *testing.T) {
	replace := func(old, with string) func([]byte) []byte {
		return func(data []byte) []byte { return bytes.Replace(data, []byte(old), []byte(with), 1) }
	}
	withoutLine2 := func(data []byte) []byte {
		return bytes.Join(slices.Delete(bytes.SplitAfter(data, []byte("\n")), 1, 2), nil)
	}
	fromTheFuture := func(data []byte) []byte {
		body := []byte(`{"seq":5,"at":"2030-01-01T00:00:00Z","type":"teleported","data":{}`)
		return slices.Concat(data, body, checksum(body))
	}
	for name, c := range map[string]struct {
		file   string
		change func([]byte) []byte
		want   error
		where  string
	}{
		"a changed value":       {journalFile, replace(`"round":2`, `"round":9`), ErrDamaged, "journal.jsonl:3"},
		"a changed last record": {journalFile, replace(`"round":3`, `"round":9`), ErrDamaged, "journal.jsonl:4"},
		"zeros in the middle":   {journalFile, replace(`"round":1`, "\x00"), ErrDamaged, "journal.jsonl:2"},
		"a missing record":      {journalFile, withoutLine2, ErrDamaged, "journal.jsonl:2"},
		"a newer journal":       {journalFile, replace(`"format":1`, `"format":2`), ErrNewerFormat, "upgrade"},
		"an unknown record":     {journalFile, fromTheFuture, ErrNewerFormat, "teleported"},
		"a broken spec":         {specFile, replace(`{`, ``), ErrDamaged, "run.json"},
		"a newer spec":          {specFile, replace(`"format": 1`, `"task": 7, "format": 2`), ErrNewerFormat, "upgrade"},
	} {
		home := newHome(t)
		run := newRun(t, home, "run", threeRounds...)
		changed := c.change(content(run, c.file))
		overwrite(t, run, c.file, changed)
		opened, err := home.Open("run")
		if err == nil {
			_, err = opened.OpenWriter(t.Context())
			check(t, opened.Close())
		}
		if !errors.Is(err, c.want) || !strings.Contains(err.Error(), c.where) {
			t.Errorf("%s: got %v", name, err)
		}
		if list := must(home.List()); len(list) != 1 || list[0].Status != state.Damaged || !bytes.Equal(content(run, c.file), changed) {
			t.Errorf("%s: listed as %+v, or the file was changed", name, list)
		}
	}
}

func TestALostJournalIsDamageOnceTheRunHasWorked(t *testing.T) {
	home := newHome(t)
	run := newRun(t, home, "run")
	check(t, run.dir.Remove(journalFile))
	if seen := must(run.Observe()); seen.Status != state.Interrupted {
		t.Errorf("a run that never began reads as %s", seen.Status)
	}
	check(t, must(run.CreateEpisodeFile(1, PromptFile)).Close())
	if _, err := run.OpenWriter(t.Context()); !errors.Is(err, ErrDamaged) || !strings.Contains(err.Error(), "journal.jsonl: it is missing or cut short") {
		t.Errorf("got %v", err)
	}
	if _, err := os.Stat(run.pathOf(journalFile)); err == nil || must(home.List())[0].Status != state.Damaged {
		t.Errorf("a new journal was begun, or the run is listed as %+v", must(home.List()))
	}
}

func TestThereIsOneWriter(t *testing.T) {
	run := newRun(t, newHome(t), "run")
	first := must(run.OpenWriter(t.Context()))
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := run.OpenWriter(cancelled); err == nil {
		t.Error("a second writer got in")
	}
	if seen := must(run.Observe()); seen.Status != state.Running || seen.Worker.Process.PID != os.Getpid() {
		t.Errorf("with a writer: %s, pid %d", seen.Status, seen.Worker.Process.PID)
	}
	check(t, first.Close())
	if seen := must(run.Observe()); seen.Status != state.Interrupted || seen.Worker.Held {
		t.Errorf("without one: %s", seen.Status)
	}
}

func TestAPlantedLinkIsNotWrittenThrough(t *testing.T) {
	ostest.NeedSymlinks(t)
	run := newRun(t, newHome(t), "run", threeRounds...)
	victim := filepath.Join(t.TempDir(), "victim")
	check(t, os.WriteFile(victim, []byte("untouched"), 0o600))
	plant := func(name string) {
		check(t, os.Remove(run.pathOf(name)))
		check(t, os.Symlink(victim, run.pathOf(name)))
	}
	plant(summaryFile)
	write(t, run, state.Ended{Status: state.Stopped})
	plant(journalFile)
	if _, err := run.OpenWriter(t.Context()); err == nil {
		t.Error("a linked journal was opened")
	}
	if got := string(must(os.ReadFile(victim))); got != "untouched" {
		t.Errorf("the link's target holds %q", got)
	}
}

func TestACommandIsAppliedExactlyOnce(t *testing.T) {
	run := newRun(t, newHome(t), "run")
	for _, id := range []string{"a", "b", "a"} {
		must(run.Send(state.Command{ID: id, Verb: state.Tell, Text: id}))
	}
	overwrite(t, run, inboxDir+"/junk", []byte("junk"))
	for range 2 {
		journal := must(run.OpenWriter(t.Context()))
		must(journal.ApplyInbox())
		check(t, journal.Close())
		if left := must(run.dir.List(inboxDir)); len(left) > 0 {
			t.Errorf("left in the inbox: %q", left)
		}
		// As after a crash between the record and the removal of the file.
		must(run.Send(state.Command{ID: "a", Verb: state.Tell, Text: "a"}))
	}
	if got := must(run.Observe()).Contract.Instructions; len(got) != 2 || got[0].Text != "a" || got[1].Text != "b" {
		t.Errorf("instructions: %+v", got)
	}
}

func TestAJournalOfManyBuffersIsReadInOrderUpToItsDamage(t *testing.T) {
	run := newRun(t, newHome(t), "run")
	var journal []byte
	var ends []int
	add := func(event state.Event) {
		journal = append(journal, must(encodeRecord(state.Record{Seq: int64(len(ends) + 1), Event: event}, nil))...)
		ends = append(ends, len(journal))
	}
	for add(state.Opened{Format: Format}); len(journal) < 3*readSize; {
		add(state.RoundStarted{Round: len(ends)})
	}
	read := func(journal []byte) (records int, err error) {
		overwrite(t, run, journalFile, journal)
		err = run.NewReader().catchUp(func(record state.Record) {
			if records++; records > 1 && record.Event != (state.RoundStarted{Round: records - 1}) {
				t.Fatalf("record %d is %+v", records, record.Event)
			}
		})
		return records, err
	}
	if records, err := read(journal); err != nil || records != len(ends) {
		t.Errorf("read %d of %d records: %v", records, len(ends), err)
	}

	lastOfBuffer, _ := slices.BinarySearch(ends, readSize)
	for _, i := range []int{lastOfBuffer - 1, lastOfBuffer, lastOfBuffer + 1} {
		holed := slices.Clone(journal)
		holed[ends[i-1]] = 0
		if records, err := read(holed); records != i || !errors.Is(err, ErrDamaged) {
			t.Errorf("with a hole in record %d, read %d: %v", i+1, records, err)
		}
		if records, err := read(holed[:ends[i]]); records != i || err != nil {
			t.Errorf("with a hole in the last record, %d, read %d: %v", i+1, records, err)
		}
	}
}

func TestARecordsHeadIsReadAsItWasWrittenOrRefused(t *testing.T) {
	for _, gap := range []bool{false, true} {
		want := state.Record{Seq: 1 << 40, At: time.Date(2030, 1, 31, 22, 0, 1, 5, time.UTC), AfterGap: gap, Event: state.RoundStarted{Round: 2}}
		if got, err := decodeRecord(must(encodeRecord(want, nil))); got != want || err != nil {
			t.Errorf("got %+v, %v; want %+v", got, err, want)
		}
	}
	for _, head := range []string{
		``, `{"seq":1`, `{"seq":x,"at":"2030-01-31T22:00:01Z","type":"round_ended"`, `{"seq":1,"at":"noon","type":"round_ended"`,
		`{"seq":1,"at":"2030-01-31T22:00:01Z"`, `{"seq":1,"at":"2030-01-31T22:00:01Z","type":"round_ended`,
		`1,"at":"2030-01-31T22:00:01Z","type":"round_ended"`,
	} {
		body := []byte(head + `,"data":{}`)
		if got, err := decodeRecord(slices.Concat(body, checksum(body))); err == nil {
			t.Errorf("%s gave %+v", head, got)
		}
	}
}
