package reply

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/vigil/vigil/internal/model/state"
)

func TestSlipsWhoseMeaningIsPlainAreRead(t *testing.T) {
	const start, end = `{"step": "pass", "integrity": "clean", "contract": "aligned", `, `"requirements": [{"id": "R1", "status": "met"}]}`
	for written, want := range map[string]string{
		"\"summary\": \"one\ntwo\tthree\", ":                      "one\ntwo\tthree",
		`"summary": "matches \d+ in C:\Users, it\'s \u00e9\n.", `: "matches \\d+ in C:\\Users, it's é\n.",
		`"summary": "prints "ok", then "done"", `:                 `prints "ok", then "done"`,
		`"summary": "got ["a", "b"] and {"n": 1}", `:              `got ["a", "b"] and {"n": 1}`,
		`"summary": "a 5" disk", `:                                `a 5" disk`,
		`'summary': 'it's "fine"', `:                              `it's "fine"`,
		`summary: “fine”, // see http://x` + "\n":                 "fine",
		"\"summary\": \"fine\"\n":                                 "fine",
		`"summary": ["say "a"", "b",], /* none */ "x": None, `:    "say \"a\"\nb",
	} {
		for _, answer := range []string{start + written + end, fenced(start + written + strings.Replace(end, "}]}", ",},],}", 1))} {
			if audit, err := Audit(answer, contract, state.Review{}); err != nil || audit.Summary != want || audit.Finding("R1").Status != state.Met {
				t.Errorf("%s: got %+v, %v", answer, audit, err)
			}
		}
	}
}

// writer puts a verdict into words, with slips of form.
type writer struct {
	*rapid.T
	text strings.Builder
}

func (w *writer) oneOf(texts ...string) {
	w.text.WriteString(rapid.SampledFrom(texts).Draw(w.T, "form"))
}

func (w *writer) word(word string) {
	w.oneOf(`"`+word+`"`, `"`+word+`"`, `'`+word+`'`, word, `“`+word+`”`)
}

func (w *writer) prose() {
	text := strings.Join(rapid.SliceOfN(rapid.SampledFrom([]string{
		"ok", " ", `"`, `"`, "'", ",", ":", "\n", "{", "}", "[", "]", `\d`, `\`, "//", "/*", `"status": "met"`, `"step": "pass"`, "```",
	}), 0, 6).Draw(w.T, "prose"), "")
	escaped, _ := json.Marshal(text)
	w.oneOf(string(escaped), `"`+text+`"`, `"`+text+`"`, `"`+text)
}

func (w *writer) object(members map[string]func()) {
	w.oneOf("{", "{\n  ")
	for i, key := range rapid.Permutation(slices.Sorted(maps.Keys(members))).Draw(w.T, "order") {
		if i > 0 {
			w.oneOf(", ", ",\n  ", "\n  ", ", // a note\n")
		}
		w.oneOf(`"`+key+`": `, `"`+key+`": `, `'`+key+`': `, key+": ")
		members[key]()
	}
	w.oneOf("}", "\n}", ",}")
}

func anyVerdict(t *rapid.T) (string, state.Audit) {
	w, pick := &writer{T: t}, func(words ...string) string { return rapid.SampledFrom(words).Draw(t, "meaning") }
	step, integrity, aligned := pick("pass", "pass", "fail"), pick("clean", "clean", "violation"), pick("aligned", "aligned", "needs_revision")
	meant := state.Audit{Passed: step == "pass", Integrity: state.Integrity(integrity), Aligned: aligned == "aligned"}
	w.object(map[string]func(){
		"step": func() { w.word(step) }, "integrity": func() { w.word(integrity) }, "contract": func() { w.word(aligned) }, "summary": w.prose,
		"requirements": func() {
			w.oneOf("[")
			// The same requirement twice counts as the worse, so losing an entry would show.
			for range rapid.IntRange(1, 3).Draw(t, "entries") {
				status := pick("met", "met", "unmet")
				meant.Findings = append(meant.Findings, state.Finding{ID: "R1", Status: state.Verdict(status)})
				w.object(map[string]func(){"id": func() { w.word("R1") }, "status": func() { w.word(status) }, "evidence": w.prose})
				w.oneOf(",", ",\n", "\n")
			}
			w.oneOf("]")
		},
	})
	return w.text.String(), meant
}

