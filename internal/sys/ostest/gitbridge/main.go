// Gitbridge lends the host's git to tests under Wine, for scripts/wine.sh. Built
// for Windows it is git.exe. Built for Linux it runs a command, and meanwhile
// does the work of every git.exe, so it belongs in a private network namespace.
package main

import (
	"encoding/gob"
	"fmt"
	"io"
	"net"
	"os"
	"runtime"
	"sync"
)

const address = "127.0.0.1:9418"

// request is followed on its connection by git's input.
type request struct {
	Args, Env []string
	Dir       string
}

// reply is some output, or the exit code.
type reply struct {
	Stdout, Stderr []byte
	Done           bool
	Code           int
}

func main() {
	run := serveDuring
	if runtime.GOOS == "windows" {
		run = askHost
	}
	code, err := run(os.Args[1:])
	if err != nil {
		fmt.Fprintln(os.Stderr, "gitbridge:", err)
		code = 128
	}
	os.Exit(code)
}

func askHost(args []string) (int, error) {
	dir, err := os.Getwd()
	if err != nil {
		return 0, err
	}
	conn, err := net.Dial("tcp", address)
	if err != nil {
		return 0, err
	}
	defer conn.Close()
	if err := gob.NewEncoder(conn).Encode(request{Args: args, Env: os.Environ(), Dir: dir}); err != nil {
		return 0, err
	}
	go func() {
		_, _ = io.Copy(conn, io.MultiReader(os.Stdin)) // Hidden, as Wine cannot send a pipe as a file.
		_ = conn.(*net.TCPConn).CloseWrite()
	}()
	for replies := gob.NewDecoder(conn); ; {
		var r reply
		if err := replies.Decode(&r); err != nil || r.Done {
			return r.Code, err
		}
		if len(r.Stdout) > 0 {
			_, _ = os.Stdout.Write(r.Stdout)
		}
		if len(r.Stderr) > 0 {
			_, _ = os.Stderr.Write(r.Stderr)
		}
	}
}

type replier struct {
	mu sync.Mutex
	to *gob.Encoder
}

func (r *replier) send(message reply) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.to.Encode(message)
}

type sender func(data []byte) error

func (s sender) Write(data []byte) (int, error) { return len(data), s(data) }
