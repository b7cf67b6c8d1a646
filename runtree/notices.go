package runtree

import (
	"context"
	"strconv"
)

func notifyLock(target int) string { return "notify-" + strconv.Itoa(target+1) + ".lock" }

// LockNotices waits until this process is the one that sends the run's notifications to a target.
func (r *Run) LockNotices(ctx context.Context, target int) (*Lock, error) {
	return withHolder(r.dir.Lock(ctx, notifyLock(target)))
}

// Notifiers has the process that sends the run's notifications, for each target that has one.
func (r *Run) Notifiers() (holders []Holder) {
	for target := range r.spec.Settings.Notify.Targets {
		if holder, err := r.holder(notifyLock(target)); err == nil && holder.Held {
			holders = append(holders, holder)
		}
	}
	return holders
}

func notifiedFile(target int) string { return "notified-" + strconv.Itoa(target+1) }

// Notified is the last record that was sent to a target, or 0.
func (r *Run) Notified(target int) (seq int64) {
	_ = readJSON(r.dir, notifiedFile(target), &seq) // At worst, the latest notice is sent again.
	return seq
}

// SetNotified is for the holder of LockNotices.
func (r *Run) SetNotified(target int, seq int64) error {
	return r.dir.WriteFile(notifiedFile(target), strconv.AppendInt(nil, seq, 10))
}
