package settings

import "reflect"

// Metric is a number for the run to improve: the last one that a shell command prints.
type Metric struct {
	Command  string `json:"command"`
	Maximize bool   `json:"maximize,omitempty"`
	// Target, if set, is the number that completes the run.
	Target *float64 `json:"target,omitempty"`
}

// IsSet reports whether the run has a number to improve.
func (m Metric) IsSet() bool { return m.Command != "" }

// Better reports whether a is a better number than b.
func (m Metric) Better(a, b float64) bool { return a != b && (a > b) == m.Maximize }

// Reaches reports whether there is a target, and the number is at least as good.
func (m Metric) Reaches(number float64) bool { return m.Target != nil && !m.Better(*m.Target, number) }

// Verb is "minimize" or "maximize".
func (m Metric) Verb() Option {
	if m.Maximize {
		return "maximize"
	}
	return "minimize"
}

func (m Metric) equal(other Metric) bool { return reflect.DeepEqual(m, other) }
