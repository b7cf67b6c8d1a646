//go:build unix

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestBadUsageGetsOneLineAndStartsNothing(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		arrange func(*rig)
		args    []string
		words   []string
	}{
		"no agent installed": {
			func(r *rig) { r.write(r.env["VIGIL_CONFIG"], ""); r.env["PATH"] = r.mkdir("bin") },
			[]string{"run", task}, []string{"install", "claude"},
		},
		"no git":            {func(r *rig) { r.env["PATH"] = r.mkdir("empty") }, []string{"run", task}, []string{"install git"}},
		"unknown agent":     {nil, []string{"run", "--agent", "cluade", task}, []string{"cluade", "claude"}},
		"missing workspace": {nil, []string{"run", "--workspace", "nowhere", task}, []string{"nowhere does not exist", "--workspace"}},
		"workspace is a file": {
			func(r *rig) { r.write("file", "") }, []string{"run", "--workspace", "file", task}, []string{"not a directory"},
		},
		"workspace holds the state": {nil, []string{"run", "--workspace", "..", task}, []string{"state directory", "VIGIL_HOME"}},
		"no home": {
			func(r *rig) { delete(r.env, "HOME"); delete(r.env, "VIGIL_HOME") }, []string{"run", task}, []string{"VIGIL_HOME"},
		},
		"no task":           {nil, []string{"run"}, []string{"task is empty", "vigil run"}},
		"blank task":        {nil, []string{"run", " \n\t"}, []string{"task is empty"}},
		"empty input":       {nil, []string{"run", "-"}, []string{"task is empty"}},
		"missing task file": {nil, []string{"run", "@task.md"}, []string{"task.md", "correct the path"}},
		"task over 256 KB": {
			func(r *rig) { r.write("task.md", strings.Repeat("x", 256<<10+1)) }, []string{"run", "@task.md"}, []string{"over 256 KB", "file"},
		},
		"workspace over 20 GB": {
			func(r *rig) {
				for _, name := range strings.Split("abcdefghijklmnopqrstu", "") {
					r.write("videos/"+name, "")
					must(t, os.Truncate(filepath.Join(r.workspace, "videos", name), 1<<30))
				}
			},
			[]string{"run", task}, []string{"over 20 GB", "videos", ".gitignore"},
		},
		"misspelt key": {
			func(r *rig) { r.write(".vigil/config.toml", "\uFEFF[run]\r\nmax_ronds = 3\r\n") },
			[]string{"run", task}, []string{"config.toml:2", "max_ronds", "max_rounds"},
		},
		"missing config":         {nil, []string{"run", "--config", "other.toml", task}, []string{"other.toml"}},
		"task read as a flag":    {nil, []string{"run", "--fix it"}, []string{"after --"}},
		"bad number":             {nil, []string{"run", "--max-rounds", "many", task}, []string{"--max-rounds"}},
		"id that is a path":      {nil, []string{"run", "--id", "../x", task}, []string{"cannot be a run id"}},
		"unknown command":        {nil, []string{"rnu"}, []string{`did you mean "run"`, "vigil help"}},
		"unknown run":            {nil, []string{"status", "nothing"}, []string{"no such run", "vigil list"}},
		"no run named":           {nil, []string{"stop"}, []string{"vigil list"}},
		"unenforceable cost cap": {func(r *rig) { r.addAgent("plain", "command") }, []string{"run", "--agent", "plain", "--max-cost", "5", task}, []string{"cannot be enforced"}},
		"unenforceable token cap": {
			func(r *rig) { r.addAgent("plain", "command") }, []string{"run", "--auditor-agent", "plain", "--max-tokens", "5000", task}, []string{"cannot be enforced"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			if c.arrange != nil {
				c.arrange(r)
			}
			r.start(c.args...).refuses(c.words...)
			runs, _ := os.ReadDir(filepath.Join(r.state, "runs"))
			equal(t, "runs", len(runs), 0)
		})
	}
}

