package main

// An example is a shell line that can be typed as it stands, given a run whose id starts with k3f.
type example struct{ purpose, line string }

var examples = map[string][]example{
	"run": {
		{"Work here until the tests pass and an audit agrees", `vigil run --check "go test ./..." "fix the failing tests"`},
		{"Hand over a backlog, four tasks at a time, and wake to one branch", `vigil run --parallel 4 --check "make test" @task.md`},
		{"Work on a branch of its own, and leave this checkout alone", `vigil run --worktree --setup "npm ci" --check "npm test" @task.md`},
		{"Keep the tests as they are, and end on a slow suite", `vigil run --protect "tests/**" --check "make unit" --final-check "make e2e" @task.md`},
		{"Leave a written task to run until morning", `vigil run --detach --until 07:00 --max-cost 20 @task.md`},
		{"Let a cheap model work, and a strong one take a step that fails twice", `vigil run --executor-model haiku --escalate-to claude:opus @task.md`},
		{"Queue a task for vigil serve to start at night", `vigil run --worktree --at 23:00 --until 07:00 @task.md`},
		{"Take an issue to a draft pull request", `vigil run --issue 12 --publish --check "make test"`},
		{"Deal with the reviews and the failed CI of a pull request", `vigil run --pr 34 --check "make test"`},
		{"In a script: safe to repeat, and never waits for a person", `vigil run --id nightly-42 --no-wait - < task.md`},
	},
	"resume": {
		{"Go on with a run that was stopped or interrupted; it keeps every setting that no flag changes", `vigil resume k3f`},
		{"Give one that ran out of budget some more", `vigil resume k3f --rounds 10 --max-cost 40`},
		{"Give a finished run more to do", `vigil resume k3f "now document the new flag"`},
		{"Bring its branch up to date, and prove it again", `vigil resume k3f --base`},
	},
	"merge": {{"Put two proven runs on one branch, and prove them together", `vigil merge k3f 9xq`}},
	"report": {
		{"See every run of the last 24 hours, those that need you first", `vigil report`},
		{"Save one run's report, to paste into an issue", `vigil report k3f --markdown > report.md`},
		{"List the tests that a run changed or deleted", `vigil report k3f --json | jq -r '.tests_changed[].path'`},
	},
	"status": {
		{"See where a run stands", `vigil status k3f`},
		{"Read it in a script", `vigil status k3f --json | jq -r .status`},
	},
	"list": {
		{"See every run", `vigil list`},
		{"Find the ones that wait for you", `vigil list --json | jq -r '.[] | select(.status == "waiting") | .id'`},
	},
	"logs": {
		{"Watch a run; Ctrl-C leaves it running", `vigil logs -f k3f`},
		{"Read what the agents said", `vigil logs -v k3f | less`},
	},
	"tell": {
		{"Change course without stopping", `vigil tell k3f "leave the public API as it is"`},
		{"Take the instruction from a file", `vigil tell k3f @review.md`},
	},
	"answer": {
		{"Answer the manager's question", `vigil answer k3f "use PostgreSQL"`},
		{"Give up a requirement that has stalled the run", `vigil answer k3f waive R2`},
		{"Refuse a tool call", `vigil answer k3f --gate g1 --deny`},
	},
	"stop":  {{"End a run; vigil resume goes on with it", `vigil stop k3f`}},
	"abort": {{"End a run with no grace for its agent", `vigil abort k3f`}},
	"diff": {
		{"Read all that a run has changed", `vigil diff k3f`},
		{"List the files that it changed", `vigil diff k3f --stat`},
		{"Read one of them", `vigil diff k3f src/cart.go`},
		{"Apply one round's changes somewhere else", `vigil diff k3f --round 2 | git apply`},
	},
	"restore": {
		{"Drop all that came after round 2", `vigil restore k3f --round 2`},
		{"Take the workspace back to how the run found it", `vigil restore k3f --round 0`},
	},
	"publish": {
		{"See what would be pushed, and where", `vigil publish k3f --pr --dry-run`},
		{"Push the branch and open a pull request", `vigil publish k3f --pr`},
		{"Open a draft, and have a server see it through CI and review", `vigil publish k3f --draft --follow --branch fix/login`},
	},
	"archive": {{"Put away a run that you have dealt with", `vigil archive k3f`}},
	"rm":      {{"Delete a run; its branch in your repository stays", `vigil rm k3f`}},
	"prune":   {{"Delete the runs that have done nothing for a month", `vigil prune --older-than 30d`}},
	"policy": {
		{"See what would become of a command", `vigil policy check -- git push origin main`},
		{"Ask about a whole shell line, in another mode", `vigil policy check --mode read-only -- "make && make install"`},
	},
	"doctor": {
		{"Check this machine and project, at no cost", `vigil doctor`},
		{"Before a night's run: also try each agent, and run the checks", `vigil doctor --live`},
	},
	"serve": {
		{"Serve the dashboard on this machine", `vigil serve`},
		{"Work through the queue two runs at a time", `vigil serve --max-parallel 2`},
		{"Let it start runs in any of your projects", `vigil serve --listen 127.0.0.1:9000 --workspace-root ~/src`},
	},
	"init": {
		{"Write this project's file", `vigil init`},
		{"Write your own, for every project", `vigil init --user`},
	},
	"completion": {
		{"bash, with the bash-completion package: add this to ~/.bashrc", `eval "$(vigil completion bash)"`},
		{"zsh: add this to ~/.zshrc, after compinit", `eval "$(vigil completion zsh)"`},
		{"fish: run this once", `vigil completion fish > ~/.config/fish/completions/vigil.fish`},
		{"PowerShell: add this to $PROFILE", `vigil completion powershell | Out-String | Invoke-Expression`},
	},
	"demo":    {{"See a run from start to end, in a scratch directory", `vigil demo`}},
	"version": {{"Say which vigil this is", `vigil version`}},
}
