package relay

import (
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"io"
	"net"
	"os"
	"strings"
	"time"
)

// keyTimeout keeps a stranger from holding one of the few places for callers.
const keyTimeout = 5 * time.Second

// listen uses a loopback port, because a socket's path is limited to 108 bytes and
// Windows has no way to shorten one. The file at path holds the address and a key,
// so that only those who can read it get an answer.
func listen(path string) (net.Listener, error) {
	listener, err := net.Listen("tcp4", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	key := rand.Text()
	if err := os.WriteFile(path, []byte(listener.Addr().String()+" "+key), 0o600); err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	return keyedListener{listener, key}, nil
}

type keyedListener struct {
	net.Listener
	key string
}

func (l keyedListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	return &keyedConn{conn, l.key}, err
}

// keyedConn can be read only if it begins with the key.
type keyedConn struct {
	net.Conn
	expectedKey string
}

func (c *keyedConn) Read(p []byte) (int, error) {
	if c.expectedKey != "" {
		given := make([]byte, len(c.expectedKey))
		_ = c.SetReadDeadline(time.Now().Add(keyTimeout))
		if _, err := io.ReadFull(c.Conn, given); err != nil || subtle.ConstantTimeCompare(given, []byte(c.expectedKey)) == 0 {
			return 0, os.ErrPermission
		}
		_ = c.SetReadDeadline(time.Time{})
		c.expectedKey = ""
	}
	return c.Conn.Read(p)
}

func dial(path string) (hookConn, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	address, key, _ := strings.Cut(string(text), " ")
	conn, err := net.Dial("tcp4", address)
	if err != nil {
		return nil, err
	}
	if _, err := io.WriteString(conn, key); err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return conn.(*net.TCPConn), nil
}
