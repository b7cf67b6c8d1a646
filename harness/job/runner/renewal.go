package runner

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/vigil/vigil/adapters"
	"github.com/vigil/vigil/internal/sys/nofollow"
	"github.com/vigil/vigil/internal/sys/paths"
)

const (
	// renewalMargin is how long before a token expires a CLI may renew it.
	renewalMargin = 5 * time.Minute
	// longestTurn ends the turn of a CLI that does not renew after all.
	longestTurn = 30 * time.Second
	// renewalGrace is how long a CLI that is to be ended may take to finish renewing. Its old token may be spent already.
	renewalGrace = 5 * time.Second
)

// renewal is an episode's turn to renew a login that is due. Meanwhile no other episode that
// needs the login starts, or both would present a refresh token that works once. It may be nil.
type renewal struct {
	// over is closed when the login has been renewed, or the turn has ended.
	over <-chan struct{}
	stop context.CancelFunc
}

// awaitTurnToRenew is nil if there is nothing to renew, or no longer. It gives up when the job is stopped.
func awaitTurnToRenew(job Job) *renewal {
	renewer, renews := job.Adapter.(adapters.Renewer)
	due := func() bool {
		login, _ := os.ReadFile(job.Launch.Login) // One that is gone has no expiry.
		expiry := renewer.Expiry(login, job.Launch.LoginEntry)
		return !expiry.IsZero() && time.Until(expiry) < renewalMargin
	}
	if !renews || job.LockDir == "" || !due() {
		return nil
	}
	dir, err := nofollow.OpenRoot(job.LockDir)
	if err != nil {
		return nil // The episode that loses the race is tried again.
	}
	defer dir.Close()
	name := fmt.Sprintf("login-%.16s.lock", digest([]byte(paths.Resolved(job.Launch.Login))))
	for due() && !closed(job.Stop) && !closed(job.Abort) {
		lock, err := dir.TryLock(name)
		if err == nil {
			return takeTurn(lock, due)
		} else if !errors.Is(err, nofollow.ErrLocked) {
			break
		}
		time.Sleep(loginPoll)
	}
	return nil
}

func takeTurn(lock *nofollow.Lock, due func() bool) *renewal {
	ctx, stop := context.WithTimeout(context.Background(), longestTurn)
	over := make(chan struct{})
	go func() {
		defer close(over)
		for ctx.Err() == nil && due() {
			time.Sleep(loginPoll)
		}
		_ = lock.Release() // It ends with the process.
	}()
	return &renewal{over: over, stop: stop}
}

// letFinish comes before the CLI is ended.
func (r *renewal) letFinish(exited <-chan struct{}) {
	if r != nil {
		select {
		case <-r.over:
		case <-exited:
		case <-time.After(renewalGrace):
		}
	}
}

func (r *renewal) end() {
	if r != nil {
		r.stop()
		<-r.over
	}
}
