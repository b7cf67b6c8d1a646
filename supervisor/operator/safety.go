package operator

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/vigil/vigil/adapters"
	"github.com/vigil/vigil/harness/config"
	"github.com/vigil/vigil/harness/job"
	"github.com/vigil/vigil/internal/confine/sandbox"
	"github.com/vigil/vigil/internal/git/inspect"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/runtree"
)

func (o Operator) validateSettings(s settings.Settings, workspace string, home *runtree.Home) error {
	site := o.site(s, workspace, home)
	if secrets := site.WrittenSecrets(); len(secrets) > 0 {
		return secrets[0]
	}
	return site.Vet()
}

func (o Operator) site(s settings.Settings, workspace string, home *runtree.Home) job.Site {
	return job.SiteOf(state.Spec{ID: "vet", Settings: s, Workspace: workspace}, home, o.Registry, o.Env)
}

// safetyWarnings are the things on this machine that weaken a new run's protection.
func (o Operator) safetyWarnings(spec state.Spec, home *runtree.Home) []string {
	return slices.Concat(config.MisplacedFiles(spec.Project()), inspect.Warnings(spec.Project()), o.Exposed(o.site(spec.Settings, spec.Workspace, home)))
}

// Exposed warns of the files through which an agent could act outside the sandbox later.
func (o Operator) Exposed(site job.Site) (warnings []string) {
	if site.Settings.Mode == settings.FullAccess {
		return nil // The sandbox notes already say that anything can be written.
	}
	if self, err := os.Executable(); err == nil && site.GrantsWriting(self) {
		warnings = append(warnings, "agents can replace vigil's own file, "+self+"; install it outside the workspace, temp and the paths in [sandbox] writable")
	}
	if file, ok := o.UserFile(); ok && site.GrantsWriting(file) {
		warnings = append(warnings, "agents can write your config file, "+file+
			", and so loosen later runs; keep it outside the workspace, temp and the paths in [sandbox] writable")
	}
	return warnings
}

// masked is text as it may be stored.
func (o Operator) masked(s settings.Settings, text string) string {
	return job.Site{Settings: s, Env: o.Env}.Masker().String(text)
}

// prepare masks the secrets in a command, and refuses one from the run's own processes.
func (o Operator) prepare(run *runtree.Run, s settings.Settings, command state.Command) (state.Command, error) {
	command.Text = o.masked(s, command.Text)
	return command, o.refuseFromInside(run)
}

// refuseFromInside refuses a request from inside the run, which matters where there is no sandbox.
func (o Operator) refuseFromInside(run *runtree.Run) error {
	if name, value, _ := strings.Cut(run.Marker(), "="); o.Env[name] == value {
		return invalid(errors.New("a run's own processes cannot steer it; use a terminal of your own"))
	}
	return nil
}

// sandboxNotes says what holds the agents in, where that is less than usual.
func (o Operator) sandboxNotes(spec state.Spec, home *runtree.Home) []string {
	support, s := sandbox.Probe(), spec.Settings
	notes := o.serviceNotes(s)
	if len(s.Proof.HiddenChecks) > 0 && !job.Sandboxed(s) {
		notes = append(notes, "Without a kernel sandbox only the command policy keeps agents from the hidden checks, and a script can get past it.")
	}
	switch {
	case s.Sandbox.Off || !support.Available:
		why := support.Why
		if s.Sandbox.Off {
			why = "it is switched off"
		}
		notes = append(notes, "No kernel sandbox, because "+why+". What protects this run instead: the command policy, "+
			"each CLI's own permissions, the scrubbed environment, checkpoints and the guard.")
	case s.Mode == settings.FullAccess:
		notes = append(notes, "Sandbox: full access. The executor, the auditor and checks may write anything but vigil's state.")
	default:
		notes = append(notes, confinement(o.site(s, spec.Workspace, home))...)
	}
	if hosts := o.site(s, spec.Workspace, home).AllowedHosts(); s.Sandbox.Network != nil {
		notes = append(notes, "Network: only "+cmp.Or(strings.Join(hosts, ", "), "the run's own loopback")+".")
	}
	for _, name := range slices.Sorted(maps.Keys(s.Agents)) {
		adapter, _ := o.Registry.Find(s.Agents[name].Kind)
		if _, hooked := adapter.(adapters.Hooked); !hooked {
			notes = append(notes, "Agent "+name+" has no tool-call hook, so the command policy does not see what it runs.")
		} else if adapter.Traits().MayNotAsk {
			holds := "The sandbox is what holds it"
			if !job.Sandboxed(s) {
				holds = "With no sandbox, nothing holds it"
			}
			notes = append(notes, "Agent "+name+" need not ask before it uses a tool, and the command policy sees only what it asks. "+holds+"; the calls that it makes unasked are reported.")
		}
	}
	return notes
}

// confinement is said at the start because a refusal shows only in the words of the program that met it.
func confinement(site job.Site) []string {
	support, user := sandbox.Probe(), site.Settings.Sandbox
	lasting := user.Writable
	if site.Settings.Mode != settings.ReadOnly {
		lasting = slices.Concat([]string{"the workspace"}, lasting)
	}
	kind, writes := "Landlock, and a private view", "What they write in your home and in /tmp is thrown away"
	if !site.HasView() {
		kind, writes = "Landlock, with no private view, as "+sandbox.ProbeView(site.State).Why, "They have a home of their own"
		shared := slices.DeleteFunc(sandbox.SystemTemps(), func(dir string) bool { return !site.GrantsWriting(dir) })
		lasting = slices.Concat(lasting, []string{"the project's own caches"}, shared)
	}
	if gaps := site.Gaps(); gaps != nil {
		kind += ". On this kernel " + strings.Join(gaps, "; ")
	}
	closed := "The rest of your home is closed, and so are your sockets"
	if !site.HasView() && !support.ClosesSockets {
		closed = "The rest of your home is closed"
	}
	if opened := slices.Concat(user.Readable, user.Sockets); opened != nil {
		closed += ", but for " + strings.Join(opened, ", ")
	}
	return []string{
		"Sandbox: " + kind + ".",
		"Agents and checks read your tools, their settings and their caches. " + closed + ". " +
			writes + ", and they write for good only in " + cmp.Or(strings.Join(lasting, ", "), "vigil's own directory") + ".",
	}
}

// serviceNotes says what runs beside the agents, and whether the screen can be captured.
func (o Operator) serviceNotes(s settings.Settings) []string {
	var notes []string
	for _, service := range s.Services {
		notes = append(notes, fmt.Sprintf("Service %s: `%s`, ready when `%s` passes.", service.Name, service.Command, service.Ready))
	}
	if !s.Screenshot {
		return notes
	}
	tools, err := job.Site{Settings: s, Env: o.Env}.ScreenTools()
	if err != nil {
		return append(notes, "No screenshots will be taken, as "+err.Error()+".")
	}
	return append(notes, "Screenshots: with "+tools[0].Name+", after each step. Agents can reach this display, and the auditor's provider sees it.")
}
