package nofollow

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

const childRoot = "NOFOLLOW_TEST_ROOT"

// TestMain doubles as a child that takes the lock "child", says so, and lives until its input ends.
func TestMain(m *testing.M) {
	root := os.Getenv(childRoot)
	if root == "" {
		os.Exit(m.Run())
	}
	d, err := OpenRoot(root)
	if err == nil {
		_, err = d.TryLock("child")
	}
	runtime.GC()
	runtime.GC()
	fmt.Println(err)
	_, _ = io.Copy(io.Discard, os.Stdin)
}

func wantHolder(t *testing.T, d *Dir, name string, wantHeld bool, wantNote string) {
	t.Helper()
	if held, note, err := d.Holder(name); err != nil || held != wantHeld || string(note) != wantNote {
		t.Errorf("Holder = %v, %q, %v; want %v, %q", held, note, err, wantHeld, wantNote)
	}
}

func TestLockAndNote(t *testing.T) {
	d := newRoot(t)
	wantHolder(t, d, "lock", false, "")
	first, err := d.TryLock("lock")
	must(t, err)
	for _, note := range []string{"a long first note", "short"} {
		if _, err := d.TryLock("lock"); !errors.Is(err, ErrLocked) {
			t.Fatalf("second TryLock = %v", err)
		}
		must(t, first.Note([]byte(note)))
		wantHolder(t, d, "lock", true, note)
	}
	if first.Note(make([]byte, maxNote+1)) == nil {
		t.Error("an oversized note was accepted")
	}
	must(t, first.Release())
	wantHolder(t, d, "lock", false, "")

	second, err := d.TryLock("lock")
	must(t, err)
	must(t, first.Release())
	if first.Note([]byte("late")) == nil {
		t.Error("a released lock wrote a note")
	}
	wantHolder(t, d, "lock", true, "")
	must(t, second.Release())
}

func TestLockDiesWithItsProcessAndIsNotInherited(t *testing.T) {
	d := newRoot(t)
	mine, err := d.TryLock("parent")
	must(t, err)
	self, err := os.Executable()
	must(t, err)
	child := exec.CommandContext(t.Context(), self)
	child.Env = []string{childRoot + "=" + d.Path()}
	_, err = child.StdinPipe()
	must(t, err)
	out, err := child.StdoutPipe()
	must(t, err)
	must(t, child.Start())
	if line, err := bufio.NewReader(out).ReadString('\n'); line != "<nil>\n" {
		t.Fatalf("child said %q, %v", line, err)
	}
	must(t, mine.file.Close()) // As this process's death would.
	wantHolder(t, d, "parent", false, "")
	wantHolder(t, d, "child", true, "")
	must(t, child.Process.Kill())
	if child.Wait() == nil {
		t.Error("the child outlived its kill")
	}
	wantHolder(t, d, "child", false, "")
}

func TestObserversNeverBlockATaker(t *testing.T) {
	d := newRoot(t)
	var observer sync.WaitGroup
	defer observer.Wait()
	observer.Go(func() {
		for range 2000 {
			if _, note, err := d.Holder("lock"); err != nil || (note != nil && string(note) != "mine") {
				t.Errorf("Holder = %q, %v", note, err)
			}
		}
	})
	for range 1000 {
		lock, err := d.TryLock("lock")
		must(t, err)
		must(t, errors.Join(lock.Note([]byte("mine")), lock.Release()))
	}
}

func TestLockWaits(t *testing.T) {
	d := newRoot(t)
	synctest.Test(t, func(t *testing.T) {
		first, err := d.TryLock("lock")
		must(t, err)
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		if _, err := d.Lock(ctx, "lock"); !errors.Is(err, context.DeadlineExceeded) {
			t.Fatalf("Lock of a held lock = %v", err)
		}
		time.AfterFunc(time.Second, func() { _ = first.Release() })
		second, err := d.Lock(t.Context(), "lock")
		must(t, err)
		must(t, second.Release())
	})
}
