package runner

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"syscall"
	"time"
)

const logPoll = 25 * time.Millisecond

// logFollower reads the first regular file to match a glob, as it grows.
type logFollower struct {
	root    *os.Root
	pattern string
	file    *os.File
	offset  int64
	buf     []byte
}

// followLog delivers a log under temp until finish is called, which first
// delivers the rest. The glob is absolute, or relative to temp.
func followLog(temp, glob string, deliver func([]byte), fail func(error)) (finish func(), err error) {
	pattern := glob
	if filepath.IsAbs(glob) {
		pattern, _ = under(temp, glob)
	}
	if _, err := path.Match(filepath.ToSlash(pattern), ""); err != nil || !filepath.IsLocal(pattern) {
		return nil, fmt.Errorf("the agent's log %q is not a glob under %s", glob, temp)
	}
	root, err := openOwnDirectory(temp)
	if err != nil {
		return nil, err
	}
	f := &logFollower{root: root, pattern: filepath.ToSlash(filepath.Clean(pattern)), buf: make([]byte, chunkSize)}
	stop, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		if err := f.follow(deliver, stop); err != nil {
			fail(fmt.Errorf("read the agent's log: %w", err))
		}
	}()
	return func() {
		close(stop)
		<-stopped
		if f.file != nil {
			f.file.Close()
		}
		root.Close()
	}, nil
}

func (f *logFollower) follow(deliver func([]byte), stop <-chan struct{}) error {
	ticker := time.NewTicker(logPoll)
	defer ticker.Stop()
	for {
		select {
		case <-stop:
			return f.catchUp(deliver)
		case <-ticker.C:
			if err := f.catchUp(deliver); err != nil {
				return err
			}
		}
	}
}

func (f *logFollower) catchUp(deliver func([]byte)) error {
	if f.file == nil {
		f.file = f.find()
		if f.file == nil {
			return nil
		}
	}
	info, err := f.file.Stat()
	if err != nil {
		return err
	}
	n, err := io.CopyBuffer(writerFunc(deliver), io.LimitReader(f.file, info.Size()-f.offset), f.buf)
	f.offset += n
	return err
}

func (f *logFollower) find() *os.File {
	names, _ := fs.Glob(neverBlocking{f.root}, f.pattern) // the pattern has been checked
	for _, name := range names {
		file, err := openWithoutBlocking(f.root, name)
		if err != nil {
			continue
		}
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			return file
		}
		file.Close()
	}
	return nil
}

// neverBlocking is a directory in which a planted FIFO cannot hang a search.
type neverBlocking struct{ root *os.Root }

func (d neverBlocking) Open(name string) (fs.File, error) {
	file, err := openWithoutBlocking(d.root, name)
	if err != nil {
		return nil, err
	}
	return file, nil
}

func openWithoutBlocking(root *os.Root, name string) (*os.File, error) {
	return root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
}
