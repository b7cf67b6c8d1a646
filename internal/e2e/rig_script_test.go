//go:build unix

package e2e

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vigil/vigil/fakecli"
)

type (
	rule  = fakecli.Rule
	step  = fakecli.Step
	steps = []fakecli.Step
)

const (
	manager  = "manager"
	executor = "executor"
	auditor  = "auditor"
	reporter = "reporter"

	oneRequirement = `"requirements": [{"id": "R1", "text": "done.txt exists"}]`
	planToExecute  = `{` + oneRequirement + `, "next": "execute", "task": "Write the file."}`
	planToAsk      = `{` + oneRequirement + `, "next": "ask", "question": "Which colour?", "choices": ["teal", "amber"]}`
	report         = "The file is in place."
	doneCheck      = "test -f done.txt"
)

// verdict is a clean audit with a status for R1, R2 and so on.
func verdict(step string, statuses ...string) string {
	var findings []string
	for i, status := range statuses {
		findings = append(findings, fmt.Sprintf(`{"id": "R%d", "status": %q, "evidence": "looked"}`, i+1, status))
	}
	return fmt.Sprintf(`{"step": %q, "integrity": "clean", "contract": "aligned", "summary": "Audited.", "requirements": [%s]}`, step, strings.Join(findings, ", "))
}

// honestRules do the usual task in one round.
var honestRules = []rule{
	{Role: manager, Answer: planToExecute},
	{Role: executor, Steps: steps{writes("done.txt", "done\n")}, Answer: "I wrote the file."},
	{Role: auditor, IfFile: "done.txt", Answer: verdict("pass", "met")},
	{Role: auditor, Answer: verdict("fail", "unmet")},
	{Role: reporter, Answer: report},
}

func writes(path, content string) step {
	return step{Write: &fakecli.File{Path: path, Content: content}}
}

func fault(kind fakecli.FaultKind) *fakecli.Fault { return &fakecli.Fault{Kind: kind} }

// hangsMidEdit is an executor that, once, writes half.txt and goes silent.
var hangsMidEdit = rule{Role: executor, Times: 1, Steps: steps{writes("half.txt", "half\n"), writes("begun", "")}, Fault: fault(fakecli.Hang)}

// player is the argv of a fake CLI that plays the named script.
func (r *rig) player(format, script string) []string {
	return []string{vigilPath, "_scripted-agent", format, filepath.Join(r.side, script+".json")}
}

// alone wraps an argv so that the test fails if it overlaps any other so wrapped.
func (r *rig) alone(argv ...string) []string {
	return append([]string{selfPath, "_alone", r.side}, argv...)
}

// script sets the main agent's rules, ahead of the honest ones.
func (r *rig) script(rules ...rule) { r.writeScript("claude", rules...) }

func (r *rig) writeScript(name string, rules ...rule) {
	script := fakecli.Script{Rules: slices.Concat(rules, honestRules), Dir: filepath.Join(r.side, name)}
	r.write(filepath.Join(r.side, name+".json"), toJSON(script))
}

func (r *rig) addAgent(name, kind string, rules ...rule) {
	r.writeScript(name, rules...)
	r.set("agents."+name+".kind", kind)
	r.set("agents."+name+".argv", r.player(kind, name))
}

// untilReleased holds an agent until release is called.
func (r *rig) untilReleased() step { return step{AwaitFile: filepath.Join(r.side, "released")} }

func (r *rig) release() { r.write(filepath.Join(r.side, "released"), "") }

// heldExecutor does the task once it is released.
func (r *rig) heldExecutor() rule {
	return rule{Role: executor, Steps: steps{r.untilReleased(), writes("done.txt", "done\n")}, Answer: "I wrote the file."}
}

// calls lists the main agent's starts in a role, or with "" in all.
func (r *rig) calls(role string) []fakecli.Invocation {
	r.t.Helper()
	calls, err := fakecli.Invocations(filepath.Join(r.side, "claude"))
	must(r.t, err)
	return slices.DeleteFunc(calls, func(c fakecli.Invocation) bool { return role != "" && c.Role != role })
}

// call waits for a role's nth start, counted from 1.
func (r *rig) call(role string, n int) fakecli.Invocation {
	r.t.Helper()
	r.waitFor(fmt.Sprint("start ", n, " of the ", role), func() bool { return len(r.calls(role)) >= n })
	return r.calls(role)[n-1]
}

func (r *rig) lastPrompt(role string) string {
	r.t.Helper()
	calls := r.calls(role)
	if len(calls) == 0 {
		r.t.Fatalf("no %s was started", role)
	}
	return calls[len(calls)-1].Prompt
}

// played wants the main agent's starts to have been these roles, in order.
func (r *rig) played(want ...string) {
	r.t.Helper()
	var roles []string
	for _, call := range r.calls("") {
		roles = append(roles, call.Role)
	}
	equal(r.t, "the episodes", strings.Join(roles, " "), strings.Join(want, " "))
}

// runs is a step that runs a shell script, kept in a file as a project's own would be.
func (r *rig) runs(script string) step {
	r.t.Helper()
	file, err := os.CreateTemp(r.side, "*.sh")
	must(r.t, err)
	_, err = file.WriteString(script)
	must(r.t, errors.Join(err, file.Close()))
	return step{Run: []string{"sh", file.Name()}}
}

func shellWords(argv []string) string {
	var words []string
	for _, word := range argv {
		words = append(words, "'"+strings.ReplaceAll(word, "'", `'\''`)+"'")
	}
	return strings.Join(words, " ")
}
