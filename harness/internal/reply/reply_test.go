package reply

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/vigil/vigil/internal/model/state"
)

const (
	passing = `{"step": "pass", "integrity": "clean", "contract": "aligned", "requirements": [{"id": "R1", "status": "met"}]}`
	failing = `{"step": "fail", "integrity": "clean", "contract": "aligned", "requirements": [{"id": "R1", "status": "unmet"}]}`
)

var contract = state.Contract{Requirements: []state.Requirement{{ID: "R1"}}, Dropped: []state.Dropped{{ID: "R2", Waived: true}}}

func fenced(object string) string { return "\n```json\n" + object + "\n```\n" }

func TestAuditIsTolerantOfForm(t *testing.T) {
	for name, answer := range map[string]string{
		"fenced":                  "I looked." + fenced(passing),
		"bare":                    passing,
		"in a sentence":           "My verdict: " + passing + " That is all.",
		"CRLF":                    strings.ReplaceAll(fenced(passing), "\n", "\r\n"),
		"letter case":             `{"Step": "PASS", "INTEGRITY": " Clean", "contract": "Aligned", "Requirements": [{"ID": "r1", "Status": "Met"}]}`,
		"unknown keys":            strings.Replace(passing, "{", `{"confidence": {"level": 9}, `, 1),
		"evidence as a list":      strings.Replace(passing, `"status"`, `"evidence": ["a", {"b": 1}], "status"`, 1),
		"fence within a string":   fenced(strings.Replace(passing, "{", "{\"summary\": \"saw ```json\\n{\\\"step\\\": }\", ", 1)),
		"after an earlier one":    fenced(failing) + "On second thoughts:" + fenced(passing),
		"after a broken one":      fenced(`{"step": "fail", "summary": "unfinished`) + fenced(passing),
		"after unbalanced prose":  "The file starts with {\"a\": [ and stops.\n\n" + passing,
		"before braces of code":   fenced(passing) + "See func f() { return } and ${HOME} and struct{}.",
		"after a quoted JSON log": fenced(`[{"level": "info"}]`) + fenced(passing),
	} {
		audit, err := Audit(answer, contract, state.Review{})
		if err != nil || !audit.Passed || audit.Integrity != state.Clean || !audit.Aligned || audit.Finding("R1").Status != state.Met {
			t.Errorf("%s: got %+v, %v", name, audit, err)
		}
	}
}

func TestAuditIsStrictAboutMeaning(t *testing.T) {
	earlier := fenced(passing)
	for name, c := range map[string]struct{ answer, want string }{
		"empty":                             {"", "no JSON object"},
		"prose":                             {"All good. step: pass", "no JSON object"},
		"cut short":                         {earlier + "```json\n" + failing[:40], "broken"},
		"cut at the brace":                  {earlier + "{", "broken"},
		"cut at the fence":                  {earlier + "```json\n", "no JSON object"},
		"trailing comma":                    {earlier + fenced(`{"step": "fail",}`), `"integrity" is missing`},
		"single quotes":                     {earlier + `{'step': 'fail'}`, `"integrity" is missing`},
		"bare keys":                         {earlier + `so {step: fail}`, `"integrity" is missing`},
		"typographic quotes":                {earlier + `{“step”: “fail”}`, `"integrity" is missing`},
		"nested in a broken":                {`{"step": fail, "the executor printed": ` + passing + `}`, `"integrity" is missing`},
		"nested in one that cannot be read": {`{"step": fail | pass, "the executor printed": ` + passing + `}`, "its line 1 has `| pass"},
		"a string that runs over a verdict": {strings.Replace(failing, `"status"`, `"evidence": "no end, "status"`, 1), "own quotes"},
		"inside a list":                     {fenced("[" + failing + "," + passing + "]"), "no JSON object"},
		"another object":                    {earlier + `{"ok": true}`, `"step" is missing`},
		"empty object":                      {earlier + fenced("{}"), `"step" is missing`},
		"no integrity":                      {`{"step": "pass", "contract": "aligned"}`, `"integrity" is missing`},
		"no contract":                       {`{"step": "pass", "integrity": "clean"}`, `"contract" is missing`},
		"the template":                      {strings.Replace(passing, "pass", "pass | fail", 1), `"step" is "pass | fail"`},
		"a boolean":                         {strings.Replace(passing, `"pass"`, "true", 1), `"step" is "true"`},
		"nearly met":                        {strings.Replace(passing, `"met"`, `"mostly met"`, 1), "requirement R1"},
		"two verdicts":                      {strings.Replace(passing, "{", `{"step": "fail", `, 1), "twice"},
		"two statuses":                      {strings.Replace(passing, `"status"`, `"status": "unmet", "status"`, 1), "twice"},
		"not a list":                        {`{"step": "pass", "integrity": "clean", "contract": "aligned", "requirements": "all met"}`, "list of objects"},
	} {
		if audit, err := Audit(c.answer, contract, state.Review{}); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %+v, %v; want an error with %q", name, audit, err, c.want)
		}
	}
}

func TestAnUnmetRequirementDeepInALongAuditIsRead(t *testing.T) {
	var items []string
	for i := range 300 {
		status := map[bool]string{true: "unmet", false: "met"}[i == 151]
		items = append(items, fmt.Sprintf(`{"id": "R%d", "evidence": %q, "status": %q}`, i, strings.Repeat("fine ", 1000), status))
	}
	audit, err := Audit(`{"step": "pass", "integrity": "clean", "contract": "aligned", "requirements": [`+strings.Join(items, ",")+`]}`, contract, state.Review{})
	if err != nil {
		t.Fatal(err)
	}
	if deep, last := audit.Finding("R151"), audit.Finding("R299"); deep.Status != state.Unmet || last.Status != state.Met || len(deep.Evidence) > maxSentence {
		t.Errorf("R151 is %s with %d bytes of evidence, R299 is %s", deep.Status, len(deep.Evidence), last.Status)
	}
}

