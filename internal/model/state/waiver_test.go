package state

import (
	"strings"
	"testing"
)

func TestAWaiverNamesOnlyRequirementsThatExist(t *testing.T) {
	s := New(Spec{ID: "night"})
	s.Contract.Requirements = []Requirement{{ID: "R1"}, {ID: "R2"}, {ID: "docs"}}
	for text, want := range map[string]struct{ waived, refusal string }{
		"Waive r2 and docs.":                 {waived: "R2 docs"},
		"waive R1,\nR1":                      {waived: "R1"},
		"waive R7":                           {refusal: "the run has no requirement R7"},
		"waive R1, R7, 2":                    {refusal: "the run has no requirement R7 or 2"},
		"waive R1, R2, docs":                 {refusal: "that would waive every requirement"},
		"waive the fee for 2 weeks":          {},
		"waive R2, no credentials":           {waived: "R2"},
		"waive R1 and R2 because it is late": {waived: "R1 R2"},
		"waive R2, if it fails again":        {},
		"waive R2, or should we?":            {},
	} {
		got := s.Consider(Command{Verb: Tell, Text: text})
		if strings.Join(got.Waived, " ") != want.waived || !strings.HasPrefix(got.Refused, want.refusal) || (got.Refused == "") != (want.refusal == "") {
			t.Errorf("%q waives %q, with the refusal %q", text, got.Waived, got.Refused)
		}
	}
}
