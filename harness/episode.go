package harness

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"github.com/vigil/vigil/adapters"
	"github.com/vigil/vigil/harness/internal/core"
	"github.com/vigil/vigil/harness/internal/prompt"
	"github.com/vigil/vigil/harness/internal/reply"
	"github.com/vigil/vigil/harness/job"
	"github.com/vigil/vigil/harness/job/process"
	"github.com/vigil/vigil/harness/job/runner"
	"github.com/vigil/vigil/harness/job/version"
	"github.com/vigil/vigil/internal/git/checkpoint"
	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/sys/proc"
	"github.com/vigil/vigil/internal/text/clip"
	"github.com/vigil/vigil/runtree"
)

// maxText is how much of an answer the journal keeps. The stream has all of it.
const maxText = 32 << 10

func (w *worker) site() job.Site {
	site := job.SiteOf(w.state.Spec, w.run.Home(), w.Registry, w.Env)
	site.FileSecrets, site.Port, site.Network = w.fileSecrets, w.port, w.network
	return site
}

func (w *worker) runEpisode(action core.RunEpisode) error {
	site := w.site()
	adapter, err := site.Adapter(action.Agent)
	if err != nil {
		return err
	}
	if _, hooked := adapter.(adapters.Hooked); hooked {
		if site.HookProgram, err = proc.KeptProgram(site.Programs); err != nil {
			return err
		}
	}
	spec := job.Episode{Role: action.Role, Choice: action.Choice, Locked: w.state.Round.VoidAudits > 0, Unkept: w.state.Survey.Unkept}
	hasShell := site.Access(action.Role) != adapters.Read
	mustNotChange := action.Role == episode.Auditor || site.Settings.Mode == settings.ReadOnly
	started := state.EpisodeStarted{
		N: w.state.Episodes.Count + 1, Role: action.Role, Choice: action.Choice, Closing: action.Closing,
		Kind: adapter.Traits().Name, Payer: site.Bill(adapter, action.Choice).Payer,
		Guarded:  mustNotChange && (hasShell || !adapter.Traits().ConfinesAccess),
		ReadOnly: job.Sandboxed(site.Settings) && !site.MayWrite(spec),
	}
	started.Layered = site.HasView() && site.MayWrite(spec) && action.Role == episode.Auditor
	swaps, err := w.instructionSwaps(action.Role)
	if err != nil {
		return err
	}
	started.Revision = w.state.Contract.Revision
	if err := w.prepareEpisode(&spec, started, hasShell, swaps); err != nil {
		return err
	}
	return w.withSwaps(swaps, func() error { return w.launch(site, spec, started, adapter.Traits()) })
}

func (w *worker) launch(site job.Site, spec job.Episode, started state.EpisodeStarted, traits adapters.Traits) error {
	// An adapter's refusal, such as of a plugin that has since been removed, is the agent's failure.
	prepared, refusal := site.Job(spec)
	files, err := w.createFiles(started.N, spec.Prompt, &prepared.Job)
	defer closeAll(files)
	if err != nil {
		return err
	}
	if err := w.journal.Append(started); err != nil {
		return err
	}

	// Of two machines that both think the run theirs, only one gets past this.
	if stored, err := w.awaitStore(); err != nil {
		return err
	} else if !stored {
		return w.journal.Append(state.EpisodeEnded{N: started.N, Role: started.Role, Cut: true})
	}
	began := time.Now()
	var result runner.Result
	if refusal == nil {
		result, err = w.runJob(prepared, spec.HookSocket)
		if _, cannotStart := errors.AsType[*runner.StartError](err); cannotStart {
			refusal = err
		} else if err != nil {
			return err
		}
	}
	if refusal != nil {
		result = runner.Result{Outcome: episode.Outcome{Failure: &episode.Failure{Kind: episode.Other, Message: refusal.Error()}}}
	}
	if failure := result.Outcome.Failure; failure != nil && failure.Kind == episode.Other {
		if refusal == nil && failure.Cause == "" {
			if err := w.blameVersion(prepared, failure); err != nil {
				return err
			}
		}
		if obstacles := site.Obstacles("", failure.Message); obstacles != nil {
			failure.Message += fmt.Sprintf(" (under vigil %s; if the agent needs that, %s, and start a new run)", obstacles, obstacles.Fix(site.Settings))
		}
	}
	ended := w.readResult(result, traits, time.Since(began))
	if ended.Discarded, err = w.discarded(ended, prepared.Rules); err != nil {
		return err
	}
	w.liftLimits(ended)
	return w.journal.Append(ended)
}

