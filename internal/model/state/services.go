package state

import "time"

// Services is what is known of the run's services.
type Services struct {
	// Statuses is how they stood when they were last tended.
	Statuses []ServiceStatus
	// SuspectFiles names the files that last changed while a service may have been their writer.
	SuspectFiles []string
	// LeftToAgents is set once the operator has answered a service gate in words,
	// which makes bringing the service up part of the task.
	LeftToAgents bool

	tendedFor Purpose
	// outsideChange is the last record that found changes which no service's start explains.
	outsideChange int64
}

// ServiceStatus is how one service stands.
type ServiceStatus struct {
	Name string `json:"name"`
	// Started is empty for a service that was left running.
	Started StartCause `json:"started,omitempty"`
	// Problem is why it is down.
	Problem string `json:"problem,omitempty"`
	// Output is the last that it printed before it failed, even if it is up again.
	Output string `json:"output,omitempty"`
}

// StartCause is why a service was started.
type StartCause string

// The causes.
const (
	FirstStart   StartCause = "started"
	AfterChange  StartCause = "restarted for the latest work"
	AfterFailure StartCause = "restarted after it went down"
)

// Purpose is what services are tended for.
type Purpose string

// The purposes.
const (
	ForChecks  Purpose = "checks"
	ForEpisode Purpose = "episode"
)

// ServicesTended is every service started, restarted or found well, as far as it could be.
type ServicesTended struct {
	For      Purpose         `json:"for"`
	Services []ServiceStatus `json:"services"`
}

func (ServicesTended) name() string { return "services_tended" }
func (e ServicesTended) apply(s *State, _ time.Time) {
	s.Services.Statuses, s.Services.tendedFor = e.Services, e.For
}

// attribute notes who may have made the changes that a look at the workspace found.
func (s *State) attribute(look Checkpointed) {
	if len(s.Services.Statuses) == 0 || len(look.Paths) == 0 {
		return
	}
	justTended := s.last.services > s.last.look
	if !justTended {
		s.Services.outsideChange = s.Seq
	}
	// Ahead of a step, the look also covers the manager's turn, in which a person may have been at work.
	onlyServicesRan := justTended && (s.Round.N == 0 || s.Round.Executed)
	if s.Guard.Due != nil || onlyServicesRan {
		s.Services.SuspectFiles = look.Paths
	}
}
