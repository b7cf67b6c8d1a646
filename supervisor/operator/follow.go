package operator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/vigil/vigil/harness/config"
	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/runtree"
	"github.com/vigil/vigil/supervisor/forge"
	"github.com/vigil/vigil/supervisor/forge/github"
)

const (
	// slowest is how many times the configured pause a pull request waits, at most, while nothing changes.
	slowest = 10
	// publishWithin is how long a server keeps trying to publish a run that it does not follow.
	publishWithin = 24 * time.Hour
)

// Follower looks after pull requests for a server. All that it has done is in the runs' journals, so it may be killed at any instant.
type Follower struct {
	Operator
	Home *runtree.Home
	// Address is the server's, as only the one that has the queue follows. Slots is how many runs it keeps at work.
	Address string
	Slots   int
	Say     func(line string)

	runs  *runtree.Monitor
	turns map[string]turn
}

// turn is when to look at a run again, if its journal stays as it was.
type turn struct {
	updated, next time.Time
	pause         time.Duration
}

// Run follows until ctx ends.
func (f *Follower) Run(ctx context.Context, runs *runtree.Monitor) {
	f.runs, f.turns = runs, map[string]turn{}
	for {
		pause := time.Second
		rows, _, _ := runs.Rows(false) // A request for the list reports the error.
		for _, row := range rows {
			wanted := row.Following || (row.PublishDue && time.Since(row.UpdatedAt) < publishWithin)
			if last := f.turns[row.ID]; wanted && !row.Alive && (row.UpdatedAt.After(last.updated) || time.Now().After(last.next)) {
				f.takeTurn(ctx, row.ID, last)
			}
			if until := time.Until(f.turns[row.ID].next); wanted && until > 0 {
				pause = min(pause, until)
			}
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(pause):
		}
	}
}

func (f *Follower) takeTurn(ctx context.Context, id string, last turn) {
	if address, _ := f.Home.Server(); address != f.Address {
		return
	}
	run, err := f.Home.Open(id)
	if err != nil {
		return
	}
	defer run.Close()
	options, _ := config.LoadForge(f.ConfigInput(config.Overrides{}, "")) // Looking at the run reports the error.
	err = f.look(ctx, run, options.Poll)
	next := turn{pause: min(max(last.pause*3/2, options.Poll), slowest*options.Poll)}
	if seen, err := run.Observe(); err == nil {
		next.updated = seen.UpdatedAt
	}
	if !next.updated.Equal(last.updated) {
		if next.pause = options.Poll; err != nil && ctx.Err() == nil {
			f.Say(fmt.Sprintf("Run %s waits: %v", id, err))
		}
	}
	next.next = time.Now().Add(next.pause)
	if outage, waits := errors.AsType[*forge.UnavailableError](err); waits && outage.Until.After(next.next) {
		next.next = outage.Until
	}
	f.turns[id] = next
}

// look does the next thing that a run's pull request calls for, if there is one.
func (f *Follower) look(ctx context.Context, run *runtree.Run, poll time.Duration) error {
	lock, err := run.LockPublishing(ctx)
	if err != nil {
		return err
	}
	defer func() { _ = lock.Release() }()
	if f.kept == nil {
		client, _ := f.openForge(f.Home) // Whatever needs it says why there is none.
		f.kept, _ = client.(*github.Client)
	}
	acted, err := f.publishIfDue(ctx, run)
	seen, readErr := run.Observe()
	switch {
	case readErr != nil || !seen.Review.Following || ctx.Err() != nil:
		return cmp.Or(err, readErr)
	case errors.Is(err, errClosed), errors.Is(err, errSpent):
		return f.note(ctx, run, seen, state.Followed{Note: err.Error()})
	case acted && err == nil && seen.Proven():
		f.Say("Run " + run.ID() + " is published.")
		return nil
	case acted:
		return err
	case seen.Status == state.Incomplete:
		return f.note(ctx, run, seen, state.Followed{Note: "the run is incomplete, as " + seen.Reason})
	case !seen.Proven():
		return nil
	}
	outcome, err := f.read(ctx, run, seen, poll)
	if err != nil && ctx.Err() == nil {
		outcome = state.Followed{Following: !errors.Is(err, errSpent), Note: f.masked(seen.Settings, err.Error())}
	}
	if outcome.Note == "" {
		return err
	}
	return errors.Join(err, f.note(ctx, run, seen, outcome))
}

