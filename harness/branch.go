package harness

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"strings"
	"time"

	"github.com/vigil/vigil/harness/job"
	"github.com/vigil/vigil/harness/job/checks"
	"github.com/vigil/vigil/internal/git"
	"github.com/vigil/vigil/internal/git/branch"
	"github.com/vigil/vigil/internal/git/checkpoint"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/text/clip"
	"github.com/vigil/vigil/runtree/view"
)

// These run in the agent's clone, so in the sandbox. Only files in the temporary directory pass in and out.
const (
	cloneGit      = `git -c core.hooksPath=/dev/null -c core.fsmonitor= -c gc.auto=0 --git-dir="$VIGIL_CLONE/.git" --work-tree="$VIGIL_CLONE" `
	exportCommits = cloneGit + `rev-parse --verify 'HEAD^{commit}' >"$VIGIL_EXCHANGE/head" && { cat "$VIGIL_EXCHANGE/head"; ` +
		`for known in %s; do ` + cloneGit + `rev-parse -q --verify "^$known^{commit}"; done; } | ` +
		cloneGit + `pack-objects -q --revs --stdout >"$VIGIL_EXCHANGE/pack"`
	// Nothing else of the run is alive, so a lock is one that a kill left.
	unlockClone  = `cd "$VIGIL_CLONE"; rm -f .git/index.lock .git/HEAD.lock .git/ORIG_HEAD.lock .git/refs/heads/vigil/*.lock; `
	resetClone   = cloneGit + `reset -q %s --`
	importCommit = unlockClone + cloneGit + `index-pack --stdin <"$VIGIL_EXCHANGE/pack" && ` + resetClone
)

func (w *worker) git() (branch.Git, error) {
	options, err := w.storeOptions()
	env := maps.Clone(w.Env)
	name, value, _ := strings.Cut(w.run.Marker(), "=")
	env[name] = value
	return branch.Git{Path: options.Git, Env: env}, err
}

func (w *worker) openBranch() (*branch.Repo, error) {
	git, err := w.git()
	if err != nil {
		return nil, err
	}
	return w.run.OpenBranch(git, w.state.Source)
}

// sandboxed prepares a shell in the workspace, confined as a check is.
func (w *worker) sandboxed(shell settings.Shell, layer job.Layer) (func(c controls, command string, log io.Writer) (state.CheckResult, error), error) {
	job, temp, err := w.confinedJob(layer)
	job.Shell, job.ExtraEnv = shell, map[string]string{"VIGIL_EXCHANGE": temp, "VIGIL_CLONE": w.state.Repository}
	return func(c controls, command string, log io.Writer) (state.CheckResult, error) {
		job.Command, job.Stop, job.Abort = command, c.ctx.Done(), c.abort
		return checks.Run(job, log)
	}, errors.Join(err, w.requireWorkspace())
}

func (w *worker) clone() error {
	git, err := w.git()
	if err != nil {
		return err
	}
	source := new(*w.state.Source)
	source.Base = w.state.Foundation()
	options, err := w.storeOptions()
	if err := cmp.Or(err, w.leaveClone()); err != nil {
		return err
	}
	return w.runStoppable(func(c controls) ([]state.Event, error) {
		dir, err := w.run.FreshClone()
		if err == nil {
			err = git.Clone(c.ctx, source, dir)
		}
		var cloned state.Cloned
		if err == nil {
			err = w.useStore(c.ctx, options, func(store *checkpoint.Store) (err error) {
				cloned.Tree, err = store.KeepCheckedOut(c.ctx)
				return err
			})
		}
		if err != nil {
			return nil, fmt.Errorf("clone %s: %w", source.Repository, err)
		}
		return []state.Event{cloned}, nil
	})
}

func (w *worker) setUp() error {
	shell, err := w.sandboxed(w.state.Settings.Shell, job.Setup)
	if err != nil {
		return err
	}
	log, err := w.run.CreateCheckLog(w.state.Seq, 0)
	if err != nil {
		return err
	}
	defer log.Close()
	site, command := w.site(), w.state.Settings.Setup
	differences, err := w.cloneDifferences()
	if err != nil {
		return err
	}
	options, err := w.storeOptions()
	if err != nil {
		return err
	}
	return w.runStoppable(func(c controls) ([]state.Event, error) {
		if err := w.useStore(c.ctx, options, func(store *checkpoint.Store) error { return store.NoteBeforeSetup(c.ctx) }); err != nil {
			return nil, err
		}
		result, err := shell(c, command, log)
		switch {
		case err != nil:
			return nil, err
		case !result.Passed():
			if obstacles := site.Obstacles(command, result.Output); obstacles != nil {
				return nil, fmt.Errorf("the setup command `%s` %s, and under vigil %s; see %s, and if it needs that, %s and start the run again",
					command, result.Verdict(), obstacles, log.Name(), obstacles.Fix(site.Settings))
			}
			return nil, fmt.Errorf("the setup command `%s` %s; see %s, and then resume, with --setup COMMAND to correct it", command, result.Verdict(), log.Name())
		}
		// This is only for a warning. What keeps the clone from being read is reported at checkpoint 0.
		paths, _ := differences(c.ctx)
		return []state.Event{state.SetUp{Command: command, Log: log.Name(), Changed: len(paths), Paths: paths[:min(len(paths), maxPaths)]}}, nil
	})
}