func TestTaskArrivesWhole(t *testing.T) {
	t.Parallel()
	const awkward = "--help me: é \"quoted\" $(touch ran) `touch ran`\n  second line"
	largest := strings.Repeat("sixteen letters.", 256<<10/16)
	for name, c := range map[string]struct {
		text string
		args []string
	}{
		"after two dashes": {awkward, []string{"--", awkward}},
		"from a file":      {awkward, []string{"@task.md"}},
		"from the input":   {awkward, []string{"-"}},
		"at the limit":     {largest, []string{"-"}},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.write("task.md", "\uFEFF"+strings.ReplaceAll(c.text, "\n", "\r\n")+"\r\n")
			run := r.prepare(append([]string{"run", "--id", runID, "--no-wait"}, c.args...)...)
			run.Stdin = strings.NewReader(c.text)
			run.begin().exits(exitOK)
			equal(t, "the task is stored as given", r.status().Task == c.text, true)
			for _, call := range r.calls("") {
				equal(t, "the "+call.Role+" got it", strings.Contains(call.Prompt, c.text), true)
			}
			equal(t, "the task was run as a command", r.exists("ran"), false)
		})
	}
}

func TestInitWritesTheExampleOnce(t *testing.T) {
	r := newRig(t)
	example, err := os.ReadFile(moduleRoot + "/config.example.toml")
	must(t, err)
	r.vigil(exitOK, "init")
	equal(t, "the file", r.read(".vigil/config.toml"), string(example))
	lacks(t, r.run(exitOK), "warning")

	r.write(".vigil/config.toml", "# mine\n")
	r.start("init").refuses("exists already")
	equal(t, "the file", r.read(".vigil/config.toml"), "# mine\n")

	delete(r.env, "VIGIL_CONFIG")
	contains(t, r.vigil(exitOK, "init", "--user"), r.home)
}

func TestRunsAreListedAndFoundByPrefix(t *testing.T) {
	r := newRig(t)
	equal(t, "the empty list", r.vigil(exitOK, "list", "--json"), "[]\n")
	for _, id := range []string{"nightly", runID, "noon"} {
		r.vigil(exitOK, "run", "--no-wait", "--id", id, task)
	}
	var listed []string
	for _, run := range r.list() {
		listed = append(listed, run.ID+" "+run.Status)
	}
	equal(t, "the list", strings.Join(listed, ", "), "noon completed, night completed, nightly completed")
	contains(t, r.vigil(exitOK, "list"), "nightly", "completed", task)

	for prefix, id := range map[string]string{"no": "noon", "night": "night", "nightl": "nightly"} {
		var s status
		r.decode(&s, "status", prefix)
		equal(t, "the run for "+prefix, s.ID, id)
	}
	r.start("status", "ni").refuses("more than one run", "night, nightly")
}

func TestLogsFollowARunAndRetellIt(t *testing.T) {
	r := newRig(t)
	held := r.heldExecutor()
	held.Steps[0].Say = "Thinking aloud."
	r.script(held)
	detached := r.startRun("--detach")
	detached.exits(exitOK)
	equal(t, "the output of --detach", detached.stdout.String(), runID+"\n")
	following := r.start("logs", "-f", runID)
	following.waitToSay("executor started")
	contains(t, r.vigil(exitOK, "logs", runID), "executor started", "running")

	r.release()
	told := []string{"round 1 of 25", "> Write", "done.txt", "the audit passed", report}
	contains(t, following.exits(exitOK), told...)
	retold := r.vigil(exitOK, "logs", runID)
	contains(t, retold, told...)
	lacks(t, retold, "Thinking aloud.")
	contains(t, r.vigil(exitOK, "logs", "-v", runID), "Thinking aloud.")
}

func TestPipedOutputHasNoEscapes(t *testing.T) {
	r := newRig(t)
	r.env["TERM"] = "xterm-256color"
	const painted = "\x1b[31mred\x1b]0;title\a\rover"
	r.script(
		rule{Role: executor, Steps: steps{{Say: painted}, writes("done.txt", ""), writes(painted, "")}, Answer: painted},
		rule{Role: reporter, Answer: painted},
	)
	out := r.run(exitOK, "--check", `printf '\033[1mbold\n'; `+doneCheck)
	out += r.vigil(exitOK, "logs", "-v", runID) + r.vigil(exitOK, "status", runID) + r.vigil(exitOK, "list")
	contains(t, out, "red", "bold")
	lacks(t, out, "\x1b", "\r", "\a")
}

func TestSameRunCommandNeverRepeatsWork(t *testing.T) {
	r := newRig(t)
	r.script(r.heldExecutor())
	together := []*command{r.startRun("--no-wait"), r.startRun("--no-wait"), r.startRun("--no-wait")}
	r.call(executor, 1)
	r.release()
	for _, run := range together {
		contains(t, run.exits(exitOK), report)
	}
	contains(t, r.run(exitOK), report)
	contains(t, r.resume(exitOK), report)
	r.start("run", "--id", runID, "Another task.").refuses("different task")
	r.played(manager, executor, auditor, reporter)
}
