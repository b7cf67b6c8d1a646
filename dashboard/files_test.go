//go:build unix

package dashboard

import (
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vigil/vigil/internal/git/checkpoint"
	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/state"
)

const png = "\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR"

func TestDiffsAndCheckpointFiles(t *testing.T) {
	s := newSite(t).serve()
	run := s.newRun("a")
	s.equal("before any checkpoint", s.get("runs/a/diff").body, `{"from":0,"to":0,"files":[]}`)
	workspace := run.Spec().Workspace
	store := must(checkpoint.Open(checkpoint.Options{Git: must(s.Operator.Git()), Dir: run.StorePath(), Workspace: workspace}))
	snapshot := func(n int, files map[string]string) {
		for name, content := range files {
			s.put(filepath.Join(workspace, name), content)
		}
		s.write(run, state.Checkpointed{Checkpoint: state.Checkpoint{N: n, Tree: must(store.Snapshot(t.Context())).Tree}})
	}
	const awkward = "dir/a \"b\"\r\n;<é>.html"
	snapshot(0, map[string]string{"edited": "one\ntwo\n", "gone": "bye\n"})
	s.check(os.Remove(filepath.Join(workspace, "gone")))
	s.put(filepath.Join(s.root, "secret"), secret)
	s.check(os.Symlink("../secret", filepath.Join(workspace, "link")))
	snapshot(1, map[string]string{"edited": "one\n2\n3\n", "shot.png": png, "fake.png": "<script>", "logo.svg": "<svg/>", awkward: "<html>"})

	diff := decode[diffJSON](s.get("runs/a/diff"))
	s.equal("the files", each(diff.Files[1:], func(c changeJSON) string {
		return fmt.Sprintf("%s %s +%d -%d %t", c.Path, c.Status, c.Added, c.Removed, c.Image)
	}), []string{"edited modified +2 -1 false", "fake.png added +1 -0 false", "gone deleted +0 -1 false",
		"link added +1 -0 false", "logo.svg added +1 -0 false", "shot.png added +0 -0 true"})
	s.equal("one file", decode[diffJSON](s.get("runs/a/diff?from=0&to=1&path=edited")).Files[0].Patch, "@@ -1,2 +1,3 @@\n one\n-two\n+2\n+3\n")
	s.get("runs/a/diff?to=2").is(http.StatusNotFound)

	s.equal("what is served", each(allPages[fileJSON](s, "runs/a/checkpoints/1/files?limit=4"), func(file fileJSON) string {
		got := s.get(file.URL).is(http.StatusOK)
		return got.header.Get("Content-Type") + " " + got.header.Get("Content-Disposition") + " " + got.body
	}), []string{
		`application/octet-stream attachment; filename="a_b_.html" <html>`,
		`application/octet-stream attachment; filename="edited" one` + "\n2\n3\n",
		`application/octet-stream attachment; filename="fake.png" <script>`,
		`application/octet-stream attachment; filename="link" ../secret`,
		`application/octet-stream attachment; filename="logo.svg" <svg/>`,
		`image/png inline; filename="shot.png" ` + png,
	})
	for _, path := range []string{"", ".", "dir", "gone", "*", "../secret", filepath.Join(s.root, "secret"), "--help", "edited\x00"} {
		s.get("runs/a/checkpoints/1/file?path=" + url.QueryEscape(path)).refuses(http.StatusNotFound)
	}
}

func TestLongFileIsShownByItsEndsAndDownloadedWhole(t *testing.T) {
	s := newSite(t).serve()
	content := "first" + strings.Repeat("\x1b", 2*maxShownText) + "last"
	s.put(filepath.Join(s.newRun("a", started(1, episode.Manager)).Path(), "episodes", "1", "stream.log"), content)
	file := decode[[]fileJSON](s.get("runs/a/episodes/1/files"))[0]
	s.equal("the download is exact", s.get(file.URL).body == content, true)
	shown := decode[textJSON](s.get(file.URL+"?view=text").is(http.StatusOK, `first\\x1b`, "bytes left out", `\\x1blast`))
	s.equal("the size", []any{shown.Size, shown.Cut}, []any{file.Size, true})
}
