package git

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vigil/vigil/internal/sys/ostest"
)

// fakeGit returns a shell script to run in git's place, and its directory.
func fakeGit(t *testing.T, script string) (program, dir string) {
	ostest.NeedUnix(t, "a shell script in git's place")
	dir = t.TempDir()
	program = filepath.Join(dir, "git")
	if err := os.WriteFile(program, []byte("#!/bin/sh\n"+script+"\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	return program, dir
}

func TestWhatEachRunnerGivesGit(t *testing.T) {
	t.Setenv("INHERITED", "1")
	program, dir := fakeGit(t, `echo "$@"; env`)
	user := map[string]string{"PATH": os.Getenv("PATH"), "HOME": dir, "GIT_DIR": "elsewhere", "GIT_ALLOW_PROTOCOL": "ext"}
	for name, c := range map[string]struct {
		runner     Runner
		has, lacks string
	}{
		"Private":   {Private(program, dir), "GIT_DIR=" + dir + " GIT_CONFIG_NOSYSTEM=1 GIT_ATTR_NOSYSTEM=1", "HOME="},
		"Untrusted": {Untrusted(program, dir, dir), "GIT_CONFIG_NOSYSTEM=1 core.fsmonitor= GIT_NO_LAZY_FETCH=1 GIT_ALLOW_PROTOCOL=none", "HOME="},
		"AsUser":    {AsUser(program, dir, user), "HOME=" + dir + " core.hooksPath=/dev/null core.fsmonitor= GIT_ALLOW_PROTOCOL=none", "GIT_DIR="},
	} {
		c.runner.WithEnv("ONLY_IN_A_COPY=1")
		out, err := c.runner.Output(t.Context(), "status")
		if err != nil {
			t.Fatal(err)
		}
		for _, word := range strings.Fields(c.has) {
			if !strings.Contains(out, word) {
				t.Errorf("%s lacks %s", name, word)
			}
		}
		for _, word := range []string{c.lacks, "INHERITED", "ONLY_IN_A_COPY"} {
			if strings.Contains(out, word) {
				t.Errorf("%s has %s", name, word)
			}
		}
	}
	if user["GIT_DIR"] == "" {
		t.Error("AsUser changed its caller's map")
	}
}

func TestErrorsQuoteGit(t *testing.T) {
	runner := Private(fakeGit(t, `echo first >&2; seq 10000 >&2; echo fatal: last >&2; exit "$1"`))
	if out, err := runner.Lookup(t.Context(), "1"); out != "" || err != nil {
		t.Errorf("status 1 gave %q, %v", out, err)
	}
	_, err := runner.Lookup(t.Context(), "2")
	if err == nil {
		t.Fatal("status 2 gave no error")
	}
	text := err.Error()
	if !strings.HasPrefix(text, "git 2: first 1 2") || !strings.HasSuffix(text, "fatal: last (exit status 2)") || len(text) > 2*maxStderr {
		t.Errorf("status 2 gave %q", text)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := runner.Run(ctx, nil, "0"); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled command gave %v", err)
	}
}
