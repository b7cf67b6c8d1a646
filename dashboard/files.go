package dashboard

import (
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-chi/chi/v5"

	"github.com/vigil/vigil/internal/text/clip"
	"github.com/vigil/vigil/internal/text/match"
	"github.com/vigil/vigil/runtree"
)

const maxShownText = 512 << 10

// SVG is left out, as it can hold a script.
var (
	rasterExtensions = []string{".png", ".jpg", ".jpeg", ".gif", ".webp"}
	unsafeInName     = match.Regexp(`^[.-]+|[^A-Za-z0-9._-]+`)
)

func runURL(run *runtree.Run, format string, args ...any) string {
	return apiRoot + "/runs/" + run.ID() + "/" + fmt.Sprintf(format, args...)
}

func namedAsImage(name string) bool {
	return slices.Contains(rasterExtensions, strings.ToLower(path.Ext(name)))
}

func listEpisodeFiles(w http.ResponseWriter, _ *http.Request, c *runIndex, n int) error {
	var files []fileJSON
	for _, name := range runtree.EpisodeFiles() {
		file, err := c.run.OpenEpisodeFile(n, name)
		if err != nil {
			continue
		}
		if info, err := file.Stat(); err == nil {
			files = append(files, fileJSON{Name: string(name), Size: info.Size(), URL: runURL(c.run, "episodes/%d/files/%s", n, name)})
		}
		_ = file.Close()
	}
	if len(files) == 0 {
		return problemf(http.StatusNotFound, "run %s has no files for episode %d", c.run.ID(), n)
	}
	return reply(w, files)
}

func getEpisodeFile(w http.ResponseWriter, r *http.Request, c *runIndex, n int) error {
	name := runtree.EpisodeFile(chi.URLParam(r, "name"))
	if !slices.Contains(runtree.EpisodeFiles(), name) {
		return problemf(http.StatusNotFound, "an episode has no file %q", name)
	}
	file, err := c.run.OpenEpisodeFile(n, name)
	if err != nil {
		return notFound(err, c.run, "%s for episode %d", name, n)
	}
	return sendOpenFile(w, r, file)
}

func getImage(w http.ResponseWriter, r *http.Request, c *runIndex, n int) error {
	file, err := c.run.OpenImage(n, chi.URLParam(r, "name"))
	if err != nil {
		return notFound(err, c.run, "image %q in episode %d", chi.URLParam(r, "name"), n)
	}
	return sendOpenFile(w, r, file)
}

func getCheckLog(w http.ResponseWriter, r *http.Request, c *runIndex) error {
	file, err := c.run.OpenCheckLog(chi.URLParam(r, "name"))
	if err != nil {
		return notFound(err, c.run, "check log %q", chi.URLParam(r, "name"))
	}
	return sendOpenFile(w, r, file)
}

func sendOpenFile(w http.ResponseWriter, r *http.Request, file fs.File) error {
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	return sendFile(w, r, info.Name(), info.Size(), file)
}

// sendFile sends the first size bytes of a file that may be growing.
func sendFile(w http.ResponseWriter, r *http.Request, name string, size int64, content io.Reader) error {
	data := bufio.NewReader(io.LimitReader(content, size))
	if r.URL.Query().Get("view") == "text" {
		return sendText(w, size, data)
	}
	start, _ := data.Peek(512)
	kind, disposition := http.DetectContentType(start), "inline"
	if runtree.ImageExtension(start) == "" {
		kind, disposition = "application/octet-stream", "attachment"
	}
	name = unsafeInName().ReplaceAllString(path.Base(name), "_")
	w.Header().Set("Content-Type", kind)
	w.Header().Set("Content-Disposition", fmt.Sprintf("%s; filename=%q", disposition, cmp.Or(name[max(len(name)-100, 0):], "file")))
	w.Header().Set("Content-Length", strconv.FormatInt(size, 10))
	w.Header().Set("Content-Security-Policy", "default-src 'none'; sandbox")
	_, _ = io.Copy(w, data) // The length tells a client of a copy that was cut short.
	return nil
}

func sendText(w http.ResponseWriter, size int64, data io.Reader) error {
	text := clip.Buffer{Head: maxShownText / 2, Tail: maxShownText / 2}
	if _, err := io.Copy(&text, data); err != nil {
		return err
	}
	return reply(w, textJSON{Text: text.String(), Size: size, Cut: size > maxShownText})
}

func (s *server) servePage(w http.ResponseWriter, r *http.Request) error {
	name := cmp.Or(strings.TrimPrefix(r.URL.Path, "/"), "index.html")
	data, err := fs.ReadFile(s.Page, name)
	if err != nil {
		return problemf(http.StatusNotFound, "there is nothing at this path; the page is at /")
	}
	if strings.HasPrefix(name, "assets/") {
		// An asset's name holds the hash of its content.
		w.Header().Set("Cache-Control", "max-age=31536000, immutable")
	}
	http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(data))
	return nil
}
