package report

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/vigil/vigil/internal/git/branch"
	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/text/clip"
	"github.com/vigil/vigil/runtree"
	"github.com/vigil/vigil/runtree/view"
)

// takeTasks adds the episodes, refusals and assumptions of the run's children to its own.
func (r *Report) takeTasks(run *runtree.Run, s view.Run) {
	if r.Tasks = append(r.Tasks, s.TaskList()...); s.Parent != nil {
		r.Parent = s.Parent.Run
	}
	if len(r.Tasks) == 0 {
		return
	}
	err := run.EachChild(func(child *runtree.Run) error {
		part, reader := blank(child.ID()), child.NewReader()
		_, err := reader.Observe((&tally{Report: &part, state: reader.State(), denials: map[Denial]int{}}).add)
		for _, role := range part.Roles {
			r.role(role.Role).add(role)
		}
		r.Cost.add(part.Cost.usage(), part.Cost.Unpriced)
		r.Cost.Tokens += part.Cost.Tokens
		r.Denied, r.Assumptions = append(r.Denied, part.Denied...), append(r.Assumptions, part.Assumptions...)
		return err
	})
	if err != nil {
		r.Warnings = append(r.Warnings, "The figures leave out a task: "+err.Error())
	}
}

func (r *Report) role(name episode.Role) *Role {
	i := slices.IndexFunc(r.Roles, func(role Role) bool { return role.Role == name })
	if i < 0 {
		i, r.Roles = len(r.Roles), append(r.Roles, Role{Role: name})
	}
	return &r.Roles[i]
}

func (r *Role) add(more Role) {
	for _, choice := range more.PlayedBy {
		if !slices.Contains(r.PlayedBy, choice) {
			r.PlayedBy = append(r.PlayedBy, choice)
		}
	}
	r.Episodes, r.Seconds = r.Episodes+more.Episodes, r.Seconds+more.Seconds
	r.Cost.add(more.Cost.usage(), more.Cost.Unpriced)
	r.Cost.Tokens += more.Cost.Tokens
}

// takeLag says nothing if the repository cannot be read.
func (p Reporter) takeLag(ctx context.Context, r *Report, run *runtree.Run, s *state.State) {
	if s.Branch.Delivered == "" {
		return
	}
	if git, err := p.Git(); err == nil {
		if repo, err := run.OpenBranch(branch.Git{Path: git, Env: p.Env}, s.Source); err == nil {
			theirs := cmp.Or(repo.UserCommits(ctx, s.Branch), &state.NewBase{Commit: s.Head()})
			if r.Behind, _ = repo.Lag(ctx, theirs.Commit); theirs.Fork != "" && s.Status.Ended() {
				r.Warnings = append(r.Warnings, fmt.Sprintf("The branch has commits of yours that no proof covers. To take them in: vigil resume %s", s.ID))
			}
		}
	}
}

// tasks shows whole all that has not landed, ahead of what has.
func (r Report) tasks() (sections []section) {
	describe := func(task view.TaskDetail) line {
		l := line{tone: task.Tone, text: task.ID + ": " + clip.Line(task.Task, 200), detail: task.Why}
		if task.Commit != "" && task.Landed {
			l.text = fmt.Sprintf("%.12s %s", task.Commit, l.text)
		} else if task.Stage == state.TaskParked {
			l.lead = "parked"
			l.detail += " (its work: vigil diff " + task.Run + ")"
		}
		return l
	}
	landed := slices.DeleteFunc(slices.Clone(r.Tasks), func(task view.TaskDetail) bool { return !task.Landed })
	open := slices.DeleteFunc(slices.Clone(r.Tasks), func(task view.TaskDetail) bool { return task.Landed || task.Stage == state.TaskDropped })
	if len(open) > 0 {
		s := list(view.Count(len(open), "task")+" not landed", open, describe)
		s.long, s.whole = false, true
		sections = append(sections, s)
	}
	if len(landed) > 0 {
		sections = append(sections, list(view.Count(len(landed), "task")+" landed", landed, describe))
	}
	if r.Behind != nil {
		sections = append(sections, section{title: "The base has moved", whole: true, lines: []line{{tone: view.Warning, detail: view.Behind(r.ID, r.Behind)}}})
	}
	return sections
}
