package proc

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
)

// LookPath finds a program in pathList, a value of PATH. Relative entries are
// skipped, as they would run whatever the workspace holds. An absolute program
// is only checked. On Windows, PATHEXT supplies a missing ending. The error wraps
// exec.ErrNotFound if a search finds nothing.
func LookPath(program, pathList string) (string, error) {
	if filepath.IsAbs(program) {
		path, err := programAt(program)
		if err != nil {
			return "", &exec.Error{Name: program, Err: err}
		}
		return path, nil
	}
	if program != filepath.Base(program) {
		return "", &exec.Error{Name: program, Err: errors.New("give a bare name or an absolute path")}
	}
	for _, dir := range filepath.SplitList(pathList) {
		if !filepath.IsAbs(dir) {
			continue
		}
		if path, err := programAt(filepath.Join(dir, program)); err == nil {
			return path, nil
		}
	}
	return "", &exec.Error{Name: program, Err: exec.ErrNotFound}
}

func programAt(path string) (string, error) {
	err := fs.ErrNotExist
	for _, name := range fileNames(path) {
		if err = checkProgram(name); err == nil {
			return name, nil
		}
	}
	return "", err
}

func checkProgram(path string) error {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return err
	case !info.Mode().IsRegular():
		return errors.New("not a file")
	case !mayExecute(path):
		return fs.ErrPermission
	}
	return nil
}
