package report

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"github.com/vigil/vigil/internal/git/checkpoint"
	"github.com/vigil/vigil/internal/git/testchange"
	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/runtree"
	"github.com/vigil/vigil/runtree/view"
)

// Reporter makes reports as of one moment.
type Reporter struct {
	// Git finds the program that reads checkpoints.
	Git func() (string, error)
	// Env is what git needs to read the user's repository.
	Env map[string]string
	Now time.Time
}

// Run reports on a run, live or not. Checkpoints that cannot be read cost only the list of files.
func (p Reporter) Run(ctx context.Context, run *runtree.Run) (Report, error) {
	r, reader := blank(run.ID()), run.NewReader()
	s := reader.State()
	tally := &tally{Report: &r, state: s, status: s.Status, at: s.UpdatedAt, denials: map[Denial]int{}}
	seen, err := reader.Observe(tally.add)
	if err != nil {
		return Report{}, err
	}
	worked, retried := seen.Worked(p.Now)
	if !seen.Status.Ended() {
		tally.waitUntil(p.Now)
	}
	r.Time.Working, r.Time.Provider = (worked - retried).Seconds(), retried.Seconds()
	r.Why, r.Next = seen.Why(p.Now), append(r.Next, seen.Advice()...)
	r.takeStatus(seen)
	r.takeCaveats(*seen.State)
	r.takeChecks(seen.Run)
	r.takeTasks(run, seen.Run)
	p.takeLag(ctx, &r, run, seen.State)
	if err := p.takeFiles(ctx, &r, run, seen.State); err != nil {
		r.FilesError = err.Error()
	}
	return r, nil
}

func (r *Report) takeStatus(seen runtree.Observation) {
	detail := seen.Detail()
	r.Status, r.Failure, r.Task, r.Workspace, r.Reply = seen.Status, detail.Failure, seen.Task, seen.Workspace, seen.Reply
	r.Rounds, r.CreatedAt, r.UpdatedAt = seen.Round.N, seen.CreatedAt, seen.UpdatedAt
	if seen.Branch.Delivered != "" {
		r.Branch, r.Repository = seen.Source.Branch, seen.Source.Repository
	}
	r.PullRequest = detail.PullRequest
	r.Standing, r.Publication, r.Requirements = seen.Standing, detail.Publication, detail.Requirements
	r.ClosingProof, r.Outputs = detail.ClosingProof, detail.Outputs
	r.Best, r.Metric, r.Concerns = detail.Best, detail.Metric, append(r.Concerns, detail.Concerns...)
	if seen.Status.Ended() && !seen.Standing.Proven {
		r.BestNote = view.BestNote(seen.State)
	}
	for _, attempt := range seen.Accepted.Reverted {
		if !slices.ContainsFunc(r.Trials, func(trial state.Trial) bool { return trial.Round == attempt.Round }) {
			r.Reverted = append(r.Reverted, attempt)
		}
	}
}

func (r *Report) takeCaveats(s state.State) {
	for _, dropped := range s.Contract.Dropped {
		how, _ := view.DroppedHow(dropped)
		r.Dropped = append(r.Dropped, Dropped{ID: dropped.ID, How: how, Round: dropped.Round, Text: dropped.Text})
	}
	for _, said := range s.Contract.Standing() {
		r.Instructions = append(r.Instructions, Instruction{Question: said.Question, Text: said.Text})
	}
	// These have lists of their own.
	s.Contract.Dropped, s.Contract.Assumptions, s.Denials.Count = nil, nil, 0
	r.Warnings = append(r.Warnings, view.Caveats(&s)...)
}

func (r *Report) takeChecks(run view.Run) {
	latest, baseline := run.CheckResults(), slices.Concat(run.Checks.Baseline, run.Checks.FinalBaseline)
	for _, command := range run.Settings.AllChecks() {
		check := Check{Command: command, By: view.Author(run.State, command), Verdict: "has not run", Tone: view.Plain}
		if i := slices.IndexFunc(latest, func(c view.CheckDetail) bool { return c.Command == command }); i >= 0 {
			check.Passed, check.Verdict, check.Log, check.Stale = &latest[i].Passed, latest[i].Verdict, latest[i].Log, latest[i].Stale
			check.Tone, check.Kind, check.Excused, check.Flaky, check.Tests = latest[i].Tone, latest[i].Kind, latest[i].Excused, latest[i].Flaky, latest[i].Tests
		}
		if i := slices.IndexFunc(baseline, func(c state.CheckResult) bool { return c.Command == command }); i >= 0 {
			check.PassedBefore = new(baseline[i].Passed())
		}
		r.Checks = append(r.Checks, check)
	}
}

func (p Reporter) takeFiles(ctx context.Context, r *Report, run *runtree.Run, s *state.State) error {
	if !s.Checkpoints.Changed() {
		return nil
	}
	git, err := p.Git()
	if err != nil {
		return err
	}
	if err := run.CheckStore(); err != nil {
		return err
	}
	countsOnly := checkpoint.Limits{Files: math.MaxInt, Renames: true}
	store, from, to := checkpoint.OpenReader(git, run.StorePath()), s.Checkpoints.Origin.Tree, s.Checkpoints.Current.Tree
	patches, _, err := store.Patches(ctx, from, to, "", countsOnly)
	if err != nil {
		return err
	}
	changes, err := store.Changes(ctx, from, to)
	if err != nil {
		return err
	}
	tests, err := testchange.For(s).Among(ctx, store, from, to, changes)
	if err != nil {
		return err
	}
	byPath := map[string]testchange.Change{}
	for _, test := range tests {
		byPath[test.Path] = test
	}
	for _, patch := range patches {
		file := File{Path: patch.Path, Status: patch.Status, Added: patch.Added, Removed: patch.Removed, Binary: patch.Binary, ModeOnly: patch.ModeOnly, RenamedFrom: patch.RenamedFrom}
		if test, isTest := byPath[cmp.Or(patch.RenamedFrom, patch.Path)]; isTest || byPath[patch.Path].Path != "" {
			test = cmp.Or(test, byPath[patch.Path])
			file.Sensitive, file.OnlyAdds = test.Kind, test.OnlyAdds
			r.TestsChanged = append(r.TestsChanged, file)
		}
		r.Files = append(r.Files, file)
	}
	return nil
}
