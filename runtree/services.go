package runtree

import (
	"fmt"
	"io/fs"
	"os"
	"strings"
	"time"

	"github.com/vigil/vigil/harness/job/services"
)

// ServiceState is what is known of the run's services.
type ServiceState struct {
	// Services is how they stood when they were last tended.
	Services []services.Status
	// Tended is what that was for. It lapses with an episode, a wait, a gate or a new worker.
	Tended Occasion
	// Restless names the files that last changed while a service may have been their writer.
	Restless []string
	// Work rises whenever anything but the services' own start may have changed the workspace, ignored files included.
	Work int
	// justTended is set until the next look at the workspace.
	justTended bool
}

// Occasion is what services are tended for.
type Occasion string

// The occasions.
const (
	ForChecks  Occasion = "checks"
	ForEpisode Occasion = "episode"
)

// ServicesTended is every service started, restarted or found well, as far as it could be.
type ServicesTended struct {
	For      Occasion          `json:"for"`
	Services []services.Status `json:"services"`
}

func (ServicesTended) name() string { return "services_tended" }
func (e ServicesTended) apply(s *State, _ time.Time) {
	s.Services, s.Tended, s.justTended = e.Services, e.For, true
	// What a service writes as it starts must not be laid at the auditor's door.
	s.Dirty = true
}

// attribute notes who may have made the changes that a look at the workspace found.
func (s *State) attribute(look Checkpointed) {
	justTended := s.justTended
	if s.justTended = false; len(s.Services) == 0 || len(look.Paths) == 0 {
		return
	}
	if !justTended {
		s.Work++
	}
	// Ahead of a step, the look also covers the manager's turn, in which a person may have been at work.
	if s.Guard != nil || justTended && (s.Round.N == 0 || s.Round.Executed) {
		s.Restless = look.Paths
	}
}

// Words puts the record in one line, which is empty if nothing had to be done.
func (e ServicesTended) Words() (text string, trouble bool) {
	var said []string
	for _, service := range e.Services {
		switch {
		case service.Problem != "":
			said = append(said, fmt.Sprintf("service %s is down: %s", service.Name, service.Problem))
		case service.Started != "":
			said = append(said, fmt.Sprintf("service %s is up (%s)", service.Name, service.Started))
		}
		trouble = trouble || service.Problem != "" || service.Started == services.AfterFailure
	}
	return strings.Join(said, "; "), trouble
}

// OpenServiceLog opens the file of a service's output, for reading and appending.
func (r *Run) OpenServiceLog(name string) (*os.File, error) {
	if err := r.dir.MkdirAll("services"); err != nil {
		return nil, err
	}
	return r.dir.OpenAppend("services/" + name + ".log")
}

// ReadServiceLog opens the output of a service that has been started.
func (r *Run) ReadServiceLog(name string) (*os.File, error) {
	if strings.ContainsAny(name, `/\:`) {
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
	}
	return r.dir.Open("services/" + name + ".log")
}

// ServiceTemp makes the temporary directory of the service at this place in the settings.
func (r *Run) ServiceTemp(i int) (string, error) { return r.makeWork(fmt.Sprint("svc/", i+1)) }

// RemoveServiceTemps deletes the temporary directories of all services.
func (r *Run) RemoveServiceTemps() error { return r.home.dir.RemoveAll(r.workName("svc")) }
