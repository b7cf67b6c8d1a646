package doctor

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vigil/vigil/harness/config/machine"
	"github.com/vigil/vigil/harness/job"
	"github.com/vigil/vigil/harness/job/checks"
	"github.com/vigil/vigil/harness/job/process"
	"github.com/vigil/vigil/internal/confine/sandbox"
	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/sys/nofollow"
	"github.com/vigil/vigil/internal/sys/paths"
	"github.com/vigil/vigil/internal/text/clip"
)

func (e *exam) noteRefusal(host string) { e.refused.Store(host, true) }

func (e *exam) refusedHosts() (hosts state.Obstacles) {
	for host := range e.refused.Range {
		hosts = append(hosts, state.Obstacle{Kind: state.RefusedHost, Name: host.(string)})
	}
	slices.SortFunc(hosts, func(a, b state.Obstacle) int { return strings.Compare(a.Name, b.Name) })
	return hosts
}

// explain runs a check that has failed, and that the user gave, in their own environment. If it passes there, explain finds the
// fewest of vigil's limits that have to be lifted, by running it again and again in the sandbox.
func (e *exam) explain(site job.Site, command string, failed state.CheckResult) (_ Finding, explained bool, _ error) {
	plain, err := checks.Run(process.Job{
		Command: command, Shell: site.Settings.Shell, Dir: site.Workspace, Timeout: site.Settings.CheckTimeout, Marker: newMarker(), Stop: e.ctx.Done(),
		Env: e.Env, ExtraEnv: site.AddedVariables(e.Env),
	}, nil)
	if err != nil || !plain.Passed() {
		return Finding{}, false, err
	}
	t := &trial{exam: e, site: site, rules: site.Rules(), command: command}
	needed, passed := t.search(site.Obstacles(command, failed.Output))
	// The search takes the check to behave alike each time, so its answer is tried both ways.
	if len(needed) > 0 && (t.passes(nil) || !t.passes(needed)) {
		needed = nil
	}
	const differs = "%s under vigil, and passes in your own environment"
	switch {
	case t.err != nil:
		return Finding{}, true, t.err
	case !passed:
		return found(Problem, differs+". No variable, path, socket or host makes the difference. It said: %s", failed.Verdict(), clip.Line(lastLines(failed.Output), maxMessage)).
			fix("if it writes outside the workspace, add the path to `writable` under [sandbox]; if it needs sudo, a mount or bubblewrap, put `enabled = false` there"), true, nil
	case len(needed) == 0:
		return found(Warning, "%s at first, and passes under vigil now that it has run in your own environment", failed.Verdict()).
			fix("it is flaky, or needed something that it has now fetched or built; run this again to see which"), true, nil
	}
	return found(Problem, differs+": %s", failed.Verdict(), needed).fix("%s", needed.Fix(site.Settings)), true, nil
}

func lastLines(output string) string {
	lines := strings.Split(strings.TrimSpace(output), "\n")
	return strings.Join(lines[max(len(lines)-3, 0):], " ")
}

// trial is the search for what one check needs.
type trial struct {
	*exam
	site job.Site
	// rules is the sandbox with nothing lifted.
	rules   sandbox.Ruleset
	command string
	// left is what the last try has left in the private /tmp.
	left []string
	// err ends the search.
	err error
}

// passes runs the check with some obstacles lifted, and with nothing that an earlier try left in the home or in /tmp.
func (t *trial) passes(lifted state.Obstacles) bool {
	site := t.site
	site.Settings = lifted.Lifted(site.Settings)
	site.Settings.Env = machine.SharedEnv(t.Env, site.Settings)
	for _, path := range append(t.left, filepath.Join(site.Dirs.Layers, string(job.Shared))) {
		t.err = cmp.Or(t.err, nofollow.RemoveTree(path))
	}
	t.left = nil
	for _, obstacle := range lifted {
		if left := t.rules.LeftByOpening(obstacle.Name); left != "" {
			t.left = append(t.left, left)
		}
	}
	if t.err != nil {
		return false
	}
	// The services are in the first network, so it is left only to try a host.
	if !slices.Equal(site.AllowedHosts(), t.site.AllowedHosts()) {
		if site.Network, t.err = site.OpenNetwork(t.noteRefusal); t.err != nil {
			return false
		}
		defer site.Network.Close()
	}
	result, err := t.runCheck(site, t.command)
	t.err = err
	return err == nil && result.Passed()
}

