package agentenv

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vigil/vigil/internal/sys/ostest"
	"github.com/vigil/vigil/internal/sys/proc"
)

// account has a credential helper for all hosts, one for a single URL, and an askpass program.
func account(t *testing.T) map[string]string {
	t.Helper()
	ostest.SkipOnWine(t, ostest.BorrowsGit)
	home := t.TempDir()
	for name, content := range map[string]string{
		"askpass": "#!/bin/sh\necho asked\n",
		".gitconfig": `[credential "https://one.test"]
	helper = "!f() { echo username=u; echo password=for-url; }; f"
[credential]
	helper = "!f() { echo username=u; echo password=for-all; }; f"
[core]
	askPass = ` + filepath.ToSlash(filepath.Join(home, "askpass")) + "\n",
	} {
		if err := os.WriteFile(filepath.Join(home, name), []byte(content), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	return map[string]string{"HOME": home, "PATH": os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM": "1", "LC_ALL": "C"}
}

func git(env map[string]string, input string, args ...string) string {
	cmd := exec.Command("git", args...)
	cmd.Dir, cmd.Env, cmd.Stdin = env["HOME"], proc.Environ(env), strings.NewReader(input)
	out, _ := cmd.CombinedOutput() // a failure shows in the output
	return string(out)
}

func wantCredential(t *testing.T, env map[string]string, host, want string) {
	t.Helper()
	if got := git(env, "url=https://"+host+"\n\n", "credential", "fill"); !strings.Contains(got, want) {
		t.Errorf("%s: got %q, want %q", host, got, want)
	}
}

func TestGitFindsNoCredential(t *testing.T) {
	env := account(t)
	for host, usual := range map[string]string{"one.test": "for-url", "two.test": "for-all"} {
		wantCredential(t, Harden(env, nil), host, "terminal prompts disabled")
		wantCredential(t, env, host, usual)
	}
}

func TestWhatTheUserPassesToGitStaysInForce(t *testing.T) {
	base := account(t)
	passing := func(variables map[string]string) map[string]string {
		env, _ := Resolve(variables, Shared(variables, strings.Fields(`GIT_ASKPASS GIT_CONFIG_COUNT
			GIT_CONFIG_KEY_0 GIT_CONFIG_VALUE_0 GIT_CONFIG_KEY_2 GIT_CONFIG_VALUE_2`)))
		maps.Copy(env, base)
		return Harden(env, variables)
	}
	env := passing(map[string]string{
		"GIT_CONFIG_COUNT": "3", "GIT_CONFIG_KEY_0": "user.name", "GIT_CONFIG_VALUE_0": "Passed", "GIT_CONFIG_KEY_1": "not.passed",
		"GIT_CONFIG_KEY_2": "credential.https://one.test.helper", "GIT_CONFIG_VALUE_2": "!f() { echo username=u; echo password=passed; }; f",
	})
	wantCredential(t, env, "one.test", "password=passed")
	wantCredential(t, env, "two.test", "terminal prompts disabled")
	equal(t, git(env, "", "config", "user.name"), "Passed\n")
	equal(t, Harden(env, nil), env)

	wantCredential(t, passing(map[string]string{"GIT_ASKPASS": filepath.Join(base["HOME"], "askpass")}), "two.test", "password=asked")
	for _, count := range []string{"junk", "-1", "999999999999"} {
		equal(t, git(passing(map[string]string{"GIT_CONFIG_COUNT": count}), "", "config", "commit.gpgsign"), "false\n")
	}
}

func TestTheStandInReplacesTheOperatorsToken(t *testing.T) {
	current := map[string]string{agentTokenVariable: "stand-in", "GH_TOKEN": "own", "GITHUB_TOKEN": "own"}
	env, _ := Resolve(current, Shared(current, []string{"GH_TOKEN"}))
	env = Harden(env, current)
	equal(t, []string{env["GH_TOKEN"], env["GITHUB_TOKEN"], env[agentTokenVariable]}, []string{"stand-in", "stand-in", ""})

	delete(current, agentTokenVariable)
	env, _ = Resolve(current, Shared(current, nil))
	env = Harden(env, current)
	equal(t, env["GH_TOKEN"]+env["GITHUB_TOKEN"]+env["GH_CONFIG_DIR"], "")
}
