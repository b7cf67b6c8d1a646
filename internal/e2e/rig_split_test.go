//go:build unix

package e2e

import (
	"slices"
	"strings"
)

// inChild is in every prompt of a child run, and in none of its parent's.
const inChild = "# The whole of the operator's task"

// item is a task of a backlog. With no script, it writes the file that is named after it.
type item struct {
	id, script string
	after      []string
}

func items(ids ...string) (backlog []item) {
	for _, id := range ids {
		backlog = append(backlog, item{id: id})
	}
	return backlog
}

// inTask is in every prompt of the child that does a task.
func inTask(id string) string { return "<task>\nDo " + id + "." }

func planToSplit(backlog []item) string {
	var tasks []map[string]any
	for _, it := range backlog {
		tasks = append(tasks, map[string]any{"id": it.id, "task": "Do " + it.id + ".", "acceptance": []string{it.id + " is done"}, "after": it.after})
	}
	return `{` + oneRequirement + `, "next": "split", "tasks": ` + toJSON(tasks) + `}`
}

// backlogRules split the task in round 1, do each item, and pass every audit.
func (r *rig) backlogRules(backlog []item, first ...rule) []rule {
	rules := append(slices.Clone(first), rule{Role: manager, Round: 1, Lacks: inChild, Answer: planToSplit(backlog)})
	for _, it := range backlog {
		work := writes(it.id+".txt", it.id+"\n")
		if it.script != "" {
			work = r.runs(it.script)
		}
		rules = append(rules, rule{Role: executor, Contains: inTask(it.id), Steps: steps{work}, Answer: "Done."})
	}
	return append(rules, rule{Role: auditor, Answer: verdict("pass", "met")})
}

func (r *rig) backlog(backlog []item, first ...rule) { r.script(r.backlogRules(backlog, first...)...) }

// held is an executor that does its task once it is released.
func (r *rig) held(id string) rule {
	return rule{Role: executor, Contains: inTask(id), Steps: steps{r.untilReleased(), writes(id+".txt", id+"\n")}, Answer: "Done."}
}

// splitStatus spells out the contract for a split run.
type splitStatus struct {
	Parent, Status string
	SupervisorPID  int `json:"supervisor_pid"`
	WorkerPID      int `json:"worker_pid"`
	Tasks          []struct {
		ID, Run, Status string
		Landed          bool
	}
}

func (r *rig) statusOf(id string) (s splitStatus) {
	r.t.Helper()
	r.decode(&s, "status", id)
	return s
}

// landed lists, in order, the task of each commit on the branch.
func (r *rig) landed() []string {
	return strings.Fields(r.git("log", "--reverse", "--format=%(trailers:key=Vigil-Task,valueonly)", "main.."+ownBranch))
}

func (r *rig) wantLanded(ids ...string) {
	r.t.Helper()
	equal(r.t, "the tasks that landed", strings.Join(slices.Sorted(slices.Values(r.landed())), " "), strings.Join(slices.Sorted(slices.Values(ids)), " "))
}

// promptsWith lists a role's prompts that have some words.
func (r *rig) promptsWith(role, words string) (prompts []string) {
	for _, call := range r.calls(role) {
		if strings.Contains(call.Prompt, words) {
			prompts = append(prompts, call.Prompt)
		}
	}
	return prompts
}

// commit adds a commit of the user's to a branch.
func (r *rig) commit(branch, name, content string) {
	r.git("checkout", "-q", branch)
	r.write(name, content)
	r.git("add", name)
	r.git("commit", "-qm", "Change "+name)
	r.git("checkout", "-q", "main")
}
