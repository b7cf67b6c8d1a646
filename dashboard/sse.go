package dashboard

import (
	"fmt"
	"net/http"
	"time"
)

const heartbeatEvery = 15 * time.Second

// stream writes server-sent events. A client that stops reading is dropped, and carries on from its last id.
type stream struct {
	w         http.ResponseWriter
	control   *http.ResponseController
	unflushed bool
	err       error
}

func openStream(w http.ResponseWriter) *stream {
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("X-Accel-Buffering", "no")
	return &stream{w: w, control: http.NewResponseController(w), unflushed: true}
}

func (s *stream) write(format string, args ...any) {
	if s.err == nil {
		_ = s.control.SetWriteDeadline(time.Now().Add(writeTimeout))
		_, s.err = fmt.Fprintf(s.w, format, args...)
		s.unflushed = true
	}
}

func (s *stream) event(name, id string, data []byte) {
	if id != "" {
		id = "id: " + id + "\n"
	}
	s.write("event: %s\n%sdata: %s\n\n", name, id, data)
}

func (s *stream) heartbeat() { s.write(": alive\n\n") }

func (s *stream) fail(err error) { s.event("problem", "", problemOf(err).encode()) }

// flush reports whether the client is still there.
func (s *stream) flush() bool {
	if s.err == nil && s.unflushed {
		s.err, s.unflushed = s.control.Flush(), false
		_ = s.control.SetWriteDeadline(time.Time{})
	}
	return s.err == nil
}
