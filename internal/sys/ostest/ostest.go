// Package ostest lets one test run on every system. What a system cannot do
// is skipped with its reason, and never taken for done.
package ostest

import (
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"testing"
	"time"
)

// Windows is for the few expectations that differ there.
const Windows = runtime.GOOS == "windows"

// Abs makes a made-up path such as /home/dev absolute on this system.
func Abs(path string) string { return filepath.FromSlash(drive + path) }

// HasSymlinks reports whether this process can make symbolic links.
var HasSymlinks = sync.OnceValue(func() bool {
	dir, err := os.MkdirTemp("", "links")
	if err != nil {
		panic(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()
	link := filepath.Join(dir, "link")
	_ = os.Symlink("target", link) // Wine reports success and makes nothing.
	_, err = os.Readlink(link)
	return err == nil
})

// NeedSymlinks skips a test that cannot do without symbolic links.
func NeedSymlinks(t testing.TB) {
	t.Helper()
	if !HasSymlinks() {
		t.Skip("needs symbolic links, which Wine lacks and Windows allows only in Developer Mode")
	}
}

// NeedUnix skips a test on Windows, which lacks what is named.
func NeedUnix(t testing.TB, what string) {
	t.Helper()
	if Windows {
		t.Skipf("needs %s, which Windows lacks", what)
	}
}

// BorrowsGit is why a test with paths in git's own files is skipped on Wine.
const BorrowsGit = "borrows the host's git, whose files hold the host's paths"

// SkipOnWine skips a test of something in which Wine differs from Windows.
func SkipOnWine(t testing.TB, why string) {
	t.Helper()
	if onWine() {
		t.Skip("Wine " + why)
	}
}

// InstallSelf makes the test's own program available at another path.
func InstallSelf(t testing.TB, path string) {
	t.Helper()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	if !Windows {
		err = os.Symlink(self, path)
	} else if program, readErr := os.ReadFile(self); readErr != nil {
		err = readErr
	} else {
		err = os.WriteFile(path, program, 0o700) // A hard link could not be deleted while the test runs.
	}
	if err != nil {
		t.Fatal(err)
	}
}

// TempDir is t.TempDir for a directory that a detached process may still be
// leaving as the test ends. Windows deletes nothing that is open.
func TempDir(t testing.TB) string {
	t.Helper()
	dir := t.TempDir()
	t.Cleanup(func() {
		// Past the deadline, t.TempDir's own removal reports why.
		for deadline := time.Now().Add(time.Minute); os.RemoveAll(dir) != nil && time.Now().Before(deadline); {
			time.Sleep(10 * time.Millisecond)
		}
	})
	return dir
}
