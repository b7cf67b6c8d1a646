package nofollow

import (
	"errors"
	"os"

	"golang.org/x/sys/windows"
)

// Windows cannot ask about a lock without taking it. So takers compete for one
// byte that observers never touch, and the winner shows its state on two others,
// for which it waits out an observer's instant. All lie far beyond the note,
// because locked bytes cannot be read.
const (
	contestedByte = 1<<30 + 2*iota
	heldByte
	notedByte
)

func lockByte(h windows.Handle, offset, flags uint32) error {
	err := windows.LockFileEx(h, flags, 0, 1, 0, &windows.Overlapped{Offset: offset})
	if errors.Is(err, windows.ERROR_LOCK_VIOLATION) {
		return ErrLocked
	}
	return err
}

func unlockByte(h windows.Handle, offset uint32) error {
	err := windows.UnlockFileEx(h, 0, 1, 0, &windows.Overlapped{Offset: offset})
	if errors.Is(err, windows.ERROR_NOT_LOCKED) || errors.Is(err, windows.ERROR_LOCK_VIOLATION) { // The second is Wine's word for it.
		return nil
	}
	return err
}

func setLock(file *os.File, state lockState) error {
	return WithHandle(file, func(h windows.Handle) error {
		switch state {
		case lockTaken:
			if err := lockByte(h, contestedByte, windows.LOCKFILE_EXCLUSIVE_LOCK|windows.LOCKFILE_FAIL_IMMEDIATELY); err != nil {
				return err
			}
			return lockByte(h, heldByte, windows.LOCKFILE_EXCLUSIVE_LOCK)
		case lockNoted:
			// For a second note, the holder would wait for itself.
			if err := unlockByte(h, notedByte); err != nil {
				return err
			}
			return lockByte(h, notedByte, windows.LOCKFILE_EXCLUSIVE_LOCK)
		}
		return errors.Join(unlockByte(h, notedByte), unlockByte(h, heldByte), unlockByte(h, contestedByte))
	})
}

func getLock(file *os.File) (state lockState, err error) {
	err = WithHandle(file, func(h windows.Handle) error {
		for _, offset := range []uint32{heldByte, notedByte} {
			if err := lockByte(h, offset, windows.LOCKFILE_FAIL_IMMEDIATELY); err == nil {
				return unlockByte(h, offset)
			} else if !errors.Is(err, ErrLocked) {
				return err
			}
			state++
		}
		return nil
	})
	return state, err
}
