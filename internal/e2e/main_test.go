//go:build unix

package e2e

import (
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime/debug"
	"slices"
	"sync"
	"syscall"
	"testing"
)

// The paths of the binary under test and of this one, which doubles as the props.
var vigilPath, selfPath string

const moduleRoot = "../.."

func TestMain(m *testing.M) {
	if len(os.Args) > 1 && props[os.Args[1]] != nil {
		fmt.Fprintln(os.Stderr, props[os.Args[1]](os.Args[2:]))
		os.Exit(1)
	}
	// These tests mostly wait, so more of them fit than there are cores.
	_ = flag.Set("test.parallel", "16")
	flag.Parse()
	// The slowest run only when they are asked for, as .ci/run does.
	if flag.Lookup("test.run").Value.String()+flag.Lookup("test.skip").Value.String() == "" {
		_ = flag.Set("test.skip", "^TestLong|Chaos")
	}
	if signal.Ignored(syscall.SIGHUP) {
		// Children would inherit that, as they do under nohup.
		signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP)
	}
	code, err := buildAndRun(m)
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
	}
	os.Exit(code)
}

func buildAndRun(m *testing.M) (int, error) {
	dir, err := os.MkdirTemp("", "vigil-bin-")
	if err != nil {
		return 1, err
	}
	defer os.RemoveAll(dir)
	if selfPath, err = os.Executable(); err != nil {
		return 1, err
	}
	// A user who has no Go is given the binary.
	if vigilPath = os.Getenv("VIGIL_TEST_BINARY"); vigilPath != "" {
		return m.Run(), nil
	}
	vigilPath = filepath.Join(dir, "vigil")
	build := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-s", fmt.Sprint("-race=", underRace()), "-o", vigilPath, moduleRoot+"/cmd/vigil")
	if out, err := build.CombinedOutput(); err != nil {
		return 1, fmt.Errorf("build vigil: %w\n%s", err, out)
	}
	return m.Run(), nil
}

func underRace() bool {
	info, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

// dependOnSources lists the module's directories. Go's test cache notes what a
// test reads, and would otherwise miss a change to the binary's sources.
var dependOnSources = sync.OnceFunc(func() {
	_ = filepath.WalkDir(moduleRoot, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && (entry.Name() == ".git" || entry.Name() == "node_modules") {
			return fs.SkipDir
		}
		return nil
	})
})
