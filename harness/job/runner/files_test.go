package runner

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vigil/vigil/adapters"
	"github.com/vigil/vigil/internal/sys/ostest"
)

func write(path, text string) {
	must(os.MkdirAll(filepath.Dir(path), 0o700))
	must(os.WriteFile(path, []byte(text), 0o700))
}

// plantLinks makes links to targets, where the system can.
func plantLinks(targets map[string]string) {
	for link, target := range targets {
		if ostest.HasSymlinks() {
			must(os.Symlink(target, link))
		}
	}
}

// plantFifos makes FIFOs, where the system has them.
func plantFifos(paths ...string) {
	for _, path := range paths {
		if !ostest.Windows {
			must(ostest.Mkfifo(path))
		}
	}
}

// wantTree compares the files and links under dir.
func wantTree(t *testing.T, dir string, want map[string]string) {
	t.Helper()
	got := map[string]string{}
	must(fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if target, linkErr := os.Readlink(filepath.Join(dir, name)); linkErr == nil {
			got[name] = "-> " + target
		} else if err == nil && entry.Type().IsRegular() {
			text, _ := os.ReadFile(filepath.Join(dir, name))
			got[name] = string(text)
		}
		return err
	}))
	if !maps.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestFilesAreMade(t *testing.T) {
	tr, source := newTrial(t, "result:done"), t.TempDir()
	home, join := tr.Request.Home, filepath.Join
	write(join(source, "skill/run.sh"), "original")
	write(join(home, ".copy.partial/half"), "left by a crash")
	plantLinks(map[string]string{join(source, "alias"): "skill/run.sh", join(source, "skill/loop"): "..", join(source, "dangling"): "nowhere"})
	plantFifos(join(source, "fifo"))
	tr.Launch.Files = []adapters.File{
		{Path: join(tr.Request.Temp, "a/b/config"), Content: []byte("settings")},
		{Path: join(home, "copy"), CopyOf: source},
		{Path: join(home, "empty/dir"), Dir: true},
	}
	want := map[string]string{"copy/skill/run.sh": "original"}
	if ostest.HasSymlinks() {
		tr.Launch.Files = append(tr.Launch.Files, adapters.File{Path: join(home, "login"), LinkTo: source})
		want["copy/alias"], want["login"] = "original", "-> "+source
	}
	for range 2 {
		tr.play(t)
		wantTree(t, tr.Request.Temp, map[string]string{"a/b/config": "settings"})
		wantTree(t, home, want)
		write(join(source, "skill/run.sh"), "changed during the run")
	}
	script, _ := os.Stat(join(home, "copy/skill/run.sh"))
	if dir, err := os.Stat(join(home, "empty/dir")); err != nil || !dir.IsDir() || !ostest.Windows && script.Mode().Perm() != 0o700 {
		t.Errorf("directory: %v; script: %v", err, script.Mode())
	}
}

func TestALoginStaysWhereItIs(t *testing.T) {
	home, login := t.TempDir(), filepath.Join(t.TempDir(), "auth.json")
	link := filepath.Join(home, "auth.json")
	for _, token := range []string{"first", "second"} {
		write(login, "expired")
		must(makeFiles(adapters.Request{Home: home}, []adapters.File{{Path: link, LinkTo: login}}))
		write(link, token)
		wantTree(t, filepath.Dir(login), map[string]string{"auth.json": token})
		must(os.Remove(login))
	}
}

func TestNothingIsWrittenThroughALink(t *testing.T) {
	outside, home, join := t.TempDir(), t.TempDir(), filepath.Join
	victim, temp := join(outside, "victim"), join(t.TempDir(), "temp")
	write(victim, "precious")
	write(join(home, "real/keep"), "kept")
	write(join(home, "in-the-way/file"), "")
	must(os.Link(victim, join(home, "hard")))
	plantLinks(map[string]string{
		join(home, "soft"): victim, join(home, "out"): outside, join(home, "inner"): "real",
		join(home, ".soft.partial"): victim, join(home, "copy"): outside, temp: outside,
	})
	plantFifos(join(home, "fifo"))
	files := []adapters.File{{Path: join(home, "copy"), CopyOf: victim}, {Path: join(temp, "victim"), Content: []byte("new")}}
	want := map[string]string{"real/keep": "kept", "copy": "precious"}
	for _, name := range []string{"soft", "hard", "out/victim", "inner/keep", "fifo", "in-the-way"} {
		files, want[name] = append(files, adapters.File{Path: join(home, name), Content: []byte("new")}), "new"
	}
	if err := makeFiles(adapters.Request{Home: home, Temp: temp}, files); err != nil {
		t.Fatal(err)
	}
	wantTree(t, outside, map[string]string{"victim": "precious"})
	wantTree(t, home, want)
}

func TestBadFilesStartNothing(t *testing.T) {
	tr := newTrial(t, "result:done")
	for want, launch := range map[string]adapters.Launch{
		"outside":    {Files: []adapters.File{{Path: tr.Request.Home + "/../escape", Content: []byte("x")}}},
		"absent":     {Files: []adapters.File{{Path: tr.Request.Home + "/copy", CopyOf: tr.Request.Workspace + "/absent"}}},
		"not a glob": {Log: "../*.jsonl"},
	} {
		tr.Launch = launch
		if _, err := Run(tr.Job); err == nil || !strings.Contains(err.Error(), want) || tr.root.PID != 0 {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	wantTree(t, filepath.Dir(tr.Request.Home), nil)
}