// cloneDifferences prepares a comparison of the run's clone, if it has one, with what was checked out there.
func (w *worker) cloneDifferences() (func(context.Context) ([]string, error), error) {
	options, err := w.storeOptions()
	checkedOut := w.state.Branch.CheckedOut
	return func(ctx context.Context) (paths []string, _ error) {
		if checkedOut == "" {
			return nil, nil
		}
		err := w.useStore(ctx, options, func(store *checkpoint.Store) error {
			snapshot, err := store.Snapshot(ctx)
			if err != nil {
				return err
			}
			changes, err := store.Changes(ctx, checkedOut, snapshot.Tree)
			for _, change := range changes {
				paths = append(paths, change.Path)
			}
			return err
		})
		return paths, err
	}, err
}

// commit builds on the executor's own commits, and then moves the clone to the
// result. Done again after a kill, it finds that result there and adds nothing.
func (w *worker) commit() error {
	repo, err := w.openBranch()
	if err != nil {
		return err
	}
	shell, err := w.sandboxed(settings.Shell{Dialect: settings.Posix}, job.Aside("git"))
	if err != nil {
		return err
	}
	store, err := w.openStore()
	if err != nil {
		return err
	}
	secrets := w.site().Secrets()
	base, tip, work, current, message := w.state.Source.Base, w.state.Head(), branch.WorkOf(w.state), w.state.Checkpoints.Current, view.RoundMessage(w.state)
	// A task that has landed is one commit, and so is a move to another base.
	onto, takesOwnCommits := w.state.Branch.Onto, w.state.Accepted.Landed == "" && !w.state.Branch.Joining
	others := w.state.Branch.Others()
	inCloneAlready := map[bool]string{true: onto, false: tip}[w.state.Branch.Joining]
	return w.runStoppable(func(c controls) (events []state.Event, _ error) {
		inClone := func(script, commit string) error {
			result, err := shell(c, fmt.Sprintf(script, commit), nil)
			if err == nil && !result.Passed() {
				err = fmt.Errorf("git %s: %s", result.Verdict(), clip.Line(result.Output, 300))
			}
			return err
		}
		// An agent that damages its .git loses only its own commits: the files are committed anyway.
		tolerate := func(what string, err error) error {
			if err == nil || stopped(err) {
				return err
			}
			events = append(events, state.Noted{Text: what + ": " + err.Error()})
			return nil
		}
		tree, err := repo.Tree(c.ctx, work)
		if err != nil {
			return nil, fmt.Errorf("commit checkpoint %d: %w", current.N, err)
		}
		parents, head := repo.Parents(c.ctx, tip, others), ""
		if takesOwnCommits {
			if err = inClone(exportCommits, base+" "+tip); err == nil {
				head, parents, err = w.importCommits(c.ctx, repo, tip)
			}
			inCloneAlready = head
		}
		if err := tolerate("the clone's own commits could not be read, so only its files are committed", err); err != nil {
			return nil, err
		}
		if takesOwnCommits && (len(parents) > 1 || parents[0] != tip) {
			if unfit := unfitCommits(c.ctx, repo, store, secrets, tip, head, tree); unfit != nil {
				parents = []string{tip}
				if err := tolerate("the executor's own commits are left out, and only its files are committed", unfit); err != nil {
					return nil, err
				}
			}
		}
		commit, err := repo.Commit(c.ctx, tree, parents, message, time.Now())
		if err == nil && commit != head {
			if err = w.pack(c.ctx, repo, commit, inCloneAlready); err == nil {
				err = tolerate("the clone could not be moved to the new commit", inClone(importCommit, commit))
			}
		}
		if err != nil {
			return nil, fmt.Errorf("commit checkpoint %d: %w", current.N, err)
		}
		return append(events, state.Committed{Commit: commit, Checkpoint: current}), nil
	})
}

// importCommits returns the tip as the only parent if it fails.
func (w *worker) importCommits(ctx context.Context, repo *branch.Repo, tip string) (head string, parents []string, err error) {
	file, err := w.run.OpenTemp("head")
	if err != nil {
		return "", []string{tip}, err
	}
	defer file.Close()
	id, _ := io.ReadAll(io.LimitReader(file, 40)) // ImportPack rejects anything that is not a commit id.
	pack, err := w.run.OpenTemp("pack")
	if err != nil {
		return "", []string{tip}, err
	}
	defer pack.Close()
	if parents, err = repo.ImportPack(ctx, pack, string(id), tip); err != nil {
		return "", []string{tip}, err
	}
	return string(id), parents, nil
}

func (w *worker) pack(ctx context.Context, repo *branch.Repo, commit, have string) error {
	if _, err := w.run.FreshTemp(); err != nil {
		return err
	}
	file, err := w.run.CreateTemp("pack")
	if err != nil {
		return err
	}
	return errors.Join(repo.Pack(ctx, commit, have, file), file.Close())
}

func (w *worker) fetch() error {
	repo, err := w.openBranch()
	if err != nil {
		return err
	}
	event, last := state.Fetched{Commit: w.state.Head()}, w.state.Branch.Delivered
	if err := w.takeUserCommits(repo); err != nil {
		return err
	}
	// A stop waits for this: a git that is killed leaves a lock in the user's repository.
	err = w.runTask(func(controls) {
		if err := git.Persist(func() error { return repo.Deliver(context.Background(), event.Commit, last) }); err != nil {
			event.Error = err.Error()
		}
	})
	if err != nil {
		return err
	}
	if rebase := w.state.Branch.Rebase; event.Error != "" && rebase != nil && rebase.Fork != "" && rebase.Joins == nil {
		event.Error = "it has commits of yours, which the run has yet to take in"
	}
	return w.journal.Append(event)
}

func (w *worker) proposal(status state.Status, reply string) *state.Proposal {
	if w.state.Source == nil {
		return nil
	}
	ended := *w.state
	ended.Reply = reply
	return new(view.Propose(&ended, status, ""))
}
