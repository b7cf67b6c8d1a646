package nofollow

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"sync"
	"time"
)

// ErrLocked is wrapped by the error of a TryLock that found the lock taken.
var ErrLocked = errors.New("already locked")

// A lock is taken in write mode and lowered to read mode once its holder has written a note. Both modes keep out
// other takers, and an observer can tell from the mode alone whether the file's note is the present holder's.
type lockState int

const (
	lockFree lockState = iota
	lockTaken
	lockNoted
)

const (
	// A note is stored as checksum, length and text. It fits one disk block, so a rewrite needs no new space.
	noteRecord = 1024
	noteHeader = 8
	maxNote    = noteRecord - noteHeader

	longestLockPoll = 100 * time.Millisecond
)

// heldLocks keeps each lock's file reachable; otherwise the garbage collector would close it and so release the lock.
var heldLocks sync.Map

// Lock is an exclusive lock on a file. It lasts until Release or the death of the process, and children do not
// inherit it.
type Lock struct {
	mu   sync.Mutex
	file *os.File
}

// TryLock takes the lock, creating its file if needed, or fails with ErrLocked. Two calls in one process conflict
// just as two processes do.
func (d *Dir) TryLock(name string) (lock *Lock, err error) {
	err = d.inParent("lock", name, func(parent *os.File, base string) error {
		file, err := openFileAt(parent, base, os.O_RDWR|os.O_CREATE)
		if err != nil {
			return err
		}
		if err := setLock(file, lockTaken); err != nil {
			file.Close()
			return err
		}
		lock = &Lock{file: file}
		heldLocks.Store(lock, nil)
		return nil
	})
	return lock, err
}

// Lock waits until it has the lock or ctx ends.
func (d *Dir) Lock(ctx context.Context, name string) (*Lock, error) {
	for delay := time.Millisecond; ; delay = min(2*delay, longestLockPoll) {
		lock, err := d.TryLock(name)
		if !errors.Is(err, ErrLocked) {
			return lock, err
		}
		select {
		case <-ctx.Done():
			return nil, d.fail("lock", name, ctx.Err())
		case <-time.After(delay):
		}
	}
}

// Note sets the text, of at most 1016 bytes, that Holder returns for as long as this lock is held.
func (l *Lock) Note(data []byte) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(data) > maxNote {
		return l.fail("note", fmt.Errorf("%d bytes is over the limit of %d", len(data), maxNote))
	}
	record := make([]byte, noteRecord)
	binary.BigEndian.PutUint32(record[4:], uint32(len(data)))
	copy(record[noteHeader:], data)
	binary.BigEndian.PutUint32(record, crc32.ChecksumIEEE(record[4:]))
	if _, err := l.file.WriteAt(record, 0); err != nil {
		return err
	}
	return l.fail("note", setLock(l.file, lockNoted))
}

// Release gives the lock up. Further calls do nothing.
func (l *Lock) Release() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if _, held := heldLocks.LoadAndDelete(l); !held {
		return nil
	}
	// Closing is not enough: a child between fork and exec shares the descriptor and would keep the lock alive.
	return errors.Join(l.fail("unlock", setLock(l.file, lockFree)), l.file.Close())
}

func (l *Lock) fail(op string, err error) error {
	if err == nil {
		return nil
	}
	return &fs.PathError{Op: op, Path: l.file.Name(), Err: err}
}

// Holder reports whether the lock is held, and the holder's note if it has written one. It only observes, so it
// never makes a TryLock fail. A missing file is not held.
func (d *Dir) Holder(name string) (held bool, note []byte, err error) {
	file, err := d.Open(name)
	if err != nil {
		return false, nil, unlessMissing(err)
	}
	defer file.Close()
	record := make([]byte, noteRecord)
	for attempt := range raceAttempts {
		state, err := getLock(file)
		if err != nil || state != lockNoted {
			return state == lockTaken, nil, d.fail("inspect lock", name, err)
		}
		if _, err := file.ReadAt(record, 0); err != nil && !errors.Is(err, io.EOF) {
			return true, nil, err
		}
		size := binary.BigEndian.Uint32(record[4:])
		if size <= maxNote && binary.BigEndian.Uint32(record) == crc32.ChecksumIEEE(record[4:]) {
			return true, record[noteHeader : noteHeader+size], nil
		}
		time.Sleep(time.Duration(attempt) * time.Millisecond) // The read overlapped a rewrite.
	}
	return true, nil, nil
}
