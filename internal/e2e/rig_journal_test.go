//go:build unix

package e2e

import (
	"slices"
	"strings"

	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/runtree"
)

func (r *rig) withRun(use func(*runtree.Run)) {
	r.t.Helper()
	r.withAnyRun(runID, use)
}

func (r *rig) withAnyRun(id string, use func(*runtree.Run)) {
	r.t.Helper()
	home, err := runtree.OpenHome(r.state)
	must(r.t, err)
	defer home.Close()
	run, err := home.Open(id)
	must(r.t, err)
	defer run.Close()
	use(run)
}

// observe reads the run in this process, which is cheap enough to poll.
func (r *rig) observe(each func(state.Record)) runtree.Observation {
	r.t.Helper()
	return r.observeRun(runID, each)
}

func (r *rig) observeRun(id string, each func(state.Record)) (seen runtree.Observation) {
	r.t.Helper()
	r.withAnyRun(id, func(run *runtree.Run) {
		var err error
		seen, err = run.NewReader().Observe(each)
		must(r.t, err)
	})
	return seen
}

// events lists the journal's events of one type.
func events[E state.Event](r *rig) (found []E) {
	r.t.Helper()
	r.observe(func(record state.Record) {
		if event, ok := record.Event.(E); ok {
			found = append(found, event)
		}
	})
	return found
}

func (r *rig) episodesOf(role string) []state.EpisodeEnded {
	r.t.Helper()
	return slices.DeleteFunc(events[state.EpisodeEnded](r), func(e state.EpisodeEnded) bool { return string(e.Role) != role })
}

// cast lists who played a role, episode by episode.
func (r *rig) cast(role string) string {
	r.t.Helper()
	var agents []string
	for _, started := range events[state.EpisodeStarted](r) {
		if string(started.Role) == role {
			agents = append(agents, started.Agent)
		}
	}
	return strings.Join(agents, " ")
}

// stored reads a file out of a checkpoint.
func (r *rig) stored(checkpoint state.Checkpoint, name string) (content string) {
	r.t.Helper()
	r.withRun(func(run *runtree.Run) {
		content = r.git("--git-dir="+run.StorePath(), "cat-file", "blob", checkpoint.Tree+":"+name)
	})
	return content
}
