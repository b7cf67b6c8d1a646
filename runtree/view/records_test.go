package view

import (
	"fmt"
	"strings"
	"testing"

	"github.com/vigil/vigil/internal/model/state"
)

func TestEveryKindOfRecordHasWordsAndATone(t *testing.T) {
	for _, event := range state.Kinds() {
		s, record := state.New(state.Spec{ID: "night"}), state.Record{Seq: 1, Event: event}
		switch event.(type) {
		case state.Ended:
			record.Event = state.Ended{Status: state.Stopped}
		case state.Noted:
			record.Event = state.Noted{Text: "a note"}
		}
		s.Apply(record)
		if entry := Describe(record, s); entry.Text == "" || entry.Tone == "" {
			t.Errorf("%s reads as %+v", record.Type(), entry)
		}
	}
}

func TestRoutineWorkBesideTheAgentsIsFaint(t *testing.T) {
	for _, c := range []struct {
		event state.Event
		want  Tone
	}{
		{state.ServicesEnsured{Services: []state.ServiceStatus{{Name: "web"}}}, Faint},
		{state.ServicesEnsured{Services: []state.ServiceStatus{{Name: "web", Problem: "it ended"}}}, Warning},
		{state.Screenshot{Tool: "grim"}, Faint},
		{state.Cloned{}, Faint},
	} {
		if got := Describe(state.Record{Event: c.event}, state.New(state.Spec{})).Tone; got != c.want {
			t.Errorf("%+v is %q, want %q", c.event, got, c.want)
		}
	}
}

func TestEveryKindOfGateSaysWhatItIsAndHowToAnswer(t *testing.T) {
	for _, kind := range state.GateKinds() {
		form := FormOf("night", &state.Gate{ID: "g1", Kind: kind})
		if form.Title == "" || form.Invitation() == "" || len(form.advice) == 0 || (form.WordsError == "") != (form.Words == WordsGuide) {
			t.Errorf("the %s gate's form is incomplete: %+v", kind, form)
		}
		if text := fmt.Sprint(form.advice, form.WordsError); strings.Contains(text, "{") || !strings.Contains(text, "night") {
			t.Errorf("the %s gate's advice cannot be typed: %s", kind, text)
		}
	}
	if len(gateForms) != len(state.GateKinds()) {
		t.Errorf("there are %d forms for %d kinds", len(gateForms), len(state.GateKinds()))
	}
}
