package nofollow

import (
	"errors"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/vigil/vigil/internal/sys/ostest"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newRoot(t *testing.T) *Dir {
	t.Helper()
	d, err := OpenRoot(t.TempDir())
	must(t, err)
	t.Cleanup(func() { d.Close() })
	return d
}

func wantContent(t *testing.T, path, want string) {
	t.Helper()
	if got, err := os.ReadFile(path); err != nil || string(got) != want {
		t.Errorf("%s holds %q (%v), want %q", path, got, err, want)
	}
}

func wantNames(t *testing.T, d *Dir, want ...string) {
	t.Helper()
	if got, err := d.List("."); err != nil || !slices.Equal(got, want) {
		t.Errorf("List = %q, %v; want %q", got, err, want)
	}
}

func closed[T io.Closer](c T, err error) error {
	if err != nil {
		return err
	}
	return c.Close()
}

type operation func(d *Dir, name string) error

var (
	openers = map[string]operation{
		"Open":       func(d *Dir, name string) error { return closed(d.Open(name)) },
		"OpenAppend": func(d *Dir, name string) error { return closed(d.OpenAppend(name)) },
		"ReadFile":   func(d *Dir, name string) error { _, err := d.ReadFile(name, 99); return err },
		"TryLock":    func(d *Dir, name string) error { _, err := d.TryLock(name); return err },
		"Holder":     func(d *Dir, name string) error { _, _, err := d.Holder(name); return err },
	}
	evicters = map[string]operation{
		"Create":     func(d *Dir, name string) error { return closed(d.Create(name)) },
		"WriteFile":  func(d *Dir, name string) error { return d.WriteFile(name, nil) },
		"WriteCache": func(d *Dir, name string) error { return d.WriteCache(name, nil) },
	}
	removers  = map[string]operation{"Remove": (*Dir).Remove, "RemoveAll": (*Dir).RemoveAll}
	dirOpener = map[string]operation{
		"Sub":      func(d *Dir, name string) error { return closed(d.Sub(name)) },
		"List":     func(d *Dir, name string) error { _, err := d.List(name); return err },
		"MkdirAll": (*Dir).MkdirAll,
	}
	plants = map[string]func(target, path string) error{
		"symlink":  os.Symlink,
		"dangling": func(target, path string) error { return os.Symlink(target+".missing", path) },
		"hardlink": os.Link,
		"fifo":     func(_, path string) error { return ostest.Mkfifo(path) },
	}
)

func TestBadNamesAndLinkedParentsAreRefused(t *testing.T) {
	d := newRoot(t)
	must(t, d.MkdirAll("real/deep"))
	must(t, d.WriteFile("real/deep/file", []byte("kept")))
	names := []string{"real/../real/deep/file", "..", "", d.join("x"), "a\x00"}
	if ostest.Windows {
		names = append(names, `real\deep\file`, "real/deep/file:stream", "real/deep/file.", "nul")
	}
	if ostest.HasSymlinks() {
		must(t, os.Symlink("real", d.join("link")))
		must(t, os.Symlink("deep", d.join("real/link")))
		names = append(names, "link/deep/file", "real/link/file")
	}
	for _, group := range []map[string]operation{openers, evicters, removers, dirOpener} {
		for op, call := range group {
			for _, name := range names {
				if err := call(d, name); !errors.Is(err, ErrUnsafe) || !strings.Contains(err.Error(), d.Path()) {
					t.Errorf("%s(%q) = %v, want ErrUnsafe and the path", op, name, err)
				}
			}
		}
	}
	if err := d.RemoveAll("."); !errors.Is(err, ErrUnsafe) {
		t.Errorf("RemoveAll of the root = %v", err)
	}
	wantContent(t, d.join("real/deep/file"), "kept")
	ostest.NeedSymlinks(t)
	for op, call := range dirOpener {
		if err := call(d, "link"); !errors.Is(err, ErrUnsafe) {
			t.Errorf("%s of a link = %v", op, err)
		}
	}
}

func TestPlantedFilesAreRefusedOrEvicted(t *testing.T) {
	for kind, plant := range plants {
		t.Run(kind, func(t *testing.T) {
			switch kind {
			case "symlink", "dangling":
				ostest.NeedSymlinks(t)
			case "fifo":
				ostest.NeedUnix(t, "FIFOs")
			}
			d := newRoot(t)
			target := d.join("target")
			must(t, os.WriteFile(target, []byte("kept"), 0o600))
			must(t, plant(target, d.join("x")))
			for op, call := range openers {
				if err := call(d, "x"); !errors.Is(err, ErrUnsafe) {
					t.Errorf("%s = %v, want ErrUnsafe", op, err)
				}
			}
			for _, call := range evicters {
				must(t, d.Remove("x"))
				must(t, plant(target, d.join("x")))
				must(t, call(d, "x"))
				if data, err := d.ReadFile("x", 0); err != nil {
					t.Errorf("after eviction: %q, %v", data, err)
				}
			}
			wantContent(t, target, "kept")
			wantNames(t, d, "target", "x")
		})
	}
}

