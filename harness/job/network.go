package job

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/vigil/vigil/harness/job/process"
	"github.com/vigil/vigil/internal/confine/egress"
	"github.com/vigil/vigil/internal/confine/sandbox"
	"github.com/vigil/vigil/internal/sys/proc"
)

// AllowedHosts lists where the run may connect, if that is limited: the user's hosts, the agents' providers and the user's own MCP servers.
func (s Site) AllowedHosts() (hosts egress.Hosts) {
	if s.Settings.Sandbox.Network == nil {
		return nil
	}
	var addresses []string
	for _, e := range s.trialEpisodes() {
		// An agent that cannot be launched needs no host.
		if job, err := s.Job(e); err == nil {
			addresses = append(addresses, job.Launch.Provider...)
			addresses = append(addresses, job.Request.Agent.BaseURL)
		}
	}
	for _, server := range s.Settings.MCP {
		if server.Own {
			addresses = append(addresses, server.URL)
		}
	}
	for _, address := range slices.Concat(*s.Settings.Sandbox.Network, addresses) {
		if host := cmp.Or(egress.HostOf(address), address); egress.Validate(host) == nil {
			hosts = append(hosts, host)
		}
	}
	slices.Sort(hosts)
	return slices.Compact(hosts)
}

// OpenNetwork gives what Site.Network needs, or nil if the run's network is not limited. Refused is as in egress.Open.
func (s Site) OpenNetwork(refused func(host string)) (*egress.Network, error) {
	switch {
	case s.Settings.Sandbox.Network == nil:
		return nil, nil //nolint:nilnil // A nil Network can be closed.
	case !Sandboxed(s.Settings):
		return nil, fmt.Errorf("[sandbox] network cannot be enforced without the kernel sandbox, and %s; remove that setting", cmp.Or(sandbox.Probe().Why, "it is switched off"))
	}
	return egress.Open(s.AllowedHosts(), refused)
}

// limitNetwork moves a job into the site's Network. Without one the job can be described, and not started.
func (s Site) limitNetwork(confined *process.Sandbox, rules sandbox.Ruleset) error {
	if s.Network == nil {
		confined.Prepare = func() error { return errors.New("the run's network is limited, and has not been set up") }
		return nil
	}
	// Other programs come first, and to them ownExecutable would be their own.
	self, err := proc.OwnProgram(s.Programs)
	maps.Copy(confined.Variables, s.Network.Variables())
	confined.OwnMounts = false
	confined.Wrap = func(argv []string) []string {
		return s.Network.Wrap(rules.Wrap([]string{self, SandboxCommand}, argv), rules.HasView())
	}
	return err
}
