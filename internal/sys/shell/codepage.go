package shell

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"unicode/utf8"
)

// recoder turns the lines that are not UTF-8 into it. cmd writes in the console's
// code page, and many of the programs that it starts write UTF-8 all the same.
// Changing the code page instead would change it for the user's terminal too.
type recoder struct {
	next   io.WriteCloser
	decode func([]byte) []byte
	held   []byte
}

func (r *recoder) Write(data []byte) (int, error) {
	r.held = append(r.held, data...)
	// An unfinished line is kept back only from its first byte beyond ASCII.
	ready := bytes.LastIndexByte(r.held, '\n') + 1
	switch ascii := slices.IndexFunc(r.held[ready:], func(b byte) bool { return b >= utf8.RuneSelf }); {
	case ascii < 0:
		ready = len(r.held)
	case len(r.held)-ready <= longestHeld:
		ready += ascii
	default:
		for ready = len(r.held) - 1; len(r.held)-ready < utf8.UTFMax && !utf8.RuneStart(r.held[ready]); {
			ready--
		}
	}
	return len(data), r.pass(ready)
}

func (r *recoder) Close() error { return errors.Join(r.pass(len(r.held)), r.next.Close()) }

func (r *recoder) pass(size int) error {
	if size == 0 {
		return nil
	}
	var text []byte
	for line := range bytes.Lines(r.held[:size]) {
		if !utf8.Valid(line) {
			line = r.decode(line)
		}
		text = append(text, line...)
	}
	r.held = append(r.held[:0], r.held[size:]...)
	_, err := r.next.Write(text)
	return err
}
