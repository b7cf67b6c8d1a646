package nofollow

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
)

const (
	fileMode = 0o600
	dirMode  = 0o700
	// raceAttempts bounds the retries of a step that another process can undo.
	raceAttempts = 8
)

// Open opens a regular file for reading.
func (d *Dir) Open(name string) (file *os.File, err error) {
	err = d.inParent("open", name, func(parent *os.File, base string) error {
		file, err = openFileAt(parent, base, os.O_RDONLY)
		return err
	})
	return file, err
}

// OpenAppend opens a regular file for reading and appending, and durably creates it if it is missing.
func (d *Dir) OpenAppend(name string) (file *os.File, err error) {
	err = d.inParent("open", name, func(parent *os.File, base string) error {
		file, err = openFileAt(parent, base, os.O_RDWR|os.O_APPEND|os.O_CREATE)
		if err != nil {
			return err
		}
		// Synced even if the file was there: whoever made it may have been killed before their own sync.
		if err := SyncDir(parent); err != nil {
			file.Close()
			file = nil
			return err
		}
		return nil
	})
	return file, err
}

// Create makes a fresh empty file. Any non-directory at name is unlinked, never truncated.
func (d *Dir) Create(name string) (file *os.File, err error) {
	err = d.inParent("create", name, func(parent *os.File, base string) error {
		for range raceAttempts {
			if err := unlessMissing(unlinkAt(parent, base)); err != nil {
				return err
			}
			file, err = openFileAt(parent, base, os.O_RDWR|os.O_CREATE|os.O_EXCL)
			if !errors.Is(err, fs.ErrExist) {
				break
			}
		}
		return err
	})
	return file, err
}

// ReadFile returns a regular file's content, or an error if it is longer than limit bytes.
func (d *Dir) ReadFile(name string, limit int64) ([]byte, error) {
	file, err := d.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	// Most files are small, and this has room to read one in a single call.
	data := bytes.NewBuffer(make([]byte, 0, 3*bytes.MinRead))
	if _, err := data.ReadFrom(io.LimitReader(file, min(limit, math.MaxInt64-1)+1)); err != nil {
		return nil, d.fail("read", name, err)
	}
	if int64(data.Len()) > limit {
		return nil, d.fail("read", name, fmt.Errorf("larger than the limit of %d bytes", limit))
	}
	return data.Bytes(), nil
}

// WriteFile replaces a file atomically and durably. A link at name is evicted, not written through.
// While it runs, the directory holds a temporary file whose name starts with ".".
func (d *Dir) WriteFile(name string, data []byte) error {
	return d.inParent("write", name, func(parent *os.File, base string) error {
		if err := replace(parent, base, data, (*os.File).Sync); err != nil {
			return err
		}
		return SyncDir(parent)
	})
}

// WriteCache is WriteFile without the syncs: after a power loss the file may be old, empty or missing.
func (d *Dir) WriteCache(name string, data []byte) error {
	return d.inParent("write", name, func(parent *os.File, base string) error {
		return replace(parent, base, data, noSync)
	})
}

func replace(parent *os.File, name string, data []byte, flush func(*os.File) error) error {
	temp := ".tmp-" + rand.Text()
	file, err := openFileAt(parent, temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL)
	if err == nil {
		if _, err = file.Write(data); err == nil {
			err = flush(file)
		}
		if closeErr := file.Close(); err == nil {
			err = closeErr
		}
	}
	if err == nil {
		err = renameAt(parent, temp, name)
	}
	if err != nil {
		_ = unlinkAt(parent, temp) // The first error is the one that explains the failure.
	}
	return err
}
