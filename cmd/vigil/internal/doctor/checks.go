package doctor

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/vigil/vigil/harness/config"
	"github.com/vigil/vigil/harness/job"
	"github.com/vigil/vigil/harness/job/checks"
	"github.com/vigil/vigil/harness/job/services"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/sys/nofollow"
	"github.com/vigil/vigil/internal/sys/paths"
	"github.com/vigil/vigil/internal/text/clip"
)

func (e *exam) runChecks(s settings.Settings) []Finding {
	commands, own := s.OpenChecks(), e.ownChecks()
	if len(e.Checks) > 0 {
		commands, own = e.Checks, e.Checks
	}
	switch {
	case len(commands)+len(s.Services) == 0:
		return nil
	case e.workspace == "" && len(e.Checks) > 0:
		return about("check", "", found(Problem, "none was run, since there is no workspace").fix("name one with --workspace"))
	case e.workspace == "":
		return about("check", "", found(Note, "none was run, and no service started, since there is no workspace"))
	}
	site := e.site(s)
	var err error
	if site.Network, err = site.OpenNetwork(e.noteRefusal); err != nil {
		return about("check", "", found(Note, "none was run, since the network cannot be limited"))
	}
	defer site.Network.Close()
	findings, endServices := e.startServices(site)
	defer endServices()
	for _, command := range commands {
		finding, err := e.examineCheck(site, command, slices.Contains(own, command))
		if errors.Is(err, checks.ErrStopped) {
			return findings
		} else if err != nil {
			finding = fromMessage(Problem, err.Error(), "correct that, and run vigil doctor again")
		}
		findings = append(findings, about("check", e.masker.String(command), finding)...)
	}
	return findings
}

// ownChecks lists those that the user's own config gives, whatever the project's says.
func (e *exam) ownChecks() []string {
	for _, agent := range e.Agents() {
		loaded, err := config.Load(config.Input{
			Overrides: config.Overrides{}.With(config.AgentKey, agent.Name), File: e.ConfigFile, Env: e.Env, Registry: e.Registry, Now: time.Now(),
		})
		if err == nil {
			return loaded.Settings.OpenChecks()
		}
	}
	return nil
}

func (e *exam) examineCheck(site job.Site, command string, isOwn bool) (Finding, error) {
	result, err := e.runCheck(site, command)
	if err != nil || result.Passed() {
		return found(Fine, "%s", result.Verdict()), err
	}
	if isOwn {
		if finding, explained, err := e.explain(site, command, result); explained || err != nil {
			return finding, err
		}
	} else if signs := slices.Concat(site.Obstacles(command, result.Output), e.refusedHosts()); signs != nil {
		return found(Problem, "%s, perhaps only because of vigil's limits: %s", result.Verdict(), signs).
			fix("if it needs that, %s. It is the project's check, so it was not tried outside the sandbox; name it with --check for that", signs.Fix(site.Settings)), nil
	}
	switch {
	case result.NotStarted != "":
		return found(Problem, "%s", result.Verdict()).fix("correct the command, or install what it needs"), nil
	case result.TimedOut:
		return found(Warning, "%s", result.Verdict()).fix("raise check_timeout under [run], unless the task is to make it finish"), nil
	case isOwn:
		return found(Note, "%s, as it does in your own environment; a run completes only once it passes", result.Verdict()), nil
	}
	return found(Note, "%s; a run completes only once it passes. If it passes in your shell, name it with --check to find out why", result.Verdict()), nil
}

// runCheck runs one as a run's baseline would.
func (e *exam) runCheck(site job.Site, command string) (state.CheckResult, error) {
	if err := errors.Join(nofollow.RemoveTree(e.temp()), nofollow.RemoveTree(paths.ShortTemp(e.temp())), os.Mkdir(e.temp(), 0o700)); err != nil {
		return state.CheckResult{}, err
	}
	check, err := site.Confined(e.temp(), job.Shared)
	if err != nil {
		return state.CheckResult{}, err
	}
	check.Command, check.Marker, check.Stop = command, newMarker(), e.ctx.Done()
	return checks.Run(check, nil)
}

// startServices brings the services up as a run would. They stay until end is called.
func (e *exam) startServices(site job.Site) (findings []Finding, end func()) {
	var started []*services.Service
	for i, declared := range site.Settings.Services {
		var status state.ServiceStatus
		service, err := services.New(site, i)
		if err == nil {
			started, service.Job.Marker = append(started, service), newMarker()
			service.OpenLog = func() (*os.File, error) {
				return os.OpenFile(filepath.Join(e.work, service.Name+".log"), os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o600)
			}
			status, err = service.EnsureUp(0, e.ctx.Done(), e.ctx.Done())
		}
		if errors.Is(err, checks.ErrStopped) {
			break
		}
		finding := found(Fine, "it started and is ready")
		if err != nil {
			finding = fromMessage(Problem, err.Error(), "correct that, and run vigil doctor again")
		} else if status.Problem != "" {
			said := strings.TrimSuffix(status.Problem+": "+clip.Middle(status.Output, 400), ": ")
			finding = found(Problem, "%s", strings.Join(strings.Fields(said), " ")).
				fix("correct it under [services.%s]; a run would wait for you at a gate", declared.Name)
		}
		findings = append(findings, about("service", declared.Name, finding)...)
	}
	return findings, func() {
		for _, service := range slices.Backward(started) {
			_ = service.End(e.ctx.Done()) // Its keeper ends it when this process does.
		}
	}
}
