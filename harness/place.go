package harness

import (
	"errors"
	"reflect"
	"slices"

	"github.com/vigil/vigil/harness/job"
	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/text/clip"
)

// takePlace gives the run its ports and its project's caches, and drops what an earlier worker left in the home.
// A power cut may have damaged that.
func (w *worker) takePlace() (release func(), err error) {
	if site := w.site(); job.Sandboxed(site.Settings) && !site.HasView() {
		err = w.run.UseCaches()
	}
	if err := errors.Join(err, w.removeLayers()); err != nil {
		return nil, err
	}
	w.port, release, err = w.run.LeasePorts()
	return release, err
}

// removeLayers keeps what setup installed, and the evidence on an audit that is still to be read.
func (w *worker) removeLayers() error {
	keep := []string{string(job.Setup)}
	if w.state.Episodes.Open != nil {
		keep = append(keep, string(job.Judge))
	}
	return w.site().Dirs.RemoveLayers(keep...)
}

// prepareNetwork makes the run's limited network, and makes it again if an agent with another provider has joined.
func (w *worker) prepareNetwork() (err error) {
	site := w.site()
	if site.Settings.Sandbox.Network == nil || (w.network != nil && reflect.DeepEqual(site.Settings, w.networkFor)) {
		return nil
	}
	w.networkFor = site.Settings
	if w.network != nil && slices.Equal(w.network.Allowed, site.AllowedHosts()) {
		return nil
	}
	if err := w.endServices(); err != nil {
		return err
	}
	w.network.Close()
	w.network, err = site.OpenNetwork(func(host string) { w.report(state.HostRefused{Host: clip.Line(host, 255)}) })
	return err
}

// maxReports is how many records may wait. More than that come only from a flood of refusals.
const maxReports = 256

// report has a record journaled. It may be called from any goroutine.
func (w *worker) report(event state.Event) {
	select {
	case w.reports <- event:
	default:
	}
}

func (w *worker) takeReport(event state.Event) error {
	if refusal, ok := event.(state.HostRefused); ok && !w.state.IsNewRefusal(refusal.Host) {
		return nil
	}
	return w.journal.Append(event)
}

// takeReports journals those that are waiting.
func (w *worker) takeReports() (err error) {
	for waiting := len(w.reports); waiting > 0 && err == nil; waiting-- {
		err = w.takeReport(<-w.reports)
	}
	return err
}
