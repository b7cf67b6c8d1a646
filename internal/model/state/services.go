package state

import "time"

// Services is what is known of the run's services.
type Services struct {
	// Statuses is how they stood at the last ServicesEnsured.
	Statuses []ServiceStatus
	// SuspectFiles names the files that last changed while a service may have been their writer.
	SuspectFiles []string
	// LeftToAgents is set once the operator has answered a service gate in words,
	// which makes bringing the service up part of the task.
	LeftToAgents bool

	ensuredFor Purpose
	// outsideChange is the last record that found changes which no service's start explains.
	outsideChange int64
}

// Down names the first service that was down, or is empty.
func (s Services) Down() string {
	for _, status := range s.Statuses {
		if status.Problem != "" {
			return status.Name
		}
	}
	return ""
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

// Purpose is what the services are needed for.
type Purpose string

// The purposes.
const (
	ForChecks  Purpose = "checks"
	ForEpisode Purpose = "episode"
)

// ServicesEnsured is every service started, restarted or found well, as far as it could be.
type ServicesEnsured struct {
	For      Purpose         `json:"for"`
	Services []ServiceStatus `json:"services"`
}

func (e ServicesEnsured) apply(s *State, _ time.Time) {
	s.Services.Statuses, s.Services.ensuredFor = e.Services, e.For
}

// attributeChanges notes whether a service may have made the changes that a checkpoint found.
func (s *State) attributeChanges(scan Checkpointed) {
	if len(s.Services.Statuses) == 0 || len(scan.Paths) == 0 {
		return
	}
	justEnsured := s.last.services > s.last.scan
	if !justEnsured {
		s.Services.outsideChange = s.Seq
	}
	// Ahead of a step, the checkpoint also covers the manager's turn, in which a person may have been at work.
	onlyServicesRan := justEnsured && (s.AtBaseline() || s.Round.Executed)
	if s.Guard.Due != nil || onlyServicesRan {
		s.Services.SuspectFiles = scan.Paths
	}
}
