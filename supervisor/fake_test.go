package supervisor

import (
	"context"
	"errors"
	"os"
	"syscall"
	"testing"
	"time"

	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/sys/proc"
	"github.com/vigil/vigil/runtree"
)

var self, _ = os.Executable()

// fake is the arguments that give this program a role.
func fake(role string) []string { return []string{"fake", role} }

func TestMain(m *testing.M) {
	if len(os.Args) < 3 || os.Args[1] != "fake" {
		os.Exit(m.Run())
	}
	switch role := os.Args[2]; role {
	case "succeed":
	case "fail":
		syscall.Exit(1)
	case "sleep":
		time.Sleep(10 * time.Minute)
	default:
		if err := play(role, os.Args[3], os.Args[4]); err != nil {
			panic(err)
		}
	}
	syscall.Exit(0)
}

func play(role, dir, id string) error {
	ctx, stop, err := proc.NotifyEnd()
	if err != nil {
		return err
	}
	defer stop()
	home, err := runtree.OpenHome(dir)
	if err != nil {
		return err
	}
	run, err := home.Open(id)
	if err != nil {
		return err
	}
	spawner := Spawner{Supervisor: fake("supervisor"), Worker: fake("worker")}
	switch role {
	case "starter":
		return spawner.Start(run)
	case "quitter":
		return withJournal(run.NewReader(), func(journal *runtree.Writer) error {
			if journal.State().Round.N == 1 {
				return journal.Append(state.RoundStarted{Round: 2})
			}
			return journal.Append(state.Ended{Status: state.Completed})
		})
	case "supervisor":
		return spawner.Supervise(ctx, run)
	}
	return withJournal(run.NewReader(), func(journal *runtree.Writer) error { return work(ctx, journal) })
}

// work begins a round, and then only obeys.
func work(ctx context.Context, journal *runtree.Writer) error {
	err := journal.Append(state.RoundStarted{Round: journal.State().Round.N + 1})
	for err == nil && journal.State().NeedsWorker() {
		select {
		case <-ctx.Done():
			return journal.Append(state.Ended{Status: state.Interrupted, Reason: "asked to end"})
		case <-time.After(controlPoll):
			_, err = journal.ApplyInbox()
			err = errors.Join(err, applyHalt(journal))
		}
	}
	return err
}
