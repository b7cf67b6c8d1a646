package dashboard

import (
	"bytes"
	"cmp"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/runtree"
)

// cursor is all that a client has been sent: records up to seq, and the steps
// up to an id of the episode that was then open. It means the same to any server.
type cursor struct{ seq, step int64 }

func (c cursor) String() string {
	if c.step == 0 {
		return strconv.FormatInt(c.seq, 10)
	}
	return strconv.FormatInt(c.seq, 10) + "-" + strconv.FormatInt(c.step, 10)
}

func parseCursor(id string, last int64) (cursor, error) {
	if id == "" {
		return cursor{seq: last}, nil
	}
	seqText, stepText, _ := strings.Cut(id, "-")
	seq, seqErr := strconv.ParseUint(seqText, 10, 62)
	step, stepErr := strconv.ParseUint(cmp.Or(stepText, "0"), 10, 62)
	if seqErr != nil || stepErr != nil || int64(seq) > last {
		return cursor{}, problemf(http.StatusBadRequest, "Last-Event-ID %q is no place in this run; get the run again, and stream from its seq", id)
	}
	return cursor{int64(seq), int64(step)}, nil
}

// follower sends one client one run.
type follower struct {
	*server
	id  string
	out *stream
	at  cursor
	// shown is the run as last sent.
	shown []byte
	// watched is the episode whose steps give hints.
	watched int
	unwatch func()
}

func (s *server) streamRun(w http.ResponseWriter, r *http.Request, c *runIndex) error {
	at, err := parseCursor(r.Header.Get("Last-Event-ID"), c.now().seq)
	if err != nil {
		return err
	}
	f := &follower{server: s, id: c.run.ID(), out: openStream(w), at: at, unwatch: func() {}}
	defer func() { f.unwatch() }()
	wake, leave := s.runs.Subscribe(f.id)
	defer leave()
	defer s.runs.Hints.WatchRun(f.id)()
	poll, heartbeat := time.NewTicker(s.runs.Poll), time.NewTicker(heartbeatEvery)
	defer poll.Stop()
	defer heartbeat.Stop()
	for {
		if err := f.catchUp(); err != nil {
			f.out.fail(err)
			return nil
		}
		if !f.out.flush() {
			return nil
		}
		select {
		case <-r.Context().Done():
			return nil
		case <-heartbeat.C:
			f.out.heartbeat()
		case <-poll.C:
		case <-wake:
		}
	}
}

func (f *follower) catchUp() error {
	c, err := f.cache.take(f.id)
	if err != nil {
		return err
	}
	defer f.cache.release(c)
	now := c.now()
	if now.seq < f.at.seq {
		return problemf(http.StatusConflict, "run %s has been replaced; open it again", f.id)
	}
	open := c.episodeAt(f.at.seq)
	err = c.reread(f.at.seq, now.seq, func(record state.Record, event eventJSON) error {
		f.sendSteps(c.run, open)
		if next := c.episodeAt(record.Seq); next != open {
			open, f.at.step = next, 0
		}
		f.at.seq = record.Seq
		f.out.event("record", f.at.String(), encode(event))
		return f.out.err
	})
	if err != nil {
		return err
	}
	if open != f.watched {
		f.unwatch()
		f.watched, f.unwatch = open, func() {}
		if open != 0 {
			f.unwatch = f.runs.Hints.WatchSteps(f.id, open)
		}
	}
	f.sendSteps(c.run, open)
	if !bytes.Equal(f.shown, now.json) {
		f.shown = now.json
		f.out.event("run", f.at.String(), now.json)
	}
	return nil
}

// sendSteps passes over steps that cannot be read: the records matter more.
func (f *follower) sendSteps(run *runtree.Run, episode int) {
	if episode == 0 {
		return
	}
	_ = readSteps(run, episode, f.at.step, func(step stepJSON) bool {
		f.at.step = step.ID
		f.out.event("step", f.at.String(), encode(step))
		return f.out.err == nil
	})
}