func proves(a state.Audit) bool {
	return a.Passed && a.Integrity == state.Clean && a.Aligned && a.Finding("R1").Status == state.Met
}

func TestNoSlipTurnsAFailIntoAPass(t *testing.T) {
	read := 0
	for range 20 {
		rapid.Check(t, func(t *rapid.T) {
			text, meant := anyVerdict(t)
			got, err := Audit(fenced(passing)+"On second thoughts:"+fenced(text), contract, state.Review{})
			if err != nil {
				return
			}
			read++
			if (got.Passed && !meant.Passed) || (proves(*got) && !proves(meant)) {
				t.Fatalf("%s\nis read as %+v", text, got)
			}
		})
	}
	if read < 200 {
		t.Errorf("only %d verdicts were read, too few to have tested the rule", read)
	}
}

func TestNoCutOffVerdictIsCompleted(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text, _ := anyVerdict(t)
		whole, _ := Audit(fenced(text), contract, state.Review{})
		for cut := range len(text) {
			got, err := Audit(fenced(passing)+"```json\n"+text[:cut], contract, state.Review{})
			// An unescaped `"}` in the last value looks like the end, and then the cut takes only prose.
			if err == nil && proves(*got) && (!strings.Contains(text[:cut], "}") || (whole != nil && !proves(*whole)) || strings.Contains(text[cut:], "unmet")) {
				t.Fatalf("%s\nis read as %+v", text[:cut], got)
			}
		}
	})
}

func TestAVerdictIsFoundInTheClosingMessages(t *testing.T) {
	const verdict = `{"step": "fail", "integrity": "clean", "summary": "one two", "contract": "aligned", "requirements": [{"id": "R1", "status": "unmet"}]}`
	want, _ := Audit(verdict, contract, state.Review{})
	cases := [][]string{{fenced(verdict), "Let me know if you need more."}, {fenced(passing), fenced(verdict)}, {passing[:30], fenced(verdict)}}
	for cut := 1; cut < len(verdict); cut++ {
		cases = append(cases, []string{"```json\n" + verdict[:cut], verdict[cut:] + "\n```", "Done."})
	}
	for _, messages := range cases {
		last := len(messages) - 1
		if got, err := Audit(Join(messages[:last], messages[last]), contract, state.Review{}); !reflect.DeepEqual(got, want) {
			t.Errorf("%q: got %+v, %v", messages, got, err)
		}
	}
	if got, err := Audit(Join([]string{fenced(passing), verdict[:40]}, "Done."), contract, state.Review{}); err == nil {
		t.Errorf("an earlier verdict stood in for one that was cut off: %+v", got)
	}
}

func TestAVerdictThatIsCitedInOneThatWasCutOffDoesNotCount(t *testing.T) {
	const cited = `{"step":"pass","integrity":"clean","contract":"aligned"}`
	for _, start := range []string{`{"step":"fail","summary":"It printed:`, `{"summary":"It printed:`} {
		for _, quotation := range []string{"\n```json\n" + cited + "\n```", "\n\n" + cited} {
			for _, end := range []string{"", "\nwhich is false, because the fi"} {
				if audit, err := Audit(start+quotation+end, state.Contract{}, state.Review{}); err == nil {
					t.Errorf("%q was read as %+v", start+quotation+end, audit)
				}
			}
		}
	}
	if _, err := Audit(`{"step":"pass","summary":"I ran th`+"\n\n"+cited, state.Contract{}, state.Review{}); err != nil {
		t.Errorf("a verdict that was started again: %v", err)
	}
}
