package proc

import (
	"io"
	"os"
	"time"
)

// keepPause is how often Keep looks for what a command that has returned left running.
const keepPause = 250 * time.Millisecond

// Keep is the whole life of a Resident tree's root, which should have called
// Adopt. It runs a command and stays for as long as any of the command's
// processes does, so that one which daemonises still descends from the root.
// They are all ended if the command fails, or when input ends, as it does with
// the death of the process that started the root.
func Keep(command Spec, grace time.Duration, input io.Reader, output io.Writer) (Exit, error) {
	command.Env, command.Stdout, command.Stderr = os.Environ(), output, output
	tree, err := Start(command)
	if err != nil {
		return Exit{}, err
	}
	abandoned := make(chan struct{})
	go func() {
		_, _ = io.Copy(io.Discard, input)
		close(abandoned)
	}()
	select {
	case <-abandoned:
	case <-tree.Exited():
		if tree.root.exit.Code == 0 {
			tree.awaitEmpty(abandoned)
		}
	}
	return tree.End(grace, nil)
}

func (t *Tree) awaitEmpty(abandoned <-chan struct{}) {
	for wasEmpty := false; ; {
		found, complete, err := t.scan(nil)
		// A process in mid-fork or mid-exec can hide from one scan.
		empty := err == nil && complete && len(found.living()) == 0
		if empty && wasEmpty {
			return
		}
		wasEmpty = empty
		select {
		case <-abandoned:
			return
		case <-time.After(keepPause):
		}
	}
}
