package runtree

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/runtree/view"
)

// wholeRound is a journal as FuzzJournal takes it: on each line a record's type and its data.
func wholeRound() string {
	var script strings.Builder
	tree, found := state.Checkpoint{N: 1, Tree: "b"}, []state.Finding{{ID: "R1", Status: state.Met}}
	for _, event := range []state.Event{
		state.WorkerStarted{}, state.Checkpointed{Checkpoint: state.Checkpoint{Tree: "a"}}, state.RoundStarted{Round: 1},
		state.EpisodeStarted{N: 1, Role: "manager"},
		state.EpisodeEnded{N: 1, Role: "manager", Plan: &state.Plan{Next: state.Execute, Task: "t", Requirements: []state.Requirement{{ID: "R1", Text: "r"}}}},
		state.EpisodeStarted{N: 2, Role: "executor"}, state.GateOpened{Gate: state.Gate{ID: "g1", Kind: state.ToolGate}},
		state.Commanded{Command: state.Command{ID: "c", Verb: state.Answer, Gate: "g1", Text: "no", Deny: true}},
		state.EpisodeEnded{N: 2, Role: "executor", Text: "done"}, state.Checkpointed{Checkpoint: tree},
		state.EpisodeStarted{N: 3, Role: "auditor", Guarded: true},
		state.EpisodeEnded{N: 3, Role: "auditor", Audit: &state.Audit{Passed: true, Integrity: state.Clean, Aligned: true, Findings: found}},
		state.Checkpointed{Checkpoint: tree}, state.Ended{Status: state.Completed},
		state.Commanded{Command: state.Command{ID: "d", Verb: state.Resume, Text: "waive R1"}, Waived: []string{"R1"}},
	} {
		fmt.Fprintf(&script, "%s %s\n", state.Record{Event: event}.Type(), must(json.Marshal(event)))
	}
	return script.String()
}

// FuzzJournal seals whatever records it is given, so that they reach the fold. A reader
// must then come to the writer's state, pass over a torn end, and notice a changed byte.
func FuzzJournal(f *testing.F) {
	f.Add(wholeRound(), uint16(700))
	for _, name := range recordTypes() {
		odd := name + ` {"episode":1,"role":"auditor","void":true,"verb":"answer","audit":{},"plan":{"next":"done"}}` + "\n"
		f.Add(odd+`episode_started {"guarded":true}`+"\n"+odd+"gate_opened {}\n"+odd, uint16(len(name)*9))
	}
	run := newRun(f, newHome(f), "fuzzed")
	f.Fuzz(func(t *testing.T, script string, place uint16) {
		var journal []byte
		written, proven := state.New(run.Spec()), false
		for line := range strings.Lines(fmt.Sprintf("opened {\"format\":%d}\n%s", Format, script)) {
			name, data, _ := strings.Cut(line, " ")
			event, err := state.DecodeEvent(name, []byte(data))
			if err != nil {
				continue
			}
			record := state.Record{Seq: written.Seq + 1, At: time.Unix(written.Seq, 0).UTC(), Event: event}
			sealed, err := encodeRecord(record, nil)
			if err != nil {
				continue
			}
			journal = append(journal, sealed...)
			written.Apply(record)
			view.Describe(record, written)
			ended, _ := event.(state.Ended)
			if proven = proven || ended.Status == state.Completed; written.Status == state.Completed && !proven {
				t.Fatalf("record %d completed the run, and is no ending", record.Seq)
			}
		}
		at := int(place) % (len(journal) - 1)
		overwrite(t, run, journalFile, append(bytes.Clone(journal), journal[:min(at, bytes.IndexByte(journal, '\n'))]...))
		reader := run.NewReader()
		check(t, reader.catchUp(nil))
		got, want := view.Of(reader.State(), view.Processes{}).Detail(), view.Of(written, view.Processes{}).Detail()
		if !bytes.Equal(must(json.Marshal(got)), must(json.Marshal(want))) || reader.State().Seq != written.Seq || got.Requirements == nil {
			t.Errorf("read %+v, but wrote %+v", got, want)
		}

		journal[at] ^= 1
		overwrite(t, run, journalFile, journal)
		if err := run.NewReader().catchUp(nil); !errors.Is(err, ErrDamaged) && !errors.Is(err, ErrNewerFormat) {
			t.Errorf("with byte %d changed: %v", at, err)
		}
	})
}