// search tries first what the failure shows signs of, and then all that is withheld or closed.
func (t *trial) search(signs state.Obstacles) (needed state.Obstacles, passed bool) {
	if t.passes(nil) {
		return nil, true
	}
	signs = t.withWrites(signs)
	if likely := slices.Concat(t.refusedHosts(), signs); len(likely) > 0 && t.passes(likely) {
		return t.fewest(nil, likely), true
	}
	all := slices.Concat(t.everything(), signs)
	// Each host that is allowed may lead to another.
	for tried := -1; tried < len(t.refusedHosts()); {
		hosts := t.refusedHosts()
		if tried = len(hosts); t.passes(slices.Concat(hosts, all)) {
			return t.narrow(t.fewest(nil, slices.Concat(hosts, all))), true
		}
	}
	return nil, false
}

// withWrites adds that a path which cannot be read may have to be written. That comes last, and so is picked only if reading is not enough.
func (t *trial) withWrites(signs state.Obstacles) state.Obstacles {
	for _, sign := range signs {
		if sign.Kind != state.UnreadablePath {
			continue
		}
		if write := t.site.Unwritable(t.rules, sign.Name); write.Kind != "" && !slices.Contains(signs, write) {
			signs = append(signs, write)
		}
	}
	return signs
}

func (t *trial) everything() (all state.Obstacles) {
	all = t.site.ClosedPorts()
	for _, name := range t.site.Withheld() {
		all = append(all, state.Obstacle{Kind: state.WithheldVariable, Name: name})
	}
	if !job.Sandboxed(t.site.Settings) {
		return all
	}
	for _, path := range sandbox.Listening() {
		if t.rules.RefusesSocket(path) && !paths.Within(path, t.state) {
			all = append(all, state.Obstacle{Kind: state.ClosedSocket, Name: path})
		}
	}
	for _, dir := range t.rules.Emptied() {
		all = append(all, t.entriesOf(dir)...)
	}
	return all
}

// mostEntries bounds what is tried of one directory, as each is a mount.
const mostEntries = 300

func (t *trial) entriesOf(dir string) (all state.Obstacles) {
	entries, _ := os.ReadDir(dir) // A file has none.
	for _, entry := range entries[:min(len(entries), mostEntries)] {
		if path := filepath.Join(dir, entry.Name()); !paths.Within(path, t.state) && entry.Type()&^(fs.ModeDir|fs.ModeSymlink) == 0 {
			all = append(all, state.Obstacle{Kind: state.UnreadablePath, Name: path})
		}
	}
	return all
}

// fewest picks those of the candidates that the check needs. It passes with given and all of them, and fails with given alone.
func (t *trial) fewest(given, candidates state.Obstacles) state.Obstacles {
	if len(candidates) <= 1 || t.err != nil {
		return candidates
	}
	first, second := candidates[:len(candidates)/2], candidates[len(candidates)/2:]
	switch {
	case t.passes(slices.Concat(given, first)):
		return t.fewest(given, first)
	case t.passes(slices.Concat(given, second)):
		return t.fewest(given, second)
	}
	first = t.fewest(slices.Concat(given, second), first)
	return slices.Concat(first, t.fewest(slices.Concat(given, first), second))
}

// narrow replaces each directory by the one entry in it that the check needs, for as long as there is just one.
func (t *trial) narrow(needed state.Obstacles) state.Obstacles {
	needed = slices.Clone(needed)
	for i := range needed {
		others := slices.Delete(slices.Clone(needed), i, i+1)
		for needed[i].Kind == state.UnreadablePath {
			inner := t.entriesOf(needed[i].Name)
			if len(inner) == 0 || !t.passes(slices.Concat(others, inner)) {
				break
			}
			if inner = t.fewest(others, inner); len(inner) > 1 {
				break
			}
			needed[i] = inner[0]
		}
	}
	return needed
}
