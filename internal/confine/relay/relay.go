// Package relay carries a CLI's tool-call hook to the worker. The hook's end
// can only ask, and takes anything but a timely yes for a no.
package relay

import (
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"sync"
	"sync/atomic"
	"time"
)

// A message is one of these bytes, then text up to the end of the stream.
const (
	loadedTag = 'L'
	callTag   = 'C'
	allowTag  = 'A'
	denyTag   = 'D'
)

const (
	// maxPayload is the largest tool call that can be asked about.
	maxPayload = 16 << 20
	// maxConcurrent bounds the memory that a flood of callers can take.
	maxConcurrent = 16
)

// AliasPrefix starts the name of the link that the hook makes on macOS, if its socket's path is too long.
const AliasPrefix = "/tmp/vigil-"

// hookConn is the hook's end of a connection.
type hookConn interface {
	io.ReadWriteCloser
	CloseWrite() error
}

// Answer is the worker's decision. Text is the hook's output if the call is
// allowed, and otherwise the reason.
type Answer struct {
	Allow bool
	Text  string
}

// Server is the worker's end, for one episode.
type Server struct {
	listener net.Listener
	path     string
	loaded   atomic.Bool
	closed   chan struct{}
	serving  sync.WaitGroup
}

// Listen serves at a path that the agent cannot write. decide may be called
// concurrently, and must return once closed is.
func Listen(path string, decide func(payload []byte, closed <-chan struct{}) Answer) (*Server, error) {
	if err := os.Remove(path); err != nil && !errors.Is(err, os.ErrNotExist) {
		return nil, err
	}
	listener, err := listen(path)
	if err != nil {
		return nil, fmt.Errorf("listen for the tool-call hook: %w", err)
	}
	s := &Server{listener: listener, path: path, closed: make(chan struct{})}
	s.serving.Go(func() {
		slots := make(chan struct{}, maxConcurrent)
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			slots <- struct{}{}
			s.serving.Go(func() {
				s.serve(conn, decide)
				<-slots
			})
		}
	})
	return s, nil
}

// Loaded reports whether the CLI has shown that it loaded the hook.
func (s *Server) Loaded() bool { return s.loaded.Load() }

// Close denies whatever is still being asked.
func (s *Server) Close() {
	close(s.closed)
	_ = s.listener.Close()
	s.serving.Wait()
	_ = os.Remove(s.path)
}

func (s *Server) serve(conn net.Conn, decide func([]byte, <-chan struct{}) Answer) {
	served := make(chan struct{})
	defer close(served)
	go func() {
		select {
		case <-s.closed:
		case <-served:
		}
		_ = conn.Close()
	}()
	message, err := io.ReadAll(io.LimitReader(conn, maxPayload+2))
	answer := Answer{Text: "the tool call could not be read, or is over 16 MB"}
	switch {
	case err != nil || len(message) == 0 || len(message) > maxPayload+1:
	case message[0] == loadedTag:
		s.loaded.Store(true)
		answer = Answer{Allow: true}
	case message[0] == callTag:
		answer = decide(message[1:], s.closed)
	}
	tag := byte(denyTag)
	if answer.Allow {
		tag = allowTag
	}
	_, _ = conn.Write(append([]byte{tag}, answer.Text...))
}

// askWorker puts a tool call to the worker. With no payload it reports that the hook has loaded.
func askWorker(path string, payload io.Reader, timeout time.Duration) Answer {
	answers := make(chan Answer, 1)
	go func() {
		answer, err := exchange(path, payload)
		if err != nil {
			answer = Answer{Text: "vigil could not be asked about this call, so it is denied: " + err.Error()}
		}
		answers <- answer
	}()
	select {
	case answer := <-answers:
		return answer
	case <-time.After(timeout):
		return Answer{Text: "vigil gave no decision in time, so this call is denied"}
	}
}

func exchange(path string, payload io.Reader) (Answer, error) {
	conn, err := dial(path)
	if err != nil {
		return Answer{}, err
	}
	defer conn.Close()
	message := []byte{loadedTag}
	if payload != nil {
		call, err := io.ReadAll(io.LimitReader(payload, maxPayload+1))
		if err != nil {
			return Answer{}, err
		}
		message = append([]byte{callTag}, call...)
	}
	if _, err := conn.Write(message); err != nil {
		return Answer{}, err
	}
	if err := conn.CloseWrite(); err != nil {
		return Answer{}, err
	}
	reply, err := io.ReadAll(conn)
	if err != nil || len(reply) == 0 {
		return Answer{}, errors.Join(errors.New("the worker hung up"), err)
	}
	return Answer{Allow: reply[0] == allowTag, Text: string(reply[1:])}, nil
}
