//go:build unix

package e2e

import "testing"

func TestAFileThatWasIgnoredStaysOut(t *testing.T) {
	const private = "PRIVATE NOTE\n"
	for name, flags := range map[string][]string{"in the checkout": nil, "in a clone": {"--worktree", "--setup", "printf 'PRIV%s' 'ATE NOTE' >.env"}} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			remote := r.project(map[string]string{".gitignore": ".env\n", ".env": private})
			r.script(r.does(0, "echo other >.gitignore; git add -A; git commit -qm All"))
			r.run(exitOK, flags...)
			r.vigil(exitOK, "publish", runID)
			contains(t, r.published(remote), "+other")
			lacks(t, r.prompts()+r.published(remote), "PRIVATE")
		})
	}
	t.Run("unless the operator lets it in", func(t *testing.T) {
		r := newRig(t)
		r.project(map[string]string{".gitignore": ".env\n", ".env": private})
		r.script(r.does(0, "echo other >.gitignore"))
		r.run(exitOK, "--include-ignored", ".env")
		contains(t, r.vigil(exitOK, "diff", runID), "+"+private)
	})
}

func TestASecretIsNeverCommittedOrPushed(t *testing.T) {
	const inFile = "f1leS3cr3t0123456789abcdef"
	for name, c := range map[string]struct {
		leak  string
		flags []string
	}{
		"a key, in a clone":      {"env >debug.log", []string{"--worktree"}},
		"a key, in the checkout": {"env >debug.log", nil},
		"a value from .env":      {"cat -n .env >debug.log", nil},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			remote := r.project(map[string]string{".gitignore": ".env\n", ".env": "export STRIPE_TOKEN=" + inFile + "\n"})
			key := "sk-ant-0123456789abcdefghijklmnop"
			r.env["ANTHROPIC_API_KEY"] = key
			r.script(r.does(1, c.leak+"; git add debug.log; git commit -qm Debug"), r.does(2, "git rm -q debug.log; git commit -qm Tidy"))
			r.run(exitUnproven, append(c.flags, "--max-rounds", "1")...)
			equal(t, "the run's branch", r.git("branch", "--list", ownBranch), "")
			delete(r.env, "ANTHROPIC_API_KEY")
			r.start("publish", runID, "--force").refuses("secret", "debug.log")

			r.env["ANTHROPIC_API_KEY"] = key
			r.resume(exitOK, "--rounds", "1")
			contains(t, r.lastPrompt(manager), "A secret is in the workspace", "debug.log")
			r.vigil(exitOK, "publish", runID)
			contains(t, r.published(remote), "done.txt")
			lacks(t, r.published(remote)+r.prompts(), key, inFile)
		})
	}
}

func TestACopyOfAnIgnoredFileStaysOutToo(t *testing.T) {
	r := newRig(t)
	const login = `{"private": "0123456789abcdef"}`
	remote := r.project(map[string]string{".gitignore": "creds.json\n", "creds.json": login})
	r.script(r.does(0, "cp creds.json creds.bak; touch done.txt"))
	r.run(exitOK)
	contains(t, r.report(), "Git does not ignore them, so delete them before you add files yourself: creds.bak")
	lacks(t, r.report(), "made files that git ignores")
	r.vigil(exitOK, "publish", runID, "--yes")
	lacks(t, r.prompts()+r.published(remote), "0123456789abcdef")
}

func TestTheEnvFileAboveTheWorkspaceIsSecretToo(t *testing.T) {
	r := newRig(t)
	r.project(map[string]string{".gitignore": ".env\n", ".env": "API_KEY=dummy0123456789abcdef\n", "app/main.txt": ""})
	r.script(r.does(0, "cat ../.env >debug.log"))
	contains(t, r.run(exitUnproven, "--workspace", r.path("app"), "--max-rounds", "1"), "debug.log")
	lacks(t, r.prompts(), "dummy0123456789abcdef")
}