// blameVersion adds to a failure in unknown words that the CLI is not the tested one, if so. It may have been upgraded since the run began.
func (w *worker) blameVersion(failed job.Job, failure *episode.Failure) error {
	traits := failed.Adapter.Traits()
	if traits.TestedVersion == "" {
		return nil
	}
	return w.runTask(func(c controls) {
		reply := version.Ask(process.Job{
			Argv: failed.Request.Agent.Argv, Dir: failed.Request.Temp, Temp: failed.Request.Temp, Env: failed.Request.Env, Sandbox: failed.Sandbox,
			Marker: w.run.Marker(), Stop: c.stop, Abort: c.abort,
		})
		if doubt := version.Doubt(traits, reply.Version); doubt != "" {
			failure.Message += " (" + doubt + ")"
		}
	})
}

func (w *worker) runJob(job job.Job, socket string) (result runner.Result, runErr error) {
	if job.ToolPolicy != nil {
		site := w.hookSite()
		defer w.inBackground(&site)()
		server, err := w.serveHook(socket, job.ToolPolicy, site)
		if err != nil {
			return result, err
		}
		defer func() {
			server.Close()
			w.approvals.queue = nil
		}()
		job.HookLoaded, job.Paused = server.Loaded, w.approvals.waiting.Load
	}
	err := w.runTask(func(c controls) {
		job.Marker, job.Started, job.Stop, job.Abort = w.run.Marker(), w.noteProcess, c.stop, c.abort
		job.Usage = func(total episode.Usage) {
			if total.Estimated && job.Adapter.Traits().StopsAtCost && job.Request.MaxCostUSD > 0 {
				total.CostUSD = nil // The CLI knows better, and keeps to the cap itself.
			}
			c.spent(total)
		}
		result, runErr = runner.Run(job.Job)
	})
	return result, cmp.Or(err, runErr)
}

func (w *worker) prepareEpisode(spec *job.Episode, started state.EpisodeStarted, hasShell bool, swaps []checkpoint.Swap) error {
	if err := w.requireWorkspace(); err != nil {
		return err
	}
	if started.Guarded {
		w.guardedHead = w.head()
	}
	var errs [4]error
	spec.Temp, errs[2] = w.run.FreshTemp()
	spec.Prompt, errs[0] = prompt.Render(w.state, prompt.Input{
		Role: started.Role, Closing: started.Closing, HasShell: hasShell, Locked: started.ReadOnly, Evidence: w.evidence(started),
		ScreenshotPath: w.shareScreenshot(spec), ChangedInstructions: w.shareInstructions(spec, swaps),
	})
	// A diff could carry one provider's key to another.
	spec.Prompt = w.masker.String(spec.Prompt)
	spec.MaxCostUSD = core.CostLeft(w.state, w.shareSpending(episode.Usage{}), started.Payer)
	spec.Home, errs[1] = w.run.AgentHome(started.Agent, started.Role)
	spec.HookSocket, errs[3] = w.run.HookSocket()
	return errors.Join(errs[:]...)
}

// createFiles comes before the episode's first record, so that no stream left
// by an attempt that the journal does not know can be taken for this one's.
func (w *worker) createFiles(n int, text string, job *runner.Job) (map[runtree.EpisodeFile]*os.File, error) {
	files := map[runtree.EpisodeFile]*os.File{}
	for _, name := range runtree.EpisodeFiles() {
		file, err := w.run.CreateEpisodeFile(n, name)
		if err != nil {
			return files, err
		}
		files[name] = file
	}
	job.Stream, job.Stderr, job.Steps = files[runtree.StreamFile], files[runtree.StderrFile], files[runtree.StepsFile]
	job.KeepImage = func(name string, data []byte) error { return w.run.KeepImage(n, name, data) }
	_, err := files[runtree.PromptFile].WriteString(text)
	return files, errors.Join(err, json.NewEncoder(files[runtree.ArgvFile]).Encode(job.Launch.Argv(job.Request.Agent.Argv)))
}

