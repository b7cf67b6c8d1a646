package proc

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"reflect"
	"sync"
	"time"
)

// largestPipe is the most that an unprivileged process can make a pipe hold.
const largestPipe = 1 << 20

// pipes carries a tree's input and output. Unlike those of os/exec, they do not
// depend on every holder of the other end closing it.
type pipes struct {
	ours, childEnds []*os.File
	outputs         []*output
	// endInput is set if there is any input.
	endInput func()
	busy     sync.WaitGroup
}

func (p *pipes) connect(cmd *exec.Cmd, spec Spec) (err error) {
	if spec.Stdin != "" || spec.HoldStdin {
		if cmd.Stdin, err = p.feed(spec.Stdin, spec.HoldStdin); err != nil {
			return err
		}
	}
	if spec.Stdout != nil {
		if cmd.Stdout, err = p.collect(spec.Stdout); err != nil {
			return err
		}
	}
	switch {
	case spec.Stderr == nil:
	case reflect.ValueOf(spec.Stderr).Comparable() && spec.Stderr == spec.Stdout:
		cmd.Stderr = cmd.Stdout
	default:
		cmd.Stderr, err = p.collect(spec.Stderr)
	}
	return err
}

func (p *pipes) feed(text string, hold bool) (*os.File, error) {
	w, r, err := newPipe(true)
	if err != nil {
		return nil, err
	}
	p.endInput = func() { w.Close() }
	p.ours, p.childEnds = append(p.ours, w), append(p.childEnds, r)
	p.busy.Go(func() {
		_, _ = w.WriteString(text) // a child is free not to read its input
		if !hold {
			w.Close()
		}
	})
	return r, nil
}

func (p *pipes) collect(to io.Writer) (*os.File, error) {
	r, w, err := newPipe(false)
	if err != nil {
		return nil, err
	}
	out := &output{from: r, to: to}
	p.ours, p.childEnds, p.outputs = append(p.ours, r), append(p.childEnds, w), append(p.outputs, out)
	p.busy.Go(out.pump)
	return w, nil
}

func (p *pipes) closeChildEnds() {
	for _, f := range p.childEnds {
		f.Close()
	}
}

// finish delivers what the pipes hold, closes them and reports the writers' errors.
func (p *pipes) finish() error {
	for _, f := range p.ours {
		_ = f.SetDeadline(time.Now()) // fails only for the input, once that is closed
	}
	p.busy.Wait()
	for _, f := range p.ours {
		f.Close()
	}
	var err error
	for _, out := range p.outputs {
		err = errors.Join(err, out.err)
	}
	return err
}

type output struct {
	from *os.File
	to   io.Writer
	err  error
}

func (o *output) pump() {
	buf := make([]byte, 64<<10)
	for {
		n, err := o.from.Read(buf)
		o.deliver(buf[:n])
		if err != nil {
			break
		}
	}
	// Bounded, because a process outside the tree may hold the pipe and write on.
	for total := 0; total < largestPipe; {
		n := readReady(o.from, buf)
		if n == 0 {
			return
		}
		o.deliver(buf[:n])
		total += n
	}
}

// deliver discards output after an error, so that the child is never blocked.
func (o *output) deliver(data []byte) {
	if o.err == nil && len(data) > 0 {
		_, o.err = o.to.Write(data)
	}
}
