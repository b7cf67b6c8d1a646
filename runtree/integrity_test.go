package runtree

import (
	"bytes"
	"errors"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/vigil/vigil/internal/model/state"
)

func TestAJournalThatLostItsEndIsDamage(t *testing.T) {
	home := newHome(t)
	run := newRun(t, home, "run", state.EpisodeStarted{N: 1}, state.EpisodeEnded{N: 1}, state.EpisodeStarted{N: 2}, state.EpisodeEnded{N: 2})
	// The third was about to start. The first printed nothing.
	for n, stream := range []string{"", "words", ""} {
		file := must(run.CreateEpisodeFile(n+1, StreamFile))
		must(file.WriteString(stream))
		check(t, file.Close())
	}
	lines := bytes.SplitAfter(content(run, journalFile), []byte("\n"))
	for kept, lost := range []string{"episode 1", "episode 1", "episode 2", "episode 2", "", ""} {
		overwrite(t, run, journalFile, slices.Concat(lines[:kept]...))
		_, err := run.Observe()
		if damaged := lost != ""; errors.Is(err, ErrDamaged) != damaged || damaged && !strings.Contains(err.Error(), lost) {
			t.Errorf("with %d records: %v", kept, err)
		}
	}
}

func TestAWriterDoesNotAppendToWhatCannotBeRead(t *testing.T) {
	for name, c := range map[string]struct {
		file   string
		change func([]byte) []byte
	}{
		"a changed value": {journalFile, func(data []byte) []byte { return bytes.Replace(data, []byte(`"round":1`), []byte(`"round":7`), 1) }},
		"an added line":   {journalFile, func(data []byte) []byte { return append(data, "note\n"...) }},
		"emptied":         {journalFile, func([]byte) []byte { return nil }},
		"a broken spec":   {specFile, func(data []byte) []byte { return data[1:] }},
	} {
		run := newRun(t, newHome(t), "run", threeRounds...)
		journal := must(run.OpenWriter(t.Context()))
		check(t, journal.Append(state.Ended{Status: state.Completed}))
		overwrite(t, run, c.file, c.change(content(run, c.file)))
		// File times are coarse, and a person is never this quick.
		check(t, os.Chtimes(run.pathOf(c.file), time.Time{}, time.Now().Add(time.Second)))
		left := content(run, journalFile)
		if err := journal.Append(state.Noted{Text: "more"}); !errors.Is(err, ErrDamaged) || !bytes.Equal(content(run, journalFile), left) {
			t.Errorf("%s: the append gave %v", name, err)
		}
		check(t, journal.Close())
		if listed := must(run.home.List())[0]; listed.Status == state.Completed {
			t.Errorf("%s: listed as %+v", name, listed)
		}
	}
}

func TestAWriterGoesOnWhenItsJournalIsOnlyHandled(t *testing.T) {
	for name, handle := range map[string]func(*Run){
		"touched": func(run *Run) { check(t, os.Chtimes(run.JournalPath(), time.Time{}, time.Unix(1e9, 0))) },
		"given a stray byte": func(run *Run) {
			overwrite(t, run, journalFile, append(content(run, journalFile), ' '))
		},
		"replaced by its copy": func(run *Run) {
			if runtime.GOOS == "windows" {
				return // An open file cannot be replaced there.
			}
			overwrite(t, run, "copy", content(run, journalFile))
			check(t, os.Chtimes(run.pathOf("copy"), time.Time{}, must(os.Stat(run.JournalPath())).ModTime()))
			check(t, os.Rename(run.pathOf("copy"), run.JournalPath()))
		},
	} {
		run := newRun(t, newHome(t), "run")
		journal := must(run.OpenWriter(t.Context()))
		check(t, journal.Append(state.RoundStarted{Round: 1}))
		handle(run)
		check(t, errors.Join(journal.Append(state.RoundStarted{Round: 2}), journal.Close()))
		if seen, err := run.Observe(); err != nil || seen.Round.N != 2 {
			t.Errorf("%s: %v", name, err)
		}
	}
}
