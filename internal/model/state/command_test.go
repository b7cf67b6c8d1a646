package state

import (
	"strings"
	"testing"
)

func TestInstructionsStopGrowingButAGateCanStillBeAnswered(t *testing.T) {
	s := New(Spec{})
	s.Apply(Record{Event: GateOpened{Gate{ID: "g1", Kind: QuestionGate}}})
	for i, c := range []struct {
		verb    Verb
		size    int
		refused bool
	}{{Tell, 256 << 10, false}, {Tell, 256 << 10, false}, {Tell, 1<<10 + 1, true}, {Resume, 2 << 10, true}, {Answer, 1 << 10, false}} {
		before := len(s.Contract.Instructions)
		event := s.Consider(Command{Verb: c.verb, Gate: "g1", Text: strings.Repeat(string(rune('a'+i)), c.size)})
		s.Apply(Record{Event: event})
		if strings.Contains(event.Refused, "512 KB") != c.refused || (len(s.Contract.Instructions) == before) != c.refused {
			t.Errorf("%+v: refused with %q, leaving %d instructions", c, event.Refused, len(s.Contract.Instructions))
		}
	}
}
