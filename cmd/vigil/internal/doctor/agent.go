package doctor

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/vigil/vigil/harness/job/version"

	"github.com/vigil/vigil/adapters"
	"github.com/vigil/vigil/harness/config/agentenv"
	"github.com/vigil/vigil/harness/config/machine"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/sys/proc"
)

// agent examines one agent and then, if it is wanted and could work, prompts it.
func (e *exam) agent(c candidate) (findings, answers []Finding) {
	adapter, _ := e.Registry.Find(c.Settings.Agents[c.name].Kind) // The configuration has no other kinds.
	program, installed := e.program(c, adapter.Traits())
	findings = []Finding{program}
	if installed {
		if bound, err := machine.Bind(c.Settings, c.CostChosen, e.Registry, e.Env); err != nil {
			findings = append(findings, fromMessage(Problem, err.Error(), "correct your config file"))
		} else {
			agent := bound.Agents[c.name]
			agent.Version = program.Version
			bound.Agents[c.name] = agent
			findings = append(findings, e.billing(c, bound))
			if c.used {
				findings = append(findings, e.refusals(c.name, bound)...)
			}
			if c.used && e.Live && !hasProblem(findings) {
				answers = e.promptAll(c.name, bound)
			}
		}
	}
	for i, finding := range findings {
		if !c.used && finding.Fix != "" {
			findings[i].Level = Note
			if c.spare {
				findings[i].Message += " (no role uses it)"
			}
		}
	}
	return about("agent", c.name, findings...), about("live", c.name, answers...)
}

func (e *exam) program(c candidate, traits adapters.Traits) (finding Finding, installed bool) {
	agent := c.Settings.Agents[c.name]
	argv := slices.Clone(agent.Argv)
	install := fmt.Sprintf("repair the program, or correct argv under [agents.%s] in your config file", c.name)
	if len(argv) == 0 {
		argv, install = []string{traits.Program}, traits.Install
	}
	path, err := proc.LookPath(argv[0], e.Env["PATH"])
	if err != nil && filepath.IsAbs(argv[0]) {
		return found(Problem, "%s is missing or not executable", argv[0]).fix("%s", install), false
	} else if err != nil {
		return found(Problem, "%s is not on PATH", argv[0]).fix("%s", install), false
	}
	argv[0] = path
	reply := e.askVersion(argv, agentenv.Shared(e.Env, c.Settings.Pass), agentenv.Provider(e.Env, traits, agent.Billing))
	tested := traits.TestedVersion
	switch {
	case tested == "" && reply.Ran && reply.Version == "":
		// The user's own program need not know the option.
		finding = found(Note, "%s starts, but gives no version", path)
		if !e.Live {
			finding.Message += "; only --live can show that it works"
		}
	case reply.Failure != "":
		finding = found(Problem, "%s is broken: %s", path, reply.Failure).fix("%s", install)
	case reply.Version == "":
		finding = found(Warning, "%s does not say its version, so it may be another program", path).fix("%s", install)
	case version.TooOld(traits, reply.Version):
		finding = found(Problem, "%s at %s is older than %s, the oldest that vigil works with", reply.Version, path, traits.OldestVersion).fix("%s", traits.Install)
	case tested != "" && reply.Version != tested:
		finding = found(Fine, "%s at %s (tested with %s)", reply.Version, path, tested)
	default:
		finding = found(Fine, "%s at %s", reply.Version, path)
	}
	finding.Version = reply.Version
	return finding, true
}

var payers = map[settings.Payer]string{settings.APIKey: "an API key pays", settings.Subscription: "a subscription pays", settings.Local: "its model is local, and free"}

func (e *exam) billing(c candidate, bound settings.Settings) Finding {
	payer := bound.Agents[c.name].Payer
	finding := found(Note, "%s", cmp.Or(payers[payer], "who pays is not known"))
	finding.Payer, finding.Withheld = payer, machine.Withheld(bound, e.Env)
	return finding
}

// refusals are the settings that the agent's adapter, or the sandbox, would not accept.
func (e *exam) refusals(agent string, bound settings.Settings) []Finding {
	var findings []Finding
	var seen []string
	site := e.site(bound)
	if e.workspace == "" {
		site = e.scratchSite(bound, e.work)
	}
	for _, probe := range probes(agent, bound) {
		if _, err := site.Job(withDirs(probe, e.work)); err != nil {
			// Report each cause once, whichever roles it affects.
			if cause := cmp.Or(errors.Unwrap(err), err).Error(); !slices.Contains(seen, cause) {
				seen = append(seen, cause)
				findings = append(findings, fromMessage(Problem, err.Error(), "correct your config file"))
			}
		}
	}
	return findings
}
