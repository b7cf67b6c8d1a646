package demo

import (
	"context"
	"errors"
	"slices"

	"github.com/vigil/vigil/fakecli"
	"github.com/vigil/vigil/harness/config/agentenv"
	"github.com/vigil/vigil/internal/git"
	"github.com/vigil/vigil/internal/sys/proc"
)

// Backlog is the demo of a list that is split.
func Backlog() Show {
	return Show{
		Task: "Get the site ready for launch:\n1. Rename Lantern to Beacon in the README.\n2. Add a pricing page.\n3. Add a contact page.\n" +
			"4. Write the launch post, which links to the pricing page.",
		Preface:  "Watch the pricing and the contact page: both add a line to the menu, so one is sent back.",
		Epilogue: "Four runs did a task each, and each was proven before it landed. One met a conflict and mended it. A last audit proved them together.",
		Example:  `vigil run --parallel 4 --check "make test" @backlog.md`,
		files:    map[string]string{"README.md": "# Lantern\n", "menu.md": "- Home\n"},
		settings: "parallel = 3\nchecks = [\"git grep -q Home menu.md\"]\n", script: backlogScript(),
	}
}

func backlogScript() fakecli.Script {
	step := func(text string, files ...string) fakecli.Rule {
		rule := fakecli.Rule{Role: "executor", Contains: "<step>\n" + text, Answer: "Done."}
		for file := range slices.Chunk(files, 2) {
			rule.Steps = append(rule.Steps, fakecli.Step{Pause: 2 * pause, Write: &fakecli.File{Path: file[0], Content: file[1]}})
		}
		return rule
	}
	const pass = `"step": "pass", "integrity": "clean", "contract": "aligned"`
	return fakecli.Script{Rules: []fakecli.Rule{
		{Role: "manager", Steps: []fakecli.Step{{Pause: pause, Read: "menu.md"}}, Answer: `{
			"requirements": [{"id": "R1", "text": "The README says Beacon"}, {"id": "R2", "text": "The menu leads to a pricing and a contact page"},
			                 {"id": "R3", "text": "The launch post links to the pricing page"}],
			"next": "split", "tasks": [
				{"id": "rename", "task": "Rename Lantern to Beacon in the README.", "acceptance": ["The README says Beacon"]},
				{"id": "pricing", "task": "Add a pricing page.", "acceptance": ["The menu leads to a pricing page"]},
				{"id": "contact", "task": "Add a contact page.", "acceptance": ["The menu leads to a contact page"]},
				{"id": "post", "task": "Write the launch post.", "acceptance": ["It links to the pricing page"], "after": ["pricing"]}]}`},
		step("Rename", "README.md", "# Beacon\n"),
		step("Add a pricing", "pricing.md", "# Pricing\n", "menu.md", "- Home\n- [Pricing](pricing.md)\n"),
		step("Add a contact", "contact.md", "# Contact\n", "menu.md", "- Home\n- [Contact](contact.md)\n"),
		step("Write the launch", "launch.md", "Beacon is here. See the [prices](pricing.md).\n"),
		step("The work has been carried over", "menu.md", "- Home\n- [Pricing](pricing.md)\n- [Contact](contact.md)\n"),
		{Role: "auditor", Lacks: "closing audit", Steps: []fakecli.Step{{Pause: pause, Read: "menu.md"}},
			Answer: `{` + pass + `, "summary": "The task is done.", "requirements": [{"id": "R1", "status": "met", "evidence": "read the files"}]}`},
		{Role: "auditor", Steps: []fakecli.Step{{Pause: pause, Read: "menu.md"}, {Pause: pause, Read: "launch.md"}}, Answer: `{` + pass + `,
			"summary": "All four items hold together.",
			"requirements": [{"id": "R1", "status": "met", "evidence": "README.md line 1"}, {"id": "R2", "status": "met", "evidence": "menu.md has both"},
			                 {"id": "R3", "status": "met", "evidence": "launch.md links to pricing.md"}],
			"reply": "The site is ready: it is called Beacon, has a pricing and a contact page in its menu, and a launch post."}`},
	}}
}

// Commit makes the workspace a repository, as a split needs.
func (s Stage) Commit(env map[string]string) error {
	program, err := proc.LookPath("git", env["PATH"])
	if err != nil {
		return errors.New("git is not on PATH, and the demo needs it; install git")
	}
	repo := git.AsUser(program, s.Workspace, agentenv.System(env)).WithEnv("HOME="+s.Home, "XDG_CONFIG_HOME="+s.Home)
	for _, args := range [][]string{
		{"init", "-q", "--initial-branch=main"}, {"config", "user.name", "vigil demo"}, {"config", "user.email", "demo@localhost"}, {"add", "."}, {"commit", "-q", "-m", "Start the site"},
	} {
		if err := repo.Run(context.Background(), nil, args...); err != nil {
			return err
		}
	}
	return nil
}
