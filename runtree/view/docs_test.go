package view

import (
	"strings"
	"testing"

	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/text/docstest"
)

func TestTheManualHasTheTableOfGates(t *testing.T) {
	effects := map[WordsRule]string{
		WordsAnswer:   "It is the answer, and is required",
		WordsGuide:    "It is optional guidance",
		WordsRefuse:   "It never approves. Typed at the gate, it denies the call and says why",
		WordsInstruct: "It never confirms. Typed at the gate, it asks for more work",
	}
	rows := [][]string{{"Kind", "Title", "What your text does", "Commands"}}
	for _, kind := range state.GateKinds() {
		form := FormOf("RUN", &state.Gate{ID: "GATE", Kind: kind})
		effect, described := effects[form.Words]
		if !described {
			t.Fatalf("describe the rule %q in this test, for the manual", form.Words)
		}
		var commands []string
		for _, advice := range form.advice {
			commands = append(commands, advice.Lead+": `"+advice.Command+"`")
		}
		rows = append(rows, []string{"`" + string(kind) + "`", form.Title, effect + " (`" + string(form.Words) + "`)", strings.Join(commands, "<br>")})
	}
	docstest.Part(t, "../../docs/reference/gates.md", "gates", docstest.Table(rows))
}