// note records how the following stands, if that is news and the run is as it was seen.
func (f *Follower) note(ctx context.Context, run *runtree.Run, seen runtree.Observation, outcome state.Followed) error {
	if outcome == seen.Review.Followed {
		return nil
	}
	err := run.WhileDown(ctx, func(journal *runtree.Writer) error {
		if journal.State().Seq != seen.Seq {
			return nil
		}
		return journal.Append(outcome)
	})
	if err == nil && !outcome.Following {
		f.Say("The pull request of run " + run.ID() + " is no longer followed: " + outcome.Note + ".")
		f.Spawner.Notify(run)
	}
	return err
}

// read starts a follow-up if there is work. Otherwise it says what the run waits for, or why it is done.
func (f *Follower) read(ctx context.Context, run *runtree.Run, seen runtree.Observation, poll time.Duration) (outcome state.Followed, _ error) {
	item, err := forge.ParseItem(seen.PullRequestURL())
	if err != nil {
		return state.Followed{Note: "the run has none"}, nil //nolint:nilerr // It changed no file.
	}
	client, err := f.openForge(f.Home)
	if err != nil {
		return outcome, err
	}
	pr, err := client.PullRequest(ctx, item)
	if err != nil || pr.State != "open" {
		return state.Followed{Note: "it is " + pr.State}, err
	}
	ci, err := client.CI(ctx, item.Repository, pr.Head)
	if err != nil {
		return outcome, err
	}
	work := forge.FindWork(pr, ci, seen.CreatedAt, seen.Review.Read)
	waiting := state.Followed{Following: true, Note: standing(ci, work)}
	// CI takes a moment to start. One that has not within the longest pause is taken not to exist.
	mayStart := !ci.Seen && time.Since(seen.Branch.PushedAt) < slowest*poll
	settled := !ci.Running && !mayStart && ci.Failures == nil && ci.Stuck == nil && work.Answered == 0 && pr.Conflicts != nil && !*pr.Conflicts
	switch {
	case ci.Running:
		return state.Followed{Following: true, Note: "CI is running"}, nil
	case work.Feedback == nil && !settled:
		return waiting, nil
	}
	git, err := f.branchGit()
	if err != nil {
		return outcome, err
	}
	tip, err := git.Fetch(ctx, seen.Source, seen.Source.Remote, seen.RemoteBranch())
	switch {
	case err != nil:
		return outcome, err
	case tip != pr.Head:
		return state.Followed{Following: true, Note: "GitHub has yet to show the newest commit"}, nil
	case work.Feedback == nil:
		return state.Followed{Note: waiting.Note}, nil
	case seen.Review.FollowUps >= state.MaxFollowUps:
		return state.Followed{Note: fmt.Sprintf("all %d follow-ups are spent, and there is more to do; vigil publish %s --follow allows as many again", state.MaxFollowUps, seen.ID)}, nil
	}
	if err := refuseSpent(*seen.State, nil); err != nil {
		return outcome, err
	} else if !f.hasSlot() {
		return state.Followed{Following: true, Note: "a follow-up waits for a slot"}, nil
	}
	return outcome, f.followUp(ctx, run, seen, client, pr, work)
}

func (f *Follower) hasSlot() bool {
	rows, _, _ := f.runs.Rows(true)
	taken := 0
	for _, row := range rows {
		taken += row.SlotsTaken(time.Now())
	}
	return taken < f.Slots
}

func (f *Follower) followUp(ctx context.Context, run *runtree.Run, seen runtree.Observation, client forge.Forge, pr forge.PullRequest, work forge.Work) error {
	git, err := f.branchGit()
	if err != nil {
		return err
	}
	command := state.Command{Verb: state.Resume}
	if command.Feedback, err = withLogs(ctx, client, pr.Repository, work, f.scrubber(ctx, client, pr.Host, seen.Settings)); err != nil {
		return err
	}
	var pushed, base string
	if pr.Head != seen.Branch.OnRemote {
		pushed = pr.Head
	}
	if inConflict(command.Feedback) {
		base, err = fetchBase(ctx, git, seen.Source, pr)
	}
	if err == nil && pushed+base != "" {
		command.Base, err = f.join(ctx, run, seen.State, pushed, base)
	}
	if err == nil {
		err = f.Spawner.Continue(ctx, run, command, false)
	}
	if err == nil {
		f.Say(fmt.Sprintf("Run %s has a follow-up from its pull request.", run.ID()))
	}
	return err
}
