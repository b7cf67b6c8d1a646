package state

import (
	"testing"
	"time"
)

func (s *State) take(command Command) Commanded {
	event := s.Consider(command)
	event.apply(s, time.Time{})
	return event
}

func TestAWithdrawnInstructionThatAnAgentSawNeedsNewProof(t *testing.T) {
	for episodes, revisions := range map[int]int{0: 0, 1: 2} {
		s := New(Spec{ID: "night"})
		before := s.Contract.Revision
		s.take(Command{Verb: Tell, Text: "be brief"})
		s.Episodes.Count += episodes
		s.take(Command{Verb: Withdraw, Text: "be brief"})
		if got := s.Contract.Revision - before; got != revisions || len(s.Contract.Standing()) > 0 {
			t.Errorf("after %d episodes: %d revisions, with %v in force", episodes, got, s.Contract.Standing())
		}
		if s.take(Command{Verb: Withdraw, Text: "be brief"}).Refused == "" {
			t.Error("it was withdrawn twice")
		}
		if s.take(Command{Verb: Tell, Text: "be brief"}); len(s.Contract.Standing()) != 1 {
			t.Error("it could not be given again")
		}
	}
}

func TestAlwaysAllowCoversOnlyTheSameCallForTheSameReason(t *testing.T) {
	s := New(Spec{ID: "night"})
	for _, answer := range []Command{{Gate: "g1", Always: true}, {Gate: "g2"}, {Gate: "g3", Always: true, Deny: true}} {
		GateOpened{Gate{ID: answer.Gate, Kind: ToolGate, Message: "touch " + answer.Gate, Why: "careful"}}.apply(s, time.Time{})
		answer.Verb = Answer
		s.take(answer)
	}
	for call, want := range map[[2]string]bool{
		{"touch g1", "careful"}: true, {"touch g1 other", "careful"}: false, {"touch g1", "secret"}: false, {"touch g2", "careful"}: false, {"touch g3", "careful"}: false,
	} {
		if s.Gates.Allows(call[0], call[1]) != want {
			t.Errorf("%q: allowed is not %v", call, want)
		}
	}
}
