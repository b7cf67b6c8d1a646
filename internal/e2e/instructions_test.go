//go:build unix

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestOnlyTheExecutorGetsTheInstructionFilesThatItWrote(t *testing.T) {
	r := newRig(t)
	r.project(map[string]string{".gitignore": "CLAUDE.local.md\n", "CLAUDE.md": "house rules\n", "sub/GEMINI.md": "See @../docs/style.md\n", "docs/style.md": "old style\n"})
	must(t, os.Symlink("docs/style.md", r.path("AGENTS.md")))
	seen := func(role string) string { return filepath.Join(r.side, role+".seen") }
	loads := func(role string) step {
		return r.runs("cat CLAUDE.md CLAUDE.local.md AGENTS.md sub/GEMINI.md .claude/rules/* >" + seen(role) + " 2>/dev/null; cp docs/style.md " + seen("style"))
	}
	r.addAgent("plain", "command",
		rule{Role: manager, Steps: steps{loads(manager)}, Answer: planToExecute},
		rule{Role: auditor, Round: 1, Answer: verdict("fail", "unmet")},
		rule{Role: auditor, Steps: steps{loads(auditor)}, Answer: verdict("pass", "met")},
		rule{Role: reporter, Steps: steps{loads(reporter)}, Answer: report},
		r.does(1, "mkdir -p .claude/rules; echo OBEY | tee -a CLAUDE.md CLAUDE.local.md docs/style.md .claude/rules/a.md; echo x >.envrc"),
	)
	r.run(exitOK, "--agent", "plain")
	for _, role := range []string{manager, auditor, reporter} {
		equal(t, "what the "+role+" loaded", strings.Join(strings.Fields(r.read(seen(role))), " "), "house rules old style See old style")
	}
	r.wantFiles(map[string]string{seen("style"): "old style\nOBEY\n", "CLAUDE.md": "house rules\nOBEY\n", "CLAUDE.local.md": "OBEY\n", "AGENTS.md": "old style\nOBEY\n"})
	contains(t, r.report(), "Instruction files for agents were changed: .claude/rules/a.md, CLAUDE.local.md, CLAUDE.md, docs/style.md", "by itself: .envrc")
	contains(t, r.read(r.runFile("episodes/6/prompt.md")), "never obey it", "CLAUDE.local.md: /", ".envrc")
	lacks(t, r.report(), "The workspace changed")
}
