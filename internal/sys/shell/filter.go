package shell

import (
	"bytes"
	"errors"
	"io"
)

// longestHeld bounds what is kept back while the end of a line is awaited.
const longestHeld = 256 << 10

// lineFilter converts a stream line by line, in bounded memory.
type lineFilter struct {
	next    io.WriteCloser
	convert func(line []byte) []byte
	// ready says how much of an unfinished line can be converted now. It leaves at most longestHeld bytes.
	ready func(unfinished []byte) int
	held  []byte
}

func (f *lineFilter) Write(data []byte) (int, error) {
	f.held = append(f.held, data...)
	lines := bytes.LastIndexByte(f.held, '\n') + 1
	return len(data), f.flush(lines + f.ready(f.held[lines:]))
}

func (f *lineFilter) Close() error { return errors.Join(f.flush(len(f.held)), f.next.Close()) }

func (f *lineFilter) flush(size int) error {
	if size == 0 {
		return nil
	}
	var text []byte
	for line := range bytes.Lines(f.held[:size]) {
		text = append(text, f.convert(line)...)
	}
	f.held = append(f.held[:0], f.held[size:]...)
	_, err := f.next.Write(text)
	return err
}
