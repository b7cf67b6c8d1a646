//go:build unix

package e2e

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
)

// props are small programs that the test binary plays. They return only to fail.
var props = map[string]func(args []string) error{"_alone": runAlone, "_idle": idle, "_listen": listen, "_ask": ask, "_serve": serveText, "_get": get}

const overlapFile = "overlap"

// runAlone takes DIR and an argv, and becomes that program with a lock on DIR that
// every descendant inherits. So it sees any survivor of an earlier call.
func runAlone(args []string) error {
	dir, argv := args[0], args[1:]
	if argv[len(argv)-1] == "--version" {
		return nil
	}
	lock, err := syscall.Open(dir, syscall.O_RDONLY, 0)
	if err != nil {
		return err
	}
	if err := syscall.Flock(lock, syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
		return errors.Join(err, os.WriteFile(filepath.Join(dir, overlapFile), nil, 0o600))
	}
	program, err := exec.LookPath(argv[0])
	if err != nil {
		return err
	}
	return syscall.Exec(program, argv, os.Environ())
}

// idle echoes its input, which shows that it is still well.
func idle([]string) error {
	_, err := io.Copy(os.Stdout, os.Stdin)
	return err
}

// listen takes a socket and a text, and tells each caller its pid and the text. The word "crash" ends it.
func listen(args []string) error {
	_ = os.Remove(args[0])
	listener, err := net.Listen("unix", args[0])
	for err == nil {
		var conn net.Conn
		if conn, err = listener.Accept(); err == nil {
			var word string
			if _, _ = fmt.Fscanln(conn, &word); word == "crash" {
				return errors.New("told to crash")
			}
			fmt.Fprintln(conn, os.Getpid(), args[1])
			_ = conn.Close()
		}
	}
	return err
}

// ask takes listen's socket and a word, and prints the answer.
func ask(args []string) error {
	answer, err := call(args[0], args[1])
	if err == nil {
		fmt.Print(answer)
		os.Exit(0)
	}
	return err
}

func call(socket, word string) (string, error) {
	conn, err := net.Dial("unix", socket)
	if err != nil {
		return "", err
	}
	defer conn.Close()
	fmt.Fprintln(conn, word)
	answer, err := io.ReadAll(conn)
	return string(answer), err
}

// serveText takes an address and a text, and answers every HTTP request with that.
func serveText(args []string) error {
	return http.ListenAndServe(args[0], http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, args[1]) }))
}

// get prints what is at a URL.
func get(args []string) error {
	reply, err := http.Get(args[0])
	if err != nil {
		return err
	}
	body, err := io.ReadAll(reply.Body)
	if fmt.Print(string(body)); errors.Join(err, reply.Body.Close()) == nil && reply.StatusCode == http.StatusOK {
		os.Exit(0)
	}
	return cmp.Or(err, errors.New(reply.Status))
}
