package main

import (
	"bufio"
	"bytes"
	"encoding/gob"
	"io"
	"net"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
)

func serveDuring(argv []string) (int, error) {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return 0, err
	}
	defer listener.Close()
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go serve(conn)
		}
	}()
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		return 0, err
	}
	return cmd.ProcessState.ExitCode(), nil
}

var (
	driveC = os.Getenv("WINEPREFIX") + "/drive_c"
	// onDriveC matches a word that is a path, or that gives one to a flag or a variable.
	onDriveC = regexp.MustCompile(`^([^=]*=)?[Cc]:([\\/].*)$`)
)

func forHost(word string) string {
	if match := onDriveC.FindStringSubmatch(word); match != nil {
		return match[1] + driveC + strings.ReplaceAll(match[2], `\`, "/")
	}
	if name, value, _ := strings.Cut(word, "="); value == "NUL" {
		return name + "=" + os.DevNull
	}
	return word
}

func serve(conn net.Conn) {
	defer conn.Close()
	input := bufio.NewReader(conn)
	var c request
	if gob.NewDecoder(input).Decode(&c) != nil {
		return
	}
	for _, words := range [][]string{c.Args, c.Env} {
		for i, word := range words {
			words[i] = forHost(word)
		}
	}
	out := &replier{to: gob.NewEncoder(conn)}
	git := exec.Command("git", c.Args...)
	git.Dir, git.Env = forHost(c.Dir), slices.Concat(c.Env, []string{"PATH=" + os.Getenv("PATH")})
	git.Stderr = sender(func(data []byte) error { return out.send(reply{Stderr: data}) })
	git.Stdout = sender(func(data []byte) error {
		if slices.Contains(c.Args, "rev-parse") {
			data = bytes.ReplaceAll(data, []byte(driveC), []byte("C:"))
		}
		return out.send(reply{Stdout: data})
	})
	stdin, err := git.StdinPipe()
	if err != nil {
		return
	}
	drained := make(chan struct{})
	go func() {
		defer close(drained)
		_, _ = io.Copy(stdin, input)
		stdin.Close()
		_, _ = io.Copy(io.Discard, input) // Closing with input unread would discard the replies.
	}()
	if err := git.Run(); git.ProcessState == nil {
		_ = out.send(reply{Stderr: []byte(err.Error())})
	}
	_ = out.send(reply{Done: true, Code: git.ProcessState.ExitCode()})
	<-drained
}