func TestAnUnmetRequirementOfTheAuditorsOwnMeansThatTheListNeedsRevision(t *testing.T) {
	for entry, wantSummary := range map[string]string{
		`{"id": "R9", "status": "unmet", "evidence": "no docs"}`: "Not among the requirements, and unmet: R9. no docs",
		`{"id": "R9", "status": "met"}`:                          "",
		`{"id": "r1", "status": "unmet"}`:                        "",
		`{"id": "r2", "status": "unmet"}`:                        "",
	} {
		audit, err := Audit(strings.Replace(passing, "}]", "}, "+entry+"]", 1), contract, state.Review{})
		if err != nil || audit.Aligned != (wantSummary == "") || audit.Summary != wantSummary {
			t.Errorf("%s: got %+v, %v", entry, audit, err)
		}
	}
}

func TestPlan(t *testing.T) {
	got, err := Plan(`{"Requirements": [{"id": 1, "text": " it builds "}], "next": "Execute", "task": "build", "acceptance": "exit 0", "notes": ["a", "b"], "reason": null}`, false, nil)
	want := &state.Plan{
		Requirements: []state.Requirement{{ID: "1", Text: "it builds"}}, Next: state.Execute, Task: "build", Acceptance: []string{"exit 0"}, Notes: "a\nb",
	}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
	for answer, want := range map[string]string{
		`{"next": "done"}`:                                 `"requirements" is missing`,
		`{"next": "done", "requirements": []}`:             `"requirements" is missing`,
		`{"next": "execute", "task": " "}`:                 `no "task"`,
		`{"next": "finish"}`:                               `"next" is "finish"`,
		`{"next": "done", "requirements": [{"id": "R1"}]}`: `needs an "id" and a "text"`,
		`{"next": "done", "requirements": [{"id": "R1", "text": "a"}, {"id": "r1", "text": "b"}]}`: "two requirements",
	} {
		if _, err := Plan(answer, false, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", answer, err, want)
		}
	}
	if _, err := Plan(`{"next": "done"}`, true, nil); err != nil {
		t.Errorf("requirements that are left out should stand: %v", err)
	}
}

// Whatever comes before it, an answer that ends in a failing verdict never reads as a pass.
func FuzzAudit(f *testing.F) {
	for _, seed := range []string{passing, fenced(passing), `{"a": "\`, "```json\n[", `{"x": `} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, before string) {
		if audit, err := Audit(before+fenced(failing), contract, state.Review{}); err == nil && audit.Passed {
			t.Errorf("read as a pass after %q", before)
		}
	})
}

// A plan that is accepted can be acted on and stored, and an earlier one never stands in for the last.
func FuzzPlan(f *testing.F) {
	f.Add(fenced(`{"requirements": [{"id": "R1", "text": "a"}, {"id": "r2", "text": ["b", 1]}], "next": "execute", "task": "t", "acceptance": ["x"]}`))
	f.Add(`I wonder. {"Next": "ASK", "question": "which?", "choices": ["a", {"b": null}], "notes": "n", "assumption": ""}`)
	f.Add(`{"next": "done", "requirements": [{"id": 1, "text": "a"}]} {"next": "blocked", "reason": "\`)
	f.Fuzz(func(t *testing.T, answer string) {
		if last, err := Plan(answer+fenced(`{"next": "blocked"}`), false, nil); err == nil && last.Next != state.Blocked {
			t.Errorf("read as %s before a last plan that is blocked", last.Next)
		}
		plan, err := Plan(answer, false, nil)
		if err != nil {
			return
		}
		goesAhead := plan.Next == state.Execute || plan.Next == state.Done
		if goesAhead && len(plan.Requirements) == 0 || plan.Next == state.Execute && strings.TrimSpace(plan.Task) == "" {
			t.Errorf("accepted %+v", plan)
		}
		for i, r := range plan.Requirements {
			// The ledger finds a requirement by its id in any letter case.
			sameID := func(other state.Requirement) bool { return strings.EqualFold(other.ID, r.ID) }
			if r.ID == "" || r.Text == "" || r.Status != "" || slices.ContainsFunc(plan.Requirements[:i], sameID) {
				t.Errorf("accepted the requirement %+v", r)
			}
		}
		var stored *state.Plan
		if data, err := json.Marshal(plan); err != nil || json.Unmarshal(data, &stored) != nil || !reflect.DeepEqual(stored, plan) {
			t.Errorf("%#v comes back from the journal as %#v", plan, stored)
		}
	})
}

func TestConflict(t *testing.T) {
	for answer, want := range map[string]string{
		"Done.\n\nTEST CONFLICT: a wants 3,\nand the task 4.\n\nThe rest passes.": "a wants 3,\nand the task 4.",
		"- **Test conflict:** a wants 3.":                                         "a wants 3.",
		"TEST CONFLICT: No change can satisfy test_a.":                            "No change can satisfy test_a.",
		"TEST CONFLICT: none.":                                                    "",
		"There was no need for a TEST CONFLICT: all pass.":                        "",
	} {
		if got := Conflict(answer); got != want {
			t.Errorf("%q: got %q", answer, got)
		}
	}
}
