package state

import (
	"testing"
	"time"

	"github.com/vigil/vigil/internal/model/episode"
)

func TestAnEpisodeThatACrashCutOffIsCountedOnce(t *testing.T) {
	began := time.Date(2030, 1, 31, 23, 0, 0, 0, time.UTC)
	at := func(seconds int) time.Time { return began.Add(time.Duration(seconds) * time.Second) }
	s := New(Spec{CreatedAt: began})
	for i, record := range []Record{
		{At: at(0), Event: EpisodeStarted{N: 1, Role: episode.Executor}},
		{At: at(10), Event: Commanded{Command: Command{ID: "c", Verb: Tell, Text: "Mind the docs."}}},
		{At: at(60), AfterGap: true, Event: WorkerStarted{}},
		{At: at(60), Event: EpisodeEnded{N: 1, Role: episode.Executor, Cut: true, LastSeen: at(12)}},
	} {
		record.Seq = int64(i + 1)
		s.Apply(record)
	}
	if s.Spending.Worked != 12*time.Second {
		t.Errorf("the run has worked for %s, want 12s", s.Spending.Worked)
	}
}
