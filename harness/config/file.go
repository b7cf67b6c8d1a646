package config

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"syscall"

	"github.com/vigil/vigil/internal/text/textfile"
)

const maxFileBytes = 1 << 20

// readFile returns a config file's text. The user may name a pipe; a project
// may not make vigil wait on one, nor link to a file from elsewhere.
func readFile(path string, untrusted bool) (string, error) {
	flags := os.O_RDONLY
	if untrusted {
		info, err := os.Lstat(path)
		if err != nil {
			return "", err
		}
		if !info.Mode().IsRegular() {
			return "", errors.New("is not a regular file; replace it with one, or remove it")
		}
		flags |= syscall.O_NONBLOCK
	}
	file, err := os.OpenFile(path, flags, 0)
	if err != nil {
		return "", err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxFileBytes+1))
	if err != nil {
		return "", err
	}
	if len(data) > maxFileBytes {
		return "", errors.New("is larger than 1 MB; move long commands into scripts")
	}
	return textfile.Decode(data)
}

func isAbsent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

func fileError(path string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return oneLineError("%s: cannot read this config file (%v); check its path and permissions", path, pathErr.Err)
	}
	return oneLineError("%s: %v", path, err)
}
