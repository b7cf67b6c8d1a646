package doctor

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/vigil/vigil/adapters"
	"github.com/vigil/vigil/harness/job"
	"github.com/vigil/vigil/harness/job/runner"
	"github.com/vigil/vigil/internal/confine/relay"
	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/sys/nofollow"
	"github.com/vigil/vigil/internal/sys/paths"
	"github.com/vigil/vigil/internal/text/clip"
)

const promptForm = "Role: %s. Round: 0.\nThis only tests the connection. Use no tool, and answer with the one word: ready\n"

// probes lists a test episode for each role that an agent has, as first choice or as fallback.
func probes(agent string, s settings.Settings) []job.Episode {
	var probes []job.Episode
	for _, role := range episode.Roles() {
		for _, choice := range s.Roles[role].Choices() {
			if choice.Agent == agent {
				probes = append(probes, job.Episode{Role: role, Choice: choice, Prompt: fmt.Sprintf(promptForm, role)})
			}
		}
	}
	return probes
}

// promptAll takes one role at a time, as a run does: two processes that refresh
// one login at once can spoil it.
func (e *exam) promptAll(agent string, s settings.Settings) []Finding {
	var findings []Finding
	for _, probe := range probes(agent, s) {
		finding, err := e.prompt(s, probe)
		if err != nil {
			finding = fromMessage(Problem, err.Error(), "correct that, and run vigil doctor --live again")
		}
		place := "as " + string(probe.Role)
		if role := s.Roles[probe.Role]; role.EscalatesTo(probe.Choice) {
			place += "'s escalation"
		} else if probe.Choice != role.Choice {
			place += "'s fallback"
		}
		if probe.Model != "" {
			place += " on " + probe.Model
		}
		finding.Role, finding.Message = probe.Role, place+": "+finding.Message
		findings = append(findings, finding)
	}
	return findings
}

// prompt runs one episode in an empty directory, and denies it every tool.
func (e *exam) prompt(s settings.Settings, probe job.Episode) (Finding, error) {
	dir, err := os.MkdirTemp(e.work, "")
	if err != nil {
		return Finding{}, err
	}
	site := e.scratchSite(s, dir)
	probe = withDirs(probe, dir)
	probe.MaxCostUSD = e.costUSD
	if err := errors.Join(os.Mkdir(site.Workspace, 0o700), os.Mkdir(probe.Home, 0o700), os.Mkdir(probe.Temp, 0o700)); err != nil {
		return Finding{}, err
	}
	defer func() { _ = nofollow.RemoveTree(paths.ShortTemp(probe.Temp)) }() // The system clears its own /tmp.
	if site.Network, err = site.OpenNetwork(func(string) {}); err != nil {
		return Finding{}, err
	}
	defer site.Network.Close()
	job, err := site.Job(probe)
	if err != nil {
		return Finding{}, err
	}
	if job.ToolPolicy != nil {
		server, err := relay.Listen(probe.HookSocket, func([]byte, <-chan struct{}) relay.Answer {
			return relay.Answer{Text: "This only tests the connection. Answer without a tool."}
		})
		if err != nil {
			return Finding{}, err
		}
		defer server.Close()
		job.HookLoaded = server.Loaded
	}
	// Not every CLI can be handed a cap.
	overspent := make(chan struct{})
	endEpisode := sync.OnceFunc(func() { close(overspent) })
	job.Usage = func(usage episode.Usage) {
		if usage.KnownCost() > e.costUSD {
			endEpisode()
		}
	}
	job.Marker, job.Timeout, job.Stop, job.Abort = newMarker(), e.answer, overspent, e.ctx.Done()
	began := time.Now()
	result, err := runner.Run(job.Job)
	if err != nil {
		return Finding{}, err
	}
	return e.verdict(result, job.Adapter.Traits(), time.Since(began)), nil
}

func (e *exam) verdict(result runner.Result, traits adapters.Traits, took time.Duration) Finding {
	outcome := result.Outcome
	switch failure := outcome.Failure; {
	case result.Cut || failure != nil && failure.Cause == episode.CostLimit:
		return found(Note, "reached its provider, and was ended at this test's cap of $%.2f", e.costUSD)
	case failure != nil:
		finding := found(Problem, "%s: %s", failure.Kind, clip.Line(failure.Message, maxMessage))
		finding.Failure, finding.Fix = failure.Kind, remedy(*failure, traits)
		if failure.Kind == episode.RateLimit {
			finding.Level = Warning
		}
		return finding
	case outcome.Overage != nil:
		return found(Warning, "answered, but its usage window is spent, so the prompt cost extra").
			fix("a run waits for the next window, unless you set allow_overage = true under [retry]")
	case outcome.Usage.CostUSD != nil:
		return found(Fine, "answered in %.1fs, for $%.4f", took.Seconds(), *outcome.Usage.CostUSD)
	}
	return found(Fine, "answered in %.1fs", took.Seconds())
}

func remedy(failure episode.Failure, traits adapters.Traits) string {
	switch failure.Kind {
	case episode.Authentication:
		return cmp.Or(traits.Login, "sign the program in, or name its key in pass under [env]")
	case episode.Quota:
		return "add credit or raise the limit with the provider, or choose another agent"
	case episode.ModelUnavailable:
		return "choose a model that this account can use, or leave model unset"
	case episode.RateLimit:
		wait := "a run waits this out"
		if !failure.ResetAt.IsZero() {
			wait += ", until " + failure.ResetAt.Local().Format("Jan 2 15:04")
		}
		return wait + "; give the role a fallback to work on meanwhile"
	case episode.Network:
		return "check the connection, any proxy and the agent's base_url; if the provider is down, try later"
	case episode.ContextOverflow:
		return "choose a model with a larger context, or load fewer plugins and MCP servers"
	case episode.Timeout:
		return "check the connection, and run the program by hand to see whether it waits for a login or an answer"
	}
	return "run the program by hand to see why it fails"
}
