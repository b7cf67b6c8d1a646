package operator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/runtree"
)

// findParts reads the runs that a request is to merge, and gives it a task and a workspace to match.
func (o Operator) findParts(ctx context.Context, home *runtree.Home, request *NewRun) (parts []*state.State, _ error) {
	var tasks []string
	for _, name := range request.Merge {
		run, err := home.Find(name)
		if err != nil {
			return nil, invalidf("%w; vigil list shows the ids", err)
		}
		seen, err := run.Observe()
		if err == nil {
			err = cmp.Or(refuseChild(run), o.refuseUserCommits(ctx, run, seen.State))
		}
		switch err = errors.Join(err, run.Close()); {
		case err != nil:
			return nil, err
		case slices.ContainsFunc(parts, func(part *state.State) bool { return part.ID == seen.ID }):
			continue
		case seen.Source == nil:
			return nil, invalidf("run %s did not begin in a git repository with a commit, so it cannot be merged", seen.ID)
		case !seen.Proven():
			return nil, invalidf("run %s is %s, and only proven work is merged; let it finish first", seen.ID, seen.Standing.Label)
		}
		parts, tasks = append(parts, seen.State), append(tasks, fmt.Sprintf("The task of run %s:\n%s", seen.ID, wholeTask(seen.State)))
	}
	if parts != nil {
		request.Task = "Merge " + strings.Join(idsOf(parts), ", ") + ".\n\nEach of these runs was proven alone. All of their work is to hold together, on one branch.\n\n" + strings.Join(tasks, "\n\n")
		request.Workspace = cmp.Or(request.Workspace, parts[0].Project())
	}
	return parts, nil
}

func idsOf(runs []*state.State) (ids []string) {
	for _, run := range runs {
		ids = append(ids, run.ID)
	}
	return ids
}

func wholeTask(s *state.State) string {
	text := s.Task
	for _, said := range s.Contract.Standing() {
		if !said.IsRestore() {
			text += "\n\nThe operator added: " + strings.TrimSpace(said.Question+" "+said.Text)
		}
	}
	return text
}

// combineSettings gives a merge all that its parts were proven by.
func (o Operator) combineSettings(spec *state.Spec, parts []*state.State, home *runtree.Home) error {
	s := &spec.Settings
	for _, part := range parts {
		theirs := part.Settings
		for ours, more := range map[*[]string][]string{
			&s.Checks: theirs.Checks, &s.Proof.FinalChecks: theirs.Proof.FinalChecks, &s.Proof.HiddenChecks: theirs.Proof.HiddenChecks, &s.Proof.JUnit: theirs.Proof.JUnit,
		} {
			for _, item := range more {
				if !slices.Contains(*ours, item) {
					*ours = append(*ours, item)
				}
			}
		}
		for _, service := range theirs.Services {
			if !slices.ContainsFunc(s.Services, func(ours settings.Service) bool { return ours.Name == service.Name }) {
				s.Services = append(s.Services, service)
			}
		}
		if files := theirs.Proof.HiddenFiles; files != "" && cmp.Or(s.Proof.HiddenFiles, files) != files {
			return invalidf("run %s has its hidden files in %s, and a merge can have only one such directory; merge it apart", part.ID, files)
		}
		s.Setup, s.Proof.KnownFailures = cmp.Or(s.Setup, theirs.Setup), s.Proof.KnownFailures || theirs.Proof.KnownFailures
		s.Proof.HiddenFiles, s.Proof.HiddenIn = cmp.Or(s.Proof.HiddenFiles, theirs.Proof.HiddenFiles), cmp.Or(s.Proof.HiddenIn, theirs.Proof.HiddenIn)
	}
	if parts == nil {
		return nil
	}
	// A path stays protected only if it was in every part, as one may have had to change it.
	for _, pattern := range parts[0].Settings.Proof.Protect {
		if !slices.Contains(s.Proof.Protect, pattern) && !slices.ContainsFunc(parts, func(p *state.State) bool { return !slices.Contains(p.Settings.Proof.Protect, pattern) }) {
			s.Proof.Protect = append(s.Proof.Protect, pattern)
		}
	}
	return invalid(o.validateSettings(*s, spec.Workspace, home))
}

// planMerge makes the first round a split whose tasks are done already.
func (o Operator) planMerge(ctx context.Context, spec *state.Spec, parts []*state.State) error {
	git, err := o.branchGit()
	if err != nil || parts == nil {
		return err
	}
	plan, ids := &state.Plan{Next: state.Split}, map[string]string{}
	numbered := slices.ContainsFunc(parts, func(part *state.State) bool { return len(part.ID) > maxTaskID || strings.Contains(part.ID, ".") })
	for i, part := range parts {
		if ids[part.ID] = part.ID; numbered {
			ids[part.ID] = fmt.Sprint("run", i+1)
		}
	}
	for _, part := range parts {
		if part.Source.GitDir != spec.Source.GitDir || part.Source.Prefix != spec.Source.Prefix {
			return invalidf("run %s is of %s, and the merge of %s; merge the runs of one project", part.ID, part.Project(), spec.Project())
		}
		task := state.PlannedTask{ID: ids[part.ID], Step: state.Step{Task: wholeTask(part)}, Done: new(part.Work())}
		for _, requirement := range part.Contract.Requirements {
			task.Acceptance = append(task.Acceptance, requirement.Text)
			if !slices.ContainsFunc(plan.Requirements, func(r state.Requirement) bool { return r.Text == requirement.Text }) {
				plan.Requirements = append(plan.Requirements, state.Requirement{ID: fmt.Sprint("R", len(plan.Requirements)+1), Text: requirement.Text})
			}
		}
		for _, other := range parts {
			if other.Branch.Tip.Commit != "" && other.Head() != other.Source.Base && git.Contains(ctx, spec.Source, part.Source.Base, other.Head()) {
				task.After = append(task.After, ids[other.ID])
			}
		}
		plan.Tasks, plan.Outputs = append(plan.Tasks, task), append(plan.Outputs, part.Contract.Outputs...)
	}
	spec.Opening = plan
	return nil
}
