package state

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/vigil/vigil/internal/model/settings"
)

// ObstacleKind is one of the limits that vigil puts on a check. Its value is the config key that lifts it.
type ObstacleKind string

// The kinds.
const (
	WithheldVariable ObstacleKind = "env.pass"
	UnreadablePath   ObstacleKind = "sandbox.readable"
	UnwritablePath   ObstacleKind = "sandbox.writable"
	ClosedSocket     ObstacleKind = "sandbox.sockets"
	RefusedHost      ObstacleKind = "sandbox.network"
	// BesideCheckout is a relative path that leads out of the repository. No key lifts it.
	BesideCheckout ObstacleKind = "worktree"
)

// Obstacle is something that a check has in the user's shell, and lacks under vigil.
type Obstacle struct {
	Kind ObstacleKind `json:"kind"`
	// Name is the variable, path or host.
	Name string `json:"name"`
}

func (o Obstacle) String() string {
	return fmt.Sprintf(map[ObstacleKind]string{
		WithheldVariable: "the variable %s is withheld", UnreadablePath: "%s cannot be read", UnwritablePath: "%s cannot be written",
		ClosedSocket: "the socket %s is closed", RefusedHost: "the host %s is refused",
		BesideCheckout: "%s is beside the checkout, and not beside the run's clone",
	}[o.Kind], o.Name)
}

// Obstacles is several of them.
type Obstacles []Obstacle

func (all Obstacles) String() string {
	var parts []string
	for _, o := range all {
		parts = append(parts, o.String())
	}
	return strings.Join(parts, ", and ")
}

// Lifted is the settings with the obstacles taken away.
func (all Obstacles) Lifted(s settings.Settings) settings.Settings {
	if s.Sandbox.Network != nil {
		s.Sandbox.Network = new(*s.Sandbox.Network)
	}
	for _, o := range all {
		if list := o.Kind.list(&s); list != nil && !slices.Contains(*list, o.Name) {
			*list = slices.Concat(*list, []string{o.Name})
		}
	}
	return s
}

func (k ObstacleKind) list(s *settings.Settings) *[]string {
	return map[ObstacleKind]*[]string{
		WithheldVariable: &s.Pass, UnreadablePath: &s.Sandbox.Readable, UnwritablePath: &s.Sandbox.Writable,
		ClosedSocket: &s.Sandbox.Sockets, RefusedHost: s.Sandbox.Network,
	}[k]
}

// Fix gives the lines for the user's config file, with what those keys already hold.
func (all Obstacles) Fix(s settings.Settings) string {
	if slices.ContainsFunc(all, func(o Obstacle) bool { return o.Kind == BesideCheckout }) {
		return "leave out --worktree"
	}
	s = all.Lifted(s)
	var lines []string
	for _, o := range all {
		table, key, _ := strings.Cut(string(o.Kind), ".")
		var values []string
		for _, value := range *cmp.Or(o.Kind.list(&s), &[]string{o.Name}) {
			values = append(values, strconv.Quote(value))
		}
		if line := fmt.Sprintf("`%s = [%s]` under [%s]", key, strings.Join(values, ", "), table); !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	return "put " + strings.Join(lines, " and ") + " in your own config file"
}

// ObstacleWarnings says which failures show signs of being vigil's own doing, and how to mend that.
func (s *State) ObstacleWarnings(results []CheckResult) (warnings []string) {
	for _, check := range Failing(results) {
		if check.Obstacles != nil && check.Kind != HiddenCheck {
			warnings = append(warnings, fmt.Sprintf("%s may fail only because of vigil's limits: %s. If it needs that, %s, and start the run again. vigil doctor --check can tell.",
				check.Name(), check.Obstacles, check.Obstacles.Fix(s.Settings)))
		}
	}
	return warnings
}

// maxRefusedHosts is how many a run records.
const maxRefusedHosts = 50

// HostRefused is the first request for a host that [sandbox] network does not allow.
type HostRefused struct {
	Host string `json:"host"`
}

func (e HostRefused) apply(s *State, _ time.Time) { s.Denials.Hosts = append(s.Denials.Hosts, e.Host) }

// IsNewRefusal reports whether a refused host is to be recorded.
func (s *State) IsNewRefusal(host string) bool {
	return len(s.Denials.Hosts) < maxRefusedHosts && !slices.Contains(s.Denials.Hosts, host)
}
