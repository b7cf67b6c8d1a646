package report

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/vigil/vigil/internal/console"
	"github.com/vigil/vigil/harness/job/checks"
	"github.com/vigil/vigil/internal/git/checkpoint"
	"github.com/vigil/vigil/internal/git/testchange"
	"github.com/vigil/vigil/runtree"
)

// Reporter makes reports as of one moment.
type Reporter struct {
	// Git finds the program that reads checkpoints.
	Git func() (string, error)
	Now time.Time
}

// Run reports on a run, live or not. Checkpoints that cannot be read cost only the list of files.
func (p Reporter) Run(ctx context.Context, run *runtree.Run) (Report, error) {
	r, reader := blank(run.ID()), run.NewReader()
	tally := newTally(&r, reader.State())
	view, err := reader.Observe(tally.add)
	if err != nil {
		return Report{}, err
	}
	worked, retried := view.Worked, view.Retried
	if !view.Status.Ended() {
		tally.waitUntil(p.Now)
		worked, retried = view.WorkedAt(p.Now), view.RetriedAt(p.Now)
	}
	r.Time.Working, r.Time.Provider = (worked - retried).Seconds(), retried.Seconds()
	r.Why, r.Next = console.Why(view, p.Now), append(r.Next, console.Advise(view)...)
	r.takeOutcome(view)
	r.takeCaveats(*view.State)
	r.takeChecks(view.State)
	if err := p.takeFiles(ctx, &r, run, view.State); err != nil {
		r.FilesError = err.Error()
	}
	return r, nil
}

func (r *Report) takeOutcome(view runtree.View) {
	detail := view.Detail()
	r.Status, r.Failure, r.Task, r.Workspace, r.Reply = view.Status, detail.Failure, view.Task, view.Workspace, view.Reply
	r.Rounds, r.CreatedAt, r.UpdatedAt = view.Round.N, view.CreatedAt, view.UpdatedAt
	if view.Branch.Delivered != "" {
		r.Branch, r.Repository = view.Source.Branch, view.Source.Repository
	}
	r.Proven, r.Publication = view.ProofStands(), detail.Publication
	for i, entry := range view.Requirements {
		stale := entry.Status != runtree.Unknown && entry.Checkpoint != view.Checkpoint.N
		r.Requirements = append(r.Requirements, Requirement{detail.Requirements[i], stale})
	}
}

func (r *Report) takeCaveats(s runtree.State) {
	for _, dropped := range s.Dropped {
		how := "dropped"
		if dropped.Waived {
			how = "waived"
		} else if dropped.Reworded {
			how = "reworded"
		}
		r.Dropped = append(r.Dropped, Dropped{ID: dropped.ID, How: how, Round: dropped.Round, Text: dropped.Text})
	}
	for _, said := range s.Instructions {
		r.Instructions = append(r.Instructions, Instruction{Question: said.Question, Text: said.Text})
	}
	// These have lists of their own.
	s.Dropped, s.Assumptions, s.Denials = nil, nil, 0
	r.Warnings = append(r.Warnings, s.Caveats()...)
}

func (r *Report) takeChecks(s *runtree.State) {
	for _, command := range s.Settings.Checks {
		check := Check{Command: command, Verdict: "has not run"}
		same := func(result checks.Result) bool { return result.Command == command }
		if i := slices.IndexFunc(s.Checks, same); i >= 0 {
			result := s.Checks[i]
			check.Passed, check.Verdict, check.Log, check.Stale = new(result.Passed()), result.Verdict(), result.Log, s.ChecksStale
		}
		if i := slices.IndexFunc(s.Baseline, same); i >= 0 {
			check.PassedBefore = new(s.Baseline[i].Passed())
		}
		r.Checks = append(r.Checks, check)
	}
}

func (p Reporter) takeFiles(ctx context.Context, r *Report, run *runtree.Run, s *runtree.State) error {
	if s.Origin.Tree == s.Checkpoint.Tree {
		return nil
	}
	git, err := p.Git()
	if err != nil {
		return err
	}
	if err := run.CheckStore(); err != nil {
		return err
	}
	countsOnly := checkpoint.Room{Files: math.MaxInt}
	patches, _, err := checkpoint.OpenReader(git, run.StorePath()).Patches(ctx, s.Origin.Tree, s.Checkpoint.Tree, "", countsOnly)
	if err != nil {
		return err
	}
	for _, patch := range patches {
		file := File{
			Path: patch.Path, Status: FileStatus(patch.Status), Added: patch.Added, Removed: patch.Removed, Binary: patch.Binary, ModeOnly: patch.ModeOnly,
			Sensitive: testchange.KindOf(patch.Change, s.Settings.Checks),
		}
		if r.Files = append(r.Files, file); file.Sensitive != testchange.None {
			r.TestsChanged = append(r.TestsChanged, file)
		}
	}
	return nil
}
