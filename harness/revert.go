package harness

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/vigil/vigil/harness/job"
	"github.com/vigil/vigil/internal/git/checkpoint"
	"github.com/vigil/vigil/internal/git/testchange"
	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/text/clip"
	"github.com/vigil/vigil/internal/text/match"
)

// revert puts the files back. Done again after a kill, it finishes what is left.
func (w *worker) revert() error {
	s := w.state
	event, present := *s.Accepted.Reverting, s.Checkpoints.Current.Tree
	event.To = s.Accepted.Base
	isNew := event.To.N == state.Unnumbered
	if isNew {
		event.To.N = s.Checkpoints.Count
	}
	mayBeUsers, command := w.mayBeUsers(), s.Settings.Metric.Command
	lockfiles := slices.DeleteFunc(slices.Clone(s.Survey.Lockfiles), func(now state.Lockfile) bool {
		return slices.ContainsFunc(s.Accepted.Lockfiles, func(was state.Lockfile) bool { return was.Path == now.Path })
	})
	var changedAgain []state.Lockfile
	for _, was := range s.Accepted.Lockfiles {
		if at := slices.IndexFunc(s.Survey.Lockfiles, func(now state.Lockfile) bool { return was.Path == now.Path }); at >= 0 {
			changedAgain = append(changedAgain, state.Lockfile{Path: was.Path, Blob: was.Blob, Was: s.Survey.Lockfiles[at].Blob})
		}
	}
	err := w.inStore(func(ctx context.Context, store *checkpoint.Store) error {
		if isNew {
			if err := store.Keep(ctx, w.run.ID(), event.To.N, event.To.Tree); err != nil {
				return err
			}
		}
		halfway, err := store.Overlay(ctx, "halfway", present, event.To.Tree, mayBeUsers)
		if err != nil {
			return err
		}
		if _, err := store.Revert(ctx, present, halfway, true); err != nil {
			return err
		}
		if _, err := store.Revert(ctx, halfway, event.To.Tree, false); err != nil {
			return err
		}
		scripts, err := ignoredMeasuring(ctx, store, command)
		if err == nil && len(scripts) > 0 {
			_, err = store.RestoreIgnored(ctx, scripts)
		}
		return errors.Join(err, store.RestoreLockfiles(ctx, lockfiles), store.TakeLockfiles(ctx, changedAgain))
	})
	if unreadable, ok := errors.AsType[unreadableError](err); ok {
		return fmt.Errorf("go back to checkpoint %d: %w", event.To.N, unreadable.Unwrap())
	} else if err != nil {
		return err
	}
	if s.InWorktree() {
		if err := w.rewindClone(); err != nil {
			return err
		}
	}
	return w.journal.Append(event)
}

// mayBeUsers tells the files whose changes a revert must leave in sight. In their own checkout the user may have saved one while
// the executor worked, so that is any which the executor was not told of and never named.
func (w *worker) mayBeUsers() func(name string) bool {
	s := w.state
	if s.InWorktree() {
		return func(string) bool { return false }
	}
	var said strings.Builder
	for _, attempt := range s.Accepted.Pending {
		said.WriteString(attempt.Task + "\n")
		for _, n := range attempt.Episodes {
			for step := range w.transcript(n) {
				if step.Kind == episode.ToolCall || step.Kind == episode.Text {
					said.WriteString(step.Text + "\n")
				}
			}
		}
	}
	judge, words := testchange.For(s), map[string]bool{}
	for _, word := range fileName().FindAllString(said.String(), -1) {
		words[strings.TrimRight(word, ".")] = true
	}
	return func(name string) bool { return !judge.IsOutput(name) && !words[path.Base(name)] }
}

var fileName = match.Regexp(`[\pL\pN_.+@-]+`)

// rewindClone drops the executor's own commits of the reverted work, which the next commit would build on.
func (w *worker) rewindClone() error {
	shell, err := w.sandboxed(settings.Shell{Dialect: settings.Posix}, job.Aside("git"))
	if err != nil {
		return err
	}
	head := w.state.Head()
	if w.state.Branch.Joining {
		head = w.state.Foundation()
	}
	script := fmt.Sprintf(unlockClone+resetClone, head)
	var result state.CheckResult
	var shellErr error
	err = w.runTask(func(controls) { result, shellErr = shell(controls{ctx: context.Background()}, script, nil) })
	if err := errors.Join(err, shellErr); err != nil || result.Passed() {
		return err
	}
	return w.note("the clone could not be moved back to the branch: git %s: %s", result.Verdict(), clip.Line(result.Output, 300))
}
