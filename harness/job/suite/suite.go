// Package suite runs all of a run's checks on one set of files, and judges them: against the baseline,
// for flakes, and by whether the services were up. The worker and publishing both do it here.
package suite

import (
	"cmp"
	"maps"
	"path/filepath"

	"github.com/vigil/vigil/harness/job"
	"github.com/vigil/vigil/harness/job/checks"
	"github.com/vigil/vigil/harness/job/process"
	"github.com/vigil/vigil/harness/job/services"
	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/sys/proc"
	"github.com/vigil/vigil/internal/text/glob"
	"github.com/vigil/vigil/runtree"
)

// Suite runs checks. It shares nothing with the state that it was made from.
type Suite struct {
	Site     job.Site
	Services services.Group
	// Stop and Abort are as in process.Job. A stopped check gives checks.ErrStopped.
	Stop, Abort <-chan struct{}

	run      *runtree.Run
	batch    int64
	logs     *int
	flakes   state.Flakes
	red      state.RedBaseline
	isOutput func(name string) bool
	baseline checks.Baseline
	// taken is what the checks find, while they are the baseline.
	taken checks.Baseline
}

// New prepares to check a run as it stands. Before its first round, the results are the baseline.
func New(site job.Site, run *runtree.Run, s *state.State) (Suite, error) {
	u := Suite{Site: site, run: run, batch: s.Seq, logs: new(int), flakes: s.Checks.Flakes, red: s.Checks.Red, isOutput: OutputsOf(s)}
	if s.AtBaseline() {
		u.taken = checks.Baseline{}
		return u, nil
	}
	return u, run.ReadBaseline(&u.baseline)
}

// ForAdded makes a Suite that takes the baseline of further checks, and runs no others.
func (u Suite) ForAdded(commands []string) Suite {
	u.Site.Settings.Checks, u.Site.Settings.ManagerChecks = commands, commands
	u.taken = checks.Baseline{}
	maps.Copy(u.taken, u.baseline)
	return u
}

// SaveBaseline stores what the checks found, if they were the baseline.
func (u Suite) SaveBaseline() error {
	if u.taken == nil {
		return nil
	}
	return u.run.WriteBaseline(u.taken)
}

// OutputsOf tells which ignored files count as part of a run's work. A protected one never does.
func OutputsOf(s *state.State) func(name string) bool {
	outputs, protected := glob.Patterns(s.Contract.Outputs), glob.Patterns(s.Settings.Proof.Protect)
	return func(name string) bool { return outputs.Match(name) && !protected.Match(name) }
}

// Run runs the checks of some kinds in the site's workspace. Files names what is there, as for state.Flakes.
func (u Suite) Run(files string, kinds ...state.CheckKind) (results []state.CheckResult, _ error) {
	s := u.Site.Settings
	commands := map[state.CheckKind][]string{state.StepCheck: s.Checks, state.FinalCheck: s.Proof.FinalChecks, state.HiddenCheck: s.Proof.HiddenChecks}
	for _, kind := range kinds {
		for _, command := range commands[kind] {
			once := func() (state.CheckResult, error) { return u.check(kind, command) }
			settle := func() (state.CheckResult, error) { return u.flakes.Settle(files, command, once) }
			if u.taken != nil {
				settle = once
			}
			result, err := settle()
			if err != nil {
				return nil, err
			}
			results = append(results, result)
		}
	}
	return results, nil
}

// SetUp runs the setup command. It gives a result only if that fails.
func (u Suite) SetUp() ([]state.CheckResult, error) {
	result, err := u.command(state.SetupCheck, u.Site.Settings.Setup)
	return state.Failing([]state.CheckResult{result}), err
}

func (u Suite) check(kind state.CheckKind, command string) (state.CheckResult, error) {
	proof := u.Site.Settings.Proof
	before := checks.FindReports(u.Site.Workspace, proof.JUnit)
	result, err := u.command(kind, command)
	if err != nil {
		return result, err
	}
	result.ServiceDown = u.Services.Down()
	tests, unreadable := checks.FindReports(u.Site.Workspace, proof.JUnit).ReadSince(before)
	log, err := u.run.OpenCheckLog(filepath.Base(result.Log))
	if err != nil {
		return result, err
	}
	defer log.Close()
	findings := checks.Describe(result, log, tests)
	if !result.Passed() {
		result.Signature = findings.Signature()
	}
	// The names of hidden tests must not turn up in what is said of the others.
	if kind == state.HiddenCheck {
		return checks.Baseline{}.Judge(result, findings), nil
	}
	if u.taken != nil && result.ServiceDown == "" {
		u.taken[command] = findings
	}
	result = u.baseline.Judge(result, findings)
	if unreadable != nil {
		result.Tests.Problem, result.AsBefore = unreadable.Error(), false
	}
	// A suite in which nothing passes may not have run at all.
	ranTests := result.Tests != nil && result.Tests.Failed > 0 && result.Tests.Passed > 0
	result.Known = proof.KnownFailures && result.AsBefore && ranTests && !result.TimedOut
	return u.red.Excuse(result), nil
}

func (u Suite) prepare(command string, layer job.Layer) (process.Job, error) {
	temp, err := u.run.FreshTemp()
	if err != nil {
		return process.Job{}, err
	}
	confined, err := u.Site.Confined(temp, cmp.Or(layer, job.Shared))
	confined.Command, confined.Marker, confined.Stop, confined.Abort = command, u.run.Marker(), u.Stop, u.Abort
	confined.Started = func(root proc.Identity) { _ = u.run.NoteProcess(root) } // The marker finds the process too.
	if u.Site.Original != "" {
		// uv would otherwise try to point the shared environment at the copy.
		confined.ExtraEnv = map[string]string{"UV_NO_SYNC": "1"}
	}
	return confined, err
}

func (u Suite) command(kind state.CheckKind, command string) (state.CheckResult, error) {
	job, err := u.prepare(command, map[state.CheckKind]job.Layer{state.SetupCheck: job.Setup, state.HiddenCheck: job.Hidden}[kind])
	if err != nil {
		return state.CheckResult{}, err
	}
	log, err := u.run.CreateCheckLog(u.batch, *u.logs)
	if err != nil {
		return state.CheckResult{}, err
	}
	defer log.Close()
	*u.logs++
	result, err := checks.Run(job, log)
	result.Kind, result.Log = kind, log.Name()
	if result.Passed() {
		result.Output = "" // No prompt shows it, and the log has it.
	} else if err == nil {
		result.Obstacles = u.Site.Obstacles(command, result.Output)
	}
	return result, err
}