func TestOrdinaryUse(t *testing.T) {
	link := t.TempDir()
	if ostest.HasSymlinks() {
		link = filepath.Join(link, "root")
		must(t, os.Symlink(t.TempDir(), link))
	}
	d, err := OpenRoot(link)
	must(t, err)
	must(t, d.MkdirAll("a/b"))
	must(t, d.MkdirAll("a/b"))
	sub, err := d.Sub("a/b")
	must(t, err)
	defer sub.Close()
	must(t, d.Close())
	if _, err := d.List("."); !errors.Is(err, fs.ErrClosed) {
		t.Errorf("List after Close = %v", err)
	}
	for _, text := range []string{"one", "two"} {
		file, err := sub.OpenAppend("log")
		must(t, err)
		_, err = file.WriteString(text)
		must(t, errors.Join(err, file.Close()))
	}
	for _, limit := range []int64{6, math.MaxInt64} {
		if data, err := sub.ReadFile("log", limit); err != nil || string(data) != "onetwo" {
			t.Errorf("ReadFile with limit %d = %q, %v", limit, data, err)
		}
	}
	if _, err := sub.ReadFile("log", 5); err == nil {
		t.Error("ReadFile read past its limit")
	}
	for path, want := range map[string]fs.FileMode{sub.Path(): 0o700, sub.join("log"): 0o600} {
		if info, err := os.Stat(path); err != nil || !ostest.Windows && info.Mode().Perm() != want {
			t.Errorf("%s: %v, %v; want mode %o", path, info, err, want)
		}
	}
	if _, err := sub.Open("no/file"); !errors.Is(err, fs.ErrNotExist) || !strings.Contains(err.Error(), filepath.Join(link, "a/b/no/file")) {
		t.Errorf("Open of a missing file = %v", err)
	}
}

func TestDirectoryIsNotReplacedAndNoTempIsLeft(t *testing.T) {
	d := newRoot(t)
	must(t, d.MkdirAll("dir"))
	for op, call := range evicters {
		if call(d, "dir") == nil {
			t.Errorf("%s replaced a directory", op)
		}
	}
	wantNames(t, d, "dir")
	must(t, d.Remove("dir"))
	wantNames(t, d)
}

func TestReadersSeeOnlyWholeFiles(t *testing.T) {
	d := newRoot(t)
	versions := []string{"short", strings.Repeat("long", 4000)}
	must(t, d.WriteCache("f", []byte(versions[0])))
	var writer sync.WaitGroup
	defer writer.Wait()
	writer.Go(func() {
		for i := range 200 {
			if err := d.WriteCache("f", []byte(versions[i%2])); err != nil {
				t.Error(err)
			}
		}
	})
	for range 2000 {
		if data, err := d.ReadFile("f", 1<<20); err != nil || !slices.Contains(versions, string(data)) {
			t.Fatalf("read %d bytes, %v", len(data), err)
		}
	}
}

func TestRemoveAll(t *testing.T) {
	d := newRoot(t)
	for _, dir := range []string{"keep", "tree/readonly/sealed"} {
		must(t, d.MkdirAll(dir))
		must(t, d.WriteFile(dir+"/file", []byte("kept")))
	}
	if ostest.HasSymlinks() {
		must(t, os.Symlink("../keep", d.join("tree/link")))
	}
	must(t, os.Chmod(d.join("tree/readonly/sealed/file"), 0o400))
	must(t, os.Chmod(d.join("tree/readonly/sealed"), 0))
	must(t, os.Chmod(d.join("tree/readonly"), 0o500))
	if d.Remove("tree") == nil {
		t.Error("Remove took a directory that is not empty")
	}
	must(t, d.RemoveAll("tree"))
	for _, call := range removers {
		must(t, call(d, "tree/missing"))
	}
	wantNames(t, d, "keep")
	wantContent(t, d.join("keep/file"), "kept")
}

func TestAppendingGoesOnFromACut(t *testing.T) {
	d, deep := newRoot(t), strings.Repeat("longer-than-260/", 20)
	must(t, d.MkdirAll(deep))
	file, err := d.OpenAppend(deep + "log")
	must(t, err)
	_, first := file.WriteString("kept, torn")
	must(t, Truncate(file, 4))
	_, second := file.WriteString(" and new")
	must(t, errors.Join(first, second, file.Sync(), file.Close()))
	wantContent(t, d.join(deep+"log"), "kept and new")
	must(t, closed(OpenRoot(d.join(deep))))
	must(t, d.RemoveAll("longer-than-260"))
	wantNames(t, d)
}

func TestPrivacy(t *testing.T) {
	path := filepath.Join(t.TempDir(), "shared")
	must(t, errors.Join(os.Mkdir(path, 0o755), os.Chmod(path, 0o755)))
	d, err := OpenRoot(path)
	must(t, err)
	defer d.Close()
	if !ostest.Windows && d.IsPrivate() {
		t.Error("an open directory counts as private")
	}
	must(t, d.MkdirAll("made"))
	made, err := d.Sub("made")
	must(t, err)
	defer made.Close()
	if !made.IsPrivate() {
		t.Error("a new directory is not private")
	}
	if must(t, d.MakePrivate()); !d.IsPrivate() {
		t.Error("the directory stayed open")
	}
}
