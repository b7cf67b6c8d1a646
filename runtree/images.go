package runtree

import (
	"errors"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"

	"github.com/vigil/vigil/internal/text/match"
)

// ScreenshotName is the screenshot's name among an executor's images, and in the temporary directory.
const ScreenshotName = "screen.png"

const maxScreenshot = 32 << 20

var imageName = match.Regexp(`^(\d+|screen)\.[a-z]+$`)

// KeepImage stores one of episode n's images.
func (r *Run) KeepImage(n int, name string, data []byte) error {
	file, err := r.create(episodeDir(n)+"/images", name)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return errors.Join(err, file.Sync(), file.Close())
}

// OpenImage opens a file that KeepImage made.
func (r *Run) OpenImage(n int, name string) (*os.File, error) {
	if !imageName().MatchString(name) {
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
	}
	return r.dir.Open(episodeDir(n) + "/images/" + name)
}

// TempScreenshot reads what a capture left in the temporary directory.
func (r *Run) TempScreenshot() ([]byte, error) {
	return r.home.dir.ReadFile(r.workName("tmp/"+ScreenshotName), maxScreenshot)
}

// ShareScreenshot is Share for episode n's screenshot.
func (r *Run) ShareScreenshot(n int) (string, error) {
	data, err := r.dir.ReadFile(episodeDir(n)+"/images/"+ScreenshotName, maxScreenshot)
	if err != nil {
		return "", err
	}
	return r.Share(ScreenshotName, data)
}

// Share writes a file to a directory in the temporary one, where an agent can read it, and returns its path.
func (r *Run) Share(name string, data []byte) (string, error) {
	const shown = "tmp/shown"
	dir, err := r.makeWork(shown)
	if err != nil {
		return "", err
	}
	return filepath.Join(dir, name), r.home.dir.WriteCache(r.workName(shown+"/"+name), data)
}

var imageExtensions = map[string]string{"image/png": ".png", "image/jpeg": ".jpg", "image/gif": ".gif", "image/webp": ".webp"}

// ImageExtension is the ending for a file of this content, or "" if it is no raster
// image, whatever it is said to be. No format that can hold a script passes.
func ImageExtension(data []byte) string { return imageExtensions[http.DetectContentType(data)] }
