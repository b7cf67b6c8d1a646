package state

import (
	"testing"
	"time"
)

func TestAResumeThatDoesNotWaitLetsAnOverdueQuestionLapse(t *testing.T) {
	now := time.Date(2030, 1, 1, 3, 0, 0, 0, time.UTC)
	for deadline, wantUnanswered := range map[time.Time]string{now.Add(-time.Second): "Which?", now.Add(time.Second): "", {}: ""} {
		s := New(Spec{NoWait: true})
		s.Apply(Record{Seq: 1, At: now.Add(-time.Hour), Event: GateOpened{Gate{ID: "g1", Kind: QuestionGate, Message: "Which?", Deadline: deadline}}})
		s.Apply(Record{Seq: 2, At: now, Event: s.Consider(Command{ID: "again", Verb: Resume, NoWait: true})})
		if s.Contract.Unanswered != wantUnanswered || s.NeedsWorker() != (wantUnanswered != "") {
			t.Errorf("due at %v: unanswered %q, at the gate %+v", deadline, s.Contract.Unanswered, s.Gates.Open)
		}
	}
}
