package config

var splitKeys = []key{
	{name: "run.parallel", flag: "parallel N", initial: "0",
		about: "let the manager split the task, and work on up to this many parts at once; it implies a worktree run",
		read:  tighten(childRuns, noHigher, func(d *draft, _ string) *int { return &d.Settings.Parallel })},
	{name: "run.attempts", flag: "attempts N", initial: "0",
		about: "once a step has failed twice, try it this many times side by side and keep the best; it implies a worktree run",
		read:  tighten(childRuns, noHigher, func(d *draft, _ string) *int { return &d.Settings.Attempts })},
	{name: "run.review_plan", flag: "review-plan", initial: "false",
		about: "show you the first plan, and wait for your word",
		read:  tighten(boolean, onlyTo(true), func(d *draft, _ string) *bool { return &d.Settings.ReviewPlan })},
}

func childRuns(v any) (int, error) { return whole(v, 0, 64, "a whole number up to 64, or 0 for none") }