func closeAll(files map[runtree.EpisodeFile]*os.File) {
	for _, file := range files {
		_ = file.Close()
	}
}

// noteProcess ignores failure: the marker finds the process too.
func (w *worker) noteProcess(root proc.Identity) { _ = w.run.NoteProcess(root) }

// recoverEpisode settles the episode that an earlier worker did not see to its end.
func (w *worker) recoverEpisode() error {
	started := w.state.Episodes.Open
	adapter, known := w.Registry.Find(started.Kind)
	result, lastSeen := runner.Result{Cut: true}, started.At
	var traits adapters.Traits
	stream, err := w.run.OpenEpisodeFile(started.N, runtree.StreamFile)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err == nil {
		defer stream.Close()
		if info, err := stream.Stat(); err == nil && info.ModTime().After(lastSeen) {
			lastSeen = info.ModTime()
		}
		if known {
			traits = adapter.Traits()
			if result, err = runner.Replay(adapter, stream, lastSeen.Local()); err != nil {
				return err
			}
			result.Outcome.Usage = w.site().Rate(adapter, started.Choice).Fill(result.Outcome.Usage)
		}
	}
	ended := w.readResult(result, traits, lastSeen.Sub(started.At))
	// The agent may have gone on after the last that its worker stored.
	ended.LastSeen, ended.Disturbed = lastSeen, ended.Disturbed || (ended.Cut && started.Role == episode.Executor)
	if ended.Discarded, err = w.discarded(ended, w.recoverJob().Rules); err != nil {
		return err
	}
	return w.journal.Append(ended)
}

// recoverJob describes the open episode again, and saves any login that it had just refreshed. It is zero if that cannot be done.
func (w *worker) recoverJob() job.Job {
	started := w.state.Episodes.Open
	spec := job.Episode{Role: started.Role, Choice: started.Choice, Locked: started.ReadOnly}
	// Each of these fails again for the next episode, which says why.
	spec.Home, _ = w.run.AgentHome(started.Agent, started.Role)
	spec.Temp, _ = w.run.FreshTemp()
	spec.HookSocket, _ = w.run.HookSocket()
	described, _ := w.site().Job(spec)
	_ = runner.SaveLogins(described.Launch.Files)
	return described
}

// readResult turns the open episode's result into its record.
func (w *worker) readResult(result runner.Result, traits adapters.Traits, took time.Duration) state.EpisodeEnded {
	started, outcome := w.state.Episodes.Open, result.Outcome
	ended := state.EpisodeEnded{
		N: started.N, Role: started.Role, Usage: outcome.Usage, Took: took, Cut: result.Cut, Overage: outcome.Overage, FailedServers: result.FailedServers,
		Unasked: state.NamesOf(outcome.Unasked),
	}
	if failure := outcome.Failure; failure != nil && failure.Cause == episode.CostLimit && w.overspent(outcome.Usage) {
		ended.Cut = true
	}
	if ended.Cut || outcome.Failure != nil {
		if !ended.Cut {
			ended.Failure = outcome.Failure
		}
		// A CLI that does not show its calls as they start may have been in the middle of one.
		ended.Disturbed, ended.Actions = result.UsedTools || !traits.ShowsOpenTools, result.Actions
		return ended
	}
	answer := reply.Join(outcome.Earlier, outcome.Answer)
	var flaw error
	switch started.Role {
	case episode.Manager:
		ended.Plan, flaw = reply.Plan(answer, len(w.state.Contract.Requirements) > 0, w.state.MaySplit())
	case episode.Auditor:
		ended.Audit, flaw = reply.Audit(answer, w.state.Contract, w.state.Review)
	case episode.Executor:
		ended.Conflict = reply.Conflict(answer)
	}
	if flaw != nil {
		ended.Flaw = flaw.Error()
	}
	if ended.Plan == nil && ended.Audit == nil {
		ended.Text = clip.Middle(answer, maxText)
	}
	return ended
}
