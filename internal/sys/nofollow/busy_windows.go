package nofollow

import (
	"errors"
	"time"

	"golang.org/x/sys/windows"
)

// busyTimeout outlasts a reader, an indexer or a virus scanner that has a file open.
const busyTimeout = 5 * time.Second

func inUse(err error) bool { return errors.Is(err, windows.ERROR_SHARING_VIOLATION) }

func retryWhile(isTemporary func(error) bool, step func() error) error {
	for began, pause := time.Now(), time.Millisecond; ; pause = min(pause+time.Millisecond, 20*time.Millisecond) {
		if err := step(); !isTemporary(err) || time.Since(began) > busyTimeout {
			return err
		}
		time.Sleep(pause)
	}
}

// Replacing runs a rename, again and again for a while if something that it moves or replaces is open.
func Replacing(rename func() error) error {
	return retryWhile(func(err error) bool { return inUse(err) || errors.Is(err, windows.ERROR_ACCESS_DENIED) }, rename)
}

// IsDiskFull reports whether err is for lack of space or quota.
func IsDiskFull(err error) bool {
	return errors.Is(err, windows.ERROR_DISK_FULL) || errors.Is(err, windows.ERROR_HANDLE_DISK_FULL) || errors.Is(err, windows.ERROR_DISK_QUOTA_EXCEEDED)
}
